#include "harness/devices/device_under_test.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/support/escape.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "harness/devices/host_trouble.hpp"

namespace assay {

DeviceUnderTest::DeviceUnderTest(Workers& workers, const DeviceInfo& device,
                                 DeviceSettings settings)
    : info(device),
      monitor(workers.sensors_of(device),
              {workers.options().energy, workers.options().rated_watts,
               workers.options().has_probes(), !device.shares_host_memory}),
      workers_(&workers),
      settings_(std::move(settings)),
      kernel_hash_(kernel_hash(settings_.edited_kernels)) {}

std::optional<Failure> DeviceUnderTest::open(bool is_across_ranks) {
  // A channel is this rank's own, and no other process can talk through it.
  const bool is_local = is_across_ranks || options().in_process;
  if (worker_ && is_local == is_local_) return {};
  close();
  if (exclusive_twin != nullptr) exclusive_twin->close();
  Reply reply;
  worker_ = workers_->open(info, settings_, is_local, reply);
  if (!worker_) {
    check_the_host(reply.failure, info);
    return reply.failure;
  }
  is_local_ = is_local;
  opened_ = reply.as<Opened>();
  libraries_.merge(reply.libraries);
  return {};
}

void DeviceUnderTest::leave_alone(Failure why) {
  close();
  is_left_alone_ = true;
  check_the_host(why, info);
  if (why.cause == Cause::busy) return monitor.note_others(why.message);
  // CUDA shows a process one MIG instance, and hides the other cards.
  const bool is_its_own =
      party_of(why.cause) != Party::host &&
      !(why.cause == Cause::driver_error && monitor.state()[field::partitioned]);
  why_left_alone_.set(is_its_own ? field::unusable : field::host_trouble, why.message);
}

Reply DeviceUnderTest::ask(const Request& request, std::shared_ptr<mpi::Channel> channel) {
  // A case that has used up its time can still be put away.
  const bool is_release = std::holds_alternative<request::Release>(request);
  if (is_release) seconds_left_ = std::max(seconds_left_, 1.0);
  const bool is_timed = std::holds_alternative<request::Time>(request) ||
                        std::holds_alternative<request::Audit>(request);
  const double start = awake_seconds();
  const double suspended = suspended_seconds();
  Reply reply = worker_->ask(request, seconds_left_, std::move(channel));
  // A time with a suspension in it is no time of the device's.
  if (is_timed && !is_local_ && reply.outcome == Outcome::measured &&
      suspended_seconds() > suspended)
    reply = worker_->ask(request, seconds_left_);
  libraries_.merge(reply.libraries);
  seconds_left_ -= awake_seconds() - start;
  if (seconds_left_ < 0 && reply.outcome == Outcome::measured && !is_release) {
    reply = {Outcome::failed,
             {"timed out, though the device answers; raise --timeout", Cause::too_slow}};
  }
  // In this process, closing a broken device could hang as well, and would not mend it.
  const bool is_spoilt =
      reply.has_lost_worker() || (reply.failure.cause == Cause::driver_error && !is_local_);
  if (reply.outcome != Outcome::failed) return reply;
  if (is_spoilt) close();
  check_the_host(reply.failure, info);
  // Each further case would wait as long, and the other devices with it.
  const Cause cause = reply.failure.cause;
  if (options().health && (cause == Cause::hang || cause == Cause::too_slow) && !is_local_)
    leave_alone();
  return reply;
}

DryCase DeviceUnderTest::dry_case(const Case& which) const {
  DryCase dry{
      {which.benchmark->family(), which.point, options().tuning_for(which.name()), which.files},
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
  state.merge(why_left_alone_, /*is_later=*/true);
  return state.facts(info.backend + "_");
}

DeviceUnderTest* device_of(DevicesUnderTest& devices, const std::string& backend) {
  const auto found = devices.find(backend);
  return found == devices.end() ? nullptr : &found->second;
}

DevicesUnderTest watch_devices(Workers& workers, const std::vector<DeviceInfo>& devices) {
  const Options& options = workers.options();
  DevicesUnderTest all;
  for (const DeviceInfo& info : devices) {
    const DeviceSettings settings{
        .extra_options = options.build_options_for(info.backend, devices.size() > 1),
        .binaries_folder = options.kernel_binaries,
        .uses_host_clock = options.uses_host_clock,
        .edited_kernels = options.kernels.edited,
        .is_cache_cold = options.is_cache_cold};
    all.try_emplace(info.backend, workers, info, settings)
        .first->second.monitor.look_before_opening();
  }
  return all;
}

void open_devices(DevicesUnderTest& devices) {
  for (auto& [backend, device] : devices) {
    if (device.is_left_alone()) continue;
    std::optional<Failure> problem = device.open();
    // A card in exclusive-process mode admits one context at a time.
    for (auto& [other_backend, other] : devices) {
      if (!problem || !other.is_open() || !other.info.is_same_card(device.info)) continue;
      device.exclusive_twin = &other;
      other.exclusive_twin = &device;
      problem = device.open();
    }
    if (!problem) continue;
    if (!device.options().has_probes()) {
      throw UsageError(fmt::format("{} ({}) cannot be opened: {}; --list-devices shows the others",
                                   device.info.selector(), device.info.name, problem->message));
    }
    problem->message.insert(0, "it cannot be opened: ");
    device.leave_alone(*problem);
  }
}

}  // namespace assay
