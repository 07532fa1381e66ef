// The warpgroup that keeps the ring full. Beyond the parameters of gemm_ring.h:
//
//   B_TRANSPOSED   whether the array holds the transpose of B. It may be 0 only in f64
//   PREFETCHES     whether the old C is sent for ahead of its turn, which pays for a large tile
#include "gemm_ring.h"
#include "nvidia_async_copy.h"

// The accelerator is several times slower at rows that the matrix lacks, so the last box has a map of
// its own without them. What is left in their place reaches only sums that are not stored.
typedef struct {
  TensorMap whole, last;
} BoxMaps;

typedef struct {
  BoxMaps a, b, old_c;
  TensorMap new_c;
} Maps;

typedef struct {
  __global const Sum* words;  // a word is as large as a sum
  __global const BoxMaps* maps;
  uint rows, row_bytes, box_rows;
  bool pads;  // whether the rows that it lacks must read as zeros after all
  bool is_gathered;
} Matrix;

typedef struct {
  Matrix a, b, c;
} Matrices;

FUNCTION Matrices matrices_of(__global const void* a, __global const void* b, __global const void* c,
                              __global const Maps* maps, uint m, uint n, uint row_bytes) {
  const uint size = sizeof(Sum);
  const Matrices all = {
      {(__global const Sum*)a, &maps->a, m, row_bytes, TILE_M, false, GATHERS},
      {(__global const Sum*)b, &maps->b, B_TRANSPOSED ? n : row_bytes / size, B_TRANSPOSED ? row_bytes : n * size,
       B_TRANSPOSED ? TILE_N : SLICE_BYTES / size, !B_TRANSPOSED, GATHERS},
      {(__global const Sum*)c, &maps->old_c, C_TRANSPOSED ? n : m, (C_TRANSPOSED ? m : n) * size, C_BOX_ROWS, false, GATHERS_C}};
  return all;
}

FUNCTION uint rows_of_box(Matrix matrix, uint row) {
  return matrix.pads ? matrix.box_rows : min(matrix.box_rows, matrix.rows - row);
}

FUNCTION __global const TensorMap* map_of_box(Matrix matrix, uint row) {
  return rows_of_box(matrix, row) == matrix.box_rows ? &matrix.maps->whole : &matrix.maps->last;
}

FUNCTION void describe_boxes(__global BoxMaps* maps, Matrix matrix) {
  if (matrix.is_gathered) return;
  const uint last_rows = (matrix.rows - 1) % matrix.box_rows + 1;
  describe_matrix(&maps->whole, matrix.words, matrix.rows, matrix.row_bytes, matrix.row_bytes, matrix.box_rows);
  describe_matrix(&maps->last, matrix.words, matrix.rows, matrix.row_bytes, matrix.row_bytes, last_rows);
}

FUNCTION void acquire_boxes(Matrix matrix) {
  if (matrix.is_gathered) return;
  acquire_map(&matrix.maps->whole);
  if (matrix.rows % matrix.box_rows != 0) acquire_map(&matrix.maps->last);
}

// A stage on its way.
typedef struct {
  LOCAL_PTR Ring* ring;
  Turn turn;
  bool drives;  // whether this is the work-item that tells the accelerator
  uint bytes;   // that are expected of it
} Writer;

FUNCTION LOCAL_PTR uchar* start_stage(Writer* writer) {
  bulk_wait(writer->ring->emptied + writer->turn.stage, writer->turn.phase ^ 1);  // passes at once in the first lap
  writer->bytes = 0;
  return (LOCAL_PTR uchar*)(writer->ring->stages + writer->turn.stage);
}

FUNCTION void end_stage(Writer* writer) {
  LOCAL_PTR BulkSignal* filled = writer->ring->filled + writer->turn.stage;
  if (GATHERS_C) arrive_after_copies(filled);
  if (!GATHERS && writer->drives) bulk_expect(filled, writer->bytes);
  advance(&writer->turn);
}

#define ROWS_IN_A_PASS (WARPGROUP / BOX_COLUMNS)

FUNCTION void gather_box(LOCAL_PTR uchar* to, Matrix matrix, uint row, uint byte) {
  const uint id = (uint)get_local_id(0) % WARPGROUP, own_row = id / BOX_COLUMNS, column = id % BOX_COLUMNS;
  const uint pitch = matrix.row_bytes / sizeof(Sum), word = byte / sizeof(Sum) + column;
  const int rows_left = word < pitch ? (int)matrix.rows - (int)(row + own_row) : 0;
  __global const Sum* from = matrix.words + (size_t)(row + own_row) * pitch + word;
  UNROLL_BY(8) for (int first = 0; first < (int)matrix.box_rows; first += 8, to += 8 * BOX_ROW_BYTES) {
    UNROLL for (int i = 0; i < 8; i += ROWS_IN_A_PASS, from += ROWS_IN_A_PASS * pitch) {
      START_WORD_COPY(to + place_in_box(own_row + i, column), from, first + i < rows_left);
    }
  }
}

FUNCTION void start_box(Writer* writer, LOCAL_PTR uchar* to, Matrix matrix, uint row, uint byte) {
  if (matrix.is_gathered) return gather_box(to, matrix, row, byte);
  if (writer->drives) load_box(to, map_of_box(matrix, row), row, byte, writer->ring->filled + writer->turn.stage);
  writer->bytes += rows_of_box(matrix, row) * BOX_ROW_BYTES;
}

// Boxes that lie side by side, as far as the matrix goes.
FUNCTION void start_boxes(Writer* writer, LOCAL_PTR uchar* to, Matrix matrix, uint row, uint byte, uint count) {
  UNROLL_BY(2) for (uint i = 0; i < count; ++i, byte += BOX_ROW_BYTES, to += matrix.box_rows * BOX_ROW_BYTES) {
    if (byte < matrix.row_bytes) start_box(writer, to, matrix, row, byte);
  }
}

FUNCTION void send_slice(Writer* writer, Matrices all, Corner tile, uint slice) {
  LOCAL_PTR uchar* to = start_stage(writer);
  start_box(writer, to, all.a, tile.row, slice * SLICE_BYTES);
  to += TILE_M * SLICE_BYTES;
  if (B_TRANSPOSED) {
    start_box(writer, to, all.b, tile.column, slice * SLICE_BYTES);
  } else {
    start_boxes(writer, to, all.b, slice * all.b.box_rows, tile.column * sizeof(Sum), TILE_N / BOX_COLUMNS);
  }
  end_stage(writer);
}

// Where a tile starts in the array of C: the row, and the byte in it.
FUNCTION Corner corner_in_c(Corner tile) {
  const Corner corner = {C_TRANSPOSED ? tile.column : tile.row, (C_TRANSPOSED ? tile.row : tile.column) * (uint)sizeof(Sum)};
  return corner;
}

FUNCTION void send_old_c(Writer* writer, Matrix c, Corner corner) {
  UNROLL_BY(1) for (uint box = 0; box < C_BOXES; box += C_BOXES_IN_A_PART) {
    start_boxes(writer, start_stage(writer), c, corner.row, corner.column + box * BOX_ROW_BYTES,
                min((uint)C_BOXES - box, (uint)C_BOXES_IN_A_PART));
    end_stage(writer);
  }
}

// A box with every other one of the last slices, so that memory does not get all groups' at once.
FUNCTION void prefetch_old_c(Matrix c, Corner corner, uint slices_left) {
  const uint box = slices_left / 2 - 1, byte = corner.column + box * BOX_ROW_BYTES;
  if (slices_left % 2 == 0 && box < C_BOXES && byte < c.row_bytes) prefetch_box(map_of_box(c, corner.row), corner.row, byte);
}

// A whole tile's old C follows its slices. A split one's comes first, since other groups wait for that.
FUNCTION void fill_ring(LOCAL_PTR Ring* ring, Matrices all, Division division) {
  const bool drives = own_warp() == WARPS && is_elected();
  if (!GATHERS_C && !drives) return;
  Writer writer = {ring, {0, 0}, drives, 0};
  FOR_OWN_PIECES(number, division) {
    const Piece piece = piece_of(number, division);
    const Corner in_c = corner_in_c(piece.corner);
    if (leads(piece)) send_old_c(&writer, all.c, in_c);
    UNROLL_BY(1) for (uint i = 0; i < piece.slices; ++i) {
      send_slice(&writer, all, piece.corner, piece.first_slice + i);
      if (PREFETCHES && !piece.is_split) prefetch_old_c(all.c, in_c, piece.slices - i);
    }
    if (!piece.is_split) send_old_c(&writer, all.c, in_c);
  }
  if (GATHERS_C) finish_chunk_copies();
}
