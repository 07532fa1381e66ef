#include "harness/cli/device_selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "analysis/support/wording.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "fixtures/device/peaks.hpp"

namespace assay {
namespace {

using Devices = std::vector<DeviceInfo>;

template <class Predicate>
Devices where(const Devices& devices, const Predicate& keep) {
  Devices kept;
  std::copy_if(devices.begin(), devices.end(), std::back_inserter(kept), keep);
  return kept;
}

Devices of_backend(const Devices& devices, const std::string& backend) {
  return where(devices, [&](const auto& device) { return device.backend == backend; });
}

void lend_facts(const Devices& lenders, Devices& devices) {
  for (const auto& lender : lenders) {
    for (auto& device : devices) {
      if (!device.is_same_card(lender) || lender.traits().priority <= device.traits().priority)
        continue;
      device.cache_bytes = lender.cache_bytes;
      device.is_cache_known = lender.is_cache_known;
      device.memory_clock_mhz = lender.memory_clock_mhz;
      device.peak_bytes_per_second = lender.peak_bytes_per_second;
    }
  }
}

[[noreturn]] void refuse(const Discovery& found, const std::string& cause) {
  std::string message = cause;
  for (const auto& device : found.devices) {
    message += fmt::format("\n  {}  {}", device.selector(), device.name);
  }
  for (const auto& problem : found.problems) message += "\n  " + problem;
  if (!found.advice.empty()) message += "\n  " + found.advice;
  throw UsageError(message);
}

// nvidia-smi prints eight digits of the domain, sysfs four and lspci none.
bool has_address(const DeviceInfo& device, const std::string& spec) {
  const std::string& address = device.pci_address;
  return !address.empty() &&
         (spec == address || spec == "0000" + address || "0000:" + spec == address);
}

Devices matching(const Discovery& found, const std::string& typed) {
  const std::string spec = lower_case(typed);
  // A back end's name alone asks for its default device.
  if (const Devices all = of_backend(found.devices, spec); !all.empty()) {
    const Devices gpus = where(all, [](const auto& d) { return d.kind == DeviceKind::gpu; });
    return gpus.empty() ? Devices{all.front()} : gpus;
  }
  Devices exact = where(found.devices, [&](const auto& device) {
    return device.selector() == spec || has_address(device, spec) ||
           lower_case(device.name) == spec;
  });
  if (!exact.empty()) return exact;
  Devices named = where(found.devices, [&](const auto& device) {
    return lower_case(device.name).find(spec) != std::string::npos;
  });
  if (named.empty()) refuse(found, fmt::format("no device matches --device={}; there are:", typed));
  for (const auto& device : named) {
    if (device.name == of_backend(named, device.backend).front().name) continue;
    refuse(found, fmt::format("--device={} fits unlike devices; give one's selector:", typed));
  }
  return named;
}

// One candidate, and the same card on the other back ends. The list of the highest priority leads:
// a vendor's own interface is sure to obey its variables, such as CUDA_VISIBLE_DEVICES.
Devices take_turn(const Devices& candidates, std::size_t turn) {
  const auto priority = [](const DeviceInfo& device) { return device.traits().priority; };
  const Devices leading =
      of_backend(candidates, std::ranges::max(candidates, {}, priority).backend);
  const DeviceInfo& chosen = leading[turn % leading.size()];
  Devices taken;
  for (const auto& device : candidates) {
    const bool wanted = device.backend == chosen.backend ? device.index == chosen.index
                                                         : device.is_same_card(chosen);
    if (wanted && of_backend(taken, device.backend).empty()) taken.push_back(device);
  }
  return taken;
}

std::vector<Devices> by_card(const Devices& devices) {
  std::vector<Devices> cards;
  for (const DeviceInfo& device : devices) {
    const auto same = std::find_if(cards.begin(), cards.end(), [&](const Devices& card) {
      return card.front().is_same_card(device) && of_backend(card, device.backend).empty();
    });
    (same == cards.end() ? cards.emplace_back() : *same).push_back(device);
  }
  return cards;
}

}  // namespace

Discovery combine_inventories(const Inventories& inventories) {
  Discovery found;
  for (const auto& [backend, inventory] : inventories) {
    found.devices.insert(found.devices.end(), inventory.devices.begin(), inventory.devices.end());
    found.unusable.insert(found.unusable.end(), inventory.unusable.begin(),
                          inventory.unusable.end());
    append(found.advice, "; ", inventory.advice);
    if (!inventory.problem.empty()) {
      found.problems.push_back(backend + ": " + inventory.problem);
    }
  }
  lend_facts(Devices(found.devices), found.devices);
  lend_facts(found.unusable, found.devices);
  std::ranges::for_each(found.devices, take_bandwidth_from_model);
  return found;
}

Devices select_devices(const Discovery& found, const std::vector<std::string>& specs,
                       std::size_t turn) {
  if (found.devices.empty()) refuse(found, "no usable device:");
  if (specs.empty()) {
    const auto gpus = where(found.devices, [](const auto& d) { return d.kind == DeviceKind::gpu; });
    return take_turn(gpus.empty() ? found.devices : gpus, turn);
  }
  Devices selected;
  for (const auto& spec : specs) {
    for (const auto& device : take_turn(matching(found, spec), turn)) {
      if (!of_backend(selected, device.backend).empty()) {
        throw UsageError(
            fmt::format("--device={} picks a second {} device; give one per back end to each rank",
                        spec, device.backend));
      }
      selected.push_back(device);
    }
  }
  return selected;
}

std::vector<Devices> select_cards(const Discovery& found, const std::vector<std::string>& specs) {
  if (specs.empty()) return {select_devices(found, specs)};
  Devices selected;
  bool has_two_of_a_backend = false;
  for (const auto& spec : specs) {
    for (const DeviceInfo& device : select_devices(found, {spec})) {
      for (const DeviceInfo& earlier : of_backend(selected, device.backend)) {
        if (earlier.index == device.index)
          throw UsageError(
              fmt::format("--device={} picks {} a second time", spec, device.selector()));
        has_two_of_a_backend = true;
      }
      selected.push_back(device);
    }
  }
  return has_two_of_a_backend ? by_card(selected) : std::vector<Devices>{selected};
}

std::vector<Devices> all_cards(const Discovery& found) {
  if (found.devices.empty()) refuse(found, "no usable device:");
  const auto gpus = where(found.devices, [](const auto& d) { return d.kind == DeviceKind::gpu; });
  return by_card(gpus.empty() ? found.devices : gpus);
}

std::string device_table(const Discovery& found) {
  std::size_t name_width = 4;
  std::size_t driver_width = 6;
  for (const auto& device : found.devices) {
    name_width = std::max(name_width, device.name.size());
    driver_width = std::max(driver_width, device.driver.size());
  }
  const auto line = [&](auto selector, auto name, auto driver, auto... rest) {
    return fmt::format("{:<9} {:<{}}  {:<{}}  {:>10}  {:>5}  {:<10}  {}\n", selector, name,
                       name_width, driver, driver_width, rest...);
  };
  std::string table =
      line("Selector", "Name", "Driver", "Memory", "Units", "Precisions", "PCI address");
  for (const auto& device : found.devices) {
    table += line(device.selector(), device.name, device.driver,
                  format_bytes(static_cast<double>(device.memory_bytes)), device.compute_units,
                  device.has_f64 ? "f32 f64" : "f32",
                  device.pci_address.empty() ? "-" : device.pci_address);
  }
  for (const auto& problem : found.problems) table += problem + "\n";
  if (!found.advice.empty()) table += "note: " + found.advice + "\n";
  return printable(table);
}

}  // namespace assay
