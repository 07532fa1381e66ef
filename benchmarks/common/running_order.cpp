// The order of a run: from the parts of a device to whole applications, and then to many devices.
#include "fixtures/workload.hpp"

namespace assay {

ASSAY_WORKLOADS {
  declare_assays_own_program();
  run_in_order({"bus",       "peer",       "stream",    "memory",        "flops",
                "atomic",    "intensity",  "square",    "launch",        "compile",
                "gemm",      "fft",        "fft2d",     "reduction",     "scan",
                "sort",      "stencil2d",  "md",        "spmv",          "bfs",
                "triad",     "lud",        "backprop",  "streamcluster", "nn",
                "hotspot3d", "aqua",       "norm",      "softmax",       "gemv",
                "attention", "llm",        "stability", "mpi_stencil2d", "mpi_reduction",
                "mpi_scan",  "contention", "network",   "collective"});
}

}  // namespace assay
