// `--compile-for`: compiles the selected cases' kernels for cards that need not be there.
#pragma once

#include "harness/cli/options.hpp"
#include "harness/worker/worker.hpp"

namespace assay {

/// Gives `print` a line for each case as it goes. Returns the exit status.
int compile_for_targets(const Options& options, const Suite& suite,
                        const std::function<void(const std::string&)>& print);

}  // namespace assay
