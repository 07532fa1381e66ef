// The rules that read what the driver has counted, flagged and logged.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/health/rules.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

constexpr const char* failing_memory = "failing memory";
constexpr const char* reset_then_test = "drain and reset it, then run assay --health=60s";

constexpr const char* poor_nvlink = "a poor signal on an NVLink";
constexpr const char* find_the_nvlink =
    "find the link with nvidia-smi nvlink -e, and reseat the card or its bridge";

struct FlagRule {
  field::Flag& flag;
  const char *evidence, *cause, *action;
  bool is_fault = true;
};

// clang-format off
const std::array<FlagRule, 14> flag_rules{{
    {field::fell_off_bus, "the driver has lost the device", "it fell off the bus", "drain the host and power-cycle it"},
    {field::remap_failed, "a memory row could not be remapped", "failing memory with no spare row left", "replace the device"},
    {field::remap_pending, "a memory row is waiting to be remapped", failing_memory, reset_then_test},
    {field::retirement_pending, "a memory page is waiting to be retired", failing_memory, reset_then_test},
    {field::repair_pending, "a part of it is waiting to be replaced by a spare", failing_memory, reset_then_test},
    {field::memory_unrepairable, "some of its memory is beyond repair", failing_memory, "replace the device"},
    {field::sram_threshold_exceeded, "its on-chip memory has passed NVIDIA's limit for errors", failing_memory, "return the device"},
    {field::reset_required, "the driver says that it needs a reset", "an error that it cannot recover from", reset_then_test},
    {field::power_cable_missing, "the driver says that it lacks power", "a loose or missing cable", "check the power cables"},
    {field::interrupt_trouble, "the kernel has trouble with its interrupts", "the host's firmware, or the card", "restart the host"},
    {field::inforom_corrupt, "its InfoROM is corrupt", "damaged flash memory, so its records of errors may be lost", "return the device"},
    {field::fabric_failed, "its NVLink fabric has failed", "a switch, a link or the fabric manager", "look at the fabric manager's log"},
    {field::fabric_limited, "its NVLink fabric has lost capacity", "a switch or a link", "look at the fabric manager's log", false},
    {field::ecc_off, "ECC is off", "a setting, under which errors in its memory go unnoticed", "turn it on with nvidia-smi -e 1, unless it is meant", false},
}};
// clang-format on

constexpr double never = INFINITY;
/// As a rate: any rise at all, in however long a run.
constexpr double any_rise = 1e-9;

struct Thresholds {
  double warns, fails;
};

struct CounterRule {
  field::Counter& counter;
  Thresholds total;
  Thresholds per_minute;
  const char *cause, *action;
};

// PCIe allows one wrong bit in 10^12, which is 0.06 a minute for each GT/s and lane. DCGM's limit
// is the same.
double most_replays_a_minute(const DeviceState& state) {
  const double gigatransfers =
      std::exp2(std::min(state[field::pcie_generation_max].value_or(3), 8.0));
  return std::max(std::ceil(0.06 * gigatransfers * state[field::pcie_width].value_or(16)), 8.0);
}

std::vector<CounterRule> counter_rules(const DeviceState& state) {
  const double replays = most_replays_a_minute(state);
  // clang-format off
  return {
      {field::ecc_uncorrected, {1, 1}, {any_rise, any_rise}, failing_memory, reset_then_test},
      {field::ecc_corrected, {1, never}, {any_rise, 10}, "weak memory cells", "run assay --health=60s, and replace the device if the count keeps rising"},
      // DCGM warns at 512 remapped rows.
      {field::remapped_rows, {512, never}, {any_rise, any_rise}, failing_memory, reset_then_test},
      // NVIDIA takes a card back from 60 retired pages.
      {field::retired_pages, {60, 60}, {any_rise, any_rise}, failing_memory, reset_then_test},
      {field::bad_pages, {never, never}, {any_rise, any_rise}, failing_memory, reset_then_test},
      {field::pcie_replays, {never, never}, {replays / 2, replays}, "a poor signal on the PCIe link", "reseat the card and its riser"},
      {field::nvlink_errors, {1, never}, {any_rise, 8}, poor_nvlink, find_the_nvlink},
      {field::nvlink_replays, {never, never}, {any_rise, 8}, poor_nvlink, find_the_nvlink},
      {field::nvlink_breakdowns, {1, never}, {any_rise, any_rise}, poor_nvlink, find_the_nvlink},
      {field::nvlink_symbol_errors, {never, never}, {any_rise, never}, poor_nvlink, find_the_nvlink},
      {field::c2c_errors, {never, never}, {any_rise, 8}, "a poor signal on the link to the CPU", reset_then_test},
      {field::xgmi_errors, {1, never}, {any_rise, 8}, "a poor signal on a link between cards", reset_then_test},
  };
  // clang-format on
}

struct XidRule {
  int first, last;
  bool is_fault;
  const char *cause, *action;
};

// By the first action in NVIDIA's catalogue of Xids. Others, such as 13, 31 and 43, are usually a
// program's own mistake.
constexpr const char* restart_the_host = "drain the host and power-cycle it";
constexpr const char* watch_it = "run assay --health=60s, and watch the memory's counters";
// clang-format off
constexpr std::array<XidRule, 23> xid_rules{{
    {46, 46, true, "it stopped processing", reset_then_test},
    {48, 48, true, "an uncorrected memory error", reset_then_test},
    {54, 54, true, "its power cable is not connected", "check the power cables"},
    {62, 62, true, "a halted microcontroller", reset_then_test},
    {63, 63, false, "memory that had to be remapped or retired", watch_it},
    {64, 64, true, "memory that could not be remapped or retired", reset_then_test},
    {74, 74, true, "an NVLink error", reset_then_test},
    {79, 79, true, "it fell off the bus", restart_the_host},
    {92, 92, false, "a high rate of corrected memory errors", watch_it},
    {94, 94, false, "a contained memory error", watch_it},
    {95, 95, true, "an uncontained memory error", reset_then_test},
    {109, 109, true, "a switch of contexts timed out", reset_then_test},
    {110, 110, true, "a security fault", reset_then_test},
    {119, 119, true, "firmware that does not answer", reset_then_test},
    {120, 120, true, "a firmware error", reset_then_test},
    {136, 136, true, "a link that could not be trained", reset_then_test},
    {140, 140, true, "a memory error that it could not recover from", reset_then_test},
    {143, 143, true, "it could not be initialised", reset_then_test},
    {144, 150, false, "an NVLink error, whose weight depends on its code", "look its code up in the kernel's log"},
    {151, 151, true, "a key of confidential computing could not be renewed", "restart the virtual machine"},
    {155, 156, true, "an NVLink error", reset_then_test},
    {158, 158, true, "a fatal timeout", reset_then_test},
    {171, 172, true, "an uncorrected memory error", reset_then_test},
}};
// clang-format on

}  // namespace

Findings raised_flags(const DeviceRecord& device, const Peers& /*peers*/) {
  Findings findings;
  for (const auto& [flag, evidence, cause, action, is_fault] : flag_rules) {
    if (device.state[flag])
      findings.push_back({fault_if(is_fault), Trouble::faulty, evidence, cause, action});
  }
  return findings;
}

Findings rising_counters(const DeviceRecord& device, const Peers& /*peers*/) {
  Findings findings;
  for (const auto& [counter, total, per_minute, cause, action] : counter_rules(device.state)) {
    const Count& count = device.state[counter];
    const double rate = count.rise_per_minute();
    if (count.total < total.warns && rate < per_minute.warns) continue;
    const double told = std::min(count.rise > 0 ? count.rise : count.total, 1e18);
    std::string evidence = count_of(static_cast<std::size_t>(told), counter.meaning);
    if (count.rise > 0) evidence += fmt::format(" during the run, {:.0f} in all", count.total);
    findings.push_back({fault_if(count.total >= total.fails || rate >= per_minute.fails),
                        Trouble::faulty, evidence, cause, action});
  }
  return findings;
}

// DCGM fails and warns of the same.
Findings recovery_asked_for(const DeviceRecord& device, const Peers& /*peers*/) {
  const double asked = device.state[field::recovery_action].value_or(0);
  if (asked == 0) return {};
  const bool is_fault = asked == 1 || asked == 2 || asked == 4;
  return {{fault_if(is_fault), Trouble::faulty,
           fmt::format("the driver asks for {}", asked == 2   ? "the host to be restarted"
                                                 : is_fault   ? "it to be reset"
                                                 : asked == 3 ? "an end to its traffic with peers"
                                                              : "its IMEX domain to be recovered"),
           "an earlier error; the kernel's log has its Xid",
           asked == 2 ? restart_the_host : reset_then_test}};
}

// A lone card of a board with switches never joins a fabric, and works.
Findings fabric_not_joined(const DeviceRecord& device, const Peers& /*peers*/) {
  const double state = device.state[field::fabric_state].value_or(0);
  if ((state != 1 && state != 2) || std::ranges::any_of(device.readings, &CaseReading::has_passed))
    return {};
  return {{fault_if(state == 1), Trouble::faulty,
           state == 1 ? "it has not begun to join its NVLink fabric"
                      : "it is still joining its NVLink fabric",
           "the fabric manager does not run", "start nvidia-fabricmanager"}};
}

// A reset clears the other counts, and a card can be sound again after a few such events.
Findings troubled_past(const DeviceRecord& device, const Peers& /*peers*/) {
  Findings findings;
  if (const double errors = device.state[field::lifetime_ecc_uncorrected].value_or(0);
      errors >= 10) {
    findings.push_back({Health::healthy, Trouble::faulty,
                        fmt::format("{:.0f} uncorrected memory errors in its life", errors),
                        failing_memory, watch_it});
  }
  const auto warn_of = [&](field::Counter& time, const char* what, const char* action) {
    const double seconds = device.state[time].total / 1e3;
    if (seconds < 1) return;
    findings.push_back({Health::healthy, Trouble::faulty,
                        fmt::format("{:.0f} s {} since the driver loaded", seconds, what), "",
                        action});
  };
  warn_of(field::hardware_thermal_ms, "of emergency slowdown for heat",
          "check the fans, the air flow and the heat sink");
  warn_of(field::power_brake_ms, "under the power supply's brake",
          "check the power supplies and cables");
  return findings;
}

Findings xid_events(const DeviceRecord& device, const Peers& /*peers*/) {
  Findings findings;
  for (const int xid : device.state[field::xids]) {
    const auto* known = std::ranges::find_if(
        xid_rules, [&](const XidRule& rule) { return rule.first <= xid && xid <= rule.last; });
    const XidRule rule = known != xid_rules.end()
                             ? *known
                             : XidRule{xid, xid, false, "a program, the driver or the device",
                                       "look it up in the kernel's log"};
    findings.push_back({fault_if(rule.is_fault), Trouble::faulty,
                        fmt::format("Xid {} during the run", xid), rule.cause, rule.action});
  }
  return findings;
}

}  // namespace assay
