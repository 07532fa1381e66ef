// How the groups that stay on their compute units share a product. They take pieces in turn. A piece
// is a whole tile, but the tiles that would leave a last wave partly empty are split along k.
//
//   SLICE_BYTES   the depth of a slice
#include "gemm_sums.h"

typedef struct {
  uint tiles_down, tiles_across, slices;
  uint split_tiles, splits;  // so many tiles are in so many pieces each
} Division;

typedef struct {
  Corner corner;
  uint tile, first_slice, slices;
  bool is_split;
} Piece;

FUNCTION Division division_of(uint m, uint n, uint row_bytes, uint split_tiles, uint splits) {
  const Division division = {(m + TILE_M - 1) / TILE_M, (n + TILE_N - 1) / TILE_N,
                             (row_bytes + SLICE_BYTES - 1) / SLICE_BYTES, split_tiles, splits};
  return division;
}

// Split tiles come first, in the order of k. Pieces that run together then read the same slices, and
// a tile's first piece never starts after its others, which wait for it.
FUNCTION Piece piece_of(uint number, Division d) {
  Piece piece = {{0, 0}, number - d.split_tiles * (d.splits - 1), 0, d.slices, number < d.split_tiles * d.splits};
  if (piece.is_split) {
    const uint split = number / d.split_tiles;
    piece.tile = number % d.split_tiles;
    piece.first_slice = split * d.slices / d.splits;
    piece.slices = (split + 1) * d.slices / d.splits - piece.first_slice;
  }
  piece.corner = corner_of_tile(piece.tile, d.tiles_down, d.tiles_across);
  return piece;
}

FUNCTION uint piece_count(Division d) { return d.tiles_down * d.tiles_across + d.split_tiles * (d.splits - 1); }

#define FOR_OWN_PIECES(number, division) \
  for (uint number = get_group_id(0); number < piece_count(division); number += get_num_groups(0))

// Whether it is the one that brings the old C to a split tile.
FUNCTION bool leads(Piece piece) { return piece.is_split && piece.first_slice == 0; }
