#include "harness/devices/device_under_test.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/support/escape.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "fixtures/device/host.hpp"

namespace assay {

DeviceUnderTest::DeviceUnderTest(Workers& workers, const DeviceInfo& device,
                                 DeviceSettings settings)
    : info(device),
      monitor(find_sensors(device), {workers.options().energy, workers.options().rated_watts,
                                     workers.options().has_probes(), !device.shares_host_memory}),
      workers_(&workers),
      settings_(std::move(settings)),
      kernel_hash_(kernel_hash(settings_.edited_kernels)) {}

std::string DeviceUnderTest::open(bool is_across_ranks) {
  // A channel is this rank's own, and no other process can talk through it.
  const bool is_local = is_across_ranks || options().in_process;
  if (worker_ && is_local == is_local_) return {};
  close();
  if (exclusive_twin != nullptr) exclusive_twin->close();
  Reply reply;
  worker_ = workers_->open(info, settings_, is_local, reply);
  if (!worker_) return reply.failure.message;
  is_local_ = is_local;
  opened_ = reply.as<Opened>();
  libraries_.merge(reply.libraries);
  return {};
}

Reply DeviceUnderTest::ask(const Request& request, std::shared_ptr<mpi::Channel> channel) {
  // A case that has used up its time can still be put away.
  const bool is_release = std::holds_alternative<request::Release>(request);
  if (is_release) seconds_left_ = std::max(seconds_left_, 1.0);
  const double start = host_seconds();
  Reply reply = worker_->ask(request, seconds_left_, std::move(channel));
  libraries_.merge(reply.libraries);
  seconds_left_ -= host_seconds() - start;
  if (seconds_left_ < 0 && reply.outcome == Outcome::measured && !is_release) {
    reply = {Outcome::failed,
             {"timed out, though the device answers; raise --timeout", Cause::too_slow}};
  }
  // In this process, closing a broken device could hang as well, and would not mend it.
  const bool is_spoilt =
      reply.has_lost_worker() || (reply.failure.cause == Cause::driver_error && !is_local_);
  if (reply.outcome == Outcome::failed && is_spoilt) close();
  return reply;
}

DryCase DeviceUnderTest::dry_case(const Case& which) const {
  DryCase dry{{which.benchmark->family(), which.point, options().tuning_for(which.name())},
              info,
              settings_};
  if (fitted_knobs.contains(which.name()))
    dry.which.tuning.overrides = fitted_knobs.at(which.name());
  dry.settings.extra_options = build_options();
  return dry;
}

std::string DeviceUnderTest::write_reproducer(const Case& which, const std::string& folder) {
  const auto failure = failures.find(which.name());
  if (folder.empty() || failure == failures.end()) return "";
  const request::Record request{dry_case(which), folder, failure->first, failure->second.message,
                                failure->second.wrong_indices};
  const auto recorder =
      options().in_process ? start_local_worker(workers_->suite()) : start_worker_process();
  const Reply reply = recorder->ask(request, options().housekeeping_seconds());
  return reply.outcome == Outcome::measured
             ? fmt::format("reproducer: cd {} && {} && ./a.out", shell_word(folder),
                           reply.as<std::string>())
             : fmt::format("no reproducer of {}: {}", which.name(), reply.failure.message);
}

Facts DeviceUnderTest::context() const {
  DeviceState state = state_of(info);
  state.set(field::libraries, fmt::to_string(fmt::join(libraries_, "; ")));
  state.set(field::compiler, opened_.compiler);
  state.set(field::build_options, join(opened_.build_options, " "));
  state.set(field::kernel_hash, kernel_hash_);
  state.set(field::edited_kernels, options().kernels.names());
  state.merge(monitor.state(), /*is_later=*/true);
  return state.facts(info.backend + "_");
}

DeviceUnderTest* device_of(DevicesUnderTest& devices, const std::string& backend) {
  const auto found = devices.find(backend);
  return found == devices.end() ? nullptr : &found->second;
}

DevicesUnderTest open_devices(Workers& workers, const std::vector<DeviceInfo>& devices) {
  const Options& options = workers.options();
  DevicesUnderTest all;
  for (const DeviceInfo& info : devices) {
    const DeviceSettings settings{
        .extra_options = options.build_options_for(info.backend, devices.size() > 1),
        .binaries_folder = options.kernel_binaries,
        .uses_host_clock = options.uses_host_clock,
        .edited_kernels = options.kernels.edited};
    DeviceUnderTest& device = all.try_emplace(info.backend, workers, info, settings).first->second;
    std::string problem = device.open();
    // A card in exclusive-process mode admits one context at a time.
    for (auto& [backend, other] : all) {
      if (problem.empty() || &other == &device || !other.info.is_same_card(info)) continue;
      device.exclusive_twin = &other;
      other.exclusive_twin = &device;
      problem = device.open();
    }
    if (problem.empty()) continue;
    throw UsageError(fmt::format("{} ({}) cannot be opened: {}; --list-devices shows the others",
                                 info.selector(), info.name, problem));
  }
  workers.dismiss_idle();
  return all;
}

}  // namespace assay
