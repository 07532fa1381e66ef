// A matrix in compressed sparse rows: row r has the entries from offsets[r] up to offsets[r + 1].
#include "counted.h"
#include "nvidia_sparse.h"

#define CSR_PARAMETERS \
  uint rows, __global const uint* restrict offsets, __global const uint* restrict columns, __global const REAL* restrict values

// Each row is `weight` steps longer than it has entries. This counts the rows that end within `steps`.
FUNCTION uint rows_within(uint steps, uint weight, uint rows, __global const uint* offsets) {
  uint low = 0, high = rows;
  while (low < high) {
    const uint middle = low + (high - low + 1) / 2;
    if (offsets[middle] + middle * weight <= steps) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

FUNCTION uint row_of_entry(uint entry, uint rows, __global const uint* offsets) {
  return rows_within(entry, 0, rows, offsets);
}
