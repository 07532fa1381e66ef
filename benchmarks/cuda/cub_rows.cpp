// CUB's reduction, scan and sort.
#include <fmt/format.h>

#include "benchmarks/common/algorithms/scan.hpp"
#include "benchmarks/common/algorithms/sort.hpp"
#include "benchmarks/cuda/cub_calls.hpp"
#include "fixtures/cuda/device.hpp"

namespace assay::cub_rows {

using cub_calls::Scratch;
using Call = std::function<cudaError_t(Scratch&, cudaStream_t)>;

template <class T>
T* address(const Buffer<T>& buffer) {
  return cuda::native<T>(buffer.memory());
}

// These rows alone are compiled with the program, so a misfit is the build's and not the card's.
void skip_if_not_built_for(const DeviceInfo& card, cudaError_t status) {
  constexpr std::array misfits{cudaErrorNoKernelImageForDevice, cudaErrorInvalidDeviceFunction,
                               cudaErrorUnsupportedPtxVersion, cudaErrorJitCompilerNotFound,
                               cudaErrorJitCompilationDisabled};
  if (std::ranges::count(misfits, status) == 0) return;
  cudaGetLastError();  // or the next row would take it for its own
  throw Skip(
      fmt::format("this build has no CUB code that the card and its driver take ({}); build with "
                  "-DCMAKE_CUDA_ARCHITECTURES={}",
                  cudaGetErrorName(status), card.compute_capability));
}

/// A `Trial::run` that makes the call with the scratch space that it asks for.
std::function<void()> with_scratch(Setup& s, const Call& call) {
  cudaStream_t stream = cuda::CudaDevice::of(s.device()).stream();
  Scratch asked;
  const cudaError_t status = call(asked, stream);
  skip_if_not_built_for(s.info(), status);
  cuda::require(status, "sizing CUB's scratch space");
  const auto space = s.buffer<u8>(asked.bytes);
  return [=] {
    Scratch scratch{address(space), space.size()};
    cuda::require(call(scratch, stream), "calling CUB");
  };
}

template <class Real>
Trial sum(Setup& s) {
  const reduction::Problem<Real> p(s);
  return p.trial(with_scratch(s, [=](Scratch& scratch, cudaStream_t stream) {
    return cub_calls::sum(scratch, address(p.in), address(p.sum), p.n, stream);
  }));
}

template <class Real>
Trial inclusive_sum(Setup& s) {
  const scan::Problem<Real> p(s);
  return p.trial(with_scratch(s, [=](Scratch& scratch, cudaStream_t stream) {
    return cub_calls::inclusive_sum(scratch, address(p.in), address(p.out), p.n, stream);
  }));
}

Trial sort_pairs(Setup& s) {
  const sort::Problem p(s);
  return p.trial(with_scratch(s, [=](Scratch& scratch, cudaStream_t stream) {
    return cub_calls::sort_pairs(scratch, address(p.in.keys), address(p.out.keys),
                                 address(p.in.values), address(p.out.values), static_cast<u32>(p.n),
                                 stream);
  }));
}

ASSAY_WORKLOAD("reduction/cub", sum, f32, f64)
    .describe("Sums an array with CUB's DeviceReduce::Sum.")
    .role(Role::library)
    .only_on("cuda")
    .with(reduction::size_axis);

ASSAY_WORKLOAD("scan/cub", inclusive_sum, f32, f64)
    .describe("Inclusive prefix sums with CUB's DeviceScan::InclusiveSum.")
    .role(Role::library)
    .only_on("cuda")
    .with(reduction::size_axis);

ASSAY_WORKLOAD("sort/cub/f32", sort_pairs)
    .describe("Sorts keys with values with CUB's DeviceRadixSort::SortPairs.")
    .role(Role::library)
    .only_on("cuda")
    .with(sort::size_axis);

}  // namespace assay::cub_rows
