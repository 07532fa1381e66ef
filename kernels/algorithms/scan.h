// What the two shapes of the single-pass scan share (Merrill and Garland's decoupled look-back).
// A tile posts its own sum as soon as it has it, and later the running sum up to its end. It finds
// where it starts by adding up the tiles before it, back to the nearest with a running sum.
//
//   REAL           float or double
//   WIDTH          values in a vector
//   NOTICE_BITS    the bits of a REAL
//   BOARD_HEADER   notices on the board before the two of each tile
#include "posted_sums.h"

typedef VECTOR(REAL, WIDTH) Pack;

// The board starts with the counter of tiles, which has a cache line to itself.
FUNCTION __global Notice* own_sum_of(__global Notice* board, uint tile) {
  return board + BOARD_HEADER + 2 * (ulong)tile;
}
FUNCTION __global Notice* running_sum_of(__global Notice* board, uint tile) {
  return own_sum_of(board, tile) + 1;
}

FUNCTION REAL sum_of(__global const REAL* values, uint packs) {
  Pack lanes = (REAL)0;
  for (uint p = 0; p < packs; ++p) lanes += ((__global const Pack*)values)[p];
  REAL sum = 0;
  UNROLL for (int i = 0; i < WIDTH; ++i) sum += LANE(REAL, lanes, i);
  return sum;
}

typedef enum { NOTHING_YET, OWN_SUM, RUNNING_SUM } Posted;

// The most that a tile has posted so far.
FUNCTION Posted peek_sum(__global Notice* board, uint tile, REAL* sum) {
  const Notice own = peek(own_sum_of(board, tile)), running = peek(running_sum_of(board, tile));
  *sum = sum_in(running != 0 ? running : own);
  return running != 0 ? RUNNING_SUM : own != 0 ? OWN_SUM : NOTHING_YET;
}
