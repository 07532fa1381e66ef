// How the tiled product deals out C: a tile to each group, from one panel of A and one of B.
// Beyond the parameters of gemm_panels.h:
//
//   TILE_M, TILE_N   rows and columns of a tile
//   ITEM_M, ITEM_N   a work-item keeps ITEM_M by ITEM_N of its sums in registers
//   TEAMS            so many work-items have sums of the same elements, each from a share of k

// Neighbours pack adjacent elements. RUN makes a whole memory sector where rows run along k.
#define SPAN 1
#include "gemm_panels.h"

#define TEAM (TILE_M * TILE_N / (ITEM_M * ITEM_N))
#define GROUP (TEAMS * TEAM)

// A GPU's work-items read each line together. A CPU runs them in turn, so each gets a strip of its
// own: a whole line apart, its elements would compete for a few sets of the cache.
#define IN_STRIPS (LANES > 1)
#define STRIP_M (IN_STRIPS ? ITEM_M : TILE_M)
#define STRIP_N (IN_STRIPS ? ITEM_N : TILE_N)

// One launch packs both, which matters for a small product. Dimension 2 chooses the matrix.
KERNEL void pack_both(__global REAL* restrict a_panels, __global REAL* restrict b_panels,
                      __global const REAL* restrict a, __global const REAL* restrict b, uint n,
                      uint b_transposed) {
  if (get_group_id(2) == 0) {
    pack_panels(a_panels, a, n, TILE_M, STRIP_M, true);
  } else if (b_transposed) {
    pack_panels(b_panels, b, n, TILE_N, STRIP_N, true);
  } else {
    pack_panels(b_panels, b, n, TILE_N, STRIP_N, false);
  }
}

// Which panels of A and of B a group multiplies.
typedef struct {
  uint row, column;
} Tile;

// Groups go down the columns of a band of tiles, so that those that run together cover a square
// and share most of their panels in the cache.
FUNCTION Tile own_tile() {
  const uint band = 16, row = get_group_id(1), top = row / band * band;
  const uint height = min(band, (uint)get_num_groups(1) - top);
  const uint place = (row - top) * (uint)get_num_groups(0) + (uint)get_group_id(0);
  const Tile tile = {top + place % height, place / height};
  return tile;
}

// A work-item's elements of a row of C. They lie in runs of `run` columns, `stride` apart.
typedef struct {
  uint row, first_column, run, stride;
} Comb;

// sum = alpha sum + beta C.
FUNCTION void merge_row(REAL* sum, __global const REAL* c, uint n, Comb comb, REAL alpha, REAL beta) {
  c += (size_t)comb.row * n + comb.first_column;
  UNROLL for (uint j = 0; j < ITEM_N; ++j) {
    const uint at = j / comb.run * comb.stride + j % comb.run;
    sum[j] = alpha * sum[j] + beta * (comb.row < n && comb.first_column + at < n ? c[at] : 0);
  }
}

FUNCTION void store_row(const REAL* sum, __global REAL* c, uint n, Comb comb) {
  if (comb.row >= n) return;
  c += (size_t)comb.row * n + comb.first_column;
  UNROLL for (uint j = 0; j < ITEM_N; ++j) {
    const uint at = j / comb.run * comb.stride + j % comb.run;
    if (comb.first_column + at < n) c[at] = sum[j];
  }
}
