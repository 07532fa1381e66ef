// Transforms of lines of complex values. Beyond the parameters of fft_line.h:
//
//   STRIDE     how far apart a line's values lie: 1 for rows, LENGTH for the columns of a square
//   LINES      neighbouring lines that a group takes: short rows to fill it, or columns so that its
//              accesses are still wide
//   RESIDENT   groups for which a compute unit keeps registers
#include "fft_line.h"

REGISTER_HEAVY KERNEL_FOR(ITEMS * LINES, 1, RESIDENT)
void fft(__global const Complex* in, __global Complex* out, ulong lines,
         __global const Complex* restrict roots, REAL sign, REAL scale) {
  LOCAL Traded room[EXCHANGE_SIZE * LINES];
  const bool are_rows = STRIDE == 1;
  const uint item = get_local_id(0);
  const uint neighbour = LINES == 1 ? 0 : are_rows ? item / ITEMS : item % LINES;
  const uint id = are_rows ? item - neighbour * ITEMS : item / LINES;
  const Exchange exchange = {room + neighbour * (are_rows ? EXCHANGE_SIZE : 1), are_rows ? 1 : LINES};
  const ulong number = get_group_id(0) * LINES + neighbour;
  const bool exists = LINES == 1 || !are_rows || number < lines;
  const ulong start = exists ? number / STRIDE * (LENGTH * STRIDE) + number % STRIDE : (lines - 1) * LENGTH;
  const Line line = {in + start, out + start, STRIDE, exists};
  transform_line(line, id, exchange, roots, sign, scale);
}
