#include "analysis/verdicts/fleet_members.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/case_name.hpp"
#include "analysis/statistics.hpp"
#include "analysis/support/ordered_groups.hpp"
#include "analysis/support/wording.hpp"
#include "analysis/verdicts/health_references.hpp"
#include "analysis/verdicts/health_state.hpp"

namespace assay {
namespace {

CaseReading reading_of(const Result& row, const RecordedDevice& device) {
  const CaseReading whole{&row, row.outcome, row.time_ns, row.message};
  if (row.is_about_links())
    return {&row, row.outcome == Outcome::skipped ? row.outcome : Outcome::measured, 0,
            row.message};
  if (!device.rank) return whole;
  const std::size_t rank = *device.rank;
  if (const auto at = row.rank_messages.find(rank); at != row.rank_messages.end()) {
    return {&row, row.outcome, 0, at->second};
  }
  // With no rank named, the outcome is everyone's.
  if (!row.measured() && row.rank_messages.empty()) return whole;
  return {&row, Outcome::measured, rank < row.rank_times.size() ? row.rank_times[rank] : 0};
}

using ReadingsByCase = std::unordered_map<std::string_view, std::vector<CaseReading>>;

void gather_readings(const std::vector<Result>& rows, const RecordedDevice& device, bool is_timed,
                     ReadingsByCase& readings) {
  for (const Result& row : rows) {
    if (backend_of(row.name) != device.backend) continue;
    CaseReading& reading = readings[row.name].emplace_back(reading_of(row, device));
    if (!is_timed) reading.time_ns = 0;
  }
}

CaseReading merge_readings(const std::vector<CaseReading>& readings) {
  CaseReading merged = *std::ranges::max_element(readings, {}, &CaseReading::outcome);
  std::vector<double> times;
  for (const CaseReading& one : readings) {
    if (one.time_ns > 0) times.push_back(one.time_ns);
  }
  merged.time_ns = merged.outcome == Outcome::measured && !times.empty() ? median(times) : 0;
  return merged;
}

}  // namespace

std::string FleetMember::label() const {
  const std::string address = fact(device.facts, "pci_address");
  const std::string where = join_nonempty(
      {fact(device.facts, "selector"), address.empty() ? fact(device.facts, "uuid") : address},
      ", ");
  return where.empty() ? device.name() : fmt::format("{} ({})", device.name(), where);
}

double FleetMember::sharers() const {
  return std::max(numeric_fact(device.facts, "shared_by").value_or(1), 1.0);
}

std::string FleetMember::kind() const {
  return join_nonempty({device.name(), std::string(backend_title(device.backend)),
                        sharers() > 1 ? fmt::format("shared by {:g} ranks", sharers()) : ""},
                       ", ");
}

std::string FleetMember::card() const {
  std::string identity = device.identity();
  // In an anonymised file, cuda:0 and opencl:0 of one model are one card.
  if (!identity.empty() && identity == fact(device.facts, "selector"))
    identity = device.name() + identity.substr(identity.find(':') + 1);
  return fmt::format("{}\n{}", device.host,
                     identity.empty() ? std::to_string(device.rank.value_or(0)) : identity);
}

bool FleetMember::has_device() const {
  return !device.rank || device.backend.empty() || device.facts.contains("device");
}

std::vector<FleetMember> members_of(const Runs& runs) {
  OrderedGroups<std::vector<std::pair<const Run*, RecordedDevice>>> gathered;
  for (const Run& run : runs) {
    std::map<std::string, int> sharers;
    for (RecordedDevice& device : devices_of(run)) {
      const FleetMember member{.device = device};
      const std::string key = fmt::format("{}\n{}", member.card(), member.kind());
      gathered[fmt::format("{}\n{}", key, sharers[key]++)].emplace_back(&run, std::move(device));
    }
  }
  std::vector<FleetMember> members;
  for (const auto& [key, appearances] : gathered) {
    FleetMember& member = members.emplace_back(FleetMember{.device = appearances.front().second});
    ReadingsByCase cases, probes;
    for (const auto& [run, device] : appearances) {
      ++member.runs;
      const bool is_timed = run->is_timed();
      member.is_timed = member.is_timed || is_timed;
      if (member.why_incomplete.empty()) member.why_incomplete = run->why_incomplete();
      merge_state(member.device.facts, device.facts);
      if (has_altered_kernels(*run)) member.runs_as_shipped = false;
      gather_readings(run->cases, device, is_timed, cases);
      gather_readings(run->probes, device, is_timed, probes);
    }
    for (const auto& [name, all] : cases) member.readings.emplace(name, merge_readings(all));
    // A brief probe must not dilute the whole case of another run.
    for (const auto& [name, all] : probes) {
      const CaseReading probe = merge_readings(all);
      CaseReading& held = member.readings.try_emplace(name, probe).first->second;
      if (probe.outcome == Outcome::failed) held = probe;
    }
  }
  return members;
}

}  // namespace assay
