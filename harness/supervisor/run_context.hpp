// What a result says about its run, beside the cases: the command, the devices and the ranks.
#pragma once

#include "harness/cli/plan.hpp"
#include "harness/devices/device_under_test.hpp"
#include "harness/ranks/team.hpp"
#include "harness/report/case_report.hpp"

namespace assay {

/// What is known before any driver is loaded.
Run describe_command(const Options& options, const Team& team);
/// The reasons on one line, as that key of the context. Nothing if there are none.
Run describe_trouble(const char* key, const std::string& reasons);

/// Where a launcher has put this rank, with respect to its devices.
Facts describe_placement(const std::vector<DeviceInfo>& devices, Team& team, Workers& workers);
Facts own_device_facts(Facts placement, const DevicesUnderTest& devices);

/// All ranks call these two together, each with its `own_device_facts`.
Run describe_devices(Facts own, Team& team);
Context opening_context(const Options& options, const Plan& plan, Facts own, Team& team);

}  // namespace assay
