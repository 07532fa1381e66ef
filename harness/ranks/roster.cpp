#include "harness/ranks/roster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/devices.hpp"
#include "base/text.hpp"
#include "harness/telemetry/sensors.hpp"

namespace assay {
namespace {

using mpi::Location;

// Every rank may know its card as cuda:0, so the selector is the last resort.
std::string identity(const Rank& process, const std::string& backend) {
  for (const char* key : {"_uuid", "_pci_address", "_selector"}) {
    std::string value = fact(process.devices, backend + key);
    if (!value.empty()) return value;
  }
  return {};
}

std::vector<Location> locate(const std::vector<Rank>& ranks, const std::string& backend) {
  std::vector<Location> locations(ranks.size());
  std::map<std::pair<int, std::string>, int> first_ranks;
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    const Rank& process = ranks[rank];
    locations[rank].host = process.host;
    const std::string card = identity(process, backend);
    if (card.empty()) continue;
    locations[rank].device = first_ranks.try_emplace({process.host, card}, rank).first->second;
    ++locations[locations[rank].device].sharers;
  }
  for (Location& one : locations) {
    if (one.has_device()) one.sharers = locations[one.device].sharers;
  }
  return locations;
}

}  // namespace

std::string Rank::device_name(const std::string& backend) const {
  return fact(devices, backend + "_device");
}

std::string Rank::name(std::size_t number, const std::string& backend) const {
  std::string place = fmt::format("rank {} on {}", number, host_name);
  if (devices.empty()) return place;
  const std::string& first_key = devices.begin()->first;
  const std::string prefix = backend.empty() ? first_key.substr(0, first_key.find('_')) : backend;
  std::vector<std::string> facts;
  for (const char* key : {"_device", "_selector", "_pci_address"}) {
    facts.push_back(fact(devices, prefix + key));
  }
  std::erase(facts, "");
  return facts.empty() ? place : fmt::format("{} ({})", place, join(facts, ", "));
}

Facts device_keys(const std::vector<DeviceInfo>& devices) {
  Facts keys;
  for (const DeviceInfo& device : devices) {
    keys.merge(state_of(device).facts(device.backend + "_"));
  }
  return keys;
}

Roster::Roster(std::vector<Rank> ranks, const std::vector<std::string>& backends)
    : ranks_(std::move(ranks)) {
  for (const auto& backend : backends) locations_[backend] = locate(ranks_, backend);
}

std::vector<std::string> Roster::banner() const {
  std::set<int> hosts;
  for (const Rank& process : ranks_) hosts.insert(process.host);
  std::vector<std::string> lines{count_of(ranks_.size(), "rank") + " on " +
                                 count_of(hosts.size(), "host")};
  for (const auto& [backend, locations] : locations_) {
    struct Share {
      std::size_t devices = 0, ranks = 0;
    };
    std::map<std::string, Share> kinds;
    for (std::size_t rank = 0; rank < locations.size(); ++rank) {
      if (locations[rank].device != static_cast<int>(rank)) continue;
      Share& count = kinds[ranks_[rank].device_name(backend)];
      ++count.devices;
      count.ranks += locations[rank].sharers;
    }
    for (const auto& [kind, count] : kinds) {
      lines.push_back(fmt::format(
          "{:<9} {} x {}{}", backend, count.devices, kind,
          count.ranks > count.devices ? fmt::format(", shared by {} ranks", count.ranks) : ""));
    }
  }
  return lines;
}

std::string Roster::list(const std::vector<std::string>& messages, const std::string& backend,
                         std::string_view separator) const {
  constexpr std::size_t most_named = 8;
  std::vector<std::string> lines;
  std::size_t unnamed = 0;
  for (std::size_t rank = 0; rank < messages.size(); ++rank) {
    if (messages[rank].empty()) continue;
    if (lines.size() == most_named) {
      ++unnamed;
    } else {
      lines.push_back(ranks_.at(rank).name(rank, backend) + ": " + messages[rank]);
    }
  }
  if (unnamed > 0)
    lines.push_back(fmt::format("and {} more of {} ranks", unnamed, messages.size()));
  return join(lines, separator);
}

std::vector<Facts> Roster::describe(std::vector<Facts> own_keys) const {
  std::map<std::string, std::map<int, std::size_t>> namesakes;
  for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
    Facts& keys = own_keys.at(rank);
    keys["host"] = ranks_[rank].host_name;
    auto& numbers = namesakes[ranks_[rank].host_name];
    const std::size_t number = numbers.emplace(ranks_[rank].host, numbers.size() + 1).first->second;
    if (number > 1) keys["host_number"] = std::to_string(number);
    for (const auto& [backend, locations] : locations_) {
      if (locations[rank].has_device())
        keys[backend + "_shared_by"] = std::to_string(locations[rank].sharers);
    }
    if (!ranks_[rank].problem.empty()) keys["problem"] = ranks_[rank].problem;
  }
  return own_keys;
}

std::vector<std::string> Roster::hosts() const {
  return hosts_of({.ranks = describe(std::vector<Facts>(ranks_.size()))});
}

std::string Roster::summary(const std::vector<std::string>& messages, const std::string& backend,
                            std::string_view separator) const {
  if (messages.size() < 2 || !all_the_same(messages) || messages.front().empty())
    return list(messages, backend, separator);
  return fmt::format("all {} ranks, such as {}: {}", messages.size(), ranks_[0].name(0, backend),
                     messages.front());
}

void list_ranks(const std::vector<std::string>& messages, Result& row) {
  constexpr std::size_t short_message = 160;
  for (std::size_t rank = 0; rank < messages.size(); ++rank) {
    if (messages[rank].empty()) continue;
    const auto length = row.rank_messages.size() < most_in_full ? std::string::npos : short_message;
    row.rank_messages[rank] = messages[rank].substr(0, length);
  }
}

bool all_the_same(const std::vector<std::string>& messages) {
  return std::count(messages.begin(), messages.end(), messages.front()) == std::ssize(messages);
}

}  // namespace assay
