// How the products on tensor cores deal out C, a matrix of m by n: a tile to a group, and a
// patch of that to each warp, which keeps its sums in registers.
//
//   TILE_M, TILE_N     rows and columns of a tile
//   PATCH_M, PATCH_N   those of a patch, in multiples of 16 and of 8
//   BAND               rows of tiles in a band
//   C_TRANSPOSED       whether the array holds the transpose of C
//   ALIGNED_PAIRS      whether a pair of columns is one aligned piece of memory
#include "nvidia_matrix_types.h"
#include "nvidia_shuffle.h"

#define BLOCKS_DOWN (PATCH_M / 16)
#define BLOCKS_ACROSS (PATCH_N / 8)
#define PAIRS (2 * BLOCKS_DOWN * BLOCKS_ACROSS)
#define WARPS (TILE_M / PATCH_M * (TILE_N / PATCH_N))

typedef struct ALIGNED(2 * sizeof(Sum)) {
  Sum left, right;
} Pair;

typedef struct {
  uint row, column;
} Corner;

// Tiles are numbered down the columns of a band, so that those that run together cover a square and
// share most of their operands in the cache. Bands go to and fro, and so share some too.
FUNCTION Corner corner_of_tile(uint tile, uint tiles_down, uint tiles_across) {
  const uint band = tile / (BAND * tiles_across), place = tile % (BAND * tiles_across);
  const uint height = min((uint)BAND, tiles_down - band * BAND);
  const uint column = band % 2 == 0 ? place / height : tiles_across - 1 - place / height;
  const Corner corner = {(band * BAND + place % height) * TILE_M, column * TILE_N};
  return corner;
}

// The shuffle shows the compiler that the lanes agree.
FUNCTION uint own_warp() { return shuffle_word((uint)get_local_id(0) / 32, 0); }

// Within the tile.
FUNCTION Corner corner_of_patch() {
  const uint warp = own_warp(), across = TILE_N / PATCH_N;
  const Corner corner = {warp / across * PATCH_M, warp % across * PATCH_N};
  return corner;
}

// A warp's patch of C. Its rows and columns are those that the matrix has from there on.
typedef struct {
  __global Sum* first;
  int rows, columns;
  uint pitch;
} Patch;

FUNCTION size_t offset_in_c(uint row, uint column, uint pitch) {
  return C_TRANSPOSED ? (size_t)column * pitch + row : (size_t)row * pitch + column;
}

FUNCTION Patch patch_of(__global Sum* c, uint m, uint n, Corner tile) {
  const Corner within = corner_of_patch();
  const uint row = tile.row + within.row, column = tile.column + within.column;
  const uint pitch = C_TRANSPOSED ? m : n;
  const Patch patch = {c + offset_in_c(row, column, pitch), (int)m - (int)row, (int)n - (int)column, pitch};
  return patch;
}

// Where a pair of this work-item's sums belongs, and whether the matrix has those elements.
typedef struct {
  __global Sum *left, *right;
  bool has_left, has_right;
} Place;

FUNCTION Place place_of_pair(Patch patch, uint pair) {
  const int row = row_of_pair(pair, BLOCKS_ACROSS), column = column_of_pair(pair, BLOCKS_ACROSS);
  __global Sum* left = patch.first + offset_in_c(row, column, patch.pitch);
  const bool has_left = row < patch.rows && column < patch.columns;
  const Place place = {left, left + offset_in_c(0, 1, patch.pitch), has_left,
                       has_left && (ALIGNED_PAIRS || column + 1 < patch.columns)};
  return place;
}

FUNCTION Pair load_pair(Patch patch, uint pair) {
  const Place place = place_of_pair(patch, pair);
  Pair values = {0, 0};
  if (ALIGNED_PAIRS) return place.has_left ? *(__global const Pair*)place.left : values;
  if (place.has_left) values.left = *place.left;
  if (place.has_right) values.right = *place.right;
  return values;
}

FUNCTION void add_to_pair(Sum sums[2 * PAIRS], uint pair, Sum factor, Pair values) {
  sums[2 * pair] += factor * values.left;
  sums[2 * pair + 1] += factor * values.right;
}

// It leaves out the pairs before `first`.
FUNCTION void store_patch(Patch patch, const Sum sums[2 * PAIRS], uint first) {
  UNROLL for (uint pair = first; pair < PAIRS; ++pair) {
    const Place place = place_of_pair(patch, pair);
    const Pair values = {sums[2 * pair], sums[2 * pair + 1]};
    if (ALIGNED_PAIRS) {
      if (place.has_left) *(__global Pair*)place.left = values;
    } else {
      if (place.has_left) *place.left = values.left;
      if (place.has_right) *place.right = values.right;
    }
  }
}
