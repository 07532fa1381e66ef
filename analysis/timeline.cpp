#include "analysis/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "analysis/case_name.hpp"
#include "analysis/follow_up.hpp"
#include "analysis/support/ordered_groups.hpp"
#include "analysis/support/wording.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"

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

// The numbers of "1204", "r1204" or "v550.54.14". Empty for other text, such as a hash.
std::vector<double> version_of(std::string_view text) {
  if (text.starts_with('v') || text.starts_with('r')) text.remove_prefix(1);
  std::vector<double> numbers;
  for (const std::string& part : split(text, '.')) {
    if (part.empty() || part.find_first_not_of("0123456789") != std::string::npos) return {};
    numbers.push_back(parse_number(part).value_or(0));
  }
  return numbers;
}

template <class Place>
void sort_by(Runs& runs, const Place& place_of) {
  std::multimap<decltype(place_of(runs.front())), Run> placed;
  for (Run& run : runs) {
    const auto place = place_of(run);
    placed.emplace(place, std::move(run));
  }
  runs.clear();
  for (auto& [place, run] : placed) runs.push_back(std::move(run));
}

// A case that runs only now and then is not gone until it is later than it used to be. A single
// long gap was an outage, and no habit.
std::size_t usual_gap(const std::set<std::size_t>& places) {
  std::vector<std::size_t> gaps(places.begin(), places.end());
  std::adjacent_difference(gaps.begin(), gaps.end(), gaps.begin());
  std::sort(gaps.begin() + 1, gaps.end(), std::greater());
  return gaps[gaps.size() > 3 ? 2 : 1];
}

}  // namespace

void sort_by_date(Runs& runs) {
  sort_by(runs, [](const Run& run) { return instant_of(run).value_or(-HUGE_VAL); });
}

void sort_by_key(Runs& runs, const std::string& key) {
  sort_by_date(runs);
  const auto as_date = [&](const Run& run) {
    return instant_of({.context = {{"date", trimmed(fact(run.context, key))}}});
  };
  const bool by_date = as_date(runs.front()).has_value();
  const auto place_of = [&](const Run& run) {
    if (!by_date) return version_of(trimmed(fact(run.context, key)));
    const std::optional<double> instant = as_date(run);
    return instant ? std::vector{*instant} : std::vector<double>{};
  };
  for (const Run& run : runs) {
    if (!run.context.contains(key))
      throw UsageError(fmt::format("--order-by={}: the context of {} lacks it", key, run.path));
    if (!place_of(run).empty()) continue;
    throw UsageError(fmt::format(
        "--order-by={}: {} has \"{}\"; the values must all be dates, or all numbers or versions, "
        "such as git rev-list --count HEAD gives",
        key, run.path, fact(run.context, key)));
  }
  sort_by(runs, place_of);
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

// By host and not by machine, since a back end that stops loading leaves its machine no later run.
std::map<const std::vector<CaseSample>*, const Run*> gone_cases(
    const std::vector<Machine>& machines) {
  std::map<std::string, std::vector<const Machine*>> by_host;
  for (const Machine& machine : machines) {
    const RecordedDevice& last = machine.sources.back();
    by_host[last.host + "\n" + conditions_of(*last.run)].push_back(&machine);
  }
  std::map<const std::vector<CaseSample>*, const Run*> gone;
  for (const auto& [host, own] : by_host) {
    std::set<const Run*> whole;
    for (const Machine* machine : own) {
      for (const RecordedDevice& source : machine->sources) {
        if (source.run->why_incomplete().empty() && !is_follow_up(*source.run))
          whole.insert(source.run);
      }
    }
    const std::vector runs(whole.begin(), whole.end());
    std::map<std::string_view,
             std::vector<std::pair<const Machine*, const std::vector<CaseSample>*>>>
        by_name;
    for (const Machine* machine : own) {
      for (const auto& [name, samples] : machine->cases)
        by_name[name].emplace_back(machine, &samples);
    }
    for (const auto& [name, series] : by_name) {
      std::set<std::size_t> places;  // the number of whole runs up to each of its samples
      for (const auto& [machine, samples] : series) {
        for (const CaseSample& sample : *samples)
          places.insert(std::ranges::upper_bound(runs, machine->sources[sample.source].run) -
                        runs.begin());
      }
      // What ran only once was never part of the routine.
      if (places.size() < 2 || runs.size() - *places.rbegin() < usual_gap(places)) continue;
      for (const auto& [machine, samples] : series) gone[samples] = runs[*places.rbegin()];
    }
  }
  return gone;
}

}  // namespace assay
