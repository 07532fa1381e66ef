#include "harness/supervisor/device_under_test.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/support/escape.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "fixtures/device/host.hpp"
#include "fixtures/device/peaks.hpp"

namespace assay {

DeviceUnderTest::DeviceUnderTest(Workers& workers, const DeviceInfo& device,
                                 DeviceSettings settings)
    : info(device),
      monitor(find_sensors(device), {workers.options().energy, workers.options().rated_watts,
                                     workers.options().has_probes()}),
      workers_(&workers),
      settings_(std::move(settings)),
      kernel_hash_(kernel_hash(settings_.edited_kernels)) {}

std::string DeviceUnderTest::open(bool is_across_ranks) {
  // A channel is this rank's own, and no other process can talk through it.
  const bool is_local = is_across_ranks || options().in_process;
  if (worker_ && is_local == is_local_) return {};
  close();
  if (rival != nullptr) rival->close();
  Reply reply;
  worker_ = workers_->open(info, settings_, is_local, reply);
  if (!worker_) return reply.message;
  is_local_ = is_local;
  opened_ = std::move(reply);
  libraries_.merge(opened_.libraries);
  return {};
}

Reply DeviceUnderTest::ask(const Request& request, std::shared_ptr<mpi::Channel> channel) {
  // A case that has used up its time can still be put away.
  if (request.operation == Operation::release) seconds_left_ = std::max(seconds_left_, 1.0);
  const double start = host_seconds();
  Reply reply = worker_->ask(request, seconds_left_, std::move(channel));
  libraries_.merge(reply.libraries);
  seconds_left_ -= host_seconds() - start;
  if (seconds_left_ < 0 && reply.outcome == Outcome::measured &&
      request.operation != Operation::release) {
    reply = {Outcome::failed, "timed out, though the device answers; raise --timeout",
             Cause::too_slow};
  }
  // In this process, closing a broken device could hang as well, and would not mend it.
  const bool is_spoilt =
      reply.cause == Cause::worker_lost || (reply.cause == Cause::driver_error && !is_local_);
  if (reply.outcome == Outcome::failed && is_spoilt) close();
  return reply;
}

Request DeviceUnderTest::dry_request(Operation operation, const Case& which) const {
  Request request{.operation = operation,
                  .device = info,
                  .settings = settings_,
                  .family = which.benchmark->family(),
                  .point = which.point,
                  .tuning = options().tuning_for(which.name())};
  if (fitted_knobs.contains(which.name())) request.tuning.overrides = fitted_knobs.at(which.name());
  request.settings.extra_options = build_options();
  return request;
}

std::string DeviceUnderTest::write_reproducer(const Case& which, const std::string& folder) {
  const auto failure = failures.find(which.name());
  if (folder.empty() || failure == failures.end()) return "";
  Request request = dry_request(Operation::record, which);
  request.folder = folder;
  request.case_name = failure->first;
  request.failure = failure->second;
  const auto recorder =
      options().in_process ? start_local_worker(workers_->suite()) : start_worker_process();
  const Reply reply = recorder->ask(request, options().housekeeping_seconds());
  return reply.outcome == Outcome::measured
             ? fmt::format("reproducer: cd {} && {} && ./a.out", shell_word(folder), reply.message)
             : fmt::format("no reproducer of {}: {}", which.name(), reply.message);
}

Facts DeviceUnderTest::context() const {
  Facts facts;
  const auto text = [&](const std::string& key, const std::string& value) {
    if (!value.empty()) facts[info.backend + "_" + key] = value;
  };
  const auto number = [&](const std::string& key, auto value) {
    if (value > 0) text(key, fmt::format("{:.0f}", static_cast<double>(value)));
  };
  text("device", info.name);
  text("driver", info.driver);
  text("platform", info.platform);
  text("platform_version", info.platform_version);
  text("libraries", fmt::format("{}", fmt::join(libraries_, "; ")));
  text("selector", info.selector());
  text("device_type", to_string(info.kind));
  text("architecture", info.architecture);
  text("uuid", info.uuid);
  text("pci_address", info.pci_address);
  text("compiler", opened_.compiler);
  text("build_options", join(opened_.build_options, " "));
  text("kernel_hash", kernel_hash_);
  text("edited_kernels", options().kernels.names());
  number("memory_bytes", info.memory_bytes);
  number(info.is_cache_known ? "cache_bytes" : "cache_bytes_at_most", info.cache_bytes);
  number("compute_units", info.compute_units);
  number("clock_mhz", info.clock_mhz);
  number("memory_clock_mhz", info.memory_clock_mhz);
  number("peak_bytes_per_second", info.peak_bytes_per_second);
  for (const Limit unit : arithmetic_units) {
    number(fmt::format("peak_flops_{}", name_of(unit)), specified_flops(info, unit));
  }
  for (const auto& [key, value] : monitor.state()) {
    // An integrated device has no link, whatever its sensors say.
    if (!info.shares_host_memory || !key.starts_with("pcie_")) text(key, value);
  }
  return facts;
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
      device.rival = &other;
      other.rival = &device;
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
