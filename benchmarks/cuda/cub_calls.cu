#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "benchmarks/cuda/cub_calls.hpp"

namespace assay::cub_calls {

template <class Real>
cudaError_t sum(Scratch& scratch, const Real* in, Real* out, std::size_t n, cudaStream_t stream) {
  return cub::DeviceReduce::Sum(scratch.memory, scratch.bytes, in, out, n, stream);
}

template <class Real>
cudaError_t inclusive_sum(Scratch& scratch, const Real* in, Real* out, std::size_t n,
                          cudaStream_t stream) {
  return cub::DeviceScan::InclusiveSum(scratch.memory, scratch.bytes, in, out, n, stream);
}

cudaError_t sort_pairs(Scratch& scratch, const float* keys_in, float* keys_out,
                       const std::uint32_t* values_in, std::uint32_t* values_out, std::uint32_t n,
                       cudaStream_t stream) {
  return cub::DeviceRadixSort::SortPairs(scratch.memory, scratch.bytes, keys_in, keys_out,
                                         values_in, values_out, n, 0, 32, stream);
}

template cudaError_t sum(Scratch&, const float*, float*, std::size_t, cudaStream_t);
template cudaError_t sum(Scratch&, const double*, double*, std::size_t, cudaStream_t);
template cudaError_t inclusive_sum(Scratch&, const float*, float*, std::size_t, cudaStream_t);
template cudaError_t inclusive_sum(Scratch&, const double*, double*, std::size_t, cudaStream_t);

}  // namespace assay::cub_calls
