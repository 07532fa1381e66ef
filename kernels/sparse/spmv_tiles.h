// y = Ax on compressed rows, in tiles of equal work. A path takes one step for each entry and one for
// each row's end, and a tile is SPAN steps of it, so that neither long nor empty rows upset the balance.
// A row that goes on beyond its tile leaves a carry, which a second kernel adds.
//
//   SPAN    on a GPU, 32 less than GROUP * ITEMS, so that the loads can start on a cache line
//
// With POSTS_CARRIES, `carries` is a board of notices, and there is no second kernel.
#include "csr.h"
#if POSTS_CARRIES
#define NOTICE_BITS (8 * REAL_BYTES)
#include "posted_sums.h"
#endif

// first_rows[t] is the row in which tile t starts.
KERNEL void find_tiles(COUNTED_PARAMETERS, __global uint* first_rows, uint rows, __global const uint* offsets) {
  TAKE_INDEX(tile);
  first_rows[tile] = rows_within(tile * SPAN, 1, rows, offsets);
}

#define MULTIPLY_PARAMETERS                                                                             \
  __global REAL* restrict y, __global REAL* restrict carries, __global const uint* restrict first_rows, \
  uint steps, CSR_PARAMETERS, __global const REAL* restrict x, __global const uint* restrict hot_columns

typedef struct {
  uint index;
  uint first_row, last_row;  // the last one does not end here
  uint first, end;           // entries
} Tile;

FUNCTION Tile tile_at(uint t, __global const uint* first_rows, uint steps) {
  const uint first_row = first_rows[t], last_row = first_rows[t + 1];
  const Tile tile = {t, first_row, last_row, t * SPAN - first_row, min(t * SPAN + SPAN, steps) - last_row};
  return tile;
}

// Some entries of a row.
typedef struct {
  uint row, first, end;
} Stretch;

// It is apart from `within`, so that nothing need wait for its loads.
FUNCTION Stretch row_in(Tile tile, uint row, __global const uint* offsets) {
  const Stretch stretch = {row, offsets[row], row < tile.last_row ? offsets[row + 1] : tile.end};
  return stretch;
}

FUNCTION Stretch within(Tile tile, Stretch stretch) {
  stretch.first = max(stretch.first, tile.first);
  return stretch;
}

FUNCTION void store_sum(REAL sum, uint row, Tile tile, __global REAL* y, __global REAL* carries) {
#if POSTS_CARRIES
  if (row == tile.last_row) return post_sum((__global Notice*)carries + tile.index, sum);
#endif
  *(row < tile.last_row ? y + row : carries + tile.index) = sum;
}

FUNCTION uint first_tile_of(uint row, __global const uint* offsets) { return (offsets[row] + row) / SPAN; }

// The tile in which a row ends adds what the tiles before it have of that row.
KERNEL void add_carries(__global REAL* restrict y, __global const REAL* restrict carries,
                        __global const uint* restrict first_rows, uint tiles, __global const uint* restrict offsets) {
  const uint tile = get_global_id(0);
  if (tile >= tiles) return;
  const uint row = first_rows[tile];
  if (first_rows[tile + 1] == row) return;
  REAL sum = y[row];
  UNROLL_BY(16) for (uint t = first_tile_of(row, offsets); t < tile; ++t) sum += carries[t];
  y[row] = sum;
}
