// The peak of mma.sync. A warp keeps its operands in registers, and multiplies them over and over.
//
//   OPERANDS   their type
//   AS_TURING  1 for the shorter instructions of compute capability 7.5
//   COLUMNS    of the product, which has 64 rows, 16 to a warp
//   GROUP      work-items in a group: a multiple of 128, each of which makes a whole product
#include "flops_product.h"
#include "nvidia_mma.h"

#define STEPS (ROW_BYTES / STEP_BYTES)
#define BLOCKS (COLUMNS / 8)

// Word `i` of the lane's 8 bytes of a step.
FUNCTION Word word_of(__global const Word* rows, uint row, uint step, uint i) {
  const uint lane = (uint)get_local_id(0) % 32;
  return rows[(((row + lane / 4) * STEPS + step) * WORDS + i) * 4 + lane % 4];
}

FUNCTION void add_product(Sum sums[4 * BLOCKS], Word a[STEPS][2 * WORDS], Word b[STEPS][BLOCKS][WORDS]) {
  UNROLL for (uint step = 0; step < STEPS; ++step) {
    UNROLL for (uint block = 0; block < BLOCKS; ++block) mma_16x8(sums + 4 * block, a[step], b[step][block]);
  }
}

KERNEL_FOR(GROUP, 1, 1)
void flops(__global Sum* restrict out, __global const Word* restrict a_rows,
           __global const Word* restrict b_rows, uint rounds, __global Stamp* stamps) {
  Word a[2][STEPS][2 * WORDS], b[STEPS][BLOCKS][WORDS];
  UNROLL for (uint step = 0; step < STEPS; ++step) {
    UNROLL for (uint turn = 0; turn < 2; ++turn) {
      UNROLL for (uint i = 0; i < 2 * WORDS; ++i) a[turn][step][i] = word_of(a_rows, 64 * turn + first_row() + i % 2 * 8, step, i / 2);
    }
    UNROLL for (uint i = 0; i < BLOCKS * WORDS; ++i) {
      b[step][i / WORDS][i % WORDS] = word_of(b_rows, i / WORDS * 8, step, i % WORDS);
    }
  }

  stamp_start(stamps);
  Sum sums[4 * BLOCKS] = {0};
  UNROLL_BY(1) for (uint pair = rounds / 2; pair > 0; --pair) {
    add_product(sums, a[0], b);
    add_product(sums, a[1], b);
  }
  if (rounds % 2 == 1) add_product(sums, a[0], b);
  stamp_end(stamps);
  store_product(out, sums);
}
