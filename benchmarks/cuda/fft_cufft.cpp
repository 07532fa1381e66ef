// cuFFT's batched transforms of lines and of squares.
#include <cufft.h>

#include "benchmarks/common/algorithms/fft.hpp"
#include "fixtures/cuda/device.hpp"
#include "fixtures/cuda/libraries.hpp"

namespace assay::cufft_rows {

const SharedLibrary& library() {
  static const SharedLibrary loaded =
      cuda::load_library({"cuFFT", "libcufft.so.11", "libcufft.so.12", "nvidia-cufft"});
  return loaded;
}

void require(cufftResult status) {
  if (status == CUFFT_SUCCESS) return;
  if (status == CUFFT_ALLOC_FAILED) throw Skip("the device has no room for cuFFT's work area");
  // CUDA 13 has three more after it: a library that cuFFT needs is absent, or does not fit.
  if (status >= CUFFT_NOT_SUPPORTED && status <= CUFFT_NOT_SUPPORTED + 3) {
    throw Skip(library().path() + " cannot make this transform (status " + std::to_string(status) +
               "); install the NVRTC and nvJitLink of its release");
  }
  throw DriverError("cuFFT failed with status " + std::to_string(status));
}

class Plan : public NonCopyable {
 public:
  Plan() { require(ASSAY_LOADED(library, cufftCreate)(&handle_)); }
  ~Plan() override { destroy_(handle_); }
  cufftHandle handle() const { return handle_; }

 private:
  decltype(&cufftDestroy) destroy_ = ASSAY_LOADED(library, cufftDestroy);
  cufftHandle handle_ = 0;
};

template <class Real>
Trial transforms(Setup& s, int dimensions) {
  constexpr bool is_single = std::is_same_v<Real, f32>;
  using Complex = std::conditional_t<is_single, cufftComplex, cufftDoubleComplex>;
  fft::Problem<Real> problem(s, dimensions);
  problem.divides = false;
  s.allocate();  // before the plan takes its work area
  const cudaStream_t stream = cuda::CudaDevice::of(s.device()).stream();
  const auto plan = std::make_shared<Plan>();
  const auto length = static_cast<long long>(problem.length);
  long long lengths[] = {length, length};
  std::size_t work_bytes = 0;
  require(ASSAY_LOADED(library, cufftMakePlanMany64)(
      plan->handle(), dimensions, lengths, nullptr, 1, 0, nullptr, 1, 0,
      is_single ? CUFFT_C2C : CUFFT_Z2Z, static_cast<long long>(problem.batch), &work_bytes));
  require(ASSAY_LOADED(library, cufftSetStream)(plan->handle(), stream));
  const int sign = problem.direction == fft::Direction::forward ? CUFFT_FORWARD : CUFFT_INVERSE;
  return problem.trial([=] {
    auto* const in = cuda::native<Complex>(problem.in.memory());
    auto* const out = cuda::native<Complex>(problem.out.memory());
    if constexpr (is_single) {
      require(ASSAY_LOADED(library, cufftExecC2C)(plan->handle(), in, out, sign));
    } else {
      require(ASSAY_LOADED(library, cufftExecZ2Z)(plan->handle(), in, out, sign));
    }
  });
}

ASSAY_WORKLOADS {
  declare<f32, f64>("fft/cufft", []<class Real>(Setup& s) { return transforms<Real>(s, 1); })
      .describe("cuFFT's transforms of lines of complex values.")
      .role(Role::library)
      .only_on("cuda")
      .with(fft::line_axes);
  declare<f32, f64>("fft2d/cufft", []<class Real>(Setup& s) { return transforms<Real>(s, 2); })
      .describe("cuFFT's transforms of 512 by 512 complex values.")
      .role(Role::library)
      .only_on("cuda")
      .with(fft::square_axes);
}

}  // namespace assay::cufft_rows
