// What the tensor cores' peaks multiply: 64 rows of A by COLUMNS rows of the transpose of B, all of
// ROW_BYTES. Each 128 work-items write a row-major product of their own.
//
// There are two As, which take turns, so that no compiler can let two rounds share a product.
#include "cycles.h"
#include "nvidia_matrix_types.h"

#define ROW_BYTES 128

// Of the warp's 16 rows.
FUNCTION uint first_row() { return (uint)get_local_id(0) / 32 % 4 * 16; }

FUNCTION void store_product(__global Sum* out, const Sum sums[COLUMNS / 2]) {
  out += get_global_id(0) / 32 * 16 * COLUMNS;
  UNROLL for (uint i = 0; i < COLUMNS / 2; ++i) {
    out[row_of_pair(i / 2, COLUMNS / 8) * COLUMNS + column_of_pair(i / 2, COLUMNS / 8) + i % 2] = sums[i];
  }
}
