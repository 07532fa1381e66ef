// A work-item for each tile of spmv_tiles.h, for a CPU.
#include "spmv_tiles.h"

KERNEL void multiply(MULTIPLY_PARAMETERS) {
  const Tile tile = tile_at(get_group_id(0), first_rows, steps);
  for (uint row = tile.first_row; row <= tile.last_row; ++row) {
    const Stretch stretch = within(tile, row_in(tile, row, offsets));
    REAL even = 0, odd = 0;
    uint e = stretch.first;
    for (; e + 1 < stretch.end; e += 2) {
      even += values[e] * x[columns[e]];
      odd += values[e + 1] * x[columns[e + 1]];
    }
    if (e < stretch.end) even += values[e] * x[columns[e]];
    store_sum(even + odd, row, tile, y, carries);
  }
}
