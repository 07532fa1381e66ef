// Transforms of squares of 512 by 512 in one launch. The groups for a square's columns come a few
// squares after those for its rows, while their input is still in the cache, so the data crosses
// the device's memory once and not twice.
//
//   LINES   rows or columns for a group
//   LAG     squares by which the columns follow the rows
#define LENGTH 512
#define IN_HALVES 0
#include "fft_line.h"
#define NOTICE_BITS 32
#include "lookback_board.h"

#define PARTS (LENGTH / LINES)

// `parts_done` starts as zeros: a count for each square, and one of the groups that started.
KERNEL_FOR(ITEMS * LINES, 1, 2)
void fft_squares(__global const Complex* in, __global Complex* out, __global uint* parts_done,
                 uint squares, __global const Complex* restrict roots, REAL sign, REAL scale) {
  LOCAL Complex room[EXCHANGE_SIZE * LINES];
  LOCAL uint taken;
  const uint id = get_local_id(0), group = take_tile(parts_done + squares, &taken);
  const bool has_rows = group % 2 == 0;
  const uint first_line = group / 2 % PARTS * LINES;
  const uint square = group / 2 / PARTS - (has_rows ? 0 : LAG);
  if (square >= squares) return;  // also those before the first
  const ulong corner = (ulong)square * LENGTH * LENGTH;

  if (has_rows) {
    const ulong start = corner + (first_line + id / ITEMS) * LENGTH;
    const Line row = {in + start, out + start, 1, true};
    const Exchange exchange = {room + id / ITEMS * EXCHANGE_SIZE, 1};
    transform_line(row, id % ITEMS, exchange, roots, sign, scale);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (id == 0) count_after_writes(parts_done + square);
  } else {
    if (id == 0) await_count(parts_done + square, PARTS);
    barrier(CLK_GLOBAL_MEM_FENCE);
    const ulong start = corner + first_line + id % LINES;
    const Line column = {out + start, out + start, LENGTH, true};
    const Exchange exchange = {room + id % LINES, LINES};
    transform_line(column, id / LINES, exchange, roots, sign, scale);
  }
}
