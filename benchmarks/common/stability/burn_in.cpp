// The stability tests beside the Fourier transform: every arithmetic unit, the memory, and both at
// full power, steadily and in pulses. Each checks itself on the device.
#include <fmt/format.h>

#include <chrono>
#include <thread>

#include "base/text.hpp"
#include "benchmarks/common/cycles.hpp"
#include "benchmarks/common/stability/part.hpp"
#include "benchmarks/common/tensor_cores.hpp"

namespace assay::burn_in {

std::string evidence_of(const Parts& parts) {
  std::vector<std::string> each;
  for (const auto& part : parts) each.push_back(part->evidence());
  std::erase(each, "");
  return join(each, "; ");
}

void report_on(const Parts& parts, Figures& figures) {
  auto& numbers = figures.numbers;
  numbers["errors"] = numbers["checked_bytes"] = numbers["covered_bytes"] = 0;
  for (const auto& part : parts) {
    part->collect();
    numbers["errors"] += part->counts.errors;
    numbers["checked_bytes"] += part->counts.checked_bytes;
    numbers["covered_bytes"] += part->counts.covered_bytes;
    if (const auto reached = part->multiprocessors()) {
      double& fewest = numbers.try_emplace("multiprocessors_covered", *reached).first->second;
      fewest = std::min(fewest, static_cast<double>(*reached));
    }
  }
  if (numbers["errors"] > 0) figures.texts["evidence"] = evidence_of(parts);
}

Trial trial_of(const Parts& parts, std::function<void()> run) {
  const auto check = [=] {
    for (const auto& part : parts) part->collect();
    if (const std::string evidence = evidence_of(parts); !evidence.empty())
      throw WrongAnswer(evidence);
    for (const auto& part : parts) {
      if (part->counts.checked_bytes == 0) throw WrongAnswer("no work was checked");
    }
  };
  return {.limit = Limit::latency,
          .reset =
              [=] {
                for (const auto& part : parts) part->reset();
              },
          .run = std::move(run),
          .check = check,
          .report = [=](Figures& figures) { report_on(parts, figures); }};
}

Trial every_unit(Setup& s) {
  const Parts parts = arithmetic_parts(s);
  Trial trial = trial_of(parts, [=] {
    for (const auto& part : parts) {
      part->renew();
      part->launch();
    }
  });
  trial.report = [=, all = static_cast<double>(s.info().compute_units)](Figures& figures) {
    report_on(parts, figures);
    figures.numbers["units_covered"] = static_cast<double>(parts.size());
    const auto reached = figures.numbers.find("multiprocessors_covered");
    if (reached != figures.numbers.end() && reached->second < all)
      figures.warnings.emplace_back("some units did not run on every multiprocessor");
  };
  return trial;
}

Trial patterns(Setup& s) {
  const auto memory = memory_part(s, s.stress_bytes(), s.device().queue());
  const auto busy_seconds = std::make_shared<double>(0);
  Trial trial = trial_of({memory}, [=] {
    if (memory->counts.checked_bytes == 0) *busy_seconds = 0;
    const double start = host_seconds();
    memory->launch();
    memory->collect();
    *busy_seconds += host_seconds() - start;
  });
  trial.report = [=](Figures& figures) {
    report_on({memory}, figures);
    // Each checked byte was written and read.
    if (*busy_seconds > 0)
      figures.numbers["pattern_bytes_per_second"] =
          2 * memory->counts.checked_bytes / *busy_seconds;
  };
  return trial;
}

/// The heaviest unit on one queue, and memory patterns beside it on another.
struct FullLoad {
  explicit FullLoad(Setup& s)
      : device(&s.device()),
        parts{heaviest_unit(s),
              memory_part(s, std::min(s.stress_bytes(), s.knob("beside_kib") * kibi),
                          device->queue(1))},
        launches(s.knob("launches")) {}

  void burst(std::size_t count) const {
    for (const auto& part : parts) part->renew();
    for (std::size_t i = 0; i < count; ++i) {
      for (const auto& part : parts) part->launch();
    }
  }

  Device* device;
  Parts parts;
  std::size_t launches;
};

Trial steady_load(Setup& s) {
  const FullLoad load(s);
  if (s.info().compute_capability == 0)
    return trial_of(load.parts, [=] { load.burst(load.launches); });
  // Under this load, NVML's gauge is far from the true clock.
  const cycles::Watch watch(s.device());
  Trial trial = trial_of(load.parts, [=] {
    load.burst(load.launches);
    watch.start(std::min(5e-3, 1e-4 * static_cast<double>(load.launches)));
  });
  trial.report = [=](Figures& figures) {
    report_on(load.parts, figures);
    if (const double mhz = watch.clock_mhz(); mhz > 0) figures.numbers["clock_mhz"] = mhz;
  };
  return trial;
}

Trial pulses(Setup& s) {
  const FullLoad load(s);
  const auto length = std::make_shared<std::size_t>(1);
  return trial_of(load.parts, [=] {
    const auto start = std::chrono::steady_clock::now();
    load.burst(*length);
    load.device->finish();
    std::this_thread::sleep_for(std::chrono::steady_clock::now() - start);
    *length = *length < load.launches ? 2 * *length : 1;
  });
}

void with_units(Declaration test) {
  test.axis("rounds", sizes(2, 512, 2048).within(between(1, 1 << 16)))
      .knob("group", "work-items in a group, but for the tensor cores", between(1, 1024),
            {.gpu = 128, .cpu = 16})
      .with(tensor_cores::matrix_path_knob);
}

void with_memory(Declaration test) {
  test.knob("pattern_group", "work-items in a group on memory", between(1, 1024),
            {.gpu = 256, .cpu = 256})
      .knob("packs", "16-byte packs of a work-item", between(1, 16), 4);
}

void with_full_load(Declaration test) {
  test.with(with_units)
      .with(with_memory)
      .knob("beside_kib", "the most KiB of memory that it keeps busy", between(4, 1_Gi),
            {.gpu = 2_Mi, .cpu = 4_Ki})
      .knob("launches", "kernels in the longest burst", between(1, 256),
            [](const Params& p) -> std::size_t {
              return ceil_div(std::min<std::size_t>(p.size("rounds"), 2048), 32);
            });
}

ASSAY_WORKLOADS {
  declare("stability/arithmetic", every_unit)
      .describe("Holds every arithmetic unit, on every multiprocessor, against exact answers.")
      .role(Role::stress)
      .in_health_check()
      .with(with_units);
  declare("stability/memory", patterns)
      .describe("Writes patterns and their inverses over the memory, and reads them back.")
      .role(Role::stress)
      .in_health_check()
      .with(with_memory);
  declare("stability/power", steady_load)
      .describe("Keeps the heaviest arithmetic unit and the memory busy at once, and checks both.")
      .role(Role::stress)
      .in_health_check(InHealthCheck::given_time)
      .with(with_full_load);
  declare("stability/pulse", pulses)
      .describe("Switches that load on and off, in pulses of many lengths.")
      .role(Role::stress)
      .with(with_full_load);
}

}  // namespace assay::burn_in
