// cuSPARSE's product on compressed rows, by the faster of its two algorithms.
#include <cusparse.h>

#include <climits>

#include "benchmarks/common/sparse/spmv.hpp"
#include "fixtures/cuda/device.hpp"
#include "fixtures/cuda/libraries.hpp"

#define ASSAY_CUSPARSE(function) ASSAY_LOADED(library, function)

namespace assay::spmv::cusparse {

const SharedLibrary& library() {
  static const SharedLibrary loaded =
      cuda::load_library({"cuSPARSE", "libcusparse.so.12", "libcusparse.so.12", "nvidia-cusparse"});
  return loaded;
}

void require(cusparseStatus_t status) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  const std::string text = ASSAY_CUSPARSE(cusparseGetErrorString)(status);
  if (status == CUSPARSE_STATUS_ARCH_MISMATCH || status == CUSPARSE_STATUS_NOT_SUPPORTED ||
      status == CUSPARSE_STATUS_NOT_INITIALIZED) {
    throw Skip(library().path() + " cannot do this here (" + text + "); try another release");
  }
  throw DriverError("cuSPARSE failed: " + text);
}

/// One of the library's objects, which `create` makes from the arguments.
template <class Object, class... Parameters, class Destroy, class... Arguments>
std::shared_ptr<Object> made(cusparseStatus_t (*create)(Object**, Parameters...), Destroy destroy,
                             Arguments... arguments) {
  Object* object = nullptr;
  require(create(&object, arguments...));
  return {object, destroy};
}

template <class Real>
class Product {
 public:
  Product(Setup& s, const Problem<Real>& p, std::shared_ptr<cusparseContext> handle,
          cusparseSpMVAlg_t algorithm)
      : handle_(std::move(handle)),
        algorithm_(algorithm),
        matrix_(made(ASSAY_CUSPARSE(cusparseCreateCsr), ASSAY_CUSPARSE(cusparseDestroySpMat),
                     p.rows(), std::ssize(p.x), std::ssize(p.values), address(p.offsets),
                     address(p.columns), address(p.values), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                     CUSPARSE_INDEX_BASE_ZERO, type)),
        x_(dense(p.x)),
        y_(dense(p.y)),
        work_(s.buffer<u8>(work_bytes())) {}

  void prepare() const {
#if CUSPARSE_VERSION >= 12300
    call(ASSAY_CUSPARSE(cusparseSpMV_preprocess), address(work_));
#endif
  }
  void operator()() const { call(ASSAY_CUSPARSE(cusparseSpMV), address(work_)); }

 private:
  static constexpr cudaDataType type = std::is_same_v<Real, f32> ? CUDA_R_32F : CUDA_R_64F;
  static constexpr Real one = 1, zero = 0;

  static void* address(const auto& buffer) { return cuda::native<void>(buffer.memory()); }
  static auto dense(const Buffer<Real>& buffer) {
    return made(ASSAY_CUSPARSE(cusparseCreateDnVec), ASSAY_CUSPARSE(cusparseDestroyDnVec),
                std::ssize(buffer), address(buffer), type);
  }
  void call(const auto& function, auto* last) const {
    require(function(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_.get(), x_.get(),
                     &zero, y_.get(), type, algorithm_, last));
  }
  std::size_t work_bytes() const {
    std::size_t bytes = 0;
    call(ASSAY_CUSPARSE(cusparseSpMV_bufferSize), &bytes);
    return bytes;
  }

  std::shared_ptr<cusparseContext> handle_;
  cusparseSpMVAlg_t algorithm_;
  std::shared_ptr<cusparseSpMatDescr> matrix_;
  std::shared_ptr<cusparseDnVecDescr> x_, y_;
  Buffer<u8> work_;
};

template <class Real>
Trial at_its_best(Setup& s) {
  library();  // without it, the matrix is not worth making
  const Problem<Real> problem(s);
  if (problem.pattern.entries > INT_MAX ||
      problem.pattern.entries > problem.pattern.rows * problem.pattern.columns)
    throw Skip("cuSPARSE takes fewer than 2^31 entries, and no more than rows times columns");
  const cudaStream_t stream = cuda::CudaDevice::of(s.device()).stream();
  const auto handle = made(ASSAY_CUSPARSE(cusparseCreate), ASSAY_CUSPARSE(cusparseDestroy));
  require(ASSAY_CUSPARSE(cusparseSetStream)(handle.get(), stream));
  const std::array products{Product<Real>(s, problem, handle, CUSPARSE_SPMV_CSR_ALG1),
                            Product<Real>(s, problem, handle, CUSPARSE_SPMV_CSR_ALG2)};
  Trial trial = problem.trial({});
  const auto seconds_of = [&](const Product<Real>& product) {
    product.prepare();
    product();
    return s.device().time([&] {
      for (int run = 0; run < 5; ++run) product();
    });
  };
  const std::size_t best = seconds_of(products[0]) <= seconds_of(products[1]) ? 0 : 1;
  trial.run = products.at(best);
  trial.label = "algorithm " + std::to_string(best + 1);
  return trial;
}

ASSAY_WORKLOAD("spmv/cusparse", at_its_best, f32, f64)
    .describe("cuSPARSE's product of compressed rows and a vector, by its faster algorithm.")
    .role(Role::library)
    .only_on("cuda")
    .with(axes);

}  // namespace assay::spmv::cusparse
