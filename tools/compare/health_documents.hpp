// The assessment of devices in words and tables.
#pragma once

#include "analysis/health/assessment.hpp"
#include "tools/compare/document.hpp"

namespace assay::compare {

// Device by device, with what to do.
Document describe_health(const Assessment& assessment);
// For accepting a cluster, where a case that was not run counts too.
Document describe_fleet(const Assessment& assessment);
// What a result file may say of a device.
Document describe_fields();

}  // namespace assay::compare
