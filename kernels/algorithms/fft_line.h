// A transform of a line of complex values, in Stockham's order: rounds of radix 8, and a last one of
// radix 2, 4 or 8. A work-item holds eight values, and trades them through local memory between rounds.
//
//   REAL        float or double
//   LENGTH      values in a line: a power of two from 64 to 4096
//   LANES       neighbours in memory that a work-item transforms together, in SIMD registers
//   IN_HALVES   whether real and imaginary parts are traded in turn, for want of local memory
#include "cpu_prefetch.h"
#include "lanes.h"

#define ITEMS (LENGTH / 8)
#define LAST_RADIX (LENGTH / (LENGTH > 512 ? 512 : LENGTH > 64 ? 64 : 8))

typedef struct ALIGNED(2 * sizeof(Lanes)) {
  Lanes re, im;
} Complex;

typedef struct ALIGNED(2 * sizeof(REAL)) {
  REAL re, im;
} Root;

FUNCTION Complex make_complex(Lanes re, Lanes im) {
  Complex z = {re, im};
  return z;
}
FUNCTION Complex in_every_lane(Root root) { return make_complex(root.re, root.im); }

// Memory has real and imaginary parts in turn, and a Complex has all its real parts first.
FUNCTION Complex unzipped(Complex z) {
  unzip(&z.re, &z.im);
  return z;
}
FUNCTION Complex zipped(Complex z) {
  zip(&z.re, &z.im);
  return z;
}

FUNCTION Complex times(Complex a, Complex b) {
  return make_complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}
FUNCTION Complex times_minus_i(Complex z) { return make_complex(z.im, -z.re); }

FUNCTION void butterfly(Complex* a, Complex* b) {
  const Complex difference = make_complex(a->re - b->re, a->im - b->im);
  *a = make_complex(a->re + b->re, a->im + b->im);
  *b = difference;
}

// Writes the transform of x[0..3] to every other element of `out`.
FUNCTION void transform4(Complex* x, Complex* out) {
  butterfly(&x[0], &x[2]);
  butterfly(&x[1], &x[3]);
  x[3] = times_minus_i(x[3]);
  butterfly(&x[0], &x[1]);
  butterfly(&x[2], &x[3]);
  out[0] = x[0], out[2] = x[2], out[4] = x[1], out[6] = x[3];
}

FUNCTION void transform8(Complex* values) {
  const REAL root_half = (REAL)0.70710678118654752440;
  Complex x[8];
  UNROLL for (int k = 0; k < 8; ++k) x[k] = values[k];
  UNROLL for (int k = 0; k < 4; ++k) butterfly(&x[k], &x[k + 4]);
  x[5] = make_complex((x[5].re + x[5].im) * root_half, (x[5].im - x[5].re) * root_half);
  x[6] = times_minus_i(x[6]);
  x[7] = make_complex((x[7].im - x[7].re) * root_half, (x[7].re + x[7].im) * -root_half);
  transform4(x, values);
  transform4(x + 4, values + 1);
}

// Multiplies values[k] by root^k.
FUNCTION void twiddle(Complex* values, Complex root) {
  Complex powers[8];
  powers[1] = root;
  UNROLL for (int k = 2; k < 8; ++k) powers[k] = times(powers[k / 2], powers[k - k / 2]);
  UNROLL for (int k = 1; k < 8; ++k) values[k] = times(values[k], powers[k]);
}

// Each of its transforms takes values that lie 8 / LAST_RADIX apart.
FUNCTION void last_round(Complex values[8]) {
  if (LAST_RADIX == 8) transform8(values);
  UNROLL for (int i = 0; i < 2 && LAST_RADIX == 4; ++i) {
    Complex x[4] = {values[i], values[i + 2], values[i + 4], values[i + 6]};
    transform4(x, values + i);
  }
  UNROLL for (int i = 0; i < 4 && LAST_RADIX == 2; ++i) butterfly(&values[i], &values[i + 4]);
}

// A round before the last sends value k of work-item `id` to this place in the line, plus k span.
// `span` is 1 in the first round, and grows eightfold.
FUNCTION uint first_place(uint id, uint span) { return id / span * 8 * span + id % span; }

#if IN_HALVES
typedef Lanes Traded;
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
FUNCTION void inner_round(Complex values[8], Root* root, __global const Root* roots, Exchange exchange,
                          uint id, uint span) {
  transform8(values);
  twiddle(values, in_every_lane(*root));
  *root = roots[id / (8 * span) * (8 * span)];
  trade(values, exchange, id, span);
}

// A CPU runs the work-items in turn, and its prefetcher does not follow a column. This asks for the
// values of the next but one.
FUNCTION void prefetch_column(__global const Complex* own, uint stride) {
  UNROLL for (int k = 0; k < 8 && LANES > 1; ++k) cpu_prefetch(own + (k * ITEMS + 2) * stride);
}

// A line whose values lie `stride` apart. `in` and `out` may be the same. The work-items of a line
// that does not exist only keep the others company at the barriers.
typedef struct {
  __global const Complex* in;
  __global Complex* out;
  uint stride;
  bool exists;
} Line;

// Work-item `id` of the line's ITEMS does its part. roots[k] = exp(-2 pi i k / LENGTH), for k below
// ITEMS. The inverse is the conjugate of the conjugate's transform, so `sign` = -1 and `scale` =
// 1 / LENGTH give it.
FUNCTION void transform_line(Line line, uint id, Exchange exchange, __global const Root* roots, REAL sign,
                             REAL scale) {
  __global const Complex* in = line.in + id * line.stride;
  __global Complex* out = line.out + id * line.stride;
  const uint step = ITEMS * line.stride;

  Complex values[8];
  UNROLL for (int k = 0; k < 8; ++k) values[k] = unzipped(in[k * step]);
  prefetch_column(in, line.stride);
  Root root = roots[id];
  UNROLL for (int k = 0; k < 8; ++k) values[k].im *= sign;
  inner_round(values, &root, roots, exchange, id, 1);
  if (LENGTH > 64) inner_round(values, &root, roots, exchange, id, 8);
  if (LENGTH > 512) inner_round(values, &root, roots, exchange, id, 64);
  prefetch_column(out, line.stride);
  last_round(values);
  UNROLL for (int k = 0; k < 8; ++k) {
    if (line.exists) out[k * step] = zipped(make_complex(values[k].re * scale, values[k].im * (scale * sign)));
  }
}
