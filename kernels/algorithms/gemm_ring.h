// A ring in local memory, which one warpgroup fills and the other warps empty. A stage holds a slice of
// both operands, or a part of the old C. All are boxes of swizzled rows of 128 bytes.
//
//   STAGES      in the ring
//   GATHERS     whether the warpgroup copies the operands a word at a time, and not the tensor memory
//               accelerator, which needs aligned rows
//   GATHERS_C   the same for C; it is set if GATHERS is
#include "nvidia_tensor_map.h"

#define SLICE_BYTES BOX_ROW_BYTES
#include "gemm_pieces.h"

#define BOX_COLUMNS (BOX_ROW_BYTES / (uint)sizeof(Sum))

// A tile of C as it lies in memory: the rows of a box, and the boxes side by side.
#define C_BOX_ROWS (C_TRANSPOSED ? TILE_N : TILE_M)
#define C_BOXES (((C_TRANSPOSED ? TILE_M : TILE_N) + BOX_COLUMNS - 1) / BOX_COLUMNS)
#define C_BOXES_IN_A_PART ((TILE_M + TILE_N) / C_BOX_ROWS)
#define C_PARTS ((C_BOXES + C_BOXES_IN_A_PART - 1) / C_BOXES_IN_A_PART)

// The byte at which a box has this word. Columns count from any box to its left.
FUNCTION uint place_in_box(uint row, uint column) {
  const uint byte = column % BOX_COLUMNS * sizeof(Sum);
  return row / 8 * 8 * BOX_ROW_BYTES + swizzled(row % 8, byte / 16, BOX_ROW_BYTES) + byte % 16;
}

typedef struct {
  uchar a[TILE_M * SLICE_BYTES], b[TILE_N * SLICE_BYTES];
} Stage;

typedef struct ALIGNED(1024) {
  Stage stages[STAGES];
  BulkSignal filled[STAGES], emptied[STAGES];
} Ring;

// A barrier must follow.
FUNCTION void prepare_ring(LOCAL_PTR Ring* ring) {
  if (get_local_id(0) == 0) bulk_init_all(ring->filled, STAGES, (GATHERS_C ? WARPGROUP : 0) + (GATHERS ? 0 : 1));
  if (get_local_id(0) == 32) bulk_init_all(ring->emptied, STAGES, WARPS);
}

// A place in the ring. A signal's phase flips with each lap.
typedef struct {
  uint stage, phase;
} Turn;

FUNCTION void advance(Turn* turn) {
  if (++turn->stage < STAGES) return;
  turn->stage = 0;
  turn->phase ^= 1;
}

// A warp holds the stages from `oldest` up to `next`.
typedef struct {
  LOCAL_PTR Ring* ring;
  Turn oldest, next;
} Reader;

FUNCTION LOCAL_PTR const Stage* await_stage(Reader* reader) {
  LOCAL_PTR const Stage* stage = reader->ring->stages + reader->next.stage;
  bulk_wait(reader->ring->filled + reader->next.stage, reader->next.phase);
  advance(&reader->next);
  if (GATHERS && OPERANDS != F64) publish_local_writes();
  sync_lanes();
  return stage;
}

FUNCTION void release_stage(Reader* reader) {
  if (get_local_id(0) % 32 == 0) bulk_arrive(reader->ring->emptied + reader->oldest.stage);
  advance(&reader->oldest);
}

// For one that the lanes have only just read.
FUNCTION void release_stage_after_reads(Reader* reader) {
  publish_local_writes();
  sync_lanes();
  release_stage(reader);
}
