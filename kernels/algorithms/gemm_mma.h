// A warp's work on one slice of k, by mma.sync. Beyond the parameters of gemm_sums.h:
//
//   SLICE_BYTES   the depth of a slice: 64 or 128
#include "gemm_sums.h"
#include "nvidia_mma.h"

// The slices are the swizzled rows of A, and of the transpose of B, for the whole tile.
FUNCTION void multiply_slice(Sum sums[2 * PAIRS], Corner patch, LOCAL_PTR const uchar* a_slice,
                             LOCAL_PTR const uchar* b_slice) {
  a_slice += patch.row * SLICE_BYTES;
  b_slice += patch.column * SLICE_BYTES;
  UNROLL for (uint step = 0; step < SLICE_BYTES / STEP_BYTES; ++step) {
    Word a[BLOCKS_DOWN][2 * WORDS], b[WORDS];
    UNROLL for (uint i = 0; i < BLOCKS_DOWN; ++i) load_a(a[i], a_slice + 16 * i * SLICE_BYTES, step, SLICE_BYTES);
    UNROLL for (uint j = 0; j < BLOCKS_ACROSS; ++j) {
      load_b(b, b_slice + 8 * j * SLICE_BYTES, step, SLICE_BYTES);
      UNROLL for (uint i = 0; i < BLOCKS_DOWN; ++i) add_block_product(sums + 4 * (i * BLOCKS_ACROSS + j), a[i], b);
    }
  }
}
