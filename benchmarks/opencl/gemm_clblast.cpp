// CLBlast's gemm, as it is installed: with its own tuning database and no tuning run.
#include "benchmarks/common/algorithms/gemm.hpp"
#include "fixtures/device/shared_library.hpp"
#include "fixtures/opencl/device.hpp"

#include <clblast_c.h>  // after the header that sets the OpenCL version

namespace assay::gemm::clblast {

template <class Real>
Trial product(Setup& s) {
  using Gemm =
      std::conditional_t<sizeof(Real) == 4, decltype(CLBlastSgemm), decltype(CLBlastDgemm)>;
  static const auto library =
      SharedLibrary::required("libclblast.so.1", "install CLBlast (package libclblast1)");
  const auto library_gemm = library.find<Gemm>(sizeof(Real) == 4 ? "CLBlastSgemm" : "CLBlastDgemm");
  const Problem<Real> problem(s);
  const auto m = problem.state(s);
  const std::size_t padded = round_up(problem.n, 128);
  s.needs_device_memory(bytes_of<Real>(3, padded, padded));  // the library's copies of the matrices
  auto& queue = opencl::OpenClDevice::of(s.device()).main_queue();
  const auto call = [=, &queue, n = problem.n](cl_event* event) {
    cl_command_queue native = queue.native();
    const CLBlastStatusCode status =
        library_gemm(CLBlastLayoutRowMajor, CLBlastTransposeNo,
                     problem.b_transposed ? CLBlastTransposeYes : CLBlastTransposeNo, n, n, n,
                     alpha, opencl::native(m.a.memory()), 0, n, opencl::native(m.b.memory()), 0, n,
                     problem.beta, opencl::native(m.c.memory()), 0, n, &native, event);
    opencl::require(status, "CLBlast's gemm");
  };
  Trial trial = problem.trial(m.c, [=, &queue] { queue.submit_library(call); });
  if (!queue.can_time_library()) trial.clock = Clock::host;
  return trial;
}

ASSAY_WORKLOAD("gemm/clblast", product, f32, f64)
    .describe("Multiplies two matrices with CLBlast, as it is installed.")
    .only_on("opencl")
    .role(Role::library)
    .axis("n", library_order())
    .axis("b", layout_of_b());

}  // namespace assay::gemm::clblast
