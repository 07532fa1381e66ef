// y = Ax in sliced ELLPACK, for rows of about one length near the diagonal. Every row is padded to
// `width` entries, and those of SLICE rows are interleaved. An entry has its distance from the
// diagonal in place of its column.
//
//   DISTANCE   short, or int where that is too small
//   SLICE      rows that are interleaved
#include "csr.h"

FUNCTION size_t start_of_row(uint row, uint width) { return (size_t)(row / SLICE) * SLICE * width + row % SLICE; }

KERNEL void convert(COUNTED_PARAMETERS, __global DISTANCE* distances, __global REAL* padded, uint width, CSR_PARAMETERS) {
  TAKE_INDEX(row);
  const size_t start = start_of_row(row, width);
  for (uint k = 0; k < width; ++k) {
    const uint e = offsets[row] + k;
    const bool is_entry = e < offsets[row + 1];
    distances[start + k * SLICE] = is_entry ? (int)columns[e] - (int)row : 0;
    padded[start + k * SLICE] = is_entry ? values[e] : 0;
  }
}

#define AHEAD (SLICE == 1 ? 1 : 8)  // entries that a work-item loads together

KERNEL void multiply(__global REAL* restrict y, uint rows, __global const DISTANCE* restrict distances,
                     __global const REAL* restrict padded, uint width, __global const REAL* restrict x) {
  const uint row = get_global_id(0);
  if (row >= rows) return;
  distances += start_of_row(row, width);
  padded += start_of_row(row, width);
  REAL sum = 0;
  for (uint k = 0; k < width; k += AHEAD) {
    int distance[AHEAD];
    REAL value[AHEAD];
    UNROLL for (uint i = 0; i < AHEAD; ++i) {
      distance[i] = k + i < width ? distances[(k + i) * SLICE] : 0;
      value[i] = k + i < width ? padded[(k + i) * SLICE] : 0;
    }
    UNROLL for (uint i = 0; i < AHEAD; ++i) sum += value[i] * x[(int)row + distance[i]];
  }
  y[row] = sum;
}
