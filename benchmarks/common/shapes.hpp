// What several workloads ask of a device in order to shape their kernels.
#pragma once

#include "fixtures/workload.hpp"

namespace assay {

/// A vector is a cache line in the CPU's shape of a kernel, and one load in the GPU's.
inline std::size_t vector_width(const Params& p) {
  return (p.for_cpu() ? 64 : 16) / p.element_bytes();
}

/// Elements in one of the device's SIMD registers.
inline std::size_t simd_width(const Params& p) {
  return std::max<std::size_t>(p.info().vector_bytes / p.element_bytes(), 1);
}

/// The default of a knob `lanes` that only the CPU's shape has: as many as fill 256 bits.
inline std::size_t cpu_lanes(const Params& p) { return p.for_cpu() ? 32 / p.element_bytes() : 0; }

inline bool has_512_bit_registers(const Params& p) { return p.info().vector_bytes >= 64; }

/// NVIDIA's GPUs give a work-item more registers than AMD's and Intel's.
inline bool has_many_registers(const Params& p) { return p.info().compute_capability > 0; }

inline bool has_shuffles(const Params& p) { return p.info().compute_capability >= 70; }

/// Whether a kernel should also do the work of a small launch beside it. That needs NVIDIA's
/// ordering of memory and costs each group a wait, so it pays up to some `groups_per_unit`.
inline bool saves_a_launch(const Params& p, std::size_t groups, std::size_t groups_per_unit) {
  return !p.for_cpu() && p.info().compute_capability >= 70 &&
         groups <= groups_per_unit * p.info().compute_units;
}

}  // namespace assay
