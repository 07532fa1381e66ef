#include "analysis/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/case_name.hpp"
#include "analysis/support/ordered_groups.hpp"
#include "analysis/support/wording.hpp"

namespace assay {
namespace {

// Times are comparable only between runs that agree in these.
std::string conditions_of(const Run& run) {
  return join_nonempty({run.ranks.size() > 1 ? fmt::format("{} ranks", run.ranks.size()) : "",
                        fact(run.context, "assay_clock") == "host" ? "host clock" : ""},
                       ", ");
}

// A name for each run's device that stays the same from run to run. Under a key of the user's,
// like cards stand in for each other.
std::vector<std::string> device_keys(const std::vector<RecordedDevice>& sources, bool pooled) {
  std::vector<std::string> keys;
  std::map<std::pair<const Run*, std::string>, int> sharers;
  for (const RecordedDevice& device : sources) {
    const std::string key = device.name() + "\n" + (pooled ? "" : device.identity());
    keys.push_back(fmt::format("{}\n{}", key, sharers[{device.run, key}]++));
  }
  return keys;
}

// A new card, or a driver that renames the device, continues a history, even if the old one comes
// back. Devices that run together or keep taking turns each have their own.
bool work_side_by_side(const std::vector<RecordedDevice>& sources,
                       const std::vector<std::string>& keys) {
  std::size_t turns = 0;
  for (std::size_t i = 1; i < sources.size(); ++i) {
    if (sources[i].run == sources[i - 1].run) return true;
    if (keys[i] != keys[i - 1]) ++turns;
  }
  return turns >= 2 * std::set(keys.begin(), keys.end()).size();
}

CaseSample sample_of(const Result& row, const RecordedDevice& source, std::size_t index) {
  CaseSample sample{index, &row, row.outcome, row.time_ns};
  if (const auto rank = source.rank) {
    if (!row.rank_messages.empty() && !row.rank_messages.contains(*rank))
      sample.outcome = Outcome::measured;
    if (!row.rank_times.empty())
      sample.time_ns = *rank < row.rank_times.size() ? row.rank_times[*rank] : 0;
  }
  if (!row.measured()) sample.time_ns = 0;
  return sample;
}

void gather_samples(Machine& machine) {
  OrderedGroups<std::vector<CaseSample>> cases;
  for (std::size_t i = 0; i < machine.sources.size(); ++i) {
    const RecordedDevice& source = machine.sources[i];
    const bool is_timed = source.run->is_timed();
    for (const Result& row : source.run->cases) {
      if (backend_of(row.name) != source.backend) continue;
      CaseSample& sample = cases[row.name].emplace_back(sample_of(row, source, i));
      if (!is_timed) sample.time_ns = 0;
    }
  }
  std::ranges::move(cases, std::back_inserter(machine.cases));
}

std::string machine_label(const RecordedDevice& device, bool is_one_of_several) {
  const std::string rank = device.rank ? fmt::format("rank {}", *device.rank) : device.identity();
  const std::string details = join_nonempty(
      {backend_title(device.backend), is_one_of_several ? rank : "", conditions_of(*device.run)},
      ", ");
  const std::string name = join_nonempty({device.host, device.state[field::device]}, ": ");
  return (name.empty() ? "unnamed host" : name) + (details.empty() ? "" : " (" + details + ")");
}

}  // namespace

void sort_by_date(Runs& runs) {
  std::multimap<double, Run> dated;
  for (Run& run : runs) {
    const double instant = instant_of(run).value_or(-HUGE_VAL);
    dated.emplace(instant, std::move(run));
  }
  runs.clear();
  for (auto& [instant, run] : dated) runs.push_back(std::move(run));
}

std::string CaseSample::message(const RecordedDevice& in) const {
  const auto own = row->rank_messages.find(in.rank.value_or(0));
  return own == row->rank_messages.end() ? row->message : own->second;
}

std::vector<Machine> machines_in(const Runs& runs, const std::optional<std::string>& machine_key) {
  OrderedGroups<std::vector<RecordedDevice>> by_host;
  for (const Run& run : runs) {
    for (RecordedDevice& device : devices_of(run)) {
      if (machine_key || !device.rank)
        device.host = fact(run.context, machine_key.value_or("host_name"));
      auto& sources =
          by_host[fmt::format("{}\n{}\n{}", device.host, device.backend, conditions_of(run))];
      sources.push_back(std::move(device));
    }
  }
  OrderedGroups<Machine> found;
  for (auto& [host, sources] : by_host) {
    const std::vector<std::string> keys = device_keys(sources, machine_key.has_value());
    const bool apart = work_side_by_side(sources, keys);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      Machine& machine = found[apart ? host + "\n" + keys[i] : host];
      machine.label = machine_label(sources[i], apart);
      machine.sources.push_back(std::move(sources[i]));
    }
  }
  std::vector<Machine> machines;
  for (auto& [key, machine] : found) gather_samples(machines.emplace_back(std::move(machine)));
  return machines;
}

}  // namespace assay
