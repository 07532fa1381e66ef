// The peak of Volta's tensor cores, whose one instruction is four products of 8 by 8 by 4 in f16.
//
//   COLUMNS    of the product, which has 64 rows, 16 to a warp
//   GROUP      work-items in a group: a multiple of 128, each of which makes a whole product
#include "flops_product.h"

#define STEPS (ROW_BYTES / 8)
#define BLOCKS (COLUMNS / 16)

// Lanes 4q to 4q + 3 and the four that are 16 further on make quarter q of a block of 16 by 16.
FUNCTION uint lane() { return (uint)get_local_id(0) % 32; }
FUNCTION uint quarters_row() { return lane() / 4 % 2 * 8; }
FUNCTION uint quarters_column() { return lane() / 8 % 2 * 8; }
// The row of A and the column of B that a lane holds, within its quarter.
FUNCTION uint own_line() { return lane() % 4 + lane() / 16 * 4; }

FUNCTION void mma_8x8(float sums[8], const uint a[2], const uint b[2]) {
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32"
               " {%0,%1,%2,%3,%4,%5,%6,%7}, {%8,%9}, {%10,%11}, {%0,%1,%2,%3,%4,%5,%6,%7};"
               : FOUR_SUMS(sums, 0), FOUR_SUMS(sums, 4)
               : "r"(a[0]), "r"(a[1]), "r"(b[0]), "r"(b[1]));
}

FUNCTION void add_product(float sums[BLOCKS][8], uint a[2 * STEPS], uint b[BLOCKS][2 * STEPS]) {
  UNROLL for (uint step = 0; step < STEPS; ++step) {
    UNROLL for (uint block = 0; block < BLOCKS; ++block) mma_8x8(sums[block], a + 2 * step, b[block] + 2 * step);
  }
}

KERNEL_FOR(GROUP, 1, 1)
void flops(__global float* restrict out, __global const uint* restrict a_rows,
           __global const uint* restrict b_rows, uint rounds, __global Stamp* stamps) {
  uint a[2][2 * STEPS], b[BLOCKS][2 * STEPS];
  UNROLL for (uint i = 0; i < 2 * STEPS; ++i) {
    UNROLL for (uint turn = 0; turn < 2; ++turn) a[turn][i] = a_rows[(64 * turn + first_row() + quarters_row() + own_line()) * 2 * STEPS + i];
    UNROLL for (uint block = 0; block < BLOCKS; ++block) b[block][i] = b_rows[(16 * block + quarters_column() + own_line()) * 2 * STEPS + i];
  }

  stamp_start(stamps);
  float sums[BLOCKS][8] = {{0}};
  UNROLL_BY(1) for (uint pair = rounds / 2; pair > 0; --pair) {
    add_product(sums, a[0], b);
    add_product(sums, a[1], b);
  }
  if (rounds % 2 == 1) add_product(sums, a[0], b);
  stamp_end(stamps);

  out += get_global_id(0) / 32 * 16 * COLUMNS;
  UNROLL for (uint i = 0; i < 8 * BLOCKS; ++i) {
    const uint row = quarters_row() + lane() / 16 * 4 + (i & 2) + (lane() & 1);
    out[row * COLUMNS + i / 8 * 16 + quarters_column() + (i & 4) + (lane() & 2) + (i & 1)] = sums[i / 8][i % 8];
  }
}
