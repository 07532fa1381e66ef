// What the --list flags print.
#pragma once

#include "harness/cli/plan.hpp"

namespace assay {

/// Each variant that the filter selects, with its types, its role, its axes and its description.
std::string workload_list(const std::vector<Benchmark>& benchmarks, const std::string& filter);

/// The knobs of the plan's cases, with their values, constraints and defaults on its devices.
std::string knob_list(const Plan& plan);

std::string case_list(const std::vector<Case>& cases);

}  // namespace assay
