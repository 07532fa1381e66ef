#include "harness/devices/workers.hpp"

#include <algorithm>

#include "harness/devices/remote_sensors.hpp"
#include "harness/telemetry/awake_clock.hpp"

namespace assay {
namespace {

// When a card falls off the bus, the next one takes its number.
Reply failed_unless_listed(const DeviceInfo& device, Reply listing) {
  const auto now = listing.as<Backend::Inventory>();
  const bool is_listed = std::ranges::any_of(now.devices, [&](const DeviceInfo& one) {
    return one.index == device.index && one.name == device.name && one.uuid == device.uuid &&
           one.pci_address == device.pci_address;
  });
  if (is_listed || listing.outcome != Outcome::measured) return listing;
  return {Outcome::failed, {now.problem.empty() ? "its driver no longer lists it" : now.problem}};
}

}  // namespace

std::unique_ptr<WorkerLink> Workers::start(const std::string& backend, bool is_local) const {
  auto worker = is_local ? start_local_worker(suite_) : start_worker_process();
  worker->send(request::ListDevices{backend}, {});
  return worker;
}

std::unique_ptr<WorkerLink> Workers::start_for_sensors() {
  if (spare_.empty())
    return options_->in_process ? start_local_worker(suite_) : start_worker_process();
  auto worker = std::move(spare_.back());
  spare_.pop_back();
  return worker;
}

std::unique_ptr<Sensors> Workers::sensors_of(const DeviceInfo& device) {
  if (device.kind == DeviceKind::cpu) return sysfs_sensors(device);
  return remote_sensors(start_for_sensors(), device, *options_);
}

void Workers::dismiss_idle() {
  idle_.clear();
  spare_.clear();
}

Discovery Workers::discover() {
  Inventories inventories;
  for (const auto& backend : suite_.make_backends()) {
    inventories.push_back({backend->name(), {}});
    idle_[backend->name()] = start(backend->name(), options_->in_process);
  }
  std::vector<std::string> crashes;
  std::string host_trouble;
  const double deadline = awake_seconds() + options_->housekeeping_seconds();
  for (auto& [backend, inventory] : inventories) {
    const Reply reply = idle_[backend]->receive(std::max(deadline - awake_seconds(), 0.2));
    if (reply.outcome == Outcome::failed && party_of(reply.failure.cause) == Party::host)
      host_trouble = backend + ": " + reply.failure.message;
    inventory = reply.as<Backend::Inventory>();
    if (reply.outcome != Outcome::measured) inventory.problem = reply.failure.message;
    if (reply.has_lost_worker()) crashes.push_back(backend + ": " + reply.failure.message);
    if (inventory.devices.empty()) idle_.erase(backend);
  }
  Discovery found = combine_inventories(inventories);
  found.crashes = crashes;
  found.host_trouble = host_trouble;
  discovered_ = found.devices;
  return found;
}

std::size_t Workers::count_like(const DeviceInfo& device) const {
  return std::ranges::count_if(discovered_, [&](const DeviceInfo& one) {
    return one.backend == device.backend && one.platform == device.platform &&
           one.name == device.name;
  });
}

std::unique_ptr<WorkerLink> Workers::open(const DeviceInfo& device, const DeviceSettings& settings,
                                          bool is_local, Reply& reply) {
  const double seconds = options_->housekeeping_seconds();
  std::unique_ptr<WorkerLink> worker = std::move(idle_[device.backend]);
  if (!worker || is_local != options_->in_process) {
    worker = start(device.backend, is_local);
    reply = failed_unless_listed(device, worker->receive(seconds));
    if (reply.outcome != Outcome::measured) return nullptr;
  }
  reply = worker->ask(request::Open{device, settings}, seconds);
  return reply.outcome == Outcome::measured ? std::move(worker) : nullptr;
}

std::vector<std::unique_ptr<WorkerLink>> Workers::open_several(const DeviceInfo& device,
                                                               const DeviceSettings& settings,
                                                               std::size_t count,
                                                               std::string& problem) const {
  const double seconds = options_->housekeeping_seconds();
  std::vector<std::unique_ptr<WorkerLink>> workers(count);
  const auto keep_if_sound = [&](std::unique_ptr<WorkerLink>& worker, const Reply& reply) {
    if (reply.outcome == Outcome::measured) return;
    problem = reply.failure.message;
    worker.reset();
  };
  for (auto& worker : workers) worker = start(device.backend, /*is_local=*/false);
  for (auto& worker : workers) {
    keep_if_sound(worker, failed_unless_listed(device, worker->receive(seconds)));
    if (worker) worker->send(request::Open{device, settings}, {});
  }
  for (auto& worker : workers) {
    if (worker) keep_if_sound(worker, worker->receive(seconds));
  }
  std::erase(workers, nullptr);
  return workers;
}

}  // namespace assay
