// cuBLAS's gemm: in plain f32 and f64, and on tensor cores with narrower operands and f32 sums.
#include "benchmarks/common/algorithms/gemm.hpp"
#include "benchmarks/common/tensor_cores.hpp"
#include "benchmarks/cuda/cublas_library.hpp"
#include "fixtures/device/peaks.hpp"

namespace assay::gemm::cublas {

struct Precision {
  cudaDataType operands;
  cublasComputeType_t sums;
};

template <class Real, class Operand>
Trial library_trial(Setup& s, const Problem<Real>& problem, const Matrices<Real, Operand>& given,
                    Precision precision) {
  const auto handle = open_handle(s);
  const auto gemm_ex = library().find<GemmEx>("cublasGemmEx");
  const int m = static_cast<int>(problem.m);
  const int n = static_cast<int>(problem.n);
  const int k = static_cast<int>(problem.k);
  return problem.trial(given.c, [=] {
    const Real scalars[] = {alpha, problem.beta};
    // cuBLAS is column-major, so it is asked for the transpose, Cᵀ = BᵀAᵀ.
    require(gemm_ex(handle.get(), problem.b_transposed ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N, n,
                    m, k, &scalars[0], cuda::native(given.b.memory()), precision.operands,
                    problem.b_transposed ? k : n, cuda::native(given.a.memory()),
                    precision.operands, k, &scalars[1], cuda::native(given.c.memory()),
                    sizeof(Real) == 4 ? CUDA_R_32F : CUDA_R_64F, n, precision.sums,
                    CUBLAS_GEMM_DEFAULT));
  });
}

template <class Real>
Trial full_width(Setup& s) {
  const Problem<Real> problem(s);
  constexpr bool is_f32 = sizeof(Real) == 4;
  Trial trial = library_trial(s, problem, problem.state(s),
                              is_f32 ? Precision{CUDA_R_32F, CUBLAS_COMPUTE_32F}
                                     : Precision{CUDA_R_64F, CUBLAS_COMPUTE_64F});
  // It uses tensor cores where the card has them.
  if (!is_f32 && specified_flops(s.info(), Limit::tensor_f64) > 0) trial.limit = Limit::tensor_f64;
  return trial;
}

template <cudaDataType type>
Trial narrow(Setup& s) {
  if (s.info().compute_capability < (type == CUDA_R_16F ? 70 : 80)) {
    throw Skip("the device has no tensor cores for this type");
  }
  const auto problem = tensor_problem<f32>(s);
  Trial trial =
      library_trial(s, problem, problem.state_narrow(s),
                    {type, type == CUDA_R_32F ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F});
  trial.limit = tensor_cores::type_of(s).unit;
  trial.label = on_tensor_cores;
  return trial;
}

void with_narrow_operands(Declaration row) {
  row.describe("Multiplies two matrices with cuBLAS on tensor cores, with sums in f32.")
      .only_on("cuda")
      .role(Role::library)
      .axis("n", order({1024}, {8192}))
      .with(tensor_axes)
      .axis("b", layout_of_b());
}

ASSAY_WORKLOAD("gemm/cublas", full_width, f32, f64)
    .describe("Multiplies two matrices with cuBLAS.")
    .only_on("cuda")
    .role(Role::library)
    .axis("n", library_order())
    .with(tensor_axes)
    .axis("b", layout_of_b());
ASSAY_WORKLOAD("gemm/cublas/tf32", narrow<CUDA_R_32F>).with(with_narrow_operands);
ASSAY_WORKLOAD("gemm/cublas/f16", narrow<CUDA_R_16F>).with(with_narrow_operands);
ASSAY_WORKLOAD("gemm/cublas/bf16", narrow<CUDA_R_16BF>).with(with_narrow_operands);

}  // namespace assay::gemm::cublas
