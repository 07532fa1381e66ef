// A warp's work on the slices of a piece in f64, by mma.sync. It reads B in either layout.
#include "gemm_ring.h"
#include "nvidia_mma.h"

#define STEPS (SLICE_BYTES / STEP_BYTES)

// This lane's operands for one step along k.
typedef struct {
  double a[BLOCKS_DOWN][2], b[BLOCKS_ACROSS];
} Fragments;

// Where in a stage this lane has its first element of A, and of an even and an odd block of B.
typedef struct {
  uint a, b[2];
} Offsets;

// The steps may take a slice's 16 depths in any order. This one keeps the lanes in different banks,
// whether the rows of a box run along k or across it. Step s takes `depth` ^ 2s.
FUNCTION Offsets own_offsets() {
  const uint g = (uint)get_local_id(0) % 32 / 4, t = (uint)get_local_id(0) % 4;
  const uint depth = 2 * (t + t / 2 * 4) + t % 2;
  const Corner patch = corner_of_patch();
  Offsets offsets = {pinned(place_in_box(patch.row + g, depth)), {0, 0}};
  UNROLL for (uint j = 0; j < 2; ++j) {
    const uint column = patch.column + 8 * j + g;
    const uint in_b = B_TRANSPOSED ? place_in_box(column, depth) : place_in_box(column / 16 * 16 + depth, column);
    offsets.b[j] = pinned(TILE_M * SLICE_BYTES + in_b);
  }
  return offsets;
}

FUNCTION double element_at(uint address, uint rows_down) {
  return *(LOCAL_PTR const double*)((LOCAL_PTR const uchar*)LOCAL_POINTER(address) + rows_down * BOX_ROW_BYTES);
}

// Through the swizzle, a step flips bits of an address: those of the chunk, and across k of the row too.
FUNCTION void load_fragments(Fragments* to, LOCAL_PTR const Stage* slice, Offsets offsets, uint step) {
  const uint a_flip = step * 16, b_flip = B_TRANSPOSED ? a_flip : 2 * step * (BOX_ROW_BYTES + 16);
  const uint start = LOCAL_ADDRESS(slice);
  UNROLL for (uint i = 0; i < 2 * BLOCKS_DOWN; ++i) to->a[i / 2][i % 2] = element_at((start + offsets.a) ^ a_flip, 8 * i);
  UNROLL for (uint j = 0; j < BLOCKS_ACROSS; ++j) to->b[j] = element_at((start + offsets.b[j % 2]) ^ b_flip, j / 2 * 16);
}

FUNCTION void multiply_fragments(Sum sums[2 * PAIRS], const Fragments* from) {
  UNROLL for (uint j = 0; j < BLOCKS_ACROSS; ++j) {
    UNROLL for (uint i = 0; i < BLOCKS_DOWN; ++i) mma_16x8(sums + 4 * (i * BLOCKS_ACROSS + j), from->a[i], from->b + j);
  }
}

// All steps of a slice but the last, whose fragments are left in `fragments[1]`.
FUNCTION void multiply_early_steps(Sum sums[2 * PAIRS], Fragments fragments[2], LOCAL_PTR const Stage* slice, Offsets offsets) {
  UNROLL for (uint step = 1; step < STEPS; ++step) {
    load_fragments(fragments + step % 2, slice, offsets, step);
    multiply_fragments(sums, fragments + (step - 1) % 2);
  }
}

// Fragments are read a step ahead, also from one slice to the next.
FUNCTION void multiply_slices(Sum sums[2 * PAIRS], Reader* reader, uint count) {
  const Offsets offsets = own_offsets();
  Fragments fragments[2];
  LOCAL_PTR const Stage* slice = await_stage(reader);
  load_fragments(fragments, slice, offsets, 0);
  UNROLL_BY(1) for (uint taken = 1;; ++taken) {
    multiply_early_steps(sums, fragments, slice, offsets);
    if (taken == count) break;
    if (taken > 1) release_stage(reader);  // the slice before this one, whose fragments are used up
    slice = await_stage(reader);
    load_fragments(fragments, slice, offsets, 0);
    multiply_fragments(sums, fragments + 1);
  }
  multiply_fragments(sums, fragments + 1);
  release_stage_after_reads(reader);
  if (count > 1) release_stage(reader);
}
