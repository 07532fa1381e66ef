// A transform of a line on a GPU. Work-items hold the items of fft_rounds.h, and trade their values
// through local memory between rounds. Beyond that file's parameters:
//
//   IN_HALVES   whether real and imaginary parts are traded in turn, for want of local memory
#define LANES 1
#include "fft_rounds.h"

// Multiplies values[k] by root^k.
FUNCTION void twiddle(Complex* values, Complex root) {
  Complex powers[8];
  powers[1] = root;
  UNROLL for (int k = 2; k < 8; ++k) powers[k] = times(powers[k / 2], powers[k - k / 2]);
  UNROLL for (int k = 1; k < 8; ++k) values[k] = times(values[k], powers[k]);
}

#if IN_HALVES
typedef REAL Traded;
#else
typedef Complex Traded;
#endif
#define EXCHANGE_SIZE (LENGTH + LENGTH / 8)

// Local memory for one line, among `lines` neighbours that are interleaved there.
typedef struct {
  LOCAL_PTR Traded* first;
  uint lines;
} Exchange;

// With gaps such that neither side of a trade has bank conflicts. They cost no arithmetic for each
// value, since padded(a + b) = padded(a) + padded(b) where this file needs it.
FUNCTION uint padded(Exchange exchange, uint place, uint span) {
  const uint in_all_banks = exchange.lines == 1 && sizeof(Traded) == 8 ? 16 : 8;
  if (span < in_all_banks) place += place / (span == 1 ? in_all_banks : 8 * span) * span;
  return place * exchange.lines;
}

FUNCTION void trade(Complex values[8], Exchange exchange, uint id, uint span) {
  LOCAL_PTR Traded* to = exchange.first + padded(exchange, first_place(id, span), span);
  LOCAL_PTR const Traded* from = exchange.first + padded(exchange, id, span);
  UNROLL for (int part = 0; part < 1 + IN_HALVES; ++part) {
    if (span > 1 || part > 0) barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int k = 0; k < 8; ++k) to[padded(exchange, k * span, span)] = LANE(Traded, values[k], part);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int k = 0; k < 8; ++k) LANE(Traded, values[k], part) = from[padded(exchange, k * ITEMS, span)];
  }
}

// `root` is this round's, and becomes the next one's.
FUNCTION void inner_round(Complex values[8], Complex* root, __global const Complex* roots, Exchange exchange,
                          uint id, uint span) {
  transform8(values);
  twiddle(values, *root);
  *root = roots[id / (8 * span) * (8 * span)];
  trade(values, exchange, id, span);
}

// A line whose values lie `stride` apart. `in` and `out` may be the same. The work-items of a line
// that does not exist only keep the others company at the barriers.
typedef struct {
  __global const Complex* in;
  __global Complex* out;
  uint stride;
  bool exists;
} Line;

// Work-item `id` of the line's ITEMS does its part. roots[k] = exp(-2 pi i k / LENGTH), for k below ITEMS.
FUNCTION void transform_line(Line line, uint id, Exchange exchange, __global const Complex* roots, REAL sign,
                             REAL scale) {
  __global const Complex* in = line.in + id * line.stride;
  __global Complex* out = line.out + id * line.stride;
  const uint step = ITEMS * line.stride;

  Complex values[8];
  UNROLL for (int k = 0; k < 8; ++k) values[k] = in[k * step];
  Complex root = roots[id];
  UNROLL for (int k = 0; k < 8; ++k) values[k].im *= sign;
  inner_round(values, &root, roots, exchange, id, 1);
  if (LENGTH > 64) inner_round(values, &root, roots, exchange, id, 8);
  if (LENGTH > 512) inner_round(values, &root, roots, exchange, id, 64);
  last_round(values);
  UNROLL for (int k = 0; k < 8; ++k) {
    if (line.exists) out[k * step] = make_complex(values[k].re * scale, values[k].im * (scale * sign));
  }
}
