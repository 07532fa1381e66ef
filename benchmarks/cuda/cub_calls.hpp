// The calls into CUB, which only nvcc can compile. As in CUB, a call whose `scratch.memory` is null
// does nothing but set `scratch.bytes`.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace assay::cub_calls {

struct Scratch {
  void* memory = nullptr;
  std::size_t bytes = 0;
};

template <class Real>
cudaError_t sum(Scratch& scratch, const Real* in, Real* out, std::size_t n, cudaStream_t stream);

template <class Real>
cudaError_t inclusive_sum(Scratch& scratch, const Real* in, Real* out, std::size_t n,
                          cudaStream_t stream);

cudaError_t sort_pairs(Scratch& scratch, const float* keys_in, float* keys_out,
                       const std::uint32_t* values_in, std::uint32_t* values_out, std::uint32_t n,
                       cudaStream_t stream);

}  // namespace assay::cub_calls
