// C = alpha A B + beta C in tiles, on a GPU's ordinary arithmetic units.
//
//   REAL             the type of an element
//   TILE_M, TILE_N   rows and columns of C for a group
//   TILE_K           lines in a slice of a panel
//   ITEM_M, ITEM_N   rows and columns of C for a work-item, in multiples of PACK
//   TEAMS            that share the lines of each slice, which gives a small tile enough work-items
//   PACK, RUN        elements in 16 bytes, and in a sector of memory
//   LANES            neighbouring sums in one SIMD register; a multiple of PACK, or 1
//   BULK_COPY        whether the tensor memory accelerator moves the slices
//   UNPACKED         whether they come from A and B themselves, which B_TRANSPOSED describes
//   STEPS            lines of a slice in one turn of the loop
//   RESIDENT         groups for which a compute unit keeps registers
#include "gemm_slices.h"
#include "lanes.h"
#include "warp_patches.h"

// The work-items that share a strip of A, and those that share one of B.
#define ITEM_ROWS (STRIP_M / ITEM_M)
#define ITEM_COLUMNS (STRIP_N / ITEM_N)

#define ITEM_LANES (ITEM_N / LANES)
#define B_RUN (LANES > PACK ? LANES : PACK)
#define TEAM_K (TILE_K / TEAMS)

// Rows of C that are read before any is written, since a load waits for the store before it.
#define ROWS_AT_ONCE (COMPUTE_CAPABILITY > 0 && ITEM_M * ITEM_N * sizeof(REAL) <= 256 ? ITEM_M : 1)

// Local memory to registers: a work-item's `count` elements of a line. They are packs spread evenly
// over the line, which `items` work-items share.
FUNCTION void read_fragment(REAL* fragment, int count, LOCAL_PTR const Pack* first, int items) {
  UNROLL for (int i = 0; i < count / PACK; ++i) {
    Pack pack = first[i * items];
    UNROLL for (int j = 0; j < PACK; ++j) fragment[i * PACK + j] = LANE(REAL, pack, j);
  }
}

// The same for B, in runs of at least a register.
FUNCTION void read_lanes(Lanes* fragment, LOCAL_PTR const Pack* first) {
#if LANES == 1
  read_fragment(fragment, ITEM_N, first, ITEM_COLUMNS);
#else
  LOCAL_PTR const Lanes* runs = (LOCAL_PTR const Lanes*)first;
  UNROLL for (int i = 0; i < ITEM_LANES; ++i) fragment[i] = runs[i * ITEM_COLUMNS];
#endif
}

// The place in its line of element i of such a fragment, for work-item number `item`.
FUNCTION uint fragment_place(int i, uint item, int items) {
  return (i / PACK * items + item) * PACK + i % PACK;
}

// Row by row, back and forth, so that each multiply-add shares an operand with the one before and
// reads only two from the register file.
FUNCTION void add_outer_product(Lanes sum[ITEM_M][ITEM_LANES], const REAL* a, const Lanes* b) {
  UNROLL for (int i = 0; i < ITEM_M; ++i) {
    UNROLL for (int step = 0; step < ITEM_LANES; ++step) {
      const int j = i % 2 == 0 ? step : ITEM_LANES - 1 - step;
      sum[i][j] = fma((Lanes)a[i], b[j], sum[i][j]);
    }
  }
}

// Adds the other teams' sums to those of team 0, through local memory that has room for a tile.
FUNCTION void add_up_teams(Lanes sum[ITEM_M][ITEM_LANES], uint team, LOCAL_PTR Lanes* own) {
  UNROLL_BY(1) for (uint giver = 1; giver < TEAMS; ++giver) {
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int i = 0; i < ITEM_M * ITEM_LANES; ++i) {
      if (team == giver) own[i * TEAM] = sum[i / ITEM_LANES][i % ITEM_LANES];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int i = 0; i < ITEM_M * ITEM_LANES; ++i) {
      if (team == 0) sum[i / ITEM_LANES][i % ITEM_LANES] += own[i * TEAM];
    }
  }
}

REGISTER_HEAVY KERNEL_FOR(GROUP, 1, RESIDENT)
void gemm(__global REAL* restrict c, __global const Pack* restrict a_panels,
          __global const Pack* restrict b_panels, uint n, REAL alpha, REAL beta) {
  LOCAL Slices slices ALIGNED(128);
  const Tile tile = own_tile();
  Feed feed;
  start_feed(&feed, &slices, a_panels, b_panels, tile, n);

  const uint team = TEAMS == 1 ? 0 : (uint)get_local_id(0) / TEAM, id = (uint)get_local_id(0) - team * TEAM;
  const uint strip_row = IN_STRIPS ? id % (TILE_M / STRIP_M) * STRIP_M : 0;
  const uint strip_column = IN_STRIPS ? id / (TILE_M / STRIP_M) * STRIP_N : 0;
  const uint item_row = IN_STRIPS ? 0 : row_in_patches(id, TILE_N / ITEM_N);
  const uint item_column = IN_STRIPS ? 0 : column_in_patches(id, TILE_N / ITEM_N);

  // A GPU reads each line a step before it multiplies it, starting with a line of zeros. A register
  // is then refilled as soon as it is free, and no step waits for local memory.
  const bool reads_ahead = !IN_STRIPS;
  REAL a[ITEM_M] = {0};
  Lanes b[ITEM_LANES] = {0}, sum[ITEM_M][ITEM_LANES] = {{0}};

  LOCAL_PTR const Pack* a_line = slices.a + strip_row / PACK * TILE_K + item_row;
  LOCAL_PTR const Pack* b_line = slices.b + strip_column / PACK * TILE_K + item_column * (B_RUN / PACK);
  a_line += team * TEAM_K * (STRIP_M / PACK);
  b_line += team * TEAM_K * (STRIP_N / PACK);
  UNROLL_BY(1) for (uint side = 0; feed.left > 0; side ^= 1) {
    await_slice(&feed, &slices, side);
    UNROLL_BY(STEPS) for (int k = 0; k < TEAM_K; ++k) {
      if (reads_ahead) add_outer_product(sum, a, b);
      read_lanes(b, b_line);
      read_fragment(a, ITEM_M, a_line, ITEM_ROWS);
      if (!reads_ahead) add_outer_product(sum, a, b);
      a_line += STRIP_M / PACK;
      b_line += STRIP_N / PACK;
    }
    a_line += A_SLICE - TEAM_K * STRIP_M / PACK;  // past the other strips and teams
    b_line += B_SLICE - TEAM_K * STRIP_N / PACK;
    if (side == 1) {
      a_line -= 2 * A_SLICE;
      b_line -= 2 * B_SLICE;
    }
  }
  if (reads_ahead) add_outer_product(sum, a, b);

  add_up_teams(sum, team, (LOCAL_PTR Lanes*)&slices + id);
  if (team != 0) return;

  const uint top = tile.row * TILE_M + strip_row;
  Comb comb = {0, tile.column * TILE_N + strip_column + item_column * B_RUN, B_RUN, ITEM_COLUMNS * B_RUN};
  UNROLL for (int first = 0; first < ITEM_M; first += ROWS_AT_ONCE) {
    UNROLL for (int i = first; i < first + ROWS_AT_ONCE; ++i) {
      comb.row = top + fragment_place(i, item_row, ITEM_ROWS);
      merge_row((REAL*)sum[i], c, n, comb, alpha, beta);
    }
    UNROLL for (int i = first; i < first + ROWS_AT_ONCE; ++i) {
      comb.row = top + fragment_place(i, item_row, ITEM_ROWS);
      store_row((const REAL*)sum[i], c, n, comb);
    }
  }
}
