#include "analysis/health/peers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/case_name.hpp"
#include "analysis/health/hardware.hpp"
#include "analysis/slow_devices.hpp"
#include "analysis/statistics.hpp"
#include "analysis/support/wording.hpp"

namespace assay {
namespace {

// Between a healthy card's scatter and the loss of a tenth, which must be found.
constexpr double least_share = 0.93;
// Two cards behind one switch, or on one socket's memory, halve each other's transfers.
constexpr double threshold_of_a_shared_bus = 1.2;

// ECC and the driver's own reserve take up to a tenth of the memory.
bool are_alike(const DeviceRecord& one, const DeviceRecord& other) {
  const auto [least, most] = std::minmax(
      {one.state[field::memory_bytes].value_or(0), other.state[field::memory_bytes].value_or(0)});
  // A CPU's driver offers a part of whatever memory is free.
  return one.state[field::compute_units] == other.state[field::compute_units] &&
         (one.is_cpu() || least >= 0.9 * most);
}

template <class Choose>
DeviceState numbers_over(const std::vector<const DeviceRecord*>& devices, const Choose& choose) {
  std::map<const AnyField*, std::vector<double>> values;
  for (const DeviceRecord* device : devices) {
    for (const auto& [field, value] : device->state) {
      if (const auto* number = std::get_if<double>(&value)) values[field].push_back(*number);
    }
  }
  DeviceState state;
  for (auto& [field, all] : values) {
    std::ranges::sort(all);
    state.put(*field, choose(all));
  }
  return state;
}

std::vector<double> times_of(const std::vector<const CaseReading*>& readings) {
  std::vector<double> times;
  times.reserve(readings.size());
  for (const CaseReading* reading : readings) times.push_back(reading->time_ns);
  return times;
}

// Of a device within the limit that has the commonest driver, so that an odd one explains nothing.
const DeviceState* typical_state(const std::vector<const CaseReading*>& ascending,
                                 double limit_ns) {
  std::map<std::string_view, std::vector<const DeviceState*>> by_driver;
  for (const CaseReading* one : ascending) {
    const DeviceState& state = one->source->state;
    if (one->time_ns <= limit_ns) by_driver[state[field::driver]].push_back(&state);
  }
  const auto& [driver, states] =
      *std::ranges::max_element(by_driver, {}, [](const auto& one) { return one.second.size(); });
  return states[states.size() / 2];
}

std::string setup_of(const CaseReading& reading) {
  return reading.as_shipped ? "" : "altered " + reading.row->texts["tuning"];
}

}  // namespace

bool is_comparable(const CaseReading& reading) {
  // Ranks play different parts in contention, and a stress test runs for a set time.
  // In a parallel case, each waits for the network and for the slowest.
  const auto role = reading.row->role();
  if (role == Role::contention || role == Role::stress || role == Role::parallel) return false;
  const RecordedDevice& source = *reading.source;
  const bool needs_cpu = source.is_cpu() || reading.row->texts["clock"] == "host";
  // The CPU devices of a host share its cores.
  const bool lacks_cpu = source.is_short_of_cpus() || (source.is_cpu() && source.has_neighbours);
  return reading.time_ns > 0 && !(needs_cpu && lacks_cpu);
}

bool is_too_short(const CaseReading& reading) {
  return reading.time_ns < 200e3 && reading.probed().has_value();
}

double hot_rate(const CaseReading& reading) {
  const bool is_alone = reading.source->sharers() <= 1 && !reading.source->is_cpu() &&
                        !reading.source->is_short_of_cpus() &&
                        !reading.source->state.has(field::other_programs);
  return is_alone && reading.as_shipped ? reading.own("hot_bytes_per_second") : 0;
}

std::vector<Peers> Peers::of(const Records& records, const Records& known_good,
                             const Expectations& expectations) {
  std::vector<Peers> groups;
  std::multimap<std::string, std::size_t> by_name;
  const auto group_of = [&](const DeviceRecord& device) -> Peers* {
    for (auto [at, end] = by_name.equal_range(device.name()); at != end; ++at) {
      if (are_alike(*groups[at->second].devices.front(), device)) return &groups[at->second];
    }
    return nullptr;
  };
  std::size_t readings = 1;
  for (const DeviceRecord& device : records.devices) {
    Peers* group = group_of(device);
    if (group == nullptr) by_name.emplace(device.name(), groups.size());
    (group ? *group : groups.emplace_back()).devices.push_back(&device);
    readings += device.readings.size();
  }
  for (const DeviceRecord& device : known_good.devices) {
    if (Peers* group = group_of(device)) group->known_good.push_back(&device);
  }
  for (Peers& group : groups) {
    group.expectations = &expectations;
    group.has_expected_results = !known_good.devices.empty();
    group.usual = numbers_over(group.devices, [](const auto& all) { return all[all.size() / 2]; });
    group.expected = numbers_over(group.known_good, [](const auto& all) { return all.front(); });
    group.take_attendance();
    group.find_hot_standards();
    group.find_standards(false_alarm_rate / static_cast<double>(readings));
  }
  return groups;
}

void Peers::take_attendance() {
  for (const DeviceRecord* device : devices) {
    ++on_host[device->host];
    std::set<std::string> backends;
    for (const RecordedDevice& source : device->sources) backends.insert(source.backend);
    for (const std::string& backend : backends) ++on_backend[backend];
    std::string_view last;
    for (const CaseReading& reading : device->readings) {
      if (reading.outcome != Outcome::skipped && std::exchange(last, reading.row->name) != last)
        ++cases[last].ran;
    }
  }
  for (const DeviceRecord* device : known_good) {
    for (const CaseReading& reading : device->readings) {
      if (reading.outcome != Outcome::skipped) cases[reading.row->name].is_expected = true;
    }
  }
  for (auto& [name, one] : cases) {
    const auto able = on_backend.find(backend_of(name));
    one.is_due = able != on_backend.end() && (one.is_expected || 2 * one.ran >= able->second);
  }
}

double Peers::threshold_for(const CaseReading& reading, std::size_t others) const {
  if (reading.probed() && !is_too_short(reading))
    return expectations->threshold.value_or(1 / least_share - 1);
  return std::max(expectations->case_threshold(),
                  std::expm1(log_allowance(host_allowance(*reading.row), others)));
}

void Peers::find_standards(double miss_rate) {
  Readings like;
  Readings good;
  for (const DeviceRecord* device : devices) {
    for (const CaseReading& one : device->readings) {
      if (is_comparable(one))
        like[{one.row->name, one.source->sharers(), setup_of(one)}].push_back(&one);
    }
  }
  for (const DeviceRecord* device : known_good) {
    for (const CaseReading& one : device->readings) {
      if (!is_comparable(one)) continue;
      good[{one.row->name, one.source->sharers(), ""}].push_back(&one);
      // A probe is as fast through either back end.
      if (one.probed()) good[{CaseName(one.row->name).portable(), 1, ""}].push_back(&one);
    }
  }
  for (Readings* readings : {&like, &good}) {
    for (auto& [key, all] : *readings) std::ranges::stable_sort(all, {}, &CaseReading::time_ns);
  }
  compare_like(like, miss_rate);
  for (const auto& [key, all] : good) {
    const CaseReading& middle = *all[all.size() / 2];
    const double time = median(times_of(all));
    expected_standards_[key] = {SpeedBasis::expected, time,
                                time * (1 + threshold_for(middle, all.size())), middle.clock_mhz(),
                                &middle.source->state};
  }
}

void Peers::find_hot_standards() {
  const auto rates_by_case = [](const std::vector<const DeviceRecord*>& records) {
    std::map<std::string_view, std::vector<double>> rates;
    for (const DeviceRecord* device : records) {
      for (const CaseReading& reading : device->readings) {
        if (const double rate = hot_rate(reading); rate > 0)
          rates[reading.row->name].push_back(rate);
      }
    }
    return rates;
  };
  for (auto& [name, rates] : rates_by_case(devices)) {
    std::ranges::sort(rates, std::greater());
    hot_standards[name] = {rates[rates.size() / 4]};
  }
  for (const auto& [name, rates] : rates_by_case(known_good))
    hot_standards[name] = {median(rates), /*is_expected=*/true};
}

void Peers::compare_like(const Readings& readings, double miss_rate) {
  std::map<Key, Scatter> scatters;
  std::map<bool, std::vector<Scatter*>> by_kind;
  for (const auto& [key, all] : readings) {
    scatters[key] = scatter_among_fastest(times_of(all));
    by_kind[host_allowance(*all.front()->row) > 1].push_back(&scatters[key]);
  }
  for (const auto& [kind, alike] : by_kind) moderate(alike);

  for (const auto& [key, all] : readings) {
    if (all.size() < 2) continue;
    // Most of the devices may be slow themselves.
    const CaseReading& fast = *all[all.size() / 4];
    const double allowance = host_allowance(*fast.row);
    const bool shares_bus = allowance > 1 && std::ranges::any_of(all, [](const CaseReading* one) {
                              return one->source->has_neighbours;
                            });
    const double threshold =
        std::max(threshold_for(fast, all.size() - 1), shares_bus ? threshold_of_a_shared_bus : 0);
    std::vector<double> times = times_of(all);
    const HealthyTimes healthy = healthy_times(times, threshold, miss_rate, scatters.at(key));
    like_standards_[key] = {SpeedBasis::like_devices, healthy.typical, healthy.limit,
                            fast.clock_mhz(), typical_state(all, healthy.limit)};

    constexpr double widest_noise = 2;
    const double margin = healthy.limit / healthy.fast_quartile;
    // A device that boosts further than the rest is not a sign that they are slow.
    const double boost = std::max(all.front()->clock_mhz() / std::max(fast.clock_mhz(), 1.0), 1.0);
    const bool is_at_its_rating =
        fast.clock_mhz() >= fast.source->state[field::clock_mhz].value_or(INFINITY);
    const bool is_too_uneven =
        healthy.fast_quartile > times.front() * margin * (is_at_its_rating ? boost : 1) ||
        (healthy.noisy && margin > widest_noise * allowance);
    spreads.push_back({fast.source->kind(), fast.row->name, healthy.typical, healthy.limit,
                       std::move(times), is_too_uneven});
  }
}

std::optional<Standard> Peers::expected_for(const CaseReading& reading) const {
  if (expected_standards_.empty()) return std::nullopt;
  const std::string& name = reading.row->name;
  auto found = expected_standards_.find({name, reading.source->sharers(), ""});
  if (found == expected_standards_.end() && reading.probed())
    found = expected_standards_.find({CaseName(name).portable(), 1, ""});
  return found == expected_standards_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<Standard> Peers::standards_for(const CaseReading& reading) const {
  std::vector<Standard> standards;
  if (!is_comparable(reading)) return standards;
  const auto like =
      like_standards_.find({reading.row->name, reading.source->sharers(), setup_of(reading)});
  if (like != like_standards_.end()) standards.push_back(like->second);
  const auto unit = reading.probed();
  if (const auto good = expected_for(reading)) {
    standards.push_back(*good);
  } else if (const auto cycles = cycles_of(reading);
             unit && !is_too_short(reading) && (!cycles || cycles->share <= 0)) {
    const DeviceState& state = reading.source->state;
    const Hardware hardware(state);
    if (const auto bound = hardware.bound_on_rate(reading)) {
      const double time =
          reading.time_ns * reading.rate() / (bound->typical * hardware.peak(*unit));
      const double slack = bound->is_measured ? 0 : 1 / bound->least - 1;
      standards.push_back({bound->is_measured ? SpeedBasis::reference : SpeedBasis::specification,
                           time, time * (1 + std::max(slack, threshold_for(reading, 1))),
                           state[field::clock_mhz].value_or(0)});
    }
  }
  std::ranges::sort(standards, std::greater(), &Standard::basis);
  return standards;
}

}  // namespace assay
