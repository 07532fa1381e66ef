// How a warp's sums meet the old C, and leave for the new.
//
//   HAS_OUTBOXES   whether they leave through local memory, for which a patch must be 16 whole rows of
//                  the tile. From there the tensor memory accelerator takes them, unless C is gathered
#include "gemm_ring.h"
#include "nvidia_global_memory.h"

#define OUTBOXES (HAS_OUTBOXES ? PATCH_N / BOX_COLUMNS : 0)
#define PAIRS_IN_AN_OUTBOX (2 * BOX_COLUMNS / 8)

typedef struct {
  uchar sides[2][16 * BOX_ROW_BYTES];
} Outbox;

// sums += factor C, from the next stages of the ring.
FUNCTION void add_old_c(Sum sums[2 * PAIRS], Reader* reader, Sum factor) {
  const Corner patch = corner_of_patch();
  UNROLL for (uint part = 0; part < C_PARTS; ++part) {
    LOCAL_PTR const uchar* boxes = (LOCAL_PTR const uchar*)await_stage(reader);
    UNROLL for (uint pair = 0; pair < PAIRS; ++pair) {
      const uint row = patch.row + row_of_pair(pair, BLOCKS_ACROSS), column = patch.column + column_of_pair(pair, BLOCKS_ACROSS);
      // Whole blocks lie in one box, so this leaves out the lane's place in them.
      const uint across = C_TRANSPOSED ? patch.row : patch.column + pair / 2 % BLOCKS_ACROSS * 8;
      const uint box = across / BOX_COLUMNS - part * C_BOXES_IN_A_PART;
      if (C_PARTS > 1 && box >= C_BOXES_IN_A_PART) continue;
      LOCAL_PTR const uchar* rows = boxes + box * C_BOX_ROWS * BOX_ROW_BYTES;
      Pair old;
      if (C_TRANSPOSED) {
        old.left = *(LOCAL_PTR const Sum*)(rows + place_in_box(column, row));
        old.right = *(LOCAL_PTR const Sum*)(rows + place_in_box(column + 1, row));
      } else {
        old = *(LOCAL_PTR const Pair*)(rows + place_in_box(row, column));
      }
      add_to_pair(sums, pair, factor, old);
    }
    release_stage_after_reads(reader);
  }
}

// The pieces of a split tile all add to C. The first brings (beta - 1) C along, so the others must
// not add until it has read that. Each patch has a gate for this, which the last to pass shuts again.
FUNCTION void open_gate(__global uint* gate, uint splits) {
  if (get_local_id(0) % 32 == 0) count_around(gate, splits);
}

FUNCTION void pass_gate(__global uint* gate, uint splits) {
  await_count(gate, 1);
  sync_lanes();
  if (get_local_id(0) % 32 == 0) count_around(gate, splits);
}

// As `store_patch`, but it adds.
FUNCTION void add_to_patch(Patch patch, const Sum sums[2 * PAIRS], uint first) {
  UNROLL for (uint pair = first; pair < PAIRS; ++pair) {
#if OPERANDS == F64
    // An atomic instruction costs by the sectors that it touches, so the lanes trade to fill one each.
    const uint lane = (uint)get_local_id(0) % 32;
    const bool is_upper = lane % 4 >= 2;
    const ulong given = as_ulong(is_upper ? sums[2 * pair] : sums[2 * pair + 1]);
    const Sum got = as_double((ulong)shuffle_word((uint)(given >> 32), lane ^ 2) << 32 | shuffle_word((uint)given, lane ^ 2));
    const int row = row_of_pair(pair, BLOCKS_ACROSS), column = column_of_pair(pair, BLOCKS_ACROSS) - (is_upper ? 3 : 0);
    __global Sum* to = patch.first + offset_in_c(row, column, patch.pitch);
    add_atomically(to, is_upper ? got : sums[2 * pair], row < patch.rows && column < patch.columns);
    add_atomically(to + 4, is_upper ? sums[2 * pair + 1] : got, row < patch.rows && column + 4 < patch.columns);
#else
    const Place place = place_of_pair(patch, pair);
    add_atomically(place.left, sums[2 * pair], place.has_left);
    add_atomically(place.right, sums[2 * pair + 1], place.has_right);
#endif
  }
}

// Row by row, so that the lanes write whole sectors wherever the rows of C start.
FUNCTION void write_box(Patch patch, uint box, LOCAL_PTR const uchar* from, bool adds) {
  const uint lane = (uint)get_local_id(0) % 32, column = box * BOX_COLUMNS + lane;
  const int rows = (int)column < patch.columns ? patch.rows : 0;
  Sum values[16];
  UNROLL for (int row = 0; row < 16; ++row) values[row] = *(LOCAL_PTR const Sum*)(from + place_in_box(row, lane));
  __global Sum* to = patch.first + column;
  if (adds) {
    UNROLL for (int row = 0; row < 16; ++row) add_atomically(to + (size_t)row * patch.pitch, values[row], row < rows);
  } else {
    UNROLL for (int row = 0; row < 16; ++row) {
      if (row < rows) to[(size_t)row * patch.pitch] = values[row];
    }
  }
}

// The warp fills one side of its outbox while the other leaves.
FUNCTION void send_box(uint box, LOCAL_PTR Outbox* outbox, __global const TensorMap* c, Piece piece, Patch patch,
                       const Sum sums[2 * PAIRS]) {
  if (box >= OUTBOXES || patch.rows <= 0 || patch.columns <= (int)(box * BOX_COLUMNS)) return;
  const bool is_sender = !GATHERS_C && is_elected();
  LOCAL_PTR uchar* side = outbox->sides[box % 2];
  if (is_sender && box == 0) AWAIT_STORED_BOXES(0);
  if (is_sender && box > 1) AWAIT_STORED_BOXES(1);
  sync_lanes();
  UNROLL for (uint pair = 0; pair < PAIRS_IN_AN_OUTBOX; ++pair) {
    const uint i = 2 * (box * PAIRS_IN_AN_OUTBOX + pair);
    const Pair values = {sums[i], sums[i + 1]};
    *(LOCAL_PTR Pair*)(side + place_in_box(row_of_pair(pair, BLOCKS_ACROSS), column_of_pair(pair, BLOCKS_ACROSS))) = values;
  }
  if (!GATHERS_C) publish_local_writes();
  sync_lanes();
  if (GATHERS_C) return write_box(patch, box, side, piece.is_split);
  const uint row = piece.corner.row + corner_of_patch().row, column = piece.corner.column + box * BOX_COLUMNS;
  if (is_sender && piece.is_split) add_box(c, row, column, side);
  if (is_sender && !piece.is_split) store_box(c, row, column, side);
}

// What makes no whole box stays behind. NVIDIA's OpenCL compiler does not always unroll these as a
// loop, and then keeps the sums in memory.
FUNCTION void send_boxes(LOCAL_PTR Outbox* outbox, __global const TensorMap* c, Piece piece, Patch patch,
                         const Sum sums[2 * PAIRS]) {
#define SEND(box) send_box(box, outbox, c, piece, patch, sums)
  SEND(0), SEND(1), SEND(2), SEND(3), SEND(4), SEND(5), SEND(6), SEND(7);
}
