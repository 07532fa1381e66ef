// Holds the files that a run writes to the rule of analysis/support/user_files.hpp.
#pragma once

#include "harness/cli/options.hpp"

namespace assay {

/// Throws UsageError if the result file is one that the run reads.
void protect_inputs(const Options& options);

}  // namespace assay
