// Inclusive prefix sums for a GPU. A warp holds ROWS consecutive rows of the tile in registers,
// each a vector per lane, so that every access is coalesced and no data passes through local memory.
//
//   REAL, WIDTH, NOTICE_BITS, BOARD_HEADER   as in scan.h
//   GROUP   work-items in a group
//   ROWS    vectors that a work-item holds
//   AHEAD   tiles between a group's own and the one that it prefetches
//   CLEARS  whether the board is left as zeros, which spares a short scan the launch that clears it
#include "nvidia_global_memory.h"
#include "scan.h"
#define WARP_VALUE REAL
#include "warp_collectives.h"

#define ROW (WARP * WIDTH)
#define TILE (WARPS * ROWS * ROW)
#define WINDOW WARP
#define NONE 0xffffffffu

// Groups spend much of their time looking back, with no loads in flight. Asking for a tile that is
// AHEAD of them to be brought into the cache keeps the memory busy meanwhile.
FUNCTION void prefetch_tile(__global const REAL* in, ulong first, ulong n) {
  if (!HAS_L2_PREFETCH || first + TILE > n) return;
  const uint stride = 64 / sizeof(REAL);
  UNROLL for (uint done = 0; done < TILE; done += GROUP * stride) {
    const uint i = done + (uint)get_local_id(0) * stride;
    if (i < TILE) prefetch_to_l2(in + first + i);
  }
}

// The sum of `start` and all tiles before `tile`. WINDOW work-items look at one tile each.
FUNCTION REAL look_back(__global Notice* board, uint tile, REAL start, __global const REAL* in,
                        LOCAL_PTR uint* nearest, LOCAL_PTR REAL* sums, LOCAL_PTR REAL* scratch) {
  const uint id = get_local_id(0);
  REAL before = 0;
  uint found = NONE;
  for (uint passed = 0; found == NONE; passed += WINDOW) {
    const uint distance = passed + id;
    REAL sum = 0;
    if (id < WINDOW && distance <= tile) {
      sum = start;
      Posted posted = distance == tile ? RUNNING_SUM : NOTHING_YET;
      const uint other = tile - 1 - distance;
      for (uint peeks = 0; posted == NOTHING_YET && !has_waited_too_long(peeks); ++peeks) {
        posted = peek_sum(board, other, &sum);
      }
      if (posted == NOTHING_YET) sum = sum_of(in + (ulong)other * TILE, TILE / WIDTH);
      if (posted == RUNNING_SUM) atomic_min(nearest, id);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    found = *nearest;
    before += group_sum(id <= found ? sum : 0, sums, scratch);
  }
  return before;
}

REGISTER_HEAVY KERNEL_FOR(GROUP, 1, 5)
void scan(__global const REAL* restrict in, __global REAL* restrict out, ulong n,
          __global Notice* board, __global const REAL* restrict stored_offset, REAL offset) {
  LOCAL REAL sums[WARPS];
  LOCAL REAL scratch[WARP_SCRATCH];
  LOCAL uint taken, nearest;
  if (get_local_id(0) == 0) nearest = NONE;
  prefetch_tile(in, (get_group_id(0) + AHEAD) * TILE, n);
  const uint tile = take_tile((__global uint*)board, &taken);
  const ulong first = (ulong)tile * TILE + warp_id() * ROWS * ROW + lane_id() * WIDTH;
  const bool is_whole = (ulong)tile * TILE + TILE <= n;
  const int left = is_whole ? TILE : (int)(n - first);

  Pack rows[ROWS];
  if (is_whole) {
    UNROLL for (int r = 0; r < ROWS; ++r) rows[r] = *(__global const Pack*)(in + first + r * ROW);
  } else {
    UNROLL for (int r = 0; r < ROWS; ++r) {
      UNROLL for (int i = 0; i < WIDTH; ++i) {
        LANE(REAL, rows[r], i) = r * ROW + i < left ? in[first + r * ROW + i] : 0;
      }
    }
  }
  const REAL start = offset + *stored_offset;

  REAL warp_total = 0;
  UNROLL for (int r = 0; r < ROWS; ++r) {
    UNROLL for (int i = 1; i < WIDTH; ++i) LANE(REAL, rows[r], i) += LANE(REAL, rows[r], i - 1);
    REAL row_total;
    rows[r] += warp_total + warp_sum_below(LANE(REAL, rows[r], WIDTH - 1), &row_total, scratch);
    warp_total += row_total;
  }
  REAL total;
  const REAL below = sum_of_warps_below(warp_total, &total, sums);
  if (get_local_id(0) == 0) post_sum(own_sum_of(board, tile), total);
  const REAL before = look_back(board, tile, start, in, &nearest, sums, scratch);
  if (get_local_id(0) == 0) post_sum(running_sum_of(board, tile), before + total);

  UNROLL for (int r = 0; r < ROWS; ++r) rows[r] += before + below;
  if (is_whole) {
    UNROLL for (int r = 0; r < ROWS; ++r) *(__global Pack*)(out + first + r * ROW) = rows[r];
  } else {
    UNROLL for (int r = 0; r < ROWS; ++r) {
      UNROLL for (int i = 0; i < WIDTH; ++i) {
        if (r * ROW + i < left) out[first + r * ROW + i] = LANE(REAL, rows[r], i);
      }
    }
  }
#if CLEARS
  if (!is_last_to_arrive((__global uint*)(board + 1), &taken)) return;
  for (uint i = get_local_id(0); i < BOARD_HEADER + 2 * get_num_groups(0); i += GROUP) board[i] = 0;
#endif
}
