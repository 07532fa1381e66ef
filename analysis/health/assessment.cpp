#include "analysis/health/assessment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "analysis/case_name.hpp"
#include "analysis/health/hardware.hpp"
#include "analysis/health/rules.hpp"
#include "analysis/support/wording.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

constexpr std::array device_rules{
    out_of_reach,    failed_cases,      raised_flags,  recovery_asked_for,   rising_counters,
    xid_events,      fabric_not_joined, slowdown,      lowered_power_limit,  narrow_bus,
    nvlinks_down,    troubled_past,     not_its_model, slow_multiprocessors, weak_units,
    low_clock,       slow_cases,        slow_when_hot, starved_ranks,        another_program,
    unfinished_runs, not_covered,       cases_not_run};

/// What was left unjudged among like devices, for the notes.
struct Gaps {
  std::set<Limit> without_basis, too_short;
  std::set<std::string_view> lone_cases, noisy_cases;
  std::set<std::string> unread;
  std::size_t compared = 0, tested = 0, untimed = 0, crowded = 0, shared = 0;
  bool has_specification_only = false, has_partition = false;
};

// Gives the device its speeds, each against the strongest basis that it has.
void survey_speeds(const Peers& peers, DeviceHealth& health, Gaps& gaps) {
  std::map<std::pair<Limit, std::string_view>, SpeedCheck> slowest;
  std::map<Limit, bool> unjudged;  // and whether that was for being too short
  const Hardware hardware(health.record->state);
  gaps.has_partition = gaps.has_partition || hardware.is_partition;
  for (const CaseReading& reading : health.record->readings) {
    if (!is_comparable(reading)) continue;
    std::vector<Standard> standards = peers.standards_for(reading);
    const auto unit = reading.probed();
    const double per_cycle = cycles_of(reading).value_or(Cycles()).share;
    if (const auto bound = per_cycle > 0 ? hardware.bound_on_cycles(reading) : std::nullopt) {
      standards.push_back({bound->is_measured ? SpeedBasis::reference : SpeedBasis::specification,
                           per_cycle * reading.time_ns});
      std::ranges::sort(standards, std::greater(), &Standard::basis);
    }
    if (standards.empty()) {
      if (unit) unjudged[*unit] = unjudged[*unit] || is_too_short(reading);
      if (!unit) gaps.lone_cases.insert(reading.row->name);
      continue;
    }
    ++gaps.compared;
    const Standard& best = standards.front();
    if (!peers.known_good.empty() && best.basis != SpeedBasis::expected)
      gaps.lone_cases.insert(reading.row->name);
    if (is_too_short(reading)) {
      unjudged[unit.value_or(Limit::memory)] = true;
      continue;
    }
    if (!unit) {
      if (reading.time_ns <= best.limit_ns &&
          reading.time_ns > best.time_ns * (1 + peers.expectations->case_threshold()))
        gaps.noisy_cases.insert(reading.row->name);
      continue;
    }
    const SpeedCheck speed{*unit, best.basis, &reading, best.time_ns / reading.time_ns};
    SpeedCheck& held = slowest.try_emplace({*unit, reading.source->backend}, speed).first->second;
    if (std::pair(speed.basis, held.share) > std::pair(held.basis, speed.share)) held = speed;
  }
  for (const auto& [key, speed] : slowest) {
    health.speeds.push_back(speed);
    unjudged.erase(speed.limit);
    if (speed.basis == SpeedBasis::specification) gaps.has_specification_only = true;
  }
  for (const auto& [unit, is_short] : unjudged)
    (is_short ? gaps.too_short : gaps.without_basis).insert(unit);
  health.has_unjudged_units = !unjudged.empty();
}

// --health was asked about memory's speed or about arithmetic's, and has no answer.
bool lacks_a_basis(const DeviceHealth& health) {
  const auto is_unanswered = [&](const CaseReading& reading) {
    const auto is_of_its_kind = [&](const SpeedCheck& speed) {
      return is_arithmetic(speed.limit) ==
             is_arithmetic(reading.row->limit().value_or(Limit::memory));
    };
    return reading.source->run->check() == Check::health && reading.time_ns > 0 &&
           reading.row->role() == Role::ceiling &&
           std::ranges::none_of(health.speeds, is_of_its_kind);
  };
  return std::ranges::all_of(health.findings,
                             [](const Finding& one) { return one.verdict == Health::healthy; }) &&
         std::ranges::any_of(health.record->readings, is_unanswered);
}

DeviceHealth examine(const DeviceRecord& device, const Peers& peers, Gaps& gaps) {
  DeviceHealth health{&device};
  for (DeviceRule* rule : device_rules)
    std::ranges::move(rule(device, peers), std::back_inserter(health.findings));
  survey_speeds(peers, health, gaps);
  if (lacks_a_basis(health)) {
    health.findings.push_back(
        {Health::unknown, Trouble::unjudged, "no fault found, but there is no basis for its speed",
         "a model that assay does not know, or other sizes or kernels than --health's own",
         "give --expect the result of a sound one"});
  }
  for (Finding& finding : health.findings) {
    if (peers.expectations->is_strict && finding.is_warning()) finding.verdict = Health::unhealthy;
  }
  std::ranges::stable_sort(health.findings, is_graver);
  for (Finding& finding : health.findings) {
    finding.device = &device;
    finding.host = device.host;
    if (!finding.rank) finding.rank = device.first().rank;
    health.verdict = std::max(health.verdict, finding.verdict);
  }
  const auto any_source = [&](const auto& holds) {
    return std::ranges::any_of(device.current, holds);
  };
  if (any_source([](const RecordedDevice* one) { return !one->run->why_incomplete().empty(); }))
    health.verdict = std::max(health.verdict, Health::unknown);
  health.cases_passed = std::ranges::count_if(device.readings, &CaseReading::has_passed);

  if (!device.readings.empty()) ++gaps.tested;
  if (device.state.has(field::unread)) gaps.unread.insert(device.state[field::unread]);
  if (!any_source([](const RecordedDevice* one) { return one->run->is_timed(); })) ++gaps.untimed;
  if (any_source([](const RecordedDevice* one) { return one->is_short_of_cpus(); })) ++gaps.crowded;
  if (device.state.has(field::other_programs) || device.first().sharers() > 1) ++gaps.shared;
  return health;
}

std::string unit_names(const std::set<Limit>& units) {
  std::vector<std::string_view> names;
  names.reserve(units.size());
  for (const Limit unit : units) names.push_back(name_of(unit));
  return fmt::to_string(fmt::join(names, ", "));
}

void say_what_was_not_judged(const Peers& peers, const Gaps& gaps, Assessment& assessment) {
  const std::string model = peers.devices.front()->name();
  const auto note_if = [&](bool holds, const std::string& text) {
    if (holds) assessment.note_gap(fmt::format("{}: {}.", model, text));
  };
  note_if(gaps.untimed > 0,
          count_of(gaps.untimed, "device") + " ran only --check-only, which measures no time");
  note_if(!gaps.too_short.empty(),
          fmt::format("the speed of {} was not judged, since a run takes under 0.2 ms; a larger "
                      "--size makes it longer",
                      unit_names(gaps.too_short)));
  if (gaps.compared == 0) {
    note_if(gaps.untimed<gaps.tested, gaps.shared> 0
                ? "speed was not judged, since the device was shared"
                : "speed was not judged, for want of a like device or a reference; "
                  "--expect gives one");
  } else {
    const std::string left_out =
        join_nonempty({unit_names(gaps.without_basis),
                       gaps.lone_cases.empty() ? "" : count_of(gaps.lone_cases.size(), "case")},
                      " and ");
    note_if(
        !left_out.empty(),
        fmt::format("the speed of {} was not judged, for want of {}", left_out,
                    peers.known_good.empty() ? "a like device or a reference; --expect gives one"
                                             : "an expected time"));
  }
  note_if(gaps.has_specification_only,
          "no such card has been measured, so the bounds on its speed are wide; --expect finds "
          "smaller losses");
  if (gaps.has_partition)
    assessment.notes.push_back(model +
                               ": it is a partition of a card, and has a part of its bandwidth.");
  note_if(gaps.crowded > 0,
          count_of(gaps.crowded, "device") +
              " had less than a CPU each, so times that need one were not judged");
  note_if(!gaps.noisy_cases.empty(),
          fmt::format("in {} a device is beyond the threshold, but within the case's noise",
                      count_of(gaps.noisy_cases.size(), "case")));
  note_if(peers.has_expected_results && peers.known_good.empty(),
          "the expected result has no such device");
  for (const std::string& what : gaps.unread)
    assessment.notes.push_back(fmt::format("{}: the driver did not tell {}.", model, what));
  if (!peers.devices.front()->state.has(field::sensors)) {
    assessment.notes.push_back(
        model + ": the result has no record of other programs or of most error counters.");
  }
}

void check_evenness(const Peers& peers, Assessment& assessment) {
  const auto first = std::ranges::find_if(peers.spreads, &Spread::is_too_uneven);
  if (first == peers.spreads.end()) return;
  assessment.fully_judged = false;
  assessment.other_findings.push_back(
      {Health::unknown, Trouble::unjudged,
       fmt::format("{}: in {} the devices differ too much to tell which are healthy ({} takes from "
                   "{} to {})",
                   first->kind,
                   count_of(std::ranges::count_if(peers.spreads, &Spread::is_too_uneven), "case"),
                   CaseName(first->case_name).brief(), format_time(first->times.front()),
                   format_time(first->times.back())),
       "", "give --expect a known-good result"});
}

}  // namespace

Assessment assess(const Runs& runs, const Runs& expected, const Expectations& wanted) {
  Assessment assessment{records_of(runs), records_of(expected)};
  const std::vector<DeviceRecord>& records = assessment.records.devices;
  assessment.devices.resize(records.size());
  take_inventory(wanted, assessment);
  for (Peers& peers : Peers::of(assessment.records, assessment.known_good, wanted)) {
    Gaps gaps;
    for (const DeviceRecord* device : peers.devices)
      assessment.devices[device - records.data()] = examine(*device, peers, gaps);
    assessment.times_compared += gaps.compared;
    if (!peers.known_good.empty()) assessment.has_known_good_device = true;
    say_what_was_not_judged(peers, gaps, assessment);
    check_evenness(peers, assessment);
    std::ranges::move(peers.spreads, std::back_inserter(assessment.spreads));
  }
  examine_links(expected, wanted, assessment);
  const auto has_history = [](const DeviceRecord& one) {
    return one.current.size() < one.sources.size();
  };
  if (const auto count = std::ranges::count_if(records, has_history)) {
    assessment.notes.push_back(
        fmt::format("Of {} with several runs, the latest count; history shows the earlier ones.",
                    count_of(count, "device")));
  }
  return assessment;
}

void Assessment::note_gap(std::string text) {
  fully_judged = false;
  if (std::ranges::count(notes, text) == 0) notes.push_back(std::move(text));
}

std::vector<const Finding*> Assessment::findings() const {
  std::vector<const Finding*> all;
  for (const Finding& finding : other_findings) all.push_back(&finding);
  for (const DeviceHealth& device : devices) {
    for (const Finding& finding : device.findings) all.push_back(&finding);
  }
  std::ranges::stable_sort(all, [](auto* one, auto* other) { return is_graver(*one, *other); });
  return all;
}

Health Assessment::verdict() const {
  Health worst = devices.empty() ? Health::unknown : Health::healthy;
  for (const DeviceHealth& device : devices) worst = std::max(worst, device.verdict);
  for (const Finding& finding : other_findings) worst = std::max(worst, finding.verdict);
  return worst;
}

std::set<std::string> Assessment::hosts_to_drain() const {
  std::set<std::string> names;
  for (const Finding* finding : findings()) {
    const bool is_at_fault = finding->verdict == Health::unhealthy || finding->is_gap() ||
                             finding->trouble == Trouble::incomplete;
    if (is_at_fault && !finding->host.empty() && !finding->is_between_hosts())
      names.insert(plain_host_name(finding->host));
  }
  return names;
}

}  // namespace assay
