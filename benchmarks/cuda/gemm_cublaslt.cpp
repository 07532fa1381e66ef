// cuBLASLt's gemm with operands of 8 bits, by the algorithm that it suggests first.
#include <cublasLt.h>

#include "benchmarks/common/algorithms/gemm.hpp"
#include "benchmarks/common/tensor_cores.hpp"
#include "benchmarks/cuda/cublas_library.hpp"
#include "fixtures/cuda/device.hpp"

namespace assay::gemm::cublas {

constexpr std::size_t workspace_bytes = 32_Mi;

/// One of the library's objects, made by create(&object, arguments...).
template <class Object, class... Parameters, class... Arguments>
std::shared_ptr<Object> made(cublasStatus_t (*create)(Object**, Parameters...),
                             cublasStatus_t (*destroy)(Object*), Arguments... arguments) {
  Object* object = nullptr;
  require(create(&object, arguments...));
  return {object, destroy};
}

/// Column-major, as the library wants it.
auto layout(cudaDataType type, std::size_t rows, std::size_t columns) {
  return made(ASSAY_CUBLAS(cublasLtMatrixLayoutCreate), ASSAY_CUBLAS(cublasLtMatrixLayoutDestroy),
              type, rows, columns, static_cast<std::int64_t>(rows));
}

template <class Sum>
Trial of_bytes(Setup& s) {
  constexpr bool is_f8 = std::is_same_v<Sum, f32>;
  if (s.info().compute_capability < (is_f8 ? 89 : 75))
    throw Skip("the device has no tensor cores for this type");
  const auto problem = tensor_problem<Sum>(s);
  const auto given = problem.state_narrow(s);
  const auto workspace = s.buffer<u8>(workspace_bytes);
  s.allocate();  // a case without the room is skipped before the library takes any
  const auto stream = cuda::CudaDevice::of(s.device()).stream();

  // It is asked for the transpose, Cᵀ = BᵀAᵀ. Sums of f8 are kept in full, which is its default.
  const cudaDataType operands = is_f8 ? CUDA_R_8F_E4M3 : CUDA_R_8I;
  const cudaDataType sums = is_f8 ? CUDA_R_32F : CUDA_R_32I;
  const auto handle = made(ASSAY_CUBLAS(cublasLtCreate), ASSAY_CUBLAS(cublasLtDestroy));
  const auto product =
      made(ASSAY_CUBLAS(cublasLtMatmulDescCreate), ASSAY_CUBLAS(cublasLtMatmulDescDestroy),
           is_f8 ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_32I, sums);
  const cublasOperation_t on_b = problem.b_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
  require(ASSAY_CUBLAS(cublasLtMatmulDescSetAttribute)(product.get(), CUBLASLT_MATMUL_DESC_TRANSA,
                                                       &on_b, sizeof on_b));
  const auto b = problem.b_transposed ? layout(operands, problem.k, problem.n)
                                      : layout(operands, problem.n, problem.k);
  const auto a = layout(operands, problem.k, problem.m);
  const auto c = layout(sums, problem.n, problem.m);

  const auto preference = made(ASSAY_CUBLAS(cublasLtMatmulPreferenceCreate),
                               ASSAY_CUBLAS(cublasLtMatmulPreferenceDestroy));
  require(ASSAY_CUBLAS(cublasLtMatmulPreferenceSetAttribute)(
      preference.get(), CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &workspace_bytes,
      sizeof workspace_bytes));
  cublasLtMatmulHeuristicResult_t best{};
  int found = 0;
  const cublasStatus_t status = ASSAY_CUBLAS(cublasLtMatmulAlgoGetHeuristic)(
      handle.get(), product.get(), b.get(), a.get(), c.get(), c.get(), preference.get(), 1, &best,
      &found);
  if (status != CUBLAS_STATUS_NOT_SUPPORTED) require(status);
  if (found == 0) throw Skip("cuBLASLt has no kernel for tensor cores with this shape and layout");

  Trial trial = problem.trial(given.c, [=] {
    const Sum scalars[] = {alpha, problem.beta};
    void* const updated = cuda::native(given.c.memory());
    require(ASSAY_CUBLAS(cublasLtMatmul)(
        handle.get(), product.get(), &scalars[0], cuda::native(given.b.memory()), b.get(),
        cuda::native(given.a.memory()), a.get(), &scalars[1], updated, c.get(), updated, c.get(),
        &best.algo, cuda::native(workspace.memory()), workspace_bytes, stream));
  });
  trial.limit = tensor_cores::type_of(s).unit;
  trial.label = on_tensor_cores;
  return trial;
}

void with_byte_operands(Declaration row) {
  row.describe("Multiplies two matrices with cuBLASLt on tensor cores, with sums of 32 bits.")
      .only_on("cuda")
      .role(Role::library)
      .axis("n", order({1024}, {8192}))
      .with(tensor_axes)
      .axis("b", transposed_b());
}

ASSAY_WORKLOAD("gemm/cublas/f8", of_bytes<f32>).with(with_byte_operands);
ASSAY_WORKLOAD("gemm/cublas/i8", of_bytes<i32>).with(with_byte_operands);

}  // namespace assay::gemm::cublas
