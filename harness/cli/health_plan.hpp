// What --health runs, through which back end, and what --stress borrows from it.
#pragma once

#include "harness/cli/device_selection.hpp"
#include "harness/cli/plan.hpp"

namespace assay {

/// Of one card's devices, the one that --health uses: that of the back end with the highest
/// priority.
std::vector<DeviceInfo> health_device(std::vector<DeviceInfo> card);

/// The probes of speed and then the stability tests, among the cases that `selection` gives.
std::vector<Case> health_cases(const std::vector<Benchmark>& benchmarks, Selection selection,
                               const Options& options, const CommonGround& team);

/// The probes of memory, each unit and the links that `selection` gives, on one back end. Those of
/// speed come first, since straight after the tests a sound H100's memory reads 13% slow.
std::vector<Case> probes_beside_stress(const std::vector<Benchmark>& benchmarks,
                                       Selection selection, const CommonGround& team);

}  // namespace assay
