// The products of gemv/weights/bf16 by cuBLAS, with a call for each layer.
#include "benchmarks/common/inference/gemv.hpp"
#include "benchmarks/cuda/cublas_library.hpp"

namespace assay::inference::gemv {

Trial by_cublas(Setup& s) {
  if (s.info().compute_capability < 80) throw Skip("the device has no tensor cores for this type");
  const Problem problem(s);
  const Weights& shape = problem.shape;
  const auto weights = s.input<bf16>({problem.layers, shape.rows, shape.pitch()});
  const WeightMaker maker(s, shape.columns);
  for (std::size_t i = 0; i < problem.layers; ++i)
    maker.make_rows(problem.layer(i), weights.as_bytes(), i * shape.rows);

  Trial trial = problem.trial();
  trial.run = [=, handle = gemm::cublas::open_handle(s),
               gemm_ex = gemm::cublas::library().find<gemm::cublas::GemmEx>("cublasGemmEx")] {
    const int n = static_cast<int>(shape.rows);
    const int pitch = static_cast<int>(shape.pitch());
    const f32 one = 1;
    const f32 zero = 0;
    const auto part = [&](const auto& buffer, std::size_t layer) {
      return cuda::native(buffer.memory()) + buffer.region().bytes / problem.layers * layer;
    };
    for (std::size_t layer = 0; layer < problem.layers; ++layer) {
      gemm::cublas::require(
          gemm_ex(handle.get(), CUBLAS_OP_T, CUBLAS_OP_N, n, static_cast<int>(problem.m),
                  static_cast<int>(shape.columns), &one, part(weights, layer), CUDA_R_16BF, pitch,
                  part(problem.vectors, layer), CUDA_R_16BF, pitch, &zero, part(problem.out, layer),
                  CUDA_R_32F, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    }
  };
  return trial;
}

ASSAY_WORKLOAD("gemv/cublas/bf16", by_cublas)
    .describe("Multiplies layers of 16-bit weights by a few vectors each, with cuBLAS.")
    .only_on("cuda")
    .role(Role::library)
    .with(with_axes);

}  // namespace assay::inference::gemv
