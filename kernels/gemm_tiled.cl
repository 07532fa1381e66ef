// The tiled product on a GPU's ordinary arithmetic units.
#include "gemm_slices.h"

#define ITEM_ROWS (TILE_M / ITEM_M)
#define ITEM_COLUMNS (TILE_N / ITEM_N)

// Local memory to registers: the `count` elements that work-item number `item` needs of row k.
// They are packs spread evenly over the row.
FUNCTION void read_fragment(Pack* fragment, int count, Operand x, LOCAL_PTR const REAL* slice,
                            uint k, uint item) {
  LOCAL_PTR const Pack* row = (LOCAL_PTR const Pack*)(slice + k * PITCH(x.extent));
  UNROLL for (int i = 0; i < count / PACK; ++i) fragment[i] = (row + item)[i * (x.extent / count)];
}

FUNCTION REAL multiply_add(REAL a, REAL b, REAL sum) {
#if COMPUTE_CAPABILITY > 0 && PACK == 2
  // Given fma() on doubles, NVIDIA's OpenCL reorders the calls and loses the shared operands.
  asm volatile("fma.rn.f64 %0, %1, %2, %0;" : "+d"(sum) : "d"(a), "d"(b));
  return sum;
#else
  return fma(a, b, sum);
#endif
}

// Line by line, back and forth, so that each multiply-add shares an operand with the one before.
// Whether lines are rows or columns changes only how the compiler assigns registers.
FUNCTION void add_outer_product(REAL sum[ITEM_M][ITEM_N], const Pack* a, const Pack* b) {
  const int lines = BY_COLUMNS ? ITEM_N : ITEM_M, length = BY_COLUMNS ? ITEM_M : ITEM_N;
  UNROLL for (int line = 0; line < lines; ++line) {
    UNROLL for (int step = 0; step < length; ++step) {
      const int along = line % 2 == 0 ? step : length - 1 - step;
      const int i = BY_COLUMNS ? along : line, j = BY_COLUMNS ? line : along;
      sum[i][j] = multiply_add(LANE(REAL, a[i / PACK], i % PACK),
                               LANE(REAL, b[j / PACK], j % PACK), sum[i][j]);
    }
  }
}

KERNEL_FOR(GROUP, 1, RESIDENT)
void gemm(__global REAL* restrict c, __global const REAL* restrict a,
          __global const REAL* restrict b, uint n, REAL alpha, REAL beta) {
  LOCAL REAL a_slice[2][TILE_K * PITCH(TILE_M)] ALIGNED(16);
  LOCAL REAL b_slice[2][TILE_K * PITCH(TILE_N)] ALIGNED(16);
  const uint id = get_local_id(0);
  const Operand left = {TILE_M, true, (uint)get_group_id(1) * TILE_M};
  const Operand right = {TILE_N, B_TRANSPOSED, (uint)get_group_id(0) * TILE_N};
  a = own_start(a, left, n);
  b = own_start(b, right, n);

  // Every 32 work-items form a patch of 4 by 8 in which neighbours read the same address, which
  // lets local memory serve them in half the cycles.
  const uint patch = id / 32, patches_across = ITEM_COLUMNS / 8;
  const uint item_row = patch / patches_across * 4 + id % 32 / 16 * 2 + id % 2;
  const uint item_column = patch % patches_across * 8 + id / 2 % 8;

  Pack a_next[PACKS(TILE_M)], b_next[PACKS(TILE_N)];
  Pack a_fragment[2][ITEM_M / PACK], b_fragment[2][ITEM_N / PACK];
  REAL sum[ITEM_M][ITEM_N] = {{0}};

  fetch(a_next, left, a, 0, n);
  fetch(b_next, right, b, 0, n);
  store(a_slice[0], left, a_next);
  store(b_slice[0], right, b_next);
  barrier(CLK_LOCAL_MEM_FENCE);
  read_fragment(a_fragment[0], ITEM_M, left, a_slice[0], 0, item_row);
  read_fragment(b_fragment[0], ITEM_N, right, b_slice[0], 0, item_column);
  fetch(a_next, left, a, TILE_K < n ? TILE_K : 0, n);
  fetch(b_next, right, b, TILE_K < n ? TILE_K : 0, n);

  uint side = 0;
  UNROLL_BY(1) for (uint depth = 0; depth < n; depth += TILE_K) {
    // Past the end, the first slice is fetched again and not used, which costs less than a branch.
    const uint next_depth = depth + 2 * TILE_K < n ? depth + 2 * TILE_K : 0;
    UNROLL for (int k = 0; k < TILE_K; ++k) {
      if (k == TILE_K - 1) {
        side ^= 1;
        store(a_slice[side], left, a_next);
        store(b_slice[side], right, b_next);
        barrier(CLK_LOCAL_MEM_FENCE);
        // Fetched a whole round before their use, or the compiler would move the loads next to it.
        fetch(a_next, left, a, next_depth, n);
        fetch(b_next, right, b, next_depth, n);
      }
      const uint next_k = (k + 1) % TILE_K;
      read_fragment(a_fragment[next_k % 2], ITEM_M, left, a_slice[side], next_k, item_row);
      read_fragment(b_fragment[next_k % 2], ITEM_N, right, b_slice[side], next_k, item_column);
      add_outer_product(sum, a_fragment[k % 2], b_fragment[k % 2]);
    }
  }

  UNROLL for (int i = 0; i < ITEM_M; ++i) {
    const uint row = left.first + (i / PACK * ITEM_ROWS + item_row) * PACK + i % PACK;
    UNROLL for (int j = 0; j < ITEM_N; j += PACK) {
      const uint column = right.first + j * ITEM_COLUMNS + item_column * PACK;
      update(c, row, column, n, &sum[i][j], alpha, beta);
    }
  }
}
