#include "harness/supervisor/early_builds.hpp"

#include <algorithm>
#include <atomic>
#include <future>

#include "base/text.hpp"
#include "fixtures/device/host.hpp"

namespace assay {
namespace {

constexpr std::size_t most_builders = 8;
constexpr std::size_t bytes_of_a_builder = gibi;
constexpr std::size_t fewest_cases = 8;
constexpr double longest_early_build = 60;

struct WantedProgram {
  ProgramSource source;
  std::vector<std::string> cases;
  std::optional<EarlyBuild> built;
  std::string loss;  ///< of the process that tried
};

double patience_for(const DeviceUnderTest& device) {
  return std::min(device.options().timeout.value_or(usual_timeout), longest_early_build);
}

/// The longest texts come first, so that the builders end together.
std::vector<WantedProgram> list_programs(const DeviceUnderTest& device,
                                         const std::vector<Case>& cases) {
  const auto lister = start_worker_process();
  std::map<std::string, WantedProgram> by_key;
  for (const Case& which : cases) {
    const Reply reply =
        lister->ask(device.dry_request(Operation::list_programs, which), patience_for(device));
    if (reply.cause == Cause::worker_lost) break;
    for (const ProgramSource& source : reply.programs)
      by_key.try_emplace(source.key(), WantedProgram{source})
          .first->second.cases.push_back(which.name());
  }
  std::vector<WantedProgram> programs;
  programs.reserve(by_key.size());
  for (auto& [key, program] : by_key) programs.push_back(std::move(program));
  std::ranges::stable_sort(programs, std::greater(),
                           [](const WantedProgram& one) { return one.source.text.size(); });
  return programs;
}

/// Calls `work` with each number below `count`, all at once.
void on_threads(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::vector<std::future<void>> threads;
  threads.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    threads.push_back(std::async(std::launch::async, work, i));
  // An exception, as from a limit on processes, costs only time.
  for (const auto& thread : threads) thread.wait();
}

void build_all(const DeviceUnderTest& device, std::vector<WantedProgram>& programs,
               std::size_t builders) {
  std::atomic<std::size_t> next = 0;
  on_threads(builders, [&](std::size_t) {
    const auto builder = start_worker_process();
    for (std::size_t i = next++; i < programs.size(); i = next++) {
      WantedProgram& program = programs[i];
      Reply reply = builder->ask(
          {.operation = Operation::build_early, .device = device.info, .program = program.source},
          patience_for(device));
      if (reply.outcome == Outcome::measured) program.built = std::move(reply.early_build);
      if (reply.cause == Cause::worker_lost) program.loss = reply.message;
      if (reply.outcome == Outcome::failed && reply.cause != Cause::build_error) return;
    }
  });
}

std::string build_for(DeviceUnderTest& device, std::vector<Case> cases, std::size_t builders) {
  std::erase_if(cases, [&](const Case& one) {
    // A library would start its driver even in a dry run.
    return one.backend != device.info.backend || one.benchmark->role == Role::library;
  });
  if (builders < 2 || cases.size() < fewest_cases) return "";
  std::vector<WantedProgram> programs = list_programs(device, cases);
  // OpenCL compiles only in a context, and making one takes as long as several builds.
  const std::size_t worth_a_builder = device.info.backend == "opencl" ? 6 : 1;
  builders = std::min(builders, programs.size() / worth_a_builder);
  if (builders > 1) build_all(device, programs, builders);

  std::string losses;
  for (const auto& [source, names, built, loss] : programs) {
    if (!loss.empty())
      append(losses, "\n", "while compiling ahead for " + names.front() + ", " + loss);
    if (!built) continue;
    for (const std::string& name : names) device.early_builds[name][source.key()] = *built;
  }
  return losses;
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
