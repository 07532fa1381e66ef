#include "analysis/verdicts/health_state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "analysis/support/wording.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

constexpr double never = INFINITY;

/// A count since the driver loaded, or over the device's life. KEY_new is its rise during the run.
struct CounterRule {
  std::string_view key;
  std::string_view what;
  double old_warns, old_fails, new_fails;
  std::string_view cause;
  std::string_view action;
};

constexpr std::string_view failing_memory = "failing memory";
constexpr std::string_view reset_then_test = "drain and reset it, then run assay --health=60s";

constexpr std::array<CounterRule, 6> counter_rules{{
    {"ecc_uncorrected", "uncorrected memory error", 1, 1, 1, failing_memory, reset_then_test},
    {"ecc_corrected", "corrected memory error", 1, never, 10, "weak memory cells",
     "run assay --health=60s, and replace the device if the count keeps rising"},
    {"remapped_rows", "remapped memory row", never, never, 1, failing_memory, reset_then_test},
    {"retired_pages", "retired memory page", never, 60, 1, failing_memory, reset_then_test},
    {"pcie_replays", "PCIe replay", never, never, 8, "a poor signal on the PCIe link",
     "reseat the card and its riser"},
    {"nvlink_errors", "NVLink error", 1, never, 8, "a poor signal on an NVLink",
     "find the link with nvidia-smi nvlink -e, and reseat the card or its bridge"},
}};

struct FlagRule {
  std::string_view key;
  std::string_view evidence;
  std::string_view cause;
  std::string_view action;
};

constexpr std::array<FlagRule, 5> flag_rules{{
    {"fell_off_bus", "the driver has lost the device", "it fell off the bus",
     "drain the host and power-cycle it"},
    {"remap_failed", "a memory row could not be remapped", "failing memory with no spare row left",
     "replace the device"},
    {"remap_pending", "a memory row is waiting to be remapped", failing_memory, reset_then_test},
    {"retirement_pending", "a memory page is waiting to be retired", failing_memory,
     reset_then_test},
    {"nvlinks_lost", "an NVLink went down during the run", "a failing link or switch",
     "drain and reset it, and look at nvidia-smi nvlink -s"},
}};

// Others, such as 13, 31 and 43, are usually a program's own mistake.
constexpr std::array<std::array<std::string_view, 2>, 11> hardware_xids{{
    {"48", "an uncorrected memory error"},
    {"62", "a halted microcontroller"},
    {"63", "memory that had to be remapped or retired"},
    {"64", "memory that could not be remapped or retired"},
    {"74", "an NVLink error"},
    {"79", "it fell off the bus"},
    {"92", "a high rate of corrected memory errors"},
    {"94", "a contained memory error"},
    {"95", "an uncontained memory error"},
    {"119", "firmware that does not answer"},
    {"120", "a firmware error"},
}};

double count_in(const Facts& state, std::string_view key) {
  return numeric_fact(state, key).value_or(0);
}

class StateExaminer {
 public:
  StateExaminer(CardHealth& card, const Facts& usual, const Facts& expected)
      : card_(card),
        state_(card.state),
        normal_(expected.empty() ? usual : expected),
        expected_(expected) {}

  void examine() {
    for (const auto& [key, evidence, cause, action] : flag_rules) {
      if (count_in(state_, key) > 0) add(true, evidence, cause, action);
    }
    for (const CounterRule& rule : counter_rules) check_counter(rule);
    check_xids();
    check_slowdown();
    check_power_limit();
    check_pcie_link("pcie_width", "x");
    check_pcie_link("pcie_generation", "generation ");
    check_nvlinks();
    if (const std::string others = fact(state_, "other_programs"); !others.empty()) {
      card_.findings.push_back({Health::unknown, Trouble::unjudged,
                                "another program is using the device: " + others,
                                "a job that is still running, or one that left a process behind",
                                "test again when the device is idle"});
    }
  }

 private:
  void add(bool is_fault, std::string_view evidence, std::string_view cause,
           std::string_view action) {
    card_.findings.push_back({is_fault ? Health::unhealthy : Health::healthy, Trouble::faulty,
                              std::string(evidence), std::string(cause), std::string(action)});
  }

  void check_counter(const CounterRule& rule) {
    const double total = count_in(state_, rule.key);
    const double rise = count_in(state_, fmt::format("{}_new", rule.key));
    const bool is_fault = total >= rule.old_fails || rise >= rule.new_fails;
    if (!is_fault && rise <= 0 && total < rule.old_warns) return;
    const double told = rise > 0 ? rise : total;
    add(is_fault,
        fmt::format("{:.0f} {}{}{}", told, rule.what, told == 1 ? "" : "s",
                    rise > 0 ? fmt::format(" during the run, {:.0f} in all", total) : ""),
        rule.cause, rule.action);
  }

  void check_xids() {
    for (const std::string& xid : split(fact(state_, "xids"), ',')) {
      if (xid.empty()) continue;
      const auto* known = std::ranges::find(hardware_xids, xid, [](auto& one) { return one[0]; });
      const bool is_hardware = known != hardware_xids.end();
      add(is_hardware, fmt::format("Xid {} during the run", xid),
          is_hardware ? known->back() : "a program, the driver or the device",
          is_hardware ? reset_then_test : "look it up in the kernel's log");
    }
  }

  void check_slowdown() {
    const std::string reasons = harmful_throttling(fact(state_, "throttled"));
    if (reasons.find("thermal") != std::string::npos) {
      const auto peak = numeric_fact(state_, "peak_temperature_c");
      add(true, "thermal slowdown" + (peak ? fmt::format(", at up to {:.0f} °C", *peak) : ""),
          "too little cooling", "check the fans, the air flow and the heat sink");
    } else if (!reasons.empty()) {
      add(true, "hardware slowdown", "the power supply's brake, or a surge in current",
          "check the power supplies and cables");
    }
  }

  bool is_below_normal(std::string_view key) const {
    const auto own = numeric_fact(state_, key);
    return own && *own < 0.99 * count_in(normal_, key);
  }
  bool is_as_expected(std::string_view key) const {
    return expected_.contains(key) && !is_below_normal(key);
  }

  // Many sites lower the limit on purpose, but then on every device.
  void check_power_limit() {
    constexpr std::string_view key = "power_limit_watts";
    if (!has_lowered_power_limit(state_) || is_as_expected(key)) return;
    add(is_below_normal(key),
        fmt::format("the power limit is lowered to {} of {} W", fact(state_, key),
                    fact(state_, "power_limit_default_watts")),
        "a setting", "restore it with nvidia-smi -pl, unless it is meant");
  }

  // Cards that are wired to their host in another way report a link that nothing crosses.
  bool outruns_its_link() const {
    constexpr double first_generation_lane = 0.25e9;
    const double capacity = first_generation_lane * count_in(state_, "pcie_width") *
                            std::exp2(count_in(state_, "pcie_generation") - 1);
    for (const FleetMember* member : card_.members) {
      for (const auto& [name, reading] : member->readings) {
        // Twice, for transfers both ways.
        if (reading.row->role() == Role::link && reading.row->limit() == Limit::bus &&
            reading.time_ns > 0 &&
            reading.row->numbers["bytes"] / reading.time_ns * 1e9 > 2 * capacity)
          return true;
      }
    }
    return false;
  }

  // NVML's maximum is that of card and slot together. That of sysfs is the card's alone.
  void check_pcie_link(const std::string& key, std::string_view prefix) {
    const auto now = numeric_fact(state_, key);
    const double most = count_in(state_, key + "_max");
    if (!now || *now >= most || is_as_expected(key) || outruns_its_link()) return;
    add(fact(state_, "sensors") == "nvml",
        fmt::format("the PCIe link ran at {0}{1:.0f} of a possible {0}{2:.0f}", prefix, *now, most),
        "a badly seated card, or a slot that gives no more",
        "reseat it; if the slot is built so, give --expect a result from such a slot");
  }

  // A card without a bridge or a switch has none up, and one with too few bridges has some.
  void check_nvlinks() {
    constexpr std::string_view key = "nvlinks_up";
    const double up = count_in(state_, key);
    const double all = count_in(state_, "nvlinks");
    if (up >= all || is_as_expected(key) || (up == 0 && !is_below_normal(key))) return;
    add(is_below_normal(key), fmt::format("{:.0f} of {:.0f} NVLinks are up", up, all),
        "a failed link, or a missing bridge", "look at nvidia-smi nvlink -s, and reset the device");
  }

  CardHealth& card_;
  const Facts& state_;
  const Facts& normal_;
  const Facts& expected_;
};

bool is_worse_when_higher(std::string_view key) {
  return key.ends_with("_new") || key == "peak_temperature_c" ||
         std::ranges::count(counter_rules, key, &CounterRule::key) > 0 ||
         std::ranges::count(flag_rules, key, &FlagRule::key) > 0;
}

}  // namespace

void merge_state(Facts& state, const Facts& more) {
  for (const auto& [key, value] : more) {
    std::string& held = state.try_emplace(key, value).first->second;
    if (held == value) continue;
    if (is_one_of(key, {"throttled", "xids"})) {
      const std::vector<std::string> both = split(join_nonempty({held, value}, ","), ',');
      const std::set<std::string> each(both.begin(), both.end());
      held = join({each.begin(), each.end()}, ",");
    } else if (is_worse_when_higher(key) && parse_number(value) > parse_number(held)) {
      held = value;
    }
  }
}

std::string harmful_throttling(std::string_view reasons) {
  std::vector<std::string> each = split(reasons, ',');
  std::erase(each, "power");
  return join(each, ",");
}

bool has_lowered_power_limit(const Facts& state) {
  const auto limit = numeric_fact(state, "power_limit_watts");
  return limit && *limit < 0.99 * count_in(state, "power_limit_default_watts");
}

void check_state(CardHealth& card, const Facts& usual, const Facts& expected) {
  StateExaminer(card, usual, expected).examine();
}

}  // namespace assay
