// What it costs the host to launch a kernel.
#include "benchmarks/common/feeds/launch.hpp"

#include "base/text.hpp"

namespace assay::launch {

CountingKernels::CountingKernels(Setup& s, std::size_t distinct) : counts_(s.buffer<u32>(most)) {
  s.allocate();  // now, since it cannot be done while a graph is being captured
  for (std::size_t k = 0; k < distinct; ++k) {
    kernels_.push_back(s.kernel("launch.cl", ("count_" + std::to_string(k)).c_str()));
  }
}

Trial CountingKernels::trial(std::size_t launches, const std::function<void()>& enqueue) const {
  const auto runs = std::make_shared<std::size_t>(0);
  const auto reset = [runs, counts = counts_] {
    counts.zero();
    *runs = 0;
  };
  const auto run = [=] {
    enqueue();
    ++*runs;
  };
  const auto check = [=, counts = counts_, distinct = kernels_.size()] {
    if (*runs == 0) throw WrongAnswer("no kernel was launched");
    expect_all("counts", counts, [&](std::size_t k) {
      const std::size_t turns = k < distinct ? (launches + distinct - 1 - k) / distinct : 0;
      return static_cast<u32>(*runs * turns);
    });
  };
  return {{.items = static_cast<double>(launches)}, Limit::latency, Clock::host, reset, run, check};
}

Trial as_launch_rate(Trial trial) {
  trial.limit = Limit::throughput;
  trial.report = [launches = trial.work.items](Figures& figures) {
    figures.numbers["launch_time"] = 1e9 * figures.seconds / launches;
    figures.notes.push_back(format_seconds(figures.seconds / launches) + " per launch");
  };
  return trial;
}

Axis launches_axis() {
  return sizes(16, 256, 256).swept(1, 1024, 4).tested({1, 3}).within(between(1, 64_Ki));
}

Trial launch_and_wait(Setup& s, std::size_t launches) {
  const CountingKernels kernels(s, 1);
  return kernels.trial(launches, [=, &queue = s.device().queue()] {
    for (std::size_t turn = 0; turn < launches; ++turn) kernels.launch(turn);
    queue.finish();
  });
}

Trial round_trip(Setup& s) { return launch_and_wait(s, 1); }
Trial back_to_back(Setup& s) { return as_launch_rate(launch_and_wait(s, s.size("launches"))); }

ASSAY_WORKLOAD("launch/round_trip", round_trip)
    .describe("Launches one trivial kernel and waits for it.")
    .role(Role::overhead);

ASSAY_WORKLOAD("launch/back_to_back", back_to_back)
    .describe("Launches many trivial kernels and waits once.")
    .role(Role::overhead)
    .axis("launches", launches_axis());

}  // namespace assay::launch
