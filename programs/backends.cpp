#include "programs/backends.hpp"

#include "fixtures/cuda/backend.hpp"
#include "fixtures/opencl/backend.hpp"

namespace assay {

Backends built_backends() {
  Backends backends;
  backends.push_back(opencl::make_backend());
#ifdef ASSAY_WITH_CUDA
  backends.push_back(cuda::make_backend());
#else
  backends.push_back(cuda::make_listing_backend());
#endif
  return backends;
}

}  // namespace assay
