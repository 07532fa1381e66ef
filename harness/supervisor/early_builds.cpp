#include "harness/supervisor/early_builds.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <thread>

#include "base/text.hpp"
#include "fixtures/device/host.hpp"

namespace assay {
namespace {

constexpr std::size_t most_builders = 8;
constexpr std::size_t bytes_of_a_builder = gibi;
constexpr std::size_t fewest_cases = 8;
constexpr std::size_t cases_worth_a_context = 6;
constexpr double longest_early_build = 60;
constexpr std::chrono::milliseconds time_for_a_context(200);

/// The programs of one device's cases. Each builder takes the next case, and compiles those of its
/// programs that no other has taken.
class Backlog {
 public:
  Backlog(DeviceUnderTest& device, std::vector<Case> cases)
      : device_(&device), cases_(std::move(cases)) {}

  bool has_cases_left() const { return next_ < cases_.size(); }

  void work_off() {
    const double patience =
        std::min(device_->options().timeout.value_or(usual_timeout), longest_early_build);
    const auto builder = start_worker_process();
    for (std::size_t i = next_++; i < cases_.size(); i = next_++) {
      const Reply listed =
          builder->ask(device_->dry_request(Operation::list_programs, cases_[i]), patience);
      if (listed.cause == Cause::worker_lost) return;
      for (const ProgramSource& source : listed.programs) {
        WantedProgram* const program = claim(source, cases_[i]);
        if (program == nullptr) continue;
        Reply reply = builder->ask(
            {.operation = Operation::build_early, .device = device_->info, .program = source},
            patience);
        if (reply.outcome == Outcome::measured) program->built = std::move(reply.early_build);
        if (reply.cause == Cause::worker_lost) program->loss = reply.message;
        if (reply.outcome == Outcome::failed && reply.cause != Cause::build_error) return;
      }
    }
  }

  /// Once the builders have ended. It returns what became of those that were lost.
  std::string hand_over() const {
    std::string losses;
    for (const auto& [key, program] : programs_) {
      const auto& [names, built, loss] = program;
      if (!loss.empty())
        append(losses, "\n", "while compiling ahead for " + names.front() + ", " + loss);
      if (!built) continue;
      for (const std::string& name : names) device_->early_builds[name][key] = *built;
    }
    return losses;
  }

 private:
  struct WantedProgram {
    std::vector<std::string> cases;
    std::optional<EarlyBuild> built;
    std::string loss;  ///< of the process that tried
  };

  /// Null if an earlier case wanted it too.
  WantedProgram* claim(const ProgramSource& source, const Case& which) {
    const std::lock_guard lock(mutex_);
    WantedProgram& program = programs_[source.key()];
    program.cases.push_back(which.name());
    return program.cases.size() == 1 ? &program : nullptr;
  }

  DeviceUnderTest* device_;
  std::vector<Case> cases_;
  std::atomic<std::size_t> next_ = 0;
  std::mutex mutex_;
  std::map<std::string, WantedProgram> programs_;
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
    // A library would start its driver even in a dry run.
    return one.backend != device.info.backend || one.benchmark->role == Role::library;
  });
  // OpenCL compiles only in a context, and making one takes as long as several builds.
  const bool needs_context = device.info.backend == "opencl";
  if (needs_context) builders = std::min(builders, cases.size() / cases_worth_a_context);
  if (builders < 2 || cases.size() < fewest_cases) return "";

  Backlog backlog(device, std::move(cases));
  on_threads(builders, [&](std::size_t turn) {
    // Contexts that are made together are all ready only when the last is.
    for (; needs_context && turn > 0 && backlog.has_cases_left(); --turn)
      std::this_thread::sleep_for(time_for_a_context);
    if (backlog.has_cases_left()) backlog.work_off();
  });
  return backlog.hand_over();
}

}  // namespace

std::vector<std::string> build_early(DevicesUnderTest& devices, const std::vector<Case>& cases,
                                     std::size_t cores) {
  std::vector<DeviceUnderTest*> served;
  for (auto& [backend, device] : devices) {
    // A CPU's driver does most of its compiling at the launch, and an FPGA's does none.
    if (device.info.kind == DeviceKind::gpu && device.settings().binaries_folder.empty())
      served.push_back(&device);
  }
  const std::size_t processes = std::min(cores, available_host_bytes() / bytes_of_a_builder);
  std::vector<std::string> losses(served.size());
  on_threads(served.size(), [&](std::size_t i) {
    losses[i] = build_for(*served[i], cases, std::min(processes / served.size(), most_builders));
  });
  std::erase(losses, "");
  return losses;
}

}  // namespace assay
