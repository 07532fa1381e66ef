#include "analysis/devices.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "analysis/case_name.hpp"
#include "analysis/support/ordered_groups.hpp"
#include "analysis/support/wording.hpp"

namespace assay {
namespace {

// A file with no host's name stands for a host of its own.
RecordedDevice device_from(const Run& run, std::string_view backend, const Facts& facts) {
  const std::string host = fact(run.context, "host_name");
  return {
      .run = &run,
      .backend = std::string(backend),
      .host = host.empty() ? run.path : host,
      .state = DeviceState::from(facts, fmt::format("{}_", backend),
                                 numeric_fact(run.context, "assay_stress_seconds").value_or(0))};
}

std::set<std::string_view> backends_of(const Run& run) {
  std::set<std::string_view> found;
  for (const Result& result : run.cases) found.insert(backend_of(result.name));
  for (const auto backend : backend_names) {
    if (run.context.contains(fmt::format("{}_device", backend))) found.insert(backend);
  }
  return found;
}

// Adds a fact to the labels that would otherwise be equal.
void tell_apart(std::vector<Platform>& platforms, field::Text& text) {
  std::map<std::string, std::set<std::string>> values;
  for (const Platform& one : platforms) values[one.label].insert(one.device.state[text]);
  for (Platform& one : platforms) {
    const std::string& value = one.device.state[text];
    if (values[one.label].size() > 1 && !value.empty()) one.label += ", " + value;
  }
}

}  // namespace

std::string RecordedDevice::name() const {
  return state.has(field::device) ? state[field::device] : "unnamed device";
}

std::string RecordedDevice::identity() const {
  return state[state.has(field::uuid)          ? field::uuid
               : state.has(field::pci_address) ? field::pci_address
                                               : field::selector];
}

std::string RecordedDevice::kind() const {
  return join_nonempty({name(), backend_title(backend),
                        sharers() > 1 ? fmt::format("shared by {:g} ranks", sharers()) : ""},
                       ", ");
}

Facts RecordedDevice::recorded_facts() const {
  Facts facts = rank ? run->ranks[*rank] : run->context;
  std::erase_if(facts, [&](const auto& one) { return !one.first.starts_with(backend + "_"); });
  return facts;
}

std::string Platform::version() const {
  const std::size_t title = device.backend.empty() ? 0 : backend_title(device.backend).size() + 3;
  return label.substr(card.size() + title);
}

std::string whereabouts(const DeviceState& state) {
  return join_nonempty({state[field::pci_address], state[field::uuid]}, ", ");
}

std::vector<std::string> hosts_of(const Run& run) {
  std::vector<std::string> hosts;
  hosts.reserve(run.ranks.size());
  for (const Facts& rank : run.ranks)
    hosts.push_back(join_nonempty({fact(rank, "host"), fact(rank, "host_number")}, " #"));
  return hosts;
}

std::string plain_host_name(const std::string& host) { return host.substr(0, host.find(" #")); }

std::vector<RecordedDevice> devices_of(const Run& run) {
  const std::vector<std::string> hosts = hosts_of(run);
  std::vector<RecordedDevice> devices;
  for (const auto backend : backends_of(run)) {
    if (run.ranks.empty()) devices.push_back(device_from(run, backend, run.context));
    for (std::size_t rank = 0; rank < run.ranks.size(); ++rank) {
      RecordedDevice& device = devices.emplace_back(device_from(run, backend, run.ranks[rank]));
      device.host = hosts[rank];
      device.rank = rank;
    }
  }
  std::map<std::pair<std::string, std::string>, std::set<std::string>> on_host;
  for (const RecordedDevice& one : devices) on_host[{one.host, one.backend}].insert(one.identity());
  const double instant = instant_of(run).value_or(-HUGE_VAL);
  for (RecordedDevice& one : devices) {
    one.instant = instant;
    one.has_neighbours = on_host[{one.host, one.backend}].size() > 1;
  }
  return devices;
}

std::vector<Platform> platforms_of(const Runs& runs) {
  struct Gathered {
    Platform platform;
    OrderedGroups<std::vector<const Result*>> cases;
  };
  OrderedGroups<Gathered> gathered;
  for (const Run& run : runs) {
    for (const auto backend : backends_of(run)) {
      RecordedDevice device = device_from(run, backend, run.context);
      std::string card = device.name();
      if (run.ranks.size() > 1) card += fmt::format(", slowest of {} ranks", run.ranks.size());
      auto& [platform, cases] =
          gathered[fmt::format("{}\n{}\n{}\n{}", backend, card, device.state[field::driver],
                               device.state[field::build_options])];
      platform.runs.push_back(&run - runs.data());
      if (platform.runs.size() == 1) {
        platform.label =
            backend.empty() ? card : fmt::format("{} ({})", card, backend_title(backend));
        platform.card = std::move(card);
        platform.device = std::move(device);
      }
      const bool is_timed = run.is_timed();
      for (const Result& result : run.cases) {
        if (!is_timed && result.outcome != Outcome::failed) continue;
        if (backend_of(result.name) == backend) cases[result.name].push_back(&result);
      }
    }
  }
  std::vector<Platform> platforms;
  for (auto& [key, one] : gathered) {
    for (const auto& [name, measurements] : one.cases) {
      one.platform.cases.push_back(merge(measurements));
    }
    platforms.push_back(std::move(one.platform));
  }
  tell_apart(platforms, field::driver);
  tell_apart(platforms, field::build_options);
  return platforms;
}

}  // namespace assay
