// cuBLAS and cuBLASLt, loaded when a row first needs them.
#pragma once

#include <cublas_v2.h>

#include <stdexcept>
#include <string>

#include "base/errors.hpp"
#include "fixtures/cuda/libraries.hpp"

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

}  // namespace assay::gemm::cublas
