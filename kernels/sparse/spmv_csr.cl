// A work-group for each tile of spmv_tiles.h.
#define TEAMS 1
#include "spmv_team.h"

#if POSTS_CARRIES
// One warp waits for the carries of the row that ends here first, and leaves their places empty again.
// NVIDIA's cards start groups in order, so those tiles are under way.
FUNCTION void await_carries(Tile tile, uint first_tile, __global REAL* y, __global Notice* carries) {
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (warp_id() > 0 || tile.first_row == tile.last_row) return;
  REAL sum = lane_id() == 0 ? y[tile.first_row] : 0;
  for (uint t = first_tile + lane_id(); t < tile.index; t += WARP) {
    Notice carry = 0;
    while (carry == 0) carry = peek(carries + t);
    post(carries + t, 0);
    sum += sum_in(carry);
  }
  sum = warp_sum(sum, 0);
  if (lane_id() == 0) y[tile.first_row] = sum;
}
#endif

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
#if POSTS_CARRIES
  await_carries(tile, first_tile_of(tile.first_row, offsets), y, (__global Notice*)carries);
#endif
}
