// CUDA as people write it: C++ names, standard headers, the toolkit's, and dynamic shared memory.
#include <cuda_bf16.h>
#include <stdint.h>

#include <cfloat>
#include <cmath>

#include "cuda_runtime.h"

constexpr float step(float x) { return x; }

namespace tools {

template <int threads>
__global__ void count(float* out, uint64_t n, int32_t) {
  extern __shared__ float staged[];
  const std::size_t i = blockIdx.x * threads + threadIdx.x;
  const float2 pair = make_float2(i, __bfloat162float(__float2bfloat16(0)));
  staged[16000 + threadIdx.x] = std::fmin(pair.x + pair.y, FLT_MAX);
  __syncthreads();
  if (i < n) out[i] = step(staged[16000 + threadIdx.x]);
}

__global__ void simple(float* out, uint64_t n, int32_t) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = i;
}

}  // namespace tools
