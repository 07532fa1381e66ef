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
                               const Options& options, bool has_nvidia_card);

/// The probes of memory's and each unit's speed that `selection` gives, on one back end. They come
/// first, since straight after the tests a sound H100's memory reads 13% slow.
std::vector<Case> probes_before_stress(const std::vector<Benchmark>& benchmarks,
                                       Selection selection, bool has_nvidia_card);

/// Why a host that should have a GPU has none to test; empty if it has, or never had one.
std::string missing_gpu(const Discovery& found);

}  // namespace assay
