#include "harness/ranks/team.hpp"

#include <algorithm>
#include <set>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "harness/ranks/message.hpp"

namespace assay {
namespace mpi {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Location, host, device, sharers)
}
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rank, host_name, host, devices, problem)

namespace {
using Texts = std::vector<std::string>;
}

Team::Team(Communicator& communicator, JobControl& control)
    : communicator_(&communicator),
      control_(&control),
      place_(communicator.place()),
      self_{host_name(), place_.host} {
  // Hosts are known before any driver is loaded, so that one that hangs there can be named.
  std::vector<Rank> ranks = gather_values(*this, self_);
  std::string first_host = broadcast(self_.host_name);
  if (!is_lead()) ranks.push_back({std::move(first_host)});
  roster_ = Roster(std::move(ranks), {});
}

std::string Team::name(std::size_t rank, const std::string& backend) const {
  if (!place_.is_job) return {};
  return (rank == place_.rank ? self_ : roster_.ranks().at(rank)).name(rank, backend);
}

Outcome Team::agree(Outcome own, std::span<double> values) {
  std::vector<double> all{static_cast<double>(own)};
  all.insert(all.end(), values.begin(), values.end());
  communicator_->maximise(all);
  std::copy(all.begin() + 1, all.end(), values.begin());
  return static_cast<Outcome>(all.front());
}

double Team::max(double own) {
  agree(Outcome::measured, {&own, 1});
  return own;
}

void Team::together(const std::function<void()>& action) {
  std::string message;
  int status = 0;
  try {
    action();
  } catch (const std::exception& error) {
    message = error.what();
    status = exit_status_of(error);
  }
  status = static_cast<int>(max(status));
  if (status == 0) return;

  const Texts messages = gather(message);
  // What the lead alone does, such as writing the file, is the job's business.
  const bool is_only_the_lead =
      !message.empty() &&
      std::count(messages.begin(), messages.end(), "") + 1 == std::ssize(messages);
  throw SharedError(is_only_the_lead ? message : digest_of(messages), status);
}

std::string Team::digest(const std::string& own, const std::string& backend) {
  return digest_of(gather(own), backend);
}

std::string Team::digest_of(const Texts& messages, const std::string& backend) const {
  if (messages.empty()) return {};
  return all_the_same(messages) ? messages.front() : roster_.list(messages, backend);
}

mpi::Locations Team::share_roster(const std::vector<DeviceInfo>& devices, Texts& backends) {
  Texts own;
  for (const DeviceInfo& device : devices) own.push_back(device.backend);
  for (const Texts& of_rank : gather_values(*this, own)) {
    for (const std::string& backend : of_rank) {
      if (std::ranges::count(backends, backend) == 0) backends.push_back(backend);
    }
  }
  std::vector<Rank> ranks = gather_values(*this, self_);
  if (is_lead()) roster_ = Roster(std::move(ranks), backends);
  backends = broadcast_value(*this, backends);
  return broadcast_value(*this, roster_.locations());
}

void Team::describe_gaps(TeamDevices& team) const {
  Texts texts;
  for (const Rank& rank : roster_.ranks()) texts.push_back(rank.problem);
  team.absentees = digest_of(texts);
  for (const auto& [backend, locations] : roster_.locations()) {
    for (std::size_t i = 0; i < locations.size(); ++i) {
      const bool lacks_only_this = !locations[i].has_device() && roster_.ranks()[i].problem.empty();
      texts[i] = lacks_only_this ? "no " + backend + " device, so it sits those cases out" : "";
    }
    if (std::string note = digest_of(texts); !note.empty()) team.notes.push_back(std::move(note));
  }
}

TeamDevices Team::enrol(const std::vector<DeviceInfo>& devices, const std::string& problem) {
  self_.devices = device_keys(devices);
  self_.problem = problem.substr(0, longest_rank_message);
  TeamDevices team;
  const mpi::Locations locations = share_roster(devices, team.backends);
  if (is_lead()) describe_gaps(team);
  if (team.backends.empty()) throw SharedError(team.absentees, 2);

  bool is_too_small = false;
  for (const DeviceInfo& device : devices) {
    const std::size_t sharers = locations.at(device.backend)[place_.rank].sharers;
    team.sharers[device.backend] = sharers;
    is_too_small = is_too_small || device.kind != DeviceKind::gpu || device.shares_host_memory ||
                   device.memory_bytes / sharers < 15'000'000'000;
  }
  team.suits_large = !any(is_too_small);
  communicator_->locate(locations);
  return team;
}

std::map<std::size_t, std::string> Team::devices_of_host(const std::string& own_identity) {
  const std::string host = std::to_string(place_.host) + " ";
  const auto all = broadcast_value(*this, gather(host + own_identity));
  std::map<std::size_t, std::string> devices;
  std::set<std::string> seen{host};
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    if (all[rank].starts_with(host) && seen.insert(all[rank]).second)
      devices[rank] = all[rank].substr(host.size());
  }
  return devices;
}

int exit_status_of(const std::exception& error) {
  if (const auto* shared = dynamic_cast<const SharedError*>(&error)) return shared->exit_status;
  return dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1;
}

}  // namespace assay
