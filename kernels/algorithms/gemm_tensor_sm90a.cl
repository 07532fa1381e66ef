// C = A B + beta C on the tensor cores of compute capability 9.0. A group stays on its compute unit
// and takes tile after tile. One work-item has the tensor memory accelerator fill a ring of slices,
// and eight warps multiply them: by wgmma, or in f64 by mma.sync.
//
//   OPERANDS, BITS     the type of A and B, and an unsigned one of that size
//   TILE_M, TILE_N     rows and columns of C for a group; TILE_M is 128
//   PATCH_M, PATCH_N   those for a warp
//   BAND, EVEN_N       as in gemm_sums.h
//   STAGES             slices in the ring
//   STORES_BOXES       whether C leaves through the accelerator, for which its rows must be aligned
#include "gemm_operands.h"
#include "gemm_sums.h"
#include "huge_local.h"
#include "nvidia_shuffle.h"
#include "nvidia_tensor_map.h"

#define SLICE_BYTES BOX_ROW_BYTES
#if OPERANDS == F64
#include "gemm_mma.h"
#else
#include "gemm_wgmma.h"
#endif

#define BOX_COLUMNS (BOX_ROW_BYTES / sizeof(Sum))
#define PAIRS_IN_A_PART (OPERANDS == F64 ? 4 : 8)
#define PARTS (PAIRS / PAIRS_IN_A_PART)

typedef struct {
  TensorMap a, b, c;
} Maps;

typedef struct {
  uchar a[TILE_M * SLICE_BYTES], b[TILE_N * SLICE_BYTES];
} Slice;

typedef struct {
  Slice slices[STAGES];
#if STORES_BOXES
  uchar outboxes[WARPS][2][16 * BOX_ROW_BYTES];
#endif
  BulkSignal filled[STAGES], emptied[STAGES];
} Ring;

// A place in the ring. A signal's phase flips with each lap.
typedef struct {
  uint stage, phase;
} Turn;

FUNCTION void advance(Turn* turn) {
  if (++turn->stage < STAGES) return;
  turn->stage = 0;
  turn->phase ^= 1;
}

typedef struct {
  uint tiles_down, tiles_across, slices;
} Counts;

#define FOR_OWN_TILES(tile, counts) \
  for (uint tile = get_group_id(0); tile < counts.tiles_down * counts.tiles_across; tile += get_num_groups(0))

FUNCTION void fill_ring(LOCAL_PTR Ring* ring, __global const Maps* maps, Counts counts) {
  acquire_map(&maps->a);
  acquire_map(&maps->b);
  Turn turn = {0, 0};
  FOR_OWN_TILES(tile, counts) {
    const Corner corner = corner_of_tile(tile, counts.tiles_down, counts.tiles_across);
    UNROLL_BY(1) for (uint i = 0; i < counts.slices; ++i, advance(&turn)) {
      LOCAL_PTR Slice* slice = ring->slices + turn.stage;
      LOCAL_PTR BulkSignal* filled = ring->filled + turn.stage;
      bulk_wait(ring->emptied + turn.stage, turn.phase ^ 1);  // passes at once in the first lap
      bulk_expect(filled, sizeof(Slice));
      load_box(slice->a, &maps->a, corner.row, i * SLICE_BYTES, filled);
      load_box(slice->b, &maps->b, corner.column, i * SLICE_BYTES, filled);
    }
  }
}

FUNCTION void take_slice(Sum sums[2 * PAIRS], LOCAL_PTR Ring* ring, Turn* turn) {
  bulk_wait(ring->filled + turn->stage, turn->phase);
  sync_lanes();
  multiply_slice(sums, ring->slices[turn->stage].a, ring->slices[turn->stage].b);
  sync_lanes();
  if (get_local_id(0) % 32 == 0) bulk_arrive(ring->emptied + turn->stage);
  advance(turn);
}

#if STORES_BOXES
// The warp fills one of its outboxes while the other leaves.
FUNCTION void store_in_boxes(LOCAL_PTR Ring* ring, __global const TensorMap* c, Corner tile,
                             const Sum sums[2 * PAIRS]) {
  const uint warp = (uint)get_local_id(0) / 32, lane = (uint)get_local_id(0) % 32;
  const uint pairs = 2 * BOX_COLUMNS / 8;
  UNROLL for (uint box = 0; box < PATCH_N / BOX_COLUMNS; ++box) {
    LOCAL_PTR uchar* outbox = ring->outboxes[warp][box % 2];
    if (lane == 0) AWAIT_STORED_BOXES(1);
    sync_lanes();
    UNROLL for (uint pair = 0; pair < pairs; ++pair) {
      const uint byte = column_of_pair(pair, BLOCKS_ACROSS) * sizeof(Sum), i = 2 * (box * pairs + pair);
      const uint place = swizzled(row_of_pair(pair, BLOCKS_ACROSS), byte / 16, BOX_ROW_BYTES) + byte % 16;
      const Pair values = {sums[i], sums[i + 1]};
      *(LOCAL_PTR Pair*)(outbox + place) = values;
    }
    publish_local_writes();
    sync_lanes();
    if (lane == 0) store_box(c, tile.row + 16 * warp, tile.column * sizeof(Sum) + box * BOX_ROW_BYTES, outbox);
  }
}
#endif

// The old C is read a part at a time along the way, so that nothing waits for it.
FUNCTION void multiply_tile(Sum sums[2 * PAIRS], LOCAL_PTR Ring* ring, Turn* turn, uint slices,
                            Patch patch, Sum beta) {
  uint taken = 0;
  UNROLL_BY(1) for (uint part = 0; part < PARTS; ++part) {
    Pair before[PAIRS_IN_A_PART];
    UNROLL for (uint i = 0; i < PAIRS_IN_A_PART; ++i) before[i] = load_pair(patch, part * PAIRS_IN_A_PART + i);
    UNROLL_BY(1) for (; taken < (part + 1) * slices / PARTS; ++taken) take_slice(sums, ring, turn);
    UNROLL for (uint pair = 0; pair < PAIRS; ++pair) {  // registers have no index but a constant
      if (pair / PAIRS_IN_A_PART == part) add_to_pair(sums, pair, beta, before[pair % PAIRS_IN_A_PART]);
    }
  }
}

FUNCTION void empty_ring(LOCAL_PTR Ring* ring, __global const Maps* maps, Counts counts,
                         __global Sum* c, uint m, uint n, Sum beta) {
  if (STORES_BOXES && get_local_id(0) % 32 == 0) acquire_map(&maps->c);
  Turn turn = {0, 0};
  FOR_OWN_TILES(tile, counts) {
    const Corner corner = corner_of_tile(tile, counts.tiles_down, counts.tiles_across);
    const Patch patch = patch_of(c, m, n, corner);
    Sum sums[2 * PAIRS] = {0};
    multiply_tile(sums, ring, &turn, counts.slices, patch, beta);
#if STORES_BOXES
    store_in_boxes(ring, &maps->c, corner, sums);
#else
    store_patch(patch, sums);
#endif
  }
  if (STORES_BOXES) AWAIT_STORED_BOXES(0);
}

// Rows of both operands have `pitch` bytes.
KERNEL void describe(__global Maps* maps, __global const Sum* c, __global const uchar* a_rows,
                     __global const uchar* b_rows, uint m, uint n, uint pitch) {
  describe_matrix(&maps->a, a_rows, m, pitch, pitch, TILE_M);
  describe_matrix(&maps->b, b_rows, n, pitch, pitch, TILE_N);
  if (STORES_BOXES) describe_matrix(&maps->c, c, m, n * sizeof(Sum), n * sizeof(Sum), 16);
}

HAS_HUGE_LOCAL(gemm, Ring)
KERNEL_FOR(3 * WARPGROUP, 1, 1)
void gemm(__global Sum* c, __global const Maps* maps, uint m, uint n, uint pitch, Sum beta) {
  ALONE_ON_COMPUTE_UNIT();
  HUGE_LOCAL(Ring, ring);
  const uint id = get_local_id(0);
  if (id < STAGES) {
    bulk_init(ring->filled + id, 1);
    bulk_init(ring->emptied + id, WARPS);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const Counts counts = {(m + TILE_M - 1) / TILE_M, (n + TILE_N - 1) / TILE_N,
                         (pitch + SLICE_BYTES - 1) / SLICE_BYTES};
  if (shuffle_word(id / WARPGROUP, 0) == 2) {  // the shuffle shows the compiler that a warp agrees
    SHRINK_REGISTERS_TO(40);
    if (id == 2 * WARPGROUP) fill_ring(ring, maps, counts);
  } else {
    GROW_REGISTERS_TO(232);
    empty_ring(ring, maps, counts, c, m, n, beta);
  }
}
