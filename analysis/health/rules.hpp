// The rules. assessment.cpp lists them, and docs/health.md says what they mean to a user.
#pragma once

#include "analysis/health/peers.hpp"

namespace assay {

/// A rule reads one device and what it is held against.
using DeviceRule = Findings(const DeviceRecord& device, const Peers& peers);

// outcome_rules.cpp
DeviceRule out_of_reach, failed_cases, unfinished_runs, cases_not_run, another_program, not_covered;
// counter_rules.cpp
DeviceRule raised_flags, rising_counters, recovery_asked_for, fabric_not_joined, troubled_past,
    xid_events;
// setup_rules.cpp
DeviceRule slowdown, lowered_power_limit, narrow_bus, nvlinks_down;
// speed_rules.cpp
DeviceRule slow_cases, starved_ranks;
// cycle_rules.cpp
DeviceRule weak_units, slow_multiprocessors, low_clock, slow_when_hot;
// model_rules.cpp
DeviceRule not_its_model;

/// The differences from a faster device that would slow this case down, or nothing.
std::string likely_cause(const DeviceState& own, const DeviceState& faster, const Result& row);
/// A probe that reached only `share` of what it should.
Finding slowness(const CaseReading& reading, double share, std::string evidence, std::string cause);
/// Gives the finding its cause and its action.
void explain_low_clock(const DeviceState& state, double clock_mhz, double owed_mhz,
                       Finding& finding);
bool has_lowered_power_limit(const DeviceState& state);

inline Health fault_if(bool is_fault) { return is_fault ? Health::unhealthy : Health::healthy; }

}  // namespace assay
