// What ends a run on the console: the rates that matter.
#pragma once

#include "analysis/result.hpp"

namespace assay {

/// For each model: its ceilings against their limits, its kernels against the libraries, and OpenCL
/// against CUDA. Empty if there is nothing to tell.
std::string headline_figures(const Runs& runs);

/// "  TITLE   a, b, c", on as many lines as it takes.
std::string flowed(std::string_view title, const std::vector<std::string>& phrases);

}  // namespace assay
