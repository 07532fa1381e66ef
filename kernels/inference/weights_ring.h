// For a kernel that stays on the compute units through many products, each of which needs the one
// before. Weights depend on nothing, so one work-item streams them into a ring in local memory, and
// the memory stays busy while the workers wait for their inputs. It needs compute capability 9.0.
//
//   SLOTS       slots in the ring; each has a block for every warp
//   IN_FLIGHT   those on their way at once. More would only queue before the workers' own loads
#include "huge_local.h"
#include "nvidia_global_memory.h"
#include "nvidia_named_barriers.h"
#include "ring.h"
#include "weights_bands.h"

#define FOR_OWN_BANDS(band, matrix) \
  for (Band band = first_band(matrix); band.tiles > 0; band = band_from(band.first + band.tiles, band.end))

#define WEIGHTS_PTR LOCAL_PTR

typedef struct {
  Block slots[SLOTS][WORKER_WARPS];
  SlotSignals signals[SLOTS];
} Ring;

typedef struct {
  LOCAL_PTR Ring* ring;
  __global uint* finished;  // counts each group's steps; 0 between launches
  uint turn, steps;
} Feed;

// A group has one more warpgroup, of which a single work-item streams. It needs few registers.
#define RESIDENT_KERNEL KERNEL_FOR(WORKERS + WARPGROUP, 1, 1)
FUNCTION bool is_worker() { return shuffle_word(WORKER / 32, 0) < WORKER_WARPS; }
FUNCTION void give_registers() {
  if (WORKERS == 2 * WARPGROUP) SHRINK_REGISTERS_TO(40);
}
FUNCTION void take_registers() {
  if (WORKERS == 2 * WARPGROUP) GROW_REGISTERS_TO(232);
}

// The whole group calls it.
FUNCTION Feed open_feed(LOCAL_PTR Ring* ring, __global uint* finished) {
  open_ring(ring->signals, SLOTS, WORKER_WARPS);
  barrier(CLK_LOCAL_MEM_FENCE);
  const Feed feed = {ring, finished, 0, 0};
  return feed;
}

// In the order in which `multiply_band` takes them.
FUNCTION void stream_weights(Feed* feed, Matrix matrix) {
  LOCAL_PTR Ring* ring = feed->ring;
  FOR_OWN_BANDS(band, matrix) {
    for (uint block = 0; block < matrix.tile_blocks; block += WORKER_WARPS) {
      const uint bytes = min((uint)WORKER_WARPS, matrix.tile_blocks - block) * sizeof(Block);
      UNROLL_BY(1) for (uint tile = band.first; tile < band.first + band.tiles; ++tile, ++feed->turn) {
        if (feed->turn >= IN_FLIGHT) await_slot(ring->signals, SLOTS, feed->turn - IN_FLIGHT);
        bulk_copy(ring->slots[feed->turn % SLOTS], matrix.blocks + ((size_t)tile * matrix.tile_blocks + block), bytes,
                  claim_slot(ring->signals, SLOTS, feed->turn, bytes));
      }
    }
  }
}

FUNCTION LOCAL_PTR const Block* take_block(Feed* feed, Matrix matrix, uint tile, uint block) {
  await_slot(feed->ring->signals, SLOTS, feed->turn);
  return &feed->ring->slots[feed->turn % SLOTS][WORKER / 32];
}

// A signal can overtake loads that are still queued. So it is made to depend on `loaded`, which
// depends on them all, through a zero that the compiler does not know.
FUNCTION void release_block(Feed* feed, uint loaded) {
  release_slot(feed->ring->signals + (loaded & ((uint)get_num_groups(1) - 1)), SLOTS, feed->turn++);
}

FUNCTION void sync_workers() { sync_at(1, WORKERS); }

// Tells the other groups that this one has written its outputs.
FUNCTION void end_step(Feed* feed) {
  sync_workers();
  if (WORKER == 0) count_after_writes(feed->finished);
  ++feed->steps;
}

// Waits until every group has ended the step before.
FUNCTION void await_step(Feed* feed) {
  if (WORKER == 0) await_count(feed->finished, feed->steps * (uint)get_num_groups(0));
  sync_workers();
}

// After the last step has ended. Only group 0 waits for that, so it can set the count back.
FUNCTION void close_feed(Feed* feed) {
  if (get_group_id(0) != 0) return;
  await_step(feed);
  if (WORKER == 0) *feed->finished = 0;
}
