#include "analysis/device_record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "analysis/case_name.hpp"
#include "analysis/statistics.hpp"
#include "analysis/support/ordered_groups.hpp"
#include "analysis/support/wording.hpp"

namespace assay {
namespace {

// Equal for one physical device, whatever the back end, the rank and the run.
std::string key_of(const RecordedDevice& device) {
  std::string identity = device.identity();
  if (identity.empty()) {
    identity = device.name() + std::to_string(device.rank.value_or(0));
  } else if (identity == device.state[field::selector]) {
    // In an anonymised file, cuda:0 and opencl:0 of one model are one card.
    identity = device.name() + identity.substr(identity.find(':') + 1);
  }
  return device.host + "\n" + identity;
}

// A job's other ranks go on without a device that is in use or does not answer.
bool sat_out(const Result& row, const RecordedDevice& device) {
  const DeviceState& state = device.state;
  if (!device.rank || row.rank_messages.contains(*device.rank)) return false;
  const bool has_time = !row.is_about_links() && *device.rank < row.rank_times.size() &&
                        row.rank_times[*device.rank] > 0;
  return !has_time && (state.has(field::other_programs) || state.has(field::unusable) ||
                       state.has(field::host_trouble));
}

CaseReading reading_of(const Result& row, const RecordedDevice& device) {
  CaseReading reading{&row,        &device,     row.outcome,
                      row.cause(), row.message, device.run->ran_as_shipped(row),
                      row.time_ns};
  const std::size_t rank = device.rank.value_or(0);
  if (row.is_about_links()) {
    reading.time_ns = 0;
    if (row.outcome == Outcome::failed) reading.outcome = Outcome::measured;
  } else if (const auto own = row.rank_messages.find(rank);
             device.rank && own != row.rank_messages.end()) {
    reading.message = own->second;
    reading.cause = row.cause(rank);
  } else if (device.rank && (row.measured() || !row.rank_messages.empty())) {
    // With no rank named, a failure is everyone's.
    reading.outcome = Outcome::measured;
    reading.time_ns = rank < row.rank_times.size() ? row.rank_times[rank] : 0;
  }
  if (reading.outcome != Outcome::measured || device.state.has(field::other_programs))
    reading.time_ns = 0;
  return reading;
}

bool is_worse(const CaseReading& one, const CaseReading& other) {
  return std::pair(one.outcome, one.time_ns) > std::pair(other.outcome, other.time_ns);
}

// Ranks that share a device wait for each other, so their median is the device's time.
CaseReading over_ranks(const std::vector<CaseReading>& ranks) {
  CaseReading worst = std::ranges::min(ranks, is_worse);
  std::vector<double> times;
  for (const CaseReading& one : ranks) {
    if (one.time_ns > 0) times.push_back(one.time_ns);
  }
  if (worst.outcome != Outcome::measured || times.empty()) return worst;
  worst.fastest_rank_ns = std::ranges::min(times);
  worst.slowest_rank_ns = worst.time_ns;
  worst.time_ns = median(std::move(times));
  return worst;
}

// A skip or an untimed pass would otherwise hide what an earlier run has shown.
bool replaces(const CaseReading& later, const CaseReading& held) {
  if (later.source->instant == held.source->instant) {
    const bool is_time_beside_skip = later.time_ns > 0 && held.outcome == Outcome::skipped;
    return is_time_beside_skip ||
           (is_worse(later, held) && (later.outcome != Outcome::skipped || held.time_ns <= 0));
  }
  if (later.outcome == Outcome::failed || later.time_ns > 0) return true;
  return later.has_passed() ? held.time_ns <= 0 : held.outcome == Outcome::skipped;
}

void gather_readings(DeviceRecord& device) {
  std::map<std::pair<std::string_view, bool>, CaseReading> latest;
  for (auto from = device.sources.begin(); from != device.sources.end();) {
    const Run* run = from->run;
    const auto to = std::find_if(from, device.sources.end(),
                                 [&](const RecordedDevice& one) { return one.run != run; });
    const bool is_timed = run->is_timed();
    std::vector<CaseReading> ranks;
    for (const Result& row : run->cases) {
      ranks.clear();
      for (const RecordedDevice& source : std::span(from, to)) {
        if (backend_of(row.name) == source.backend && !sat_out(row, source))
          ranks.push_back(reading_of(row, source));
      }
      if (ranks.empty()) continue;
      CaseReading reading = ranks.size() == 1 ? ranks.front() : over_ranks(ranks);
      if (!is_timed) reading.time_ns = 0;
      const auto [held, is_new] = latest.try_emplace({row.name, reading.as_shipped}, reading);
      if (!is_new && replaces(reading, held->second)) held->second = reading;
    }
    from = to;
  }
  device.readings.reserve(latest.size());
  for (const auto& [key, reading] : latest) device.readings.push_back(reading);
}

// The probes of speed test a device as hard as most cases do, but not as a burn-in does, and they
// say nothing of links or of a case that failed.
std::set<const Run*> runs_that_count(const DeviceRecord& device) {
  double last_tested = -HUGE_VAL;
  std::map<std::optional<Limit>, double> last_probed;  // of each unit, and of any
  for (const CaseReading& reading : device.readings) {
    const double instant = reading.source->instant;
    if (reading.outcome != Outcome::skipped) last_tested = std::max(last_tested, instant);
    if (!reading.as_shipped || !reading.probed()) continue;
    for (const auto unit : {reading.probed(), std::optional<Limit>()}) {
      double& last = last_probed.try_emplace(unit, instant).first->second;
      last = std::max(last, instant);
    }
  }
  std::set<const Run*> runs;
  for (const RecordedDevice& source : device.sources) {
    // Of passive checks only the last counts, and it clears no test.
    const bool is_passive = source.run->check() == Check::passive;
    if (source.instant >= (is_passive ? device.sources.back().instant : last_tested))
      runs.insert(source.run);
  }
  for (const CaseReading& reading : device.readings) {
    const auto role = reading.row->role();
    const auto probe = last_probed.find(reading.probed());
    const bool is_outdone = probe != last_probed.end() && probe->second > reading.source->instant &&
                            reading.outcome != Outcome::failed && role != Role::stress &&
                            role != Role::parallel && !reading.row->is_about_links();
    if (!is_outdone && reading.outcome != Outcome::skipped) runs.insert(reading.source->run);
  }
  return runs;
}

void complete(DeviceRecord& device) {
  std::ranges::stable_sort(device.sources, {}, &RecordedDevice::instant);
  device.host = device.sources.front().host;
  gather_readings(device);
  const std::set<const Run*> runs = runs_that_count(device);
  for (const RecordedDevice& source : device.sources) {
    if (!runs.contains(source.run)) continue;
    device.state.merge(source.state,
                       !device.current.empty() && source.instant > device.current.back()->instant);
    device.current.push_back(&source);
  }
  // A time that was taken under a slowdown goes with that slowdown.
  for (CaseReading& reading : device.readings) {
    if (!runs.contains(reading.source->run) && reading.source->state[field::throttled].harmful())
      reading.time_ns = 0;
  }
}

}  // namespace

double CaseReading::own(std::string_view key) const {
  const std::size_t rank = source->rank.value_or(0);
  const auto by_rank = row->rank_numbers.find(fmt::format("rank_{}", key));
  if (by_rank == row->rank_numbers.end()) return rank == 0 ? row->numbers[key] : 0;
  return rank < by_rank->second.size() && by_rank->second[rank] > 0 ? by_rank->second[rank] : 0;
}

double CaseReading::clock_mhz() const {
  const double during = own("clock_mhz");
  return during > 0 ? during : source->state[field::loaded_clock_mhz].value_or(0);
}

std::optional<Limit> CaseReading::probed() const {
  if (time_ns <= 0 || row->role() != Role::ceiling || source->sharers() > 1) return std::nullopt;
  const Limit limit = row->limit().value_or(Limit::latency);
  if ((limit != Limit::memory && !is_arithmetic(limit)) || rate() <= 0) return std::nullopt;
  return limit;
}

double CaseReading::rate() const {
  const bool counts_flops = is_arithmetic(row->limit().value_or(Limit::memory));
  return row->numbers[counts_flops ? "flops" : "bytes"] / time_ns * 1e9;
}

std::string DeviceRecord::label() const {
  const std::string where = join_nonempty({state[field::selector], whereabouts(state)}, ", ");
  return where.empty() ? name() : fmt::format("{} ({})", name(), where);
}

bool DeviceRecord::uses(std::string_view backend) const {
  return std::ranges::count(sources, backend, &RecordedDevice::backend) > 0;
}

bool DeviceRecord::has_run(std::string_view case_name) const {
  return std::ranges::binary_search(readings, case_name, {}, [](const CaseReading& reading) {
    return std::string_view(reading.row->name);
  });
}

Records records_of(const Runs& runs) {
  OrderedGroups<std::vector<RecordedDevice>> by_device;
  std::vector<RecordedDevice> idle;
  std::set<const Run*> with_devices;
  std::map<std::string, double> last_on_host;
  for (const Run& run : runs) {
    std::map<std::size_t, std::optional<RecordedDevice>> ranks;
    for (RecordedDevice& device : devices_of(run)) {
      const std::size_t rank = device.rank.value_or(0);
      if (device.rank && !device.backend.empty() && !device.state.has(field::device)) {
        ranks.try_emplace(rank, std::move(device));
        continue;
      }
      ranks[rank].reset();
      with_devices.insert(&run);
      double& last = last_on_host.try_emplace(device.host, device.instant).first->second;
      last = std::max(last, device.instant);
      by_device[key_of(device)].push_back(std::move(device));
    }
    for (auto& [rank, device] : ranks) {
      if (device) idle.push_back(std::move(*device));
    }
  }
  Records records;
  std::set<const Run*> counted;
  for (auto& [key, sources] : by_device) {
    DeviceRecord& device = records.devices.emplace_back();
    device.sources = std::move(sources);
    complete(device);
    for (const RecordedDevice* source : device.current) counted.insert(source->run);
  }
  for (const Run& run : runs) {
    // A run that found no device counts until a later one on its host does.
    const auto later = last_on_host.find(fact(run.context, "host_name"));
    if (!with_devices.contains(&run) &&
        (later == last_on_host.end() || later->second <= instant_of(run).value_or(-HUGE_VAL)))
      counted.insert(&run);
    if (counted.contains(&run)) records.runs.push_back(&run);
  }
  std::erase_if(idle, [&](const RecordedDevice& rank) { return !counted.contains(rank.run); });
  records.ranks_without_device = std::move(idle);
  return records;
}

}  // namespace assay
