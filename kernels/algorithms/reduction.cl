// Each group sums `span` consecutive values, a tile at a time and then what is left over.
//
//   REAL    float or double
//   GROUP   work-items in a group
//   LOADS   independent loads that a work-item has in flight in a tile
//   WIDTH   values in one load
#include "nvidia_global_memory.h"
#define WARP_VALUE REAL
#include "warp_collectives.h"

typedef VECTOR(REAL, WIDTH) Pack;
#define TILE (GROUP * LOADS * WIDTH)

FUNCTION REAL sum_of_span(__global const REAL* in, ulong n, ulong span, LOCAL_PTR REAL* warp_sums,
                          LOCAL_PTR REAL* scratch) {
  const uint id = get_local_id(0);
  ulong first = get_group_id(0) * span;
  const ulong end = first + span < n ? first + span : n;

  Pack lanes = (REAL)0;
  UNROLL_BY(1) for (; first + TILE <= end; first += TILE) {
    __global const Pack* tile = (__global const Pack*)(in + first) + id;
    Pack loaded[LOADS];
    UNROLL for (int i = 0; i < LOADS; ++i) loaded[i] = tile[i * GROUP];
    UNROLL for (int i = 1; i < LOADS; ++i) loaded[0] += loaded[i];
    lanes += loaded[0];
  }
  // A part of a tile has its loads in flight together too, or its group would end long after the others.
  const uint packs_left = (uint)(end - first) / WIDTH;
  if (packs_left > 0) {
    __global const Pack* tile = (__global const Pack*)(in + first) + id;
    Pack loaded[LOADS];
    UNROLL for (int i = 0; i < LOADS; ++i) loaded[i] = i * GROUP + id < packs_left ? tile[i * GROUP] : (Pack)0;
    UNROLL for (int i = 0; i < LOADS; ++i) lanes += loaded[i];
  }
  REAL sum = 0;
  UNROLL_BY(1) for (ulong i = first + packs_left * WIDTH + id; i < end; i += GROUP) sum += in[i];
  UNROLL for (int i = 0; i < WIDTH; ++i) sum += LANE(REAL, lanes, i);

  return group_sum(sum, warp_sums, scratch);
}

KERNEL_FOR(GROUP, 1, 4)
void reduce(__global const REAL* restrict in, __global REAL* restrict sums, ulong n, ulong span) {
  LOCAL REAL warp_sums[WARPS], scratch[WARP_SCRATCH];
  const REAL sum = sum_of_span(in, n, span, warp_sums, scratch);
  if (get_local_id(0) == 0) sums[get_group_id(0)] = sum;
}

#if COMPUTE_CAPABILITY >= 70
// Both passes in one launch: the last group to finish sums the sums.
KERNEL_FOR(GROUP, 1, 4)
void reduce_wholly(__global const REAL* restrict in, __global REAL* sums, ulong n, ulong span, __global REAL* total,
                   __global uint* finished) {
  LOCAL REAL warp_sums[WARPS], scratch[WARP_SCRATCH];
  LOCAL uint earlier;
  const uint id = get_local_id(0);
  REAL sum = sum_of_span(in, n, span, warp_sums, scratch);
  if (id == 0) sums[get_group_id(0)] = sum;
  if (!is_last_to_arrive(finished, &earlier)) return;
  sum = 0;
  UNROLL_BY(4) for (uint i = id; i < (uint)get_num_groups(0); i += GROUP) sum += sums[i];
  sum = group_sum(sum, warp_sums, scratch);
  if (id == 0) *total = sum;
}
#endif
