// The tensor cores want both operands as rows along k, each a multiple of 16 bytes long. These
// kernels copy a matrix that is not like that.
//
//   BITS         an unsigned type as large as an element
//   WORD_BITS    one of at least 4 bytes
#define SIDE 64
#define ROWS_AT_ONCE 4

#define IN_A_WORD (sizeof(WORD_BITS) / sizeof(BITS))

// A group of SIDE by ROWS_AT_ONCE takes SIDE words from each of SIDE rows of the copy, which has
// `rows` rows of `pitch` elements. Zeros follow the first k of each.
FUNCTION void pad_square(__global WORD_BITS* copy, __global const BITS* matrix, uint rows, uint k,
                         uint pitch, uint first_row) {
  const uint depth = (uint)get_global_id(0) * IN_A_WORD;
  if (depth >= pitch) return;
  WORD_BITS words[SIDE / ROWS_AT_ONCE] = {0};
  UNROLL for (uint i = 0; i < SIDE / ROWS_AT_ONCE; ++i) {
    const uint row = first_row + i * ROWS_AT_ONCE + (uint)get_local_id(1);
    UNROLL for (uint j = 0; j < IN_A_WORD; ++j) {
      const WORD_BITS element = row < rows && depth + j < k ? matrix[(size_t)row * k + depth + j] : 0;
      words[i] |= element << 8 * sizeof(BITS) * j;
    }
  }
  UNROLL for (uint i = 0; i < SIDE / ROWS_AT_ONCE; ++i) {
    const uint row = first_row + i * ROWS_AT_ONCE + (uint)get_local_id(1);
    if (row < rows) copy[((size_t)row * pitch + depth) / IN_A_WORD] = words[i];
  }
}

// One launch pads both, which matters for a small product. Dimension 1 runs down A and then B.
KERNEL_FOR(SIDE, ROWS_AT_ONCE, 0)
void pad(__global WORD_BITS* restrict a_copy, __global WORD_BITS* restrict b_copy,
         __global const BITS* restrict a, __global const BITS* restrict b, uint m, uint n, uint k, uint pitch) {
  const uint row = (uint)get_group_id(1) * SIDE, first_of_b = (m + SIDE - 1) / SIDE * SIDE;
  const bool is_a = row < first_of_b;
  pad_square(is_a ? a_copy : b_copy, is_a ? a : b, is_a ? m : n, k, pitch, is_a ? row : row - first_of_b);
}

// The same from a matrix of k rows, with a square of elements for a group.
KERNEL_FOR(SIDE, ROWS_AT_ONCE, 0)
void transpose(__global BITS* restrict copy, __global const BITS* restrict matrix, uint rows, uint k,
               uint pitch) {
  LOCAL BITS square[SIDE][SIDE + 1];
  const size_t first_depth = get_group_id(0) * SIDE, first_row = get_group_id(1) * SIDE;
  const uint x = get_local_id(0), y = get_local_id(1);
  UNROLL for (uint i = 0; i < SIDE; i += ROWS_AT_ONCE) {
    const size_t depth = first_depth + i + y, row = first_row + x;
    square[i + y][x] = depth < k && row < rows ? matrix[depth * rows + row] : 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (uint i = 0; i < SIDE; i += ROWS_AT_ONCE) {
    const size_t depth = first_depth + x, row = first_row + i + y;
    if (row < rows && depth < pitch) copy[row * pitch + depth] = square[x][i + y];
  }
}
