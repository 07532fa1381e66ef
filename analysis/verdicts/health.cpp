#include "analysis/verdicts/health.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "analysis/case_name.hpp"
#include "analysis/support/escape.hpp"
#include "analysis/support/ordered_groups.hpp"
#include "analysis/support/wording.hpp"
#include "analysis/verdicts/causes.hpp"
#include "analysis/verdicts/fleet_inventory.hpp"
#include "analysis/verdicts/health_speed.hpp"
#include "analysis/verdicts/health_state.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

using FactsByModel = std::map<std::string, Facts>;

FactsByModel usual_by_model(const std::vector<FleetMember>& members) {
  std::map<std::string, std::vector<const FleetMember*>> alike;
  for (const FleetMember& member : members) alike[member.device.name()].push_back(&member);
  FactsByModel usual;
  for (const auto& [model, all] : alike) usual[model] = usual_facts(all);
  return usual;
}

double errors_counted(const Result& row, const FleetMember& member) {
  const auto by_rank = row.rank_numbers.find("rank_errors");
  if (by_rank == row.rank_numbers.end()) return row.numbers["errors"];
  const std::size_t rank = member.device.rank.value_or(0);
  return rank < by_rank->second.size() ? by_rank->second[rank] : 0;
}

HealthFinding failure_of(const CaseReading& reading, const FleetMember& member,
                         const Facts& state) {
  HealthFinding finding{
      .trouble = Trouble::failed,
      .evidence = fmt::format("{} failed: {}", CaseName(reading.row->name).brief(),
                              reading.message.substr(0, reading.message.find('\n'))),
      .cause = "the device or its driver",
      .action = "run the case on a like device: if it passes there, drain this one",
      .case_name = reading.row->name};
  if (errors_counted(*reading.row, member) > 0) {
    finding.cause = "the device corrupts data";
    finding.action = "drain it, and distrust what it has computed";
  } else if (reading.row->role() == Role::parallel || reading.row->role() == Role::contention) {
    finding.verdict = Health::unknown;
    finding.cause = "any rank that took part, or the network";
    finding.action = "run assay --health on each host";
  } else if (state.contains("other_programs")) {
    finding.verdict = Health::unknown;
    finding.cause = "the other program may have taken the memory or the time that it needed";
    finding.action = "test again when the device is idle";
  } else if (!member.runs_as_shipped) {
    finding.verdict = Health::unknown;
    finding.cause += ", or the kernels, knobs or build options that this run was given";
    finding.action = "run the case without them";
    return finding;
  }
  if (state.contains("edited_kernels")) finding.cause += ", or the edited kernel files are wrong";
  return finding;
}

void check_answers(CardHealth& card) {
  std::set<std::string_view> passed;  // ranks that share the card run the same cases
  for (const FleetMember* member : card.members) {
    std::map<std::string_view, const CaseReading*> failures;
    for (const auto& [name, reading] : member->readings) {
      if (reading.outcome == Outcome::failed) failures[name] = &reading;
      if (reading.has_passed()) passed.insert(name);
    }
    for (const auto& [name, reading] : failures)
      card.findings.push_back(failure_of(*reading, *member, card.state));
  }
  card.cases_passed = passed.size();
}

void check_that_it_was_tested(CardHealth& card) {
  const auto ended_early = std::ranges::find_if(
      card.members, [](const FleetMember* one) { return !one->why_incomplete.empty(); });
  if (ended_early != card.members.end()) {
    card.findings.push_back({Health::unknown, Trouble::incomplete,
                             "the run ended early: " + (*ended_early)->why_incomplete, "",
                             "run it again"});
  } else if (card.cases_passed == 0 &&
             std::ranges::count(card.findings, Trouble::failed, &HealthFinding::trouble) == 0) {
    card.findings.push_back(
        {Health::unknown, Trouble::unjudged, "no case ran on it", "", "run assay --health"});
  }
}

HealthFinding absence(std::string evidence) {
  return {Health::unhealthy, Trouble::absent, std::move(evidence),
          "a device that is off the bus, hidden from this process, or without a working driver",
          "look at assay --list-devices and the kernel's log"};
}

void find_absences(const Runs& runs, const std::vector<FleetMember>& members,
                   const std::vector<FleetMember>& expected, std::size_t expected_devices,
                   HealthReport& report) {
  for (const Run& run : runs) {
    const std::string host = fact(run.context, "host_name");
    if (const std::string reason = fact(run.context, "assay_absent"); !reason.empty()) {
      report.other_findings.emplace_back(host, absence(reason));
    } else if (devices_of(run).empty()) {
      report.other_findings.emplace_back(
          host, HealthFinding{Health::unknown, Trouble::incomplete,
                              join_nonempty({"no device was tested", run.why_incomplete()}, ": "),
                              "", "run it again"});
    }
    const auto asked_for = numeric_fact(run.context, "assay_expected_devices");
    if (runs.size() == 1 && expected_devices == 0 && asked_for > 0 && asked_for < 1e9)
      expected_devices = static_cast<std::size_t>(asked_for.value_or(0));
  }
  FleetOptions options;
  options.expected_devices = expected_devices;
  options.allow_missing = true;
  Fleet inventory;
  take_inventory(members, expected, options, inventory);
  for (const Finding& finding : inventory.findings) {
    if (finding.trouble == Trouble::absent)
      report.other_findings.emplace_back(finding.host, absence(finding.reason));
  }
}

std::string cut_to(std::string text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  std::size_t end = bytes - 3;
  while (end > 0 && utf8_length(std::string_view(text).substr(end)) == 0) --end;
  return text.substr(0, end) + "...";
}

std::string all_is_well(const std::vector<CardHealth>& cards) {
  std::set<std::string> models;
  std::size_t passed = 0;
  std::size_t timed = 0;
  std::size_t warnings = 0;
  for (const CardHealth& card : cards) {
    models.insert(card.member().device.name());
    passed += card.cases_passed;
    timed += card.speeds.empty() ? 0 : 1;
    warnings += card.findings.size();
  }
  const bool has_gaps = std::ranges::any_of(
      cards, [](const CardHealth& card) { return !card.units_without_basis.empty(); });
  const std::string speed = timed == 0             ? "speed not judged"
                            : timed < cards.size() ? fmt::format("speed judged on {} only", timed)
                            : has_gaps             ? "speed as it should be where judged"
                                                   : "speed as it should be";
  return join_nonempty({fmt::format("{} ({}) passed {}", count_of(cards.size(), "device"),
                                    models.size() == 1 ? cut_to(*models.begin(), 80)
                                                       : count_of(models.size(), "model"),
                                    count_of(passed, "case")),
                        speed, warnings > 0 ? count_of(warnings, "warning") : ""},
                       "; ");
}

}  // namespace

std::string_view name_of(Health health) {
  constexpr std::array<std::string_view, 3> names{"healthy", "unknown", "unhealthy"};
  return names.at(static_cast<std::size_t>(health));
}

int exit_status_for(Health health) {
  return health == Health::healthy ? 0 : health == Health::unhealthy ? 1 : 3;
}

std::string in_words(const HealthFinding& finding, std::string_view separator) {
  return join_nonempty(
      {finding.evidence, finding.cause.empty() ? "" : "likely cause: " + finding.cause,
       "what to do: " + finding.action},
      separator);
}

std::string CardHealth::title() const {
  return join_nonempty({member().device.host, member().label()}, ": ");
}

Health HealthReport::verdict() const {
  Health worst = cards.empty() ? Health::unknown : Health::healthy;
  for (const CardHealth& card : cards) worst = std::max(worst, card.verdict());
  for (const auto& [host, finding] : other_findings) worst = std::max(worst, finding.verdict);
  return worst;
}

std::string HealthReport::line() const {
  const Health worst = verdict();
  std::string reason;
  if (const auto other = std::ranges::find(other_findings, worst,
                                           [](const auto& one) { return one.second.verdict; });
      other != other_findings.end()) {
    reason = join_nonempty({other->first, other->second.evidence}, ": ");
  } else if (worst == Health::healthy) {
    reason = all_is_well(cards);
  } else if (const auto card = std::ranges::find(cards, worst, &CardHealth::verdict);
             card != cards.end()) {
    const RecordedDevice& device = card->member().device;
    const auto alike = std::ranges::count(cards, worst, &CardHealth::verdict);
    const std::string where = join_nonempty({device.host, fact(device.facts, "selector")}, " ");
    reason = join_nonempty({alike > 1 ? fmt::format("{} devices, such as {}", alike, where) : where,
                            card->findings.front().evidence},
                           ": ");
  }
  constexpr std::size_t longest = 200;
  return cut_to(terminal_text(join_nonempty({name_of(worst), reason}, ": ")), longest);
}

std::vector<CardHealth> examine_cards(const std::vector<FleetMember>& members,
                                      const std::vector<FleetMember>& expected) {
  OrderedGroups<CardHealth> by_card;
  for (const FleetMember& member : members) {
    if (!member.has_device()) continue;
    CardHealth& card = by_card[member.card()];
    card.members.push_back(&member);
    merge_state(card.state, member.device.facts);
  }
  FactsByModel among_peers = usual_by_model(members);
  FactsByModel as_expected = usual_by_model(expected);
  const SpeedStandards standards(members, expected);
  std::vector<CardHealth> cards;
  for (auto& [key, card] : by_card) {
    const std::string model = card.member().device.name();
    check_answers(card);
    check_state(card, among_peers[model], as_expected[model]);
    standards.check(card);
    check_that_it_was_tested(card);
    std::ranges::stable_sort(card.findings, std::greater(), &HealthFinding::verdict);
    cards.push_back(std::move(card));
  }
  return cards;
}

HealthReport judge_health(const Runs& runs, const std::vector<FleetMember>& members,
                          const std::vector<FleetMember>& expected, std::size_t expected_devices) {
  HealthReport report{examine_cards(members, expected)};
  find_absences(runs, members, expected, expected_devices, report);
  std::set<std::string> notes;
  for (CardHealth& card : report.cards) {
    const std::string model = card.member().device.name();
    const bool is_covered =
        std::ranges::count(card.speeds, SpeedBasis::expected, &SpeedCheck::basis) > 0;
    if (!expected.empty() && !is_covered && card.verdict() == Health::healthy) {
      card.findings.insert(
          card.findings.begin(),
          {Health::unknown, Trouble::unjudged, "the expected result does not cover this device",
           "it is of another model, or has no stream or flops case of the same size",
           "give --expect a result of assay --health on a healthy " + model});
    }
    if (const std::string note = limits_of_speed_check(card); !note.empty())
      notes.insert(fmt::format("{}: {}.", model, note));
    if (fact(card.state, "sensors") != "nvml")
      notes.insert(model +
                   ": the result has no record of other programs or of most error counters.");
  }
  report.notes.assign(notes.begin(), notes.end());
  return report;
}

}  // namespace assay
