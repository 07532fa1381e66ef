// y = Ax with a work-item for each row.
#include "csr.h"
#include "random.h"
#include "patterns.h"

KERNEL void spmv_scalar(__global REAL* restrict y, CSR_PARAMETERS, __global const REAL* restrict x) {
  const uint row = get_global_id(0);
  if (row >= rows) return;
  REAL sum = 0;
  for (uint e = offsets[row]; e < offsets[row + 1]; ++e) sum += values[e] * x[columns[e]];
  y[row] = sum;
}

// Gives a built-in matrix its values, for every variant.
KERNEL void set_values(COUNTED_PARAMETERS, uint rows, __global const uint* offsets, __global const uint* columns,
                       __global REAL* values) {
  TAKE_INDEX(e);
  values[e] = entry_value(row_of_entry(e, rows, offsets), columns[e]);
}
