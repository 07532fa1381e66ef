// SHOC's shape: a group of GROUP_X by GROUP_Y stages a tile and its border in local memory, and
// each work-item then updates ROWS cells of one column.
#include "stencil2d.h"

#define TILE_ROWS (GROUP_Y * ROWS)
#define STAGED_PITCH (GROUP_X + 2)
#define STAGED_CELLS ((TILE_ROWS + 2) * STAGED_PITCH)

KERNEL_FOR(GROUP_X, GROUP_Y, 1)
void stencil(__global const REAL* restrict in, __global REAL* restrict out, ulong origin,
             ulong pitch, uint rows, uint left, uint right, uint across) {
  LOCAL REAL staged[STAGED_CELLS];
  const uint group = get_group_id(0);
  const uint tile_x = group % across * GROUP_X, tile_y = group / across * TILE_ROWS;
  const uint local_x = get_local_id(0), local_y = get_local_id(1);

  __global const REAL* corner = in + (origin + tile_y * pitch + tile_x - pitch - 1);
  UNROLL for (uint first = 0; first < STAGED_CELLS; first += GROUP_X * GROUP_Y) {
    const uint i = first + local_y * GROUP_X + local_x;
    const uint x = i % STAGED_PITCH, y = i / STAGED_PITCH;
    const bool is_needed = tile_x + x >= left && tile_x + x < right + 2 && tile_y + y < rows + 2;
    if (i < STAGED_CELLS) staged[i] = is_needed ? corner[y * pitch + x] : 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint x = tile_x + local_x;
  UNROLL for (uint r = 0; r < ROWS; ++r) {
    const uint y = local_y * ROWS + r;
    LOCAL_PTR const REAL* cell = staged + (y + 1) * STAGED_PITCH + local_x + 1;
    const REAL updated = UPDATED_CELL(cell - STAGED_PITCH, cell, cell + STAGED_PITCH);
    if (x >= left && x < right && tile_y + y < rows) out[origin + (tile_y + y) * pitch + x] = updated;
  }
}
