// A work-group for each tile of spmv_tiles.h.
#define TEAMS 1
#include "spmv_team.h"

KERNEL_FOR(GROUP, 1, 0)
void multiply(MULTIPLY_PARAMETERS) {
  LOCAL Workspace w;
  const Tile tile = tile_at(get_group_id(0), first_rows, steps);
  Share share;
  load_share(&share, tile, offsets, columns, values);
  REAL factors[ITEMS];
  UNROLL for (uint i = 0; i < ITEMS; ++i) factors[i] = x[share.column[i]];
  store_products(&w, &share, factors);
  sum_rows(&w, tile, share.stretch, offsets, y, carries);
}
