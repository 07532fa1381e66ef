// Weights times a few vectors in bf16, with sums in float. It follows weights_direct.h or weights_ring.h.
//
//   VECTORS        1 to 16
//   VECTORS_PTR    the address space of the vectors
//   TENSOR_CORES   whether mma.sync does the products

// The parts of a band's sums, which the workers pass to each other.
#define PARTS (TENSOR_CORES ? WORKER_WARPS : (WORKERS + 7) / 8)
#define PARTIAL_PITCH (BAND * TILE_ROWS + 4)  // padded to spread the banks
typedef struct {
  float of[PARTS][VECTORS][PARTIAL_PITCH];
} PartialSums;

FUNCTION float sum_of(LOCAL_PTR const PartialSums* partials, uint vector, uint row) {
  float sum = 0;
  UNROLL for (uint part = 0; part < PARTS; ++part) sum += partials->of[part][vector][row];
  return sum;
}

// Each has `multiply_band`, after which all workers may call `sum_of`.
#if TENSOR_CORES
#include "weights_mma.h"
#else
#include "weights_plain.h"
#endif
