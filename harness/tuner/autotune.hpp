// --autotune: shares the time out among the cases, tells what was gained, and keeps the file.
#pragma once

#include "harness/devices/device_under_test.hpp"
#include "harness/report/report.hpp"

namespace assay {

/// `deadline` is on the host's clock. Returns the exit status.
int autotune(const std::vector<Case>& cases, DevicesUnderTest& devices, Workers& workers,
             Report& report, double deadline);

}  // namespace assay
