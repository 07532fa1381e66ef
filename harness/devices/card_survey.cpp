#include "harness/devices/card_survey.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/support/wording.hpp"
#include "base/text.hpp"
#include "harness/devices/host_trouble.hpp"

namespace assay {
namespace {

bool has_card_at(const Discovery& found, const std::string& address) {
  return std::ranges::count(found.devices, address, &DeviceInfo::pci_address) > 0;
}

bool has_gpu(const Discovery& found) {
  return std::ranges::count(found.devices, DeviceKind::gpu, &DeviceInfo::kind) > 0;
}

std::string trouble_of(const Reply& reply) {
  return reply.failure.cause == Cause::hang ? "it does not answer" : reply.failure.message;
}

Failure why_unlisted(const DeviceInfo& card, const Discovery& found) {
  if (!found.crashes.empty()) return {};
  const bool lacks_software =
      std::ranges::count(found.unusable, card.pci_address, &DeviceInfo::pci_address) > 0;
  return {join_nonempty({"no back end can use it", join(found.problems, "; ")}, ": "),
          lacks_software ? Cause::host : Cause::driver_error};
}

// Each in a worker of its own, so that one card that hangs hides no other.
void add_cards_of_nvml(std::size_t count, Workers& workers, Survey& survey) {
  std::vector<std::unique_ptr<WorkerLink>> links;
  for (std::size_t index = 0; index < count; ++index)
    links.emplace_back(workers.start_for_sensors())->send(request::DescribeCard{index}, {});
  const double deadline = awake_seconds() + workers.options().housekeeping_seconds();
  for (std::size_t index = 0; index < count; ++index) {
    const Reply reply = links[index]->receive(std::max(deadline - awake_seconds(), 0.2));
    if (reply.outcome == Outcome::failed)
      append(survey.absent, "\n", fmt::format("NVIDIA's card {}: {}", index, trouble_of(reply)));
    if (reply.outcome != Outcome::measured) continue;
    const auto card = reply.as<DeviceInfo>();
    workers.keep_for_sensors(std::move(links[index]));
    if (has_card_at(survey.found, card.pci_address)) continue;
    survey.found.devices.push_back(card);
    if (!workers.options().is_passive)
      survey.unlisted[card.pci_address] = why_unlisted(card, survey.found);
  }
}

// A CPU stands in for no GPU. A back end's name names it only on a host that is owed no GPU.
void leave_out_cpus(const Options& options, bool is_gpu_owed, Discovery& found) {
  const auto names_a_device = [&](const std::string& spec) {
    return !is_gpu_owed ||
           std::ranges::count(known_backends(), lower_case(spec), &BackendTraits::name) == 0;
  };
  if (std::ranges::any_of(options.devices, names_a_device)) return;
  if (std::erase_if(found.devices,
                    [](const DeviceInfo& one) { return one.kind == DeviceKind::cpu; }) > 0)
    found.problems.emplace_back(
        "a CPU is tested only if --device names it, as in --device=opencl:0");
}

}  // namespace

Survey survey_cards(Workers& workers, const std::vector<PciGpu>& on_the_bus) {
  const Options& options = workers.options();
  const double deadline = awake_seconds() + options.housekeeping_seconds();
  auto counter = workers.start_for_sensors();
  counter->send(request::CountCards(), {});
  Survey survey{options.is_passive ? Discovery() : workers.discover()};
  Discovery& found = survey.found;
  if (options.health)
    leave_out_cpus(options, !on_the_bus.empty() || options.expected_devices > 0, found);
  const bool lists_gpus = has_gpu(found);
  const Reply counted = counter->receive(std::max(deadline - awake_seconds(), 0.2));
  if (counted.outcome == Outcome::measured) workers.keep_for_sensors(std::move(counter));

  // A job that was given some of the cards answers for no others.
  const bool is_for_all =
      options.is_passive || (std::getenv("CUDA_VISIBLE_DEVICES") == nullptr &&
                             options.devices.empty() && (options.wants_all_devices || !lists_gpus));
  std::set<std::string> addresses;
  for (const DeviceInfo& device : found.devices) {
    if (device.compute_capability > 0) addresses.insert(device.pci_address);
  }
  if (is_for_all && counted.as<std::size_t>() > addresses.size())
    add_cards_of_nvml(counted.as<std::size_t>(), workers, survey);

  const bool has_nvidia = std::ranges::any_of(on_the_bus, &PciGpu::is_nvidia);
  if (counted.has_lost_worker() ||
      (counted.outcome == Outcome::failed && has_nvidia && !lists_gpus))
    append(survey.absent, "\n", "NVIDIA's driver: " + trouble_of(counted));
  if (!lists_gpus && options.devices.empty() && !found.crashes.empty())
    append(survey.absent, "\n",
           "a driver failed, and no GPU can be used: " + join(found.crashes, "; "));
  for (const PciGpu& gpu : on_the_bus) {
    if (!is_for_all || has_card_at(found, gpu.address)) continue;
    // A container sees the whole bus, so a card with its maker's driver may be another's.
    if (gpu.driver.empty() || (gpu.driver == "nouveau" && !lists_gpus)) {
      append(survey.absent, "\n",
             fmt::format("the GPU at {} has {}", gpu.address,
                         gpu.driver.empty() ? "no driver" : "only the driver nouveau"));
    } else if (options.is_passive && !gpu.is_nvidia) {
      const auto index = static_cast<std::size_t>(
          std::ranges::count(found.devices, "opencl", &DeviceInfo::backend));
      found.devices.push_back(
          {.backend = "opencl", .index = index, .name = "AMD GPU", .pci_address = gpu.address});
    }
  }

  if (!survey.absent.empty() || (!lists_gpus && !options.is_passive))
    survey.host_trouble = tight_limit();
  if (survey.host_trouble.empty() && !lists_gpus) survey.host_trouble = found.host_trouble;
  if (survey.host_trouble.empty() && party_of(counted.failure.cause) == Party::host)
    survey.host_trouble = counted.failure.message;
  // A CPU's driver lists nothing if it cannot make its cache.
  if (survey.host_trouble.empty() && found.devices.empty() && !options.devices.empty() &&
      on_the_bus.empty())
    survey.host_trouble = unwritable_cache();
  if (!survey.host_trouble.empty()) survey.absent.clear();
  return survey;
}

}  // namespace assay
