// How a team of work-items does a tile. The products go through local memory, so that the loads need
// not follow the rows.
//
//   GROUP   work-items in a team
//   ITEMS   entries that each loads
//   TEAMS   teams in a work-group; more than one only on NVIDIA's cards
#include "spmv_tiles.h"
#define WARP_VALUE REAL
#include "warp_collectives.h"

#define LONG_ROW 64  // a work-item sums up to so many products, and a warp more

FUNCTION uint team_id() { return TEAMS == 1 ? 0 : (uint)get_local_id(0) / GROUP; }
FUNCTION uint id_in_team() { return (uint)get_local_id(0) - team_id() * GROUP; }

#if TEAMS == 1
#define TEAM_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define TEAM_BARRIER() barrier_of_part(team_id(), GROUP)
#endif

typedef struct {
  REAL products[GROUP * ITEMS], scratch[WARP_SCRATCH];
  Stretch long_rows[GROUP * ITEMS / LONG_ROW + 1];
  uint long_count;
} Workspace;

typedef struct {
  uint column[ITEMS];
  REAL value[ITEMS];
  Stretch stretch;  // of the first row that this work-item sums
} Share;

FUNCTION void load_share(Share* share, Tile tile, __global const uint* offsets, __global const uint* columns,
                         __global const REAL* values) {
  const uint first = tile.first / 32 * 32 + id_in_team();
  UNROLL for (uint i = 0; i < ITEMS; ++i) {
    share->column[i] = word_once(columns + first + i * GROUP, first + i * GROUP < tile.end);
    share->value[i] = real_once(values + first + i * GROUP, first + i * GROUP < tile.end);
  }
  share->stretch = row_in(tile, min(tile.first_row + id_in_team(), tile.last_row), offsets);
}

FUNCTION void store_products(LOCAL_PTR Workspace* w, const Share* share, const REAL* factors) {
  UNROLL for (uint i = 0; i < ITEMS; ++i) w->products[i * GROUP + id_in_team()] = share->value[i] * factors[i];
  if (id_in_team() == 0) w->long_count = 0;
}

FUNCTION void sum_rows(LOCAL_PTR Workspace* w, Tile tile, Stretch stretch, __global const uint* offsets,
                       __global REAL* y, __global REAL* carries) {
  const uint base = tile.first / 32 * 32;
  TEAM_BARRIER();
  for (uint row = tile.first_row + id_in_team(); row <= tile.last_row; row += GROUP) {
    stretch = within(tile, row == stretch.row ? stretch : row_in(tile, row, offsets));
    if (stretch.end - stretch.first > LONG_ROW) {
      w->long_rows[atomic_inc(&w->long_count)] = stretch;
      continue;
    }
    REAL sum = 0;
    UNROLL_BY(4) for (uint e = stretch.first - base; e < stretch.end - base; ++e) sum += w->products[e];
    store_sum(sum, row, tile, y, carries);
  }
  TEAM_BARRIER();

  for (uint done = 0; done < w->long_count; done += WARPS) {
    const uint own = done + id_in_team() / WARP;
    const bool has_row = own < w->long_count;
    REAL sum = 0;
    if (has_row) {
      stretch = w->long_rows[own];
      UNROLL_BY(4) for (uint e = stretch.first - base + lane_id(); e < stretch.end - base; e += WARP) sum += w->products[e];
    }
    sum = warp_sum(sum, w->scratch);
    if (has_row && lane_id() == 0) store_sum(sum, stretch.row, tile, y, carries);
  }
}
