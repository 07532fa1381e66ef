// The rules that read the card's own counters. They give three separate answers: whether each unit
// is as fast as its architecture, whether a multiprocessor lags, and whether the clock is right.
#include <fmt/format.h>

#include "analysis/health/hardware.hpp"
#include "analysis/health/rules.hpp"

namespace assay {

Findings weak_units(const DeviceRecord& device, const Peers& /*peers*/) {
  Findings findings;
  const Hardware hardware(device.state);
  for (const CaseReading& reading : device.readings) {
    const auto cycles = cycles_of(reading);
    const auto bound =
        cycles && cycles->share > 0 ? hardware.bound_on_cycles(reading) : std::nullopt;
    if (!cycles || !bound || cycles->share >= bound->least) continue;
    findings.push_back(slowness(
        reading, cycles->share,
        fmt::format("{} at {:.0f}% of its architecture's work per cycle",
                    reading.row->texts["limit"], 100 * cycles->share),
        "a weak unit, a card that is not what it claims, or a compiler that makes poor code"));
  }
  return findings;
}

Findings slow_multiprocessors(const DeviceRecord& device, const Peers& /*peers*/) {
  Findings findings;
  const Hardware hardware(device.state);
  // AMD's numbering and counters have not been tried on a card.
  const bool is_amd = device.state[field::architecture].starts_with("gfx");
  for (const CaseReading& reading : device.readings) {
    const auto cycles = cycles_of(reading);
    if (!cycles || is_too_short(reading)) continue;
    // A kernel that leaves its unit idle at times also depends on how its warps happen to fall.
    const bool fills_unit =
        cycles->share > 0 ? cycles->share >= 0.94 : hardware.bound_on_cycles(reading).has_value();
    const double least = is_amd ? 0.8 : fills_unit ? least_share_of_a_multiprocessor : 0.9;
    if (cycles->slowest_share >= least) continue;
    findings.push_back(slowness(
        reading, cycles->slowest_share,
        fmt::format("{} on multiprocessor {:.0f} at {:.1f}% of the others",
                    reading.row->texts["limit"], cycles->slowest, 100 * cycles->slowest_share),
        "a weak multiprocessor"));
  }
  return findings;
}

// A card that reaches its clock in any probe can do so. An idle one may start the first probe low.
Findings low_clock(const DeviceRecord& device, const Peers& peers) {
  const CaseReading* best = nullptr;
  bool is_hungry = true;
  for (const CaseReading& reading : device.readings) {
    if (!cycles_of(reading) || is_too_short(reading)) continue;
    if (peers.expected_for(reading)) return {};  // which says what the clock should be
    is_hungry = is_hungry && is_power_hungry(reading.probed().value_or(Limit::f32));
    if (best == nullptr || reading.own("clock_mhz") > best->own("clock_mhz")) best = &reading;
  }
  const double rated = device.state[field::clock_mhz].value_or(0);
  if (best == nullptr || rated <= 0) return {};
  const Hardware hardware(device.state);
  const Throttling& reasons = device.state[field::throttled];
  // Where NVML is not there to say so, the power limit may be the reason.
  const bool may_be_at_limit =
      (is_hungry || reasons.power || device.state[field::sensors] != "nvml") &&
      !reasons.harmful() && !has_lowered_power_limit(device.state);
  const double least = hardware.has_run() ? (may_be_at_limit ? 0.6 : 0.93)
                       : may_be_at_limit  ? 1.0 / 3
                                          : 0.72;
  const double clock = best->own("clock_mhz");
  if (clock >= least * rated) return {};
  Finding finding =
      slowness(*best, clock / rated,
               fmt::format("its clock is at {:.0f}% of its rating", 100 * clock / rated), "");
  explain_low_clock(device.state, clock, rated, finding);
  return {finding};
}

// At the power limit, sound chips of one model differ by some percent.
Findings slow_when_hot(const DeviceRecord& device, const Peers& peers) {
  Findings findings;
  for (const CaseReading& reading : device.readings) {
    if (hot_rate(reading) <= 0) continue;
    const HotStandard& standard = peers.hot_standards.at(reading.row->name);
    const double share = hot_rate(reading) / standard.rate;
    if (share >= 0.9) continue;
    Finding& finding = findings.emplace_back(
        slowness(reading, share,
                 fmt::format("once hot, at {:.0f}% of {}", 100 * share,
                             standard.is_expected ? "the expected result" : "like devices"),
                 "too little cooling, or a chip that needs more power than its like"));
    finding.verdict = fault_if(share < 0.85);
    finding.action = "check the fans, the air flow and the heat sink";
    finding.names_its_unit = false;
  }
  return findings;
}

}  // namespace assay
