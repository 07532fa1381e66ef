#include "analysis/verdicts/health_speed.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "analysis/case_name.hpp"
#include "analysis/statistics.hpp"
#include "analysis/support/wording.hpp"
#include "analysis/verdicts/health_references.hpp"
#include "analysis/verdicts/health_state.hpp"

namespace assay {
namespace {

// Between a healthy card's scatter and the loss of a tenth, which must be found.
constexpr double least_share = 0.93;
// Healthy cards reach very different shares of their specification.
constexpr double least_share_of_specification = 0.6;
// Two programs that take turns on a device get about half of it each.
constexpr double most_share_when_taking_turns = 0.75;
// A shorter run is mostly its launch, which is the host's work.
constexpr double shortest_telling_ns = 200e3;

double amount_of_work(const Result& row) {
  return row.numbers[row.limit() == Limit::memory ? "bytes" : "flops"];
}

bool is_timed_ceiling(const CaseReading& reading) {
  const Result& row = *reading.row;
  if (reading.time_ns <= 0 || row.role() != Role::ceiling) return false;
  const Limit limit = row.limit().value_or(Limit::latency);
  return (limit == Limit::memory || is_arithmetic(limit)) && amount_of_work(row) > 0;
}

double clock_during(const Result& row, const FleetMember& member) {
  const std::size_t rank = member.device.rank.value_or(0);
  double own = rank == 0 ? row.numbers["clock_mhz"] : 0;
  if (const auto all = row.rank_numbers.find("rank_clock_mhz");
      all != row.rank_numbers.end() && rank < all->second.size())
    own = all->second[rank];
  return own > 0 ? own : numeric_fact(member.device.facts, "loaded_clock_mhz").value_or(0);
}

double specified_rate(const Facts& facts, Limit limit) {
  if (fact(facts, "device").find("MIG") != std::string::npos) return 0;  // the whole card's
  // AMD's and Intel's peaks count instructions that a compiler may not use.
  if (facts.contains("architecture")) return 0;
  const std::string key = limit == Limit::memory ? "peak_bytes_per_second"
                                                 : fmt::format("peak_flops_{}", name_of(limit));
  return numeric_fact(facts, key).value_or(0);
}

struct TimedCeiling {
  SpeedCheck speed;
  double clock_mhz = 0;
  double standard_clock_mhz = 0;

  bool is_memory() const { return speed.limit == Limit::memory; }
  double least() const {
    return speed.basis == SpeedBasis::specification ? least_share_of_specification : least_share;
  }
  bool knows_clocks() const { return !is_memory() && clock_mhz > 0 && standard_clock_mhz > 0; }
  double share_per_clock() const {
    return knows_clocks() ? speed.share * std::max(standard_clock_mhz / clock_mhz, 1.0)
                          : speed.share;
  }
  std::string in_words(const std::string& model) const {
    const std::array<std::string, 4> bases{"the specification", "like devices",
                                           "a healthy " + model, "the expected result"};
    const char* unit = is_memory() ? "B/s" : "FLOP/s";
    return fmt::format("{} at {:.0f}% of {} ({} against {})", name_of(speed.limit),
                       100 * speed.share, bases.at(static_cast<std::size_t>(speed.basis)),
                       format_si(speed.rate, unit), format_si(speed.rate / speed.share, unit));
  }
  HealthFinding finding(const CardHealth& card) const {
    return {.trouble = Trouble::slow,
            .evidence = in_words(card.member().device.name()),
            .case_name = speed.row->name,
            .ratio = 1 / speed.share};
  }
};

// No fault of the hardware slows both memory and arithmetic this much while the clock stays up.
bool seems_to_take_turns(const std::vector<TimedCeiling>& ceilings, const Facts& state) {
  if (!harmful_throttling(fact(state, "throttled")).empty()) return false;
  std::set<bool> timed, halved;
  for (const TimedCeiling& one : ceilings) {
    timed.insert(one.is_memory());
    if (one.share_per_clock() < std::min(most_share_when_taking_turns, one.least()))
      halved.insert(one.is_memory());
  }
  const bool looked_for_others = fact(state, "sensors") == "nvml";
  return state.contains("loaded_clock_mhz") && !halved.empty() &&
         halved.size() == (looked_for_others ? 2 : timed.size());
}

// Returns false if nothing is wrong.
bool explain_low_clock(const TimedCeiling& ceiling, const Facts& state, HealthFinding& finding) {
  const std::string reasons = fact(state, "throttled");
  const std::string harmful = harmful_throttling(reasons);
  finding.cause = fmt::format("a low clock, {:.0f} against {:.0f} MHz, ", ceiling.clock_mhz,
                              ceiling.standard_clock_mhz);
  if (!harmful.empty()) {
    finding.cause += fmt::format("from {} slowdown", harmful);
    finding.action = "check the cooling and the power supply";
  } else if (reasons.empty()) {
    finding.cause += "with no throttling: the clocks may be locked";
    finding.action =
        "unlock them with nvidia-smi -rgc, or give --expect a result with these clocks";
  } else {
    finding.cause += "from the lowered power limit";
    finding.action = "restore it with nvidia-smi -pl, or give --expect a result with this limit";
    return has_lowered_power_limit(state);
  }
  return true;
}

std::optional<HealthFinding> slowness_of(const TimedCeiling& ceiling, const CardHealth& card) {
  if (ceiling.speed.share >= ceiling.least()) return std::nullopt;
  HealthFinding finding = ceiling.finding(card);
  if (ceiling.share_per_clock() >= ceiling.least())
    return explain_low_clock(ceiling, card.state, finding) ? std::optional(finding) : std::nullopt;
  if (ceiling.knows_clocks()) {
    finding.cause = fmt::format("a weak unit: at {:.0f} MHz, it does {:.0f}% of the work per clock",
                                ceiling.clock_mhz, 100 * ceiling.share_per_clock());
  } else if (const std::string harmful = harmful_throttling(fact(card.state, "throttled"));
             !harmful.empty()) {
    finding.cause = harmful + " slowdown";
  } else {
    finding.cause = ceiling.is_memory() ? "slow memory, or a lowered memory clock"
                                        : "a weak unit or a low clock; no clock was recorded";
  }
  finding.action = "reset the device and test again; if it stays slow, drain it";
  return finding;
}

std::string units_left_out(const CardHealth& card) {
  std::vector<std::string_view> units;
  for (const Limit unit : card.units_without_basis) units.push_back(name_of(unit));
  if (units.empty()) return "";
  return fmt::format("the speed of {} was not judged, for want of a reference; --expect gives one",
                     fmt::join(units, ", "));
}

}  // namespace

std::string_view name_of(SpeedBasis basis) {
  constexpr std::array<std::string_view, 4> names{"specification", "like devices", "reference",
                                                  "expected"};
  return names.at(static_cast<std::size_t>(basis));
}

SpeedStandards::SpeedStandards(const std::vector<FleetMember>& members,
                               const std::vector<FleetMember>& expected)
    : like_devices_(gather(members, SpeedBasis::like_devices)),
      expected_(gather(expected, SpeedBasis::expected)) {}

SpeedStandards::Standards SpeedStandards::gather(const std::vector<FleetMember>& members,
                                                 SpeedBasis basis) {
  const bool of_peers = basis == SpeedBasis::like_devices;
  std::map<Standards::key_type, std::map<std::string, Standard>> by_card;
  for (const FleetMember& member : members) {
    // The CPU devices of a host share its cores.
    if (member.sharers() > 1 || (of_peers && member.is_cpu())) continue;
    for (const auto& [name, reading] : member.readings) {
      if (!is_timed_ceiling(reading)) continue;
      by_card[{member.device.name(), CaseName(name).portable()}][member.card()] = {
          basis, reading.time_ns, clock_during(*reading.row, member)};
    }
  }
  Standards standards;
  for (const auto& [key, cards] : by_card) {
    if (of_peers && cards.size() < 2) continue;
    std::vector<Standard> sorted;
    for (const auto& [card, one] : cards) sorted.push_back(one);
    std::ranges::sort(sorted, {}, &Standard::time_ns);
    // Most of the peers may be slow themselves.
    standards[key] = sorted[sorted.size() / (of_peers ? 4 : 2)];
  }
  return standards;
}

std::optional<SpeedStandards::Standard> SpeedStandards::standard_for(const FleetMember& member,
                                                                     const Result& row) const {
  const Standards::key_type key{member.device.name(), CaseName(row.name).portable()};
  const auto& [model, name] = key;
  const auto at_rate = [&](double rate) { return amount_of_work(row) / rate * 1e9; };
  if (expected_.contains(key)) return expected_.at(key);
  if (const double rate = reference_rate(model, name); rate > 0 && member.runs_as_shipped)
    return Standard{SpeedBasis::reference, at_rate(rate), reference_clock_mhz};
  if (like_devices_.contains(key)) return like_devices_.at(key);
  const double peak = specified_rate(member.device.facts, row.limit().value_or(Limit::memory));
  if (peak <= 0 || !reaches_specification(name) || !member.runs_as_shipped) return std::nullopt;
  return Standard{SpeedBasis::specification, at_rate(peak),
                  numeric_fact(member.device.facts, "clock_mhz").value_or(0)};
}

void SpeedStandards::check(CardHealth& card) const {
  if (card.state.contains("other_programs")) return;
  std::map<Limit, std::vector<TimedCeiling>> by_limit;
  for (const FleetMember* member : card.members) {
    for (const auto& [name, reading] : member->readings) {
      if (member->sharers() > 1 || !is_timed_ceiling(reading)) continue;
      const Result& row = *reading.row;
      const auto standard = standard_for(*member, row);
      const Limit limit = row.limit().value_or(Limit::memory);
      if (!standard) card.units_without_basis.insert(limit);
      if (!standard || reading.time_ns < shortest_telling_ns) continue;
      by_limit[limit].push_back(
          {{limit, standard->basis, &row, amount_of_work(row) / reading.time_ns * 1e9,
            standard->time_ns / reading.time_ns},
           clock_during(row, *member),
           standard->clock_mhz});
    }
  }
  std::vector<TimedCeiling> ceilings;
  for (auto& [limit, all] : by_limit) {
    const auto basis_of = [](const TimedCeiling& one) { return one.speed.basis; };
    const SpeedBasis best = basis_of(std::ranges::max(all, {}, basis_of));
    std::erase_if(all, [&](const TimedCeiling& one) { return basis_of(one) != best; });
    std::ranges::sort(all, {}, [](const TimedCeiling& one) {
      return std::tie(one.speed.share, one.speed.row->name);
    });
    ceilings.push_back(all[all.size() / 2]);
    card.units_without_basis.erase(limit);
    card.speeds.emplace_back(ceilings.back().speed).cases = all.size();
  }

  if (seems_to_take_turns(ceilings, card.state)) {
    HealthFinding finding =
        std::ranges::min(ceilings, {}, &TimedCeiling::share_per_clock).finding(card);
    finding.verdict = Health::unknown;
    finding.cause = "probably another program was using the device: its clock does not explain it";
    finding.action = "test again when the device is idle";
    card.findings.push_back(std::move(finding));
    return;
  }
  for (const TimedCeiling& one : ceilings) {
    if (auto finding = slowness_of(one, card)) card.findings.push_back(std::move(*finding));
  }
}

std::string limits_of_speed_check(const CardHealth& card) {
  std::string specification_only;
  if (std::ranges::count(card.speeds, SpeedBasis::specification, &SpeedCheck::basis) > 0) {
    specification_only = fmt::format(
        "speed was held against the specification only, which passes {:.0f}% of it; --expect "
        "finds smaller losses",
        100 * least_share_of_specification);
  }
  if (!card.speeds.empty()) return join_nonempty({specification_only, units_left_out(card)}, "; ");
  if (card.state.contains("other_programs") || card.member().sharers() > 1)
    return "speed was not judged, since the device was shared";
  return "speed was not judged, for want of a reference for these cases; --expect gives one";
}

}  // namespace assay
