// Compiles a run's kernels on several cores, before anything is timed. It takes processes, since
// drivers let only one thread of a process compile at a time.
#pragma once

#include "harness/devices/device_under_test.hpp"

namespace assay {

/// Fills the devices' `early_builds`, with at most `cores` processes in all. It fails no case,
/// since a case builds what is missing. It returns how any of the processes was lost.
std::vector<std::string> build_early(DevicesUnderTest& devices, const std::vector<Case>& cases,
                                     std::size_t cores);

}  // namespace assay
