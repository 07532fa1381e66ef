// `--keep-code` and `--reproducer`, which give each case a folder of its own.
#pragma once

#include "harness/cli/options.hpp"

namespace assay {

/// Makes the folders that those flags name. Throws UsageError if they cannot be written.
void claim_case_folders(const Options& options);

/// "ROOT/opencl-stream-triad-f32-n4096", and then "-rank2" in a job. Empty if `root` is.
std::string case_folder(const std::string& root, const std::string& case_name,
                        std::optional<std::size_t> rank);

/// The same under `--reproducer`, with a number if it is taken: users edit what is in it.
std::string reproducer_folder(const Options& options, const std::string& case_name,
                              std::optional<std::size_t> rank);

}  // namespace assay
