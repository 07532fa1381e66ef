// The rules that read how a device is cooled, powered and connected. Hosts are built in many ways,
// so most of this is a fault only where like devices or the expected result show better.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/health/rules.hpp"

namespace assay {
namespace {

// A known-good result overrules the like devices.
bool is_below_normal(const DeviceRecord& device, const Peers& peers, field::Number& number) {
  const auto own = device.state[number];
  const auto normal = peers.expected.has(number) ? peers.expected[number] : peers.usual[number];
  return own && *own < 0.99 * normal.value_or(0);
}

bool is_as_expected(const DeviceRecord& device, const Peers& peers, field::Number& number) {
  return peers.expected.has(number) && !is_below_normal(device, peers, number);
}

// The lowest that the clock fell to under a slowdown, over the top clock.
double clock_share_under_slowdown(const DeviceRecord& device) {
  double share = 1;
  const auto note = [&](double clock_mhz, const DeviceState& state, Throttling reasons) {
    // A card at its power limit gives up as much as a quarter of its clock for that alone.
    const double top = state[field::clock_mhz].value_or(0) * (reasons.power ? 0.8 : 1);
    if (reasons.harmful() && clock_mhz > 0 && top > 0) share = std::min(share, clock_mhz / top);
  };
  for (const RecordedDevice* source : device.current) {
    const DeviceState& state = source->state;
    const Throttling& in_run = state[field::throttled];
    note(state[field::loaded_clock_mhz].value_or(0), state, in_run);
    for (const CaseReading& reading : device.readings) {
      if (reading.source != source || !in_run.harmful()) continue;
      if (Throttling::from(reading.row->texts["throttled"]).harmful())
        note(reading.own("clock_mhz"), state, in_run);
    }
  }
  return share;
}

// Cards that are wired to their host in another way report a link that nothing crosses.
bool outruns_its_link(const DeviceRecord& device) {
  constexpr double first_generation_lane = 0.25e9;
  const double capacity = first_generation_lane * device.state[field::pcie_width].value_or(0) *
                          std::exp2(device.state[field::pcie_generation].value_or(0) - 1);
  return std::ranges::any_of(device.readings, [&](const CaseReading& reading) {
    // Twice, for transfers both ways.
    return capacity > 0 && device.state.has(field::pcie_generation) && reading.time_ns > 0 &&
           reading.row->role() == Role::link && reading.row->limit() == Limit::bus &&
           reading.rate() > 2 * capacity;
  });
}

}  // namespace

bool has_lowered_power_limit(const DeviceState& state) {
  const auto limit = state[field::power_limit_watts];
  return limit && *limit < 0.99 * state[field::power_limit_default_watts].value_or(0);
}

// A GeForce is held at its target temperature by design, and data-centre cards slow for moments.
Findings slowdown(const DeviceRecord& device, const Peers& /*peers*/) {
  const Throttling reasons = device.state[field::throttled].harmful();
  if (!reasons) return {};
  const double share = clock_share_under_slowdown(device);
  const bool cost_speed = share < 0.93;
  Finding finding{fault_if(cost_speed), Trouble::faulty, "hardware slowdown",
                  "the power supply's brake, or a surge in current",
                  "check the power supplies and cables"};
  if (reasons.thermal) {
    const auto peak = device.state[field::peak_temperature_c];
    finding.evidence =
        "thermal slowdown" + (peak ? fmt::format(", at up to {:.0f} °C", *peak) : "");
    finding.cause = "too little cooling";
    finding.action = "check the fans, the air flow and the heat sink";
  }
  if (cost_speed) finding.evidence += fmt::format(", cost {:.0f}% of its clock", 100 * (1 - share));
  return {finding};
}

// Many sites lower the limit on purpose, but then on every device.
Findings lowered_power_limit(const DeviceRecord& device, const Peers& peers) {
  const auto& limit = field::power_limit_watts;
  if (!has_lowered_power_limit(device.state) || is_as_expected(device, peers, limit)) return {};
  return {{fault_if(is_below_normal(device, peers, limit)), Trouble::faulty,
           fmt::format("the power limit is lowered to {:.0f} of {:.0f} W",
                       device.state[limit].value_or(0),
                       device.state[field::power_limit_default_watts].value_or(0)),
           "a setting", "restore it with nvidia-smi -pl, unless it is meant"}};
}

// Virtual machines and small slots give a sound card fewer lanes than its maximum.
Findings narrow_bus(const DeviceRecord& device, const Peers& peers) {
  Findings findings;
  const auto check = [&](field::Number& now, field::Number& most, std::string_view prefix) {
    const auto own = device.state[now];
    const bool is_fault = is_below_normal(device, peers, now);
    if (!own || (!is_fault && *own >= device.state[most].value_or(0)) ||
        is_as_expected(device, peers, now) || outruns_its_link(device))
      return;
    const bool is_expected = peers.expected.has(now);
    const auto better =
        !is_fault ? device.state[most] : (is_expected ? peers.expected : peers.usual)[now];
    findings.push_back(
        {fault_if(is_fault), Trouble::faulty,
         fmt::format("the PCIe link ran at {0}{1:.0f}{2} {0}{3:.0f}", prefix, *own,
                     !is_fault     ? " of a possible"
                     : is_expected ? ", where the expected result has"
                                   : ", where like devices have",
                     better.value_or(0)),
         "a badly seated card, or a slot that gives no more",
         "reseat it; if the slot is built so, give --expect a result from such a slot"});
  };
  check(field::pcie_width, field::pcie_width_max, "x");
  // A riser's card says that its one lane is all there is.
  if (const double lanes = device.state[field::pcie_width].value_or(16);
      findings.empty() && lanes < 4 && !is_as_expected(device, peers, field::pcie_width) &&
      !outruns_its_link(device)) {
    findings.push_back({Health::healthy, Trouble::faulty,
                        fmt::format("the PCIe link ran at x{:.0f}", lanes),
                        "a riser made for mining, or a slot with so few lanes",
                        "expect slow transfers, or move it to another slot"});
  }
  check(field::pcie_generation, field::pcie_generation_max, "generation ");
  return findings;
}

Findings nvlinks_down(const DeviceRecord& device, const Peers& peers) {
  if (device.state[field::nvlinks_lost] > 0) {
    return {{Health::unhealthy, Trouble::faulty, "an NVLink went down during the run",
             "a failing link or switch", "drain and reset it, and look at nvidia-smi nvlink -s"}};
  }
  if (device.state[field::partitioned]) return {};  // MIG turns them off
  const double up = device.state[field::nvlinks_up].value_or(0);
  const double all = device.state[field::nvlinks].value_or(0);
  const bool is_fault = is_below_normal(device, peers, field::nvlinks_up);
  // A lone card has nothing to be linked to.
  const bool is_alone = up == 0 && peers.on_host.at(device.host) < 2;
  if (up >= all || is_as_expected(device, peers, field::nvlinks_up) || (is_alone && !is_fault))
    return {};
  return {{fault_if(is_fault), Trouble::faulty,
           fmt::format("{:.0f} of {:.0f} NVLinks are up", up, all),
           "a failed link, a missing bridge, or a fabric manager that does not run",
           "look at nvidia-smi nvlink -s, and reset the device"}};
}

}  // namespace assay
