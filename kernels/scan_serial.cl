// Inclusive prefix sums for a CPU. One work-item sums a tile of ROWS vectors, finds where the tile
// starts, and then scans it from its cache.
#include "scan.h"

#define TILE (ROWS * WIDTH)

KERNEL_FOR(1, 1, 1)
void scan(__global const REAL* restrict in, __global REAL* restrict out, ulong n,
          __global Notice* board, __global const REAL* restrict stored_offset, REAL offset) {
  const uint tile = atomic_add((__global uint*)board, 1u);
  const ulong first = (ulong)tile * TILE;
  const uint count = n - first < TILE ? n - first : TILE;
  const uint packs = count / WIDTH;
  in += first;
  out += first;

  // A tail shorter than a vector is in the last tile, whose sums nobody reads.
  Pack lanes = (REAL)0;
  for (uint p = 0; p < packs; ++p) lanes += ((__global const Pack*)in)[p];
  REAL total = 0;
  UNROLL for (int i = 0; i < WIDTH; ++i) total += LANE(REAL, lanes, i);
  post_sum(own_sum_of(board, tile), total);

  REAL running = 0;
  bool is_complete = false;
  for (uint earlier = tile; earlier > 0 && !is_complete; --earlier) {
    REAL sum;
    is_complete = await_sum(board, earlier - 1, &sum);
    running += sum;
  }
  if (!is_complete) running += offset + *stored_offset;
  post_sum(running_sum_of(board, tile), running + total);

  // Only one addition for each vector waits for the vector before.
  for (uint p = 0; p < packs; ++p) {
    Pack sums = ((__global const Pack*)in)[p];
    UNROLL for (int step = 1; step < WIDTH; step *= 2) {
      Pack shifted = (REAL)0;
      UNROLL for (int i = 0; i < WIDTH; ++i) {
        if (i >= step) LANE(REAL, shifted, i) = LANE(REAL, sums, i - step);
      }
      sums += shifted;
    }
    ((__global Pack*)out)[p] = sums + running;
    running += LANE(REAL, sums, WIDTH - 1);
  }
  for (uint i = packs * WIDTH; i < count; ++i) out[i] = running += in[i];
}
