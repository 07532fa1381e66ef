// cuBLAS and cuBLASLt, loaded when a row first needs them.
#pragma once

#include <cublas_v2.h>

#include <stdexcept>
#include <string>

#include "base/errors.hpp"
#include "fixtures/cuda/device.hpp"
#include "fixtures/cuda/libraries.hpp"
#include "fixtures/workload.hpp"

// libcublas links libcublasLt, so the functions of both are found through it.
#define ASSAY_CUBLAS(function) ASSAY_LOADED(::assay::gemm::cublas::library, function)

namespace assay::gemm::cublas {

inline const SharedLibrary& library() {
  static const SharedLibrary loaded =
      cuda::load_library({"cuBLAS", "libcublas.so.12", "libcublas.so.13", "nvidia-cublas"});
  return loaded;
}

inline void require(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const std::string text = ASSAY_CUBLAS(cublasGetStatusString)(status);
  if (status == CUBLAS_STATUS_ARCH_MISMATCH || status == CUBLAS_STATUS_NOT_SUPPORTED) {
    throw Skip(library().path() + " has no such product for this card (" + text +
               "); try another release");
  }
  throw DriverError("cuBLAS failed: " + text);
}

// The header overloads the name, so its type cannot be taken from there.
using GemmEx = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                              const void*, const void*, cudaDataType, int, const void*,
                              cudaDataType, int, const void*, void*, cudaDataType, int,
                              cublasComputeType_t, cublasGemmAlgo_t);
static_assert(requires { static_cast<GemmEx*>(cublasGemmEx); });

/// On the device's main queue.
inline std::shared_ptr<cublasContext> open_handle(Setup& s) {
  s.allocate();  // a case without the room is skipped before the library takes any
  const auto stream = cuda::CudaDevice::of(s.device()).stream();
  cublasHandle_t created = nullptr;
  require(ASSAY_CUBLAS(cublasCreate)(&created));
  std::shared_ptr<cublasContext> handle(created, ASSAY_CUBLAS(cublasDestroy));
  require(ASSAY_CUBLAS(cublasSetStream)(created, stream));
  return handle;
}

}  // namespace assay::gemm::cublas
