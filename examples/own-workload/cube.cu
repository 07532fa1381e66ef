// An ordinary CUDA kernel, which knows nothing of assay.
#include <cuda_runtime.h>

#include <cstddef>

template <class T>
__global__ void cube(T* __restrict__ out, const T* __restrict__ in, std::size_t n) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += stride)
    out[i] = in[i] * in[i] * in[i];
}
