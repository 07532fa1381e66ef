// `--export-kernels`: each case's kernel source and compiler flags, for an offline compiler.
#pragma once

#include "harness/devices/device_under_test.hpp"

namespace assay {

/// Writes the programs of the selected cases into the folder, running nothing, and returns a
/// summary. `--device=fpga` needs no device. Throws UsageError before any file is touched.
std::string export_kernels(const Discovery& found, Workers& workers);

}  // namespace assay
