// The tiled product in double precision on NVIDIA's tensor cores. A warp of 32 work-items keeps
// 64 by 32 of C, as 4 by 2 blocks of 16 by 16.
#include "gemm_slices.h"

// One instruction adds (16 by 4) times (4 by 8) to 16 by 8 sums. Lane 4g + t supplies rows g and
// g + 8 of A and column g of B, at depth t, and holds those rows' sums in columns 2t and 2t + 1.
//
// Here its two rows are rows 2g and 2g + 1 of the block, and two instructions take the even and the
// odd columns. A lane then reads one pack of each operand, and holds columns 4t to 4t + 3.
FUNCTION void add_block_product(double sum[2][4], Pack a, Pack b) {
  UNROLL for (int odd = 0; odd < 2; ++odd) {
    asm volatile(
        "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+d"(sum[0][odd]), "+d"(sum[0][2 + odd]), "+d"(sum[1][odd]), "+d"(sum[1][2 + odd])
        : "d"(LANE(double, a, 0)), "d"(LANE(double, a, 1)), "d"(LANE(double, b, odd)));
  }
}

KERNEL_FOR(GROUP, 1, 1)
void gemm(__global double* restrict c, __global const double* restrict a,
          __global const double* restrict b, uint n, double alpha, double beta) {
  LOCAL double a_slice[2][TILE_K * PITCH(TILE_M)] ALIGNED(16);
  LOCAL double b_slice[2][TILE_K * PITCH(TILE_N)] ALIGNED(16);
  const Operand left = {TILE_M, true, (uint)get_group_id(1) * TILE_M};
  const Operand right = {TILE_N, B_TRANSPOSED, (uint)get_group_id(0) * TILE_N};
  a = own_start(a, left, n);
  b = own_start(b, right, n);

  const uint id = get_local_id(0), warp = id / 32, g = id % 32 / 4, t = id % 4;
  const uint warp_row = warp / (TILE_N / 32) * 64, warp_column = warp % (TILE_N / 32) * 32;
  Pack a_next[PACKS(TILE_M)], b_next[PACKS(TILE_N)];
  double sum[4][2][2][4] = {{{{0}}}};

  fetch(a_next, left, a, 0, n);
  fetch(b_next, right, b, 0, n);
  UNROLL_BY(1) for (uint depth = 0, side = 0; depth < n; depth += TILE_K, side ^= 1) {
    store(a_slice[side], left, a_next);
    store(b_slice[side], right, b_next);
    // The last round fetches the first slice again, which costs less than a branch.
    const uint next_depth = depth + TILE_K < n ? depth + TILE_K : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    fetch(a_next, left, a, next_depth, n);
    fetch(b_next, right, b, next_depth, n);

    UNROLL for (int k = 0; k < TILE_K; k += 4) {
      LOCAL_PTR const Pack* a_row =
          (LOCAL_PTR const Pack*)&a_slice[side][(k + t) * PITCH(TILE_M) + warp_row];
      LOCAL_PTR const Pack* b_row =
          (LOCAL_PTR const Pack*)&b_slice[side][(k + t) * PITCH(TILE_N) + warp_column];
      const Pack b_packs[2] = {b_row[g], b_row[8 + g]};
      UNROLL for (int i = 0; i < 4; ++i) {
        const Pack a_pack = a_row[8 * i + g];
        UNROLL for (int j = 0; j < 2; ++j) add_block_product(sum[i][j], a_pack, b_packs[j]);
      }
    }
  }

  UNROLL for (int i = 0; i < 8; ++i) {
    const uint row = left.first + warp_row + i / 2 * 16 + 2 * g + i % 2;
    UNROLL for (int j = 0; j < 4; ++j) {
      const uint column = right.first + warp_column + j / 2 * 16 + 4 * t + j % 2 * 2;
      update(c, row, column, n, &sum[i / 2][j / 2][i % 2][j % 2 * 2], alpha, beta);
    }
  }
}
