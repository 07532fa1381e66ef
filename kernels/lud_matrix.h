// The matrix of a blocked LU factorisation: row-major, and padded to whole tiles of TILE by TILE so
// that no access needs a guard.
#include "random.h"

// Uniform in [-1, 1) up to row and column n, plus `shift` on the whole diagonal.
KERNEL void generate(__global float* matrix, ulong pitch, ulong n, ulong seed, float shift) {
  const ulong row = get_global_id(0) / pitch, column = get_global_id(0) % pitch;
  const float noise = ((int)(random_bits(seed, row * n + column) >> 8) - 0x800000) * 0x1p-23f;
  matrix[get_global_id(0)] = (row < n && column < n ? noise : 0) + (row == column ? shift : 0);
}

typedef struct {
  size_t top, left;
} Corner;

// This group's tile of the trailing matrix, which starts at tile (step, step) and is `tiles` wide.
// With `edge_only`, the groups cover just its first row and column of tiles.
FUNCTION Corner tile_corner(uint step, uint tiles, uint edge_only) {
  const uint tile = get_group_id(0);
  const bool is_left_edge = edge_only && tile >= tiles;
  const Corner corner = {(size_t)(step + (is_left_edge ? tile - tiles + 1 : tile / tiles)) * TILE,
                         (size_t)(step + (is_left_edge ? 0 : tile % tiles)) * TILE};
  return corner;
}
