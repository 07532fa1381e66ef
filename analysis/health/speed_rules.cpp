// The one rule for a slow device, and the excuses that it accepts.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/health/hardware.hpp"
#include "analysis/health/rules.hpp"
#include "analysis/support/wording.hpp"

namespace assay {
namespace {

// How far the default power limit may hold the clock below that of each basis. Small cards work at
// their base clock, which on a T4 is 37% of the top. Like cards differ only by their silicon.
constexpr std::array least_clock_at_power_limit{1.0 / 3, 0.8, 0.6, 0.8};
// Two programs that take turns on a device get about half of it each.
constexpr double least_share_of_a_turn = 0.4;
constexpr double most_share_of_a_turn = 0.6;

/// One reading against one standard.
struct Comparison {
  Comparison(const CaseReading& of, const Standard& against, double highest_counted_mhz)
      : reading(&of), standard(against), highest_mhz(highest_counted_mhz) {
    const Limit limit = of.row->limit().value_or(Limit::memory);
    if (!is_arithmetic(limit) && limit != Limit::on_chip) return;
    clock_mhz = standard.clock_mhz > 0 ? of.clock_mhz() : 0;
    // The counted clock is the last run's. Where the cycles are right, the rate gives that of all.
    if (cycles_of(of).value_or(Cycles()).share >= 0.97) clock_mhz = standard.clock_mhz * share();
    // Another card's boost beyond the rated clock is not owed by this one.
    const double owed = std::max(clock_mhz, of.source->state[field::clock_mhz].value_or(1e9));
    if (clock_mhz <= 0 || standard.state == nullptr || standard.clock_mhz <= owed) return;
    standard.time_ns *= standard.clock_mhz / owed;
    standard.limit_ns *= standard.clock_mhz / owed;
    standard.clock_mhz = owed;
  }

  double share() const { return standard.time_ns / reading->time_ns; }
  double clock_share() const {
    return clock_mhz > 0 ? std::min(clock_mhz / standard.clock_mhz, 1.0) : 1;
  }
  double share_per_clock() const { return share() / clock_share(); }
  bool is_slow() const { return reading->time_ns > standard.limit_ns; }
  bool is_slow_per_clock() const { return reading->time_ns * clock_share() > standard.limit_ns; }

  bool is_held_by_default_power_limit() const {
    const DeviceState& state = reading->source->state;
    // NVML misses a dip under heavy work or just after it. A locked clock is low in every probe.
    const bool goes_unreported =
        cycles_of(*reading) && (is_power_hungry(reading->probed().value_or(Limit::f32)) ||
                                highest_mhz >= 0.96 * standard.clock_mhz);
    return (state[field::throttled].power || goes_unreported) &&
           !state[field::throttled].harmful() && !has_lowered_power_limit(state);
  }
  bool is_excused() const {
    return !is_slow_per_clock() && is_held_by_default_power_limit() &&
           clock_share() >= least_clock_at_power_limit.at(static_cast<std::size_t>(standard.basis));
  }

  const CaseReading* reading;
  Standard standard;
  double highest_mhz;    ///< that any probe counted on the device
  double clock_mhz = 0;  ///< 0 where it is not known, or does not set the speed
};

std::string loss_in_words(const Comparison& one) {
  const CaseReading& reading = *one.reading;
  const SpeedBasis basis = one.standard.basis;
  const auto unit = reading.probed();
  if (!unit) {
    return fmt::format("takes {:.2f}× as long as {} ({} against {})", 1 / one.share(),
                       name_of(basis), format_time(reading.time_ns),
                       format_time(one.standard.time_ns));
  }
  const std::array<std::string, 4> bases{"the specification", "like devices",
                                         "a healthy " + reading.source->name(),
                                         "the expected result"};
  const char* symbol = unit == Limit::memory ? "B/s" : "FLOP/s";
  return fmt::format("{} at {:.0f}% of {} ({} against {})", name_of(*unit), 100 * one.share(),
                     bases.at(static_cast<std::size_t>(basis)), format_si(reading.rate(), symbol),
                     format_si(reading.rate() / one.share(), symbol));
}

Finding slowness_of(const Comparison& one) {
  const CaseReading& reading = *one.reading;
  const DeviceState& state = reading.source->state;
  Finding finding =
      slowness(reading, one.share(), loss_in_words(one),
               one.standard.state ? likely_cause(state, *one.standard.state, *reading.row) : "");
  const auto unit = reading.probed();
  finding.names_its_unit = unit.has_value();
  if (!unit) return finding;
  if (!one.is_slow_per_clock()) {
    explain_low_clock(state, one.clock_mhz, one.standard.clock_mhz, finding);
  } else if (one.clock_mhz > 0) {
    append(finding.cause, "; ",
           fmt::format("a weak unit: at {:.0f} MHz, it does {:.0f}% of the work per clock",
                       one.clock_mhz, 100 * one.share_per_clock()));
  } else if (finding.cause.empty()) {
    const Throttling harmful = state[field::throttled].harmful();
    finding.cause = harmful                 ? harmful.text() + " slowdown"
                    : unit == Limit::memory ? "slow memory, or a lowered memory clock"
                                            : "a weak unit or a low clock; no clock was recorded";
  }
  return finding;
}

// Only for a result without cycles, whose timer was not watched.
// No fault of the hardware halves both memory and arithmetic, through every back end, while the
// clock stays up. Where NVML saw nobody, it takes both to suspect a program that it cannot see.
bool seems_to_take_turns(const DeviceRecord& device, const std::vector<Comparison>& probes) {
  const DeviceState& state = device.state;
  if (state[field::throttled].harmful() || !state.has(field::loaded_clock_mhz)) return false;
  std::set<std::pair<std::string, bool>> timed;
  std::set<std::pair<std::string, bool>> halved;
  for (const Comparison& one : probes) {
    const std::pair part(one.reading->source->backend, one.reading->probed() == Limit::memory);
    timed.insert(part);
    if (state[field::sensors] == "nvml") timed.emplace(part.first, !part.second);
    if (one.share_per_clock() < least_share_of_a_turn) return false;
    if (one.share_per_clock() <= most_share_of_a_turn) halved.insert(part);
  }
  return !timed.empty() && halved == timed;
}

}  // namespace

Finding slowness(const CaseReading& reading, double share, std::string evidence,
                 std::string cause) {
  Finding finding{Health::unhealthy,
                  Trouble::slow,
                  std::move(evidence),
                  std::move(cause),
                  "reset the device and test again; if it stays slow, drain it",
                  reading.row->name,
                  1 / share,
                  /*names_its_unit=*/true};
  finding.rank = reading.source->rank;
  return finding;
}

Findings slow_cases(const DeviceRecord& device, const Peers& peers) {
  std::vector<Comparison> probes;
  std::vector<Comparison> slow;
  double highest_mhz = 0;
  for (const CaseReading& reading : device.readings) {
    if (cycles_of(reading)) highest_mhz = std::max(highest_mhz, reading.clock_mhz());
  }
  for (const CaseReading& reading : device.readings) {
    const std::vector<Standard> standards = peers.standards_for(reading);
    if (!standards.empty() && reading.probed() && !is_too_short(reading))
      probes.emplace_back(reading, standards.front(), highest_mhz);
    for (const Standard& standard : standards) {
      const Comparison one(reading, standard, highest_mhz);
      if (!one.is_slow() || one.is_excused()) continue;
      slow.push_back(one);
      break;
    }
  }
  const bool takes_turns = !slow.empty() && highest_mhz == 0 && seems_to_take_turns(device, probes);
  Findings findings;
  for (const Comparison& one : slow) {
    Finding& finding = findings.emplace_back(slowness_of(one));
    // A low clock is no neighbour's doing, and a short case may wait out many turns.
    if (!takes_turns || (one.reading->probed() && one.clock_share() < 0.75)) continue;
    finding.verdict = Health::unknown;
    finding.cause = "probably another program was using the device: its clock does not explain it";
    finding.action = "test again when the device is idle";
  }
  return findings;
}

// A rank may wait one turn for each of the others. However short the kernel, a turn can last a
// whole time slice of the scheduler.
Findings starved_ranks(const DeviceRecord& device, const Peers& peers) {
  constexpr double time_slice_ns = 10e6;
  Findings findings;
  for (const CaseReading& one : device.readings) {
    if (one.slowest_rank_ns <= 0 || !is_comparable(one)) continue;
    const double turn = std::max(one.fastest_rank_ns, time_slice_ns);
    const double explained = one.fastest_rank_ns + turn * (one.source->sharers() - 1);
    if (one.slowest_rank_ns <= explained * (1 + peers.expectations->case_threshold())) continue;
    const double ratio = one.slowest_rank_ns / one.fastest_rank_ns;
    findings.push_back(
        {Health::unhealthy, Trouble::slow,
         fmt::format("takes {:.2f}× as long as another rank on its device ({} against {})", ratio,
                     format_time(one.slowest_rank_ns), format_time(one.fastest_rank_ns)),
         "", "run the case with one rank on the device", one.row->name, ratio});
    findings.back().rank = one.source->rank;
  }
  return findings;
}

}  // namespace assay
