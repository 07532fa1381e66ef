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

struct FlagRule {
  field::Flag& flag;
  const char *evidence, *cause, *action;
};

// clang-format off
const std::array<FlagRule, 4> flag_rules{{
    {field::fell_off_bus, "the driver has lost the device", "it fell off the bus", "drain the host and power-cycle it"},
    {field::remap_failed, "a memory row could not be remapped", "failing memory with no spare row left", "replace the device"},
    {field::remap_pending, "a memory row is waiting to be remapped", failing_memory, reset_then_test},
    {field::retirement_pending, "a memory page is waiting to be retired", failing_memory, reset_then_test},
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
      {field::remapped_rows, {never, never}, {any_rise, any_rise}, failing_memory, reset_then_test},
      // NVIDIA takes a card back from 60 retired pages.
      {field::retired_pages, {60, 60}, {any_rise, any_rise}, failing_memory, reset_then_test},
      {field::pcie_replays, {never, never}, {replays / 2, replays}, "a poor signal on the PCIe link", "reseat the card and its riser"},
      {field::nvlink_errors, {1, never}, {any_rise, 8}, "a poor signal on an NVLink", "find the link with nvidia-smi nvlink -e, and reseat the card or its bridge"},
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
  for (const auto& [flag, evidence, cause, action] : flag_rules) {
    if (device.state[flag])
      findings.push_back({Health::unhealthy, Trouble::faulty, evidence, cause, action});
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
