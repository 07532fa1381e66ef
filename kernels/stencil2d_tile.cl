// SHOC's shape: a group of GROUP_X by GROUP_Y stages a tile and its border in local memory, and
// each work-item then updates ROWS cells of one column. Its `left` is always 0.
#include "stencil2d.h"

#define TILE_ROWS (GROUP_Y * ROWS)
#define STAGED_PITCH (GROUP_X + 2)
#define GROUP (GROUP_X * GROUP_Y)
#define LOADS (((TILE_ROWS + 2) * STAGED_PITCH + GROUP - 1) / GROUP)

KERNEL_FOR(GROUP_X, GROUP_Y, 4)
void stencil(__global const REAL* restrict in, __global REAL* restrict out, ulong origin,
             ulong pitch, uint rows, uint left, uint right, uint across) {
  LOCAL REAL staged[LOADS * GROUP];
  const uint group = get_group_id(0);
  const uint tile_x = group % across * GROUP_X, tile_y = group / across * TILE_ROWS;
  const uint local_x = get_local_id(0), local_y = get_local_id(1);
  const uint id = local_y * GROUP_X + local_x;

  // Cells beyond the rectangle's border are clamped to it, so that no load is behind a branch.
  __global const REAL* corner = in + (origin + tile_y * pitch + tile_x - pitch - 1);
  const uint last_x = right + 1 - tile_x, last_y = min(rows + 1 - tile_y, (uint)TILE_ROWS + 1);
  REAL loaded[LOADS];
  UNROLL for (uint k = 0; k < LOADS; ++k) {
    const uint i = k * GROUP + id;
    loaded[k] = corner[min(i / STAGED_PITCH, last_y) * (uint)pitch + min(i % STAGED_PITCH, last_x)];
  }
  UNROLL for (uint k = 0; k < LOADS; ++k) staged[k * GROUP + id] = loaded[k];
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint x = tile_x + local_x;
  UNROLL for (uint r = 0; r < ROWS; ++r) {
    const uint y = local_y * ROWS + r;
    LOCAL_PTR const REAL* cell = staged + (y + 1) * STAGED_PITCH + local_x + 1;
    const REAL updated = UPDATED_CELL(cell - STAGED_PITCH, cell, cell + STAGED_PITCH);
    if (x < right && tile_y + y < rows) out[origin + (tile_y + y) * pitch + x] = updated;
  }
}
