// C = A B + beta C on the tensor cores of compute capability 9.0. A group stays on its compute unit
// and takes piece after piece. One warpgroup fills a ring of slices, and the others multiply them: by
// wgmma, or in f64 by mma.sync.
//
//   OPERANDS           the type of A and B
//   TILE_M, TILE_N     rows and columns of C for a group
//   PATCH_M, PATCH_N   those for a warp, of which a tile has 4, 8 or 12
//
// The headers have the other parameters.
#include "gemm_feed.h"
#include "gemm_update.h"
#include "huge_local.h"
#if OPERANDS == F64
#include "gemm_dmma.h"
#else
#include "gemm_wgmma.h"
#endif

#define MULTIPLIERS (32 * WARPS)
#define STORES_BOXES (HAS_OUTBOXES && !GATHERS_C)

typedef struct {
  Ring ring;
  Outbox outboxes[HAS_OUTBOXES ? WARPS : 1];
} Room;

typedef struct {
  __global Sum* c;
  __global const TensorMap* map;
  __global uint* gates;
  uint m, n;
  Sum beta;
} Result;

FUNCTION void work_on_piece(LOCAL_PTR Room* room, Reader* reader, Result result, Piece piece, uint splits) {
  const uint warp = own_warp();
  __global uint* gate = result.gates + piece.tile * WARPS + warp;
  Sum sums[2 * PAIRS] = {0};
  if (leads(piece)) {
    add_old_c(sums, reader, result.beta - 1);
    open_gate(gate, splits);
  }
  multiply_slices(sums, reader, piece.slices);
  if (!piece.is_split) add_old_c(sums, reader, result.beta);
  if (piece.first_slice != 0) pass_gate(gate, splits);

  // The shuffles stop the compiler from keeping an address for every sum from piece to piece.
  const uint m = shuffle_word(result.m, 0), n = shuffle_word(result.n, 0);
  const Patch patch = patch_of(result.c, m, n, piece.corner);
  send_boxes(room->outboxes + (HAS_OUTBOXES ? warp : 0), result.map, piece, patch, sums);
  if (piece.is_split) {
    add_to_patch(patch, sums, OUTBOXES * PAIRS_IN_AN_OUTBOX);
  } else {
    store_patch(patch, sums, OUTBOXES * PAIRS_IN_AN_OUTBOX);
  }
}

// One work-item makes the maps.
KERNEL void describe(__global Maps* maps, __global const Sum* c, __global const uchar* a, __global const uchar* b,
                     uint m, uint n, uint row_bytes) {
  const Matrices all = matrices_of(a, b, c, maps, m, n, row_bytes);
  describe_boxes(&maps->a, all.a);
  describe_boxes(&maps->b, all.b);
  describe_boxes(&maps->old_c, all.c);
  if (STORES_BOXES) {
    describe_matrix(&maps->new_c, c, m, all.c.row_bytes, all.c.row_bytes, 16);
    describe_numbers(&maps->new_c, n, OPERANDS != I8);
  }
}

// The rows of both operands have `row_bytes` along k. `gates` are zeros, before and after.
// `splits` is at most the number of slices.
HAS_HUGE_LOCAL(gemm, Room)
KERNEL_FOR(MULTIPLIERS + WARPGROUP, 1, 1)
void gemm(__global Sum* c, __global const uchar* a, __global const uchar* b, __global const Maps* maps,
          __global uint* gates, uint m, uint n, uint row_bytes, uint split_tiles, uint splits, Sum beta) {
  ALONE_ON_COMPUTE_UNIT();
  HUGE_LOCAL(Room, room);
  const uint id = get_local_id(0);
  const Matrices all = matrices_of(a, b, c, maps, m, n, row_bytes);
  if (id == MULTIPLIERS) {
    acquire_boxes(all.a);
    acquire_boxes(all.b);
    acquire_boxes(all.c);
    if (STORES_BOXES) acquire_map(&maps->new_c);
  }
  prepare_ring(&room->ring);
  const Division division = division_of(m, n, row_bytes, split_tiles, splits);
  barrier(CLK_LOCAL_MEM_FENCE);

  if (own_warp() >= WARPS) {
    if (WARPS == 8 && GATHERS_C) SHRINK_REGISTERS_TO(56);
    if (WARPS == 8 && !GATHERS_C) SHRINK_REGISTERS_TO(40);
    fill_ring(&room->ring, all, division);
  } else {
    if (WARPS == 8 && GATHERS_C) GROW_REGISTERS_TO(224);
    if (WARPS == 8 && !GATHERS_C) GROW_REGISTERS_TO(232);
    Reader reader = {&room->ring, {0, 0}, {0, 0}};
    const Result result = {c, &maps->new_c, gates, m, n, beta};
    FOR_OWN_PIECES(number, division) work_on_piece(room, &reader, result, piece_of(number, division), splits);
    if (STORES_BOXES) AWAIT_STORED_BOXES(0);
  }
}
