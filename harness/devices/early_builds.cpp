#include "harness/devices/early_builds.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>

#include "analysis/support/wording.hpp"
#include "fixtures/device/host.hpp"
#include "harness/devices/kept_builds.hpp"

namespace assay {
namespace {

constexpr std::size_t most_builders = 8;
constexpr std::size_t bytes_of_a_builder = gibi;
constexpr std::size_t fewest_cases = 8;
constexpr std::size_t cases_worth_a_context = 8;
constexpr double longest_early_build = 60;
constexpr std::chrono::milliseconds time_for_a_context(200);

/// The programs of one device's cases, which any number of threads work off, each with a process.
class Backlog {
 public:
  Backlog(DeviceUnderTest& device, std::vector<Case> cases)
      : device_(&device),
        cases_(std::move(cases)),
        patience_(std::min(device.options().case_seconds(), longest_early_build)) {}

  /// It lists programs at once, and compiles only after `delay`.
  void work_off(std::chrono::milliseconds delay) {
    const auto turn = std::chrono::steady_clock::now() + delay;
    const auto builder = start_worker_process();
    for (std::size_t i = next_case_++; i < cases_.size(); i = next_case_++) {
      if (!list_programs(cases_[i], *builder)) return;
    }
    while (WantedProgram* const program = take_longest(turn)) {
      if (!build(*program, *builder)) return;
    }
  }

  /// Once the threads have ended. It returns what became of the processes that were lost.
  std::string hand_over() const {
    std::string losses;
    for (const auto& [key, program] : programs_) {
      if (!program.loss.empty())
        append(losses, "\n",
               "while compiling ahead for " + program.cases.front() + ", " + program.loss);
      if (!program.built) continue;
      for (const std::string& name : program.cases)
        device_->early_builds[name][key] = *program.built;
    }
    return losses;
  }

 private:
  struct WantedProgram {
    ProgramSource source;
    std::vector<std::string> cases;
    std::optional<EarlyBuild> built;
    std::string loss;  ///< of the process that tried
  };

  // This and `build` say whether the process can go on.
  bool list_programs(const Case& which, WorkerLink& builder) {
    const Reply reply = builder.ask(request::ListPrograms{device_->dry_case(which)}, patience_);
    const std::lock_guard lock(mutex_);
    for (const ProgramSource& source : reply.as<std::vector<ProgramSource>>()) {
      const auto [entry, is_new] = programs_.try_emplace(source.key(), WantedProgram{source});
      entry->second.cases.push_back(which.name());
      if (is_new) waiting_.emplace(source.text.size(), &entry->second);
    }
    ++cases_listed_;
    changed_.notify_all();
    return !reply.has_lost_worker();
  }

  bool build(WantedProgram& program, WorkerLink& builder) const {
    const Reply reply = builder.ask(request::BuildEarly{device_->info, program.source}, patience_);
    if (reply.outcome == Outcome::measured) program.built = reply.as<EarlyBuild>();
    if (reply.has_lost_worker()) program.loss = reply.failure.message;
    return reply.outcome != Outcome::failed || reply.failure.cause == Cause::build_error;
  }

  /// The longest text, so that the builders end together. Null once no more can come.
  WantedProgram* take_longest(std::chrono::steady_clock::time_point earliest) {
    std::unique_lock lock(mutex_);
    const auto is_all_taken = [&] { return waiting_.empty() && cases_listed_ == cases_.size(); };
    changed_.wait_until(lock, earliest, is_all_taken);
    changed_.wait_for(lock, std::chrono::duration<double>(patience_),
                      [&] { return !waiting_.empty() || is_all_taken(); });
    changed_.notify_all();
    return waiting_.empty() ? nullptr : waiting_.extract(waiting_.begin()).mapped();
  }

  DeviceUnderTest* device_;
  std::vector<Case> cases_;
  double patience_;
  std::atomic<std::size_t> next_case_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t cases_listed_ = 0;
  std::map<std::string, WantedProgram> programs_;
  std::multimap<std::size_t, WantedProgram*, std::greater<>> waiting_;
};

/// Calls `work` with each number below `count`, all at once.
void on_threads(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::vector<std::future<void>> threads;
  threads.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    threads.push_back(std::async(std::launch::async, work, i));
  // An exception, as from a limit on processes, costs only time.
  for (const auto& thread : threads) thread.wait();
}

std::string build_for(DeviceUnderTest& device, std::vector<Case> cases, std::size_t builders) {
  std::erase_if(cases, [&](const Case& one) {
    // A library would start its driver even in a dry run, and each builder would hold a file.
    return one.backend != device.info.backend || one.benchmark->role == Role::library ||
           !one.files.empty();
  });
  // A check has few cases, and some of them have a dozen programs.
  const bool is_check = device.options().has_probes();
  builders = std::min(builders, is_check ? 2 * most_builders : most_builders);
  // Making a context takes as long as several builds, and some of the card's memory.
  const bool needs_context = device.info.traits().compiles_in_context;
  if (needs_context) {
    builders = std::min({builders, most_builders, device.info.memory_bytes / (2 * gibi),
                         ceil_div(cases.size(), is_check ? 2 : cases_worth_a_context)});
  }
  const KeptBuilds kept(device, cases);
  if (kept.load() || builders < 2 || cases.size() < fewest_cases) return "";

  Backlog backlog(device, std::move(cases));
  on_threads(builders, [&](std::size_t turn) {
    // Contexts that are made together are all ready only when the last is.
    backlog.work_off(time_for_a_context * (needs_context ? turn : 0));
  });
  std::string losses = backlog.hand_over();
  if (losses.empty()) kept.save();
  return losses;
}

}  // namespace

std::vector<std::string> build_early(DevicesUnderTest& devices, const std::vector<Case>& cases,
                                     std::size_t cores) {
  std::vector<DeviceUnderTest*> served;
  for (auto& [backend, device] : devices) {
    // A CPU's driver does most of its compiling at the launch, and an FPGA's does none.
    if (device.info.kind == DeviceKind::gpu && device.settings().binaries_folder.empty() &&
        !device.is_left_alone())
      served.push_back(&device);
  }
  const std::size_t processes = std::min(cores, available_host_bytes() / bytes_of_a_builder);
  std::vector<std::string> losses(served.size());
  on_threads(served.size(), [&](std::size_t i) {
    losses[i] = build_for(*served[i], cases, processes / served.size());
  });
  std::erase(losses, "");
  return losses;
}

}  // namespace assay
