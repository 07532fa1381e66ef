// The pieces of a transform in Stockham's order: rounds of radix 8, and a last one of radix 2, 4 or 8.
// In each, item `id` of ITEMS takes the eight values of the line that lie ITEMS apart from there.
//
//   REAL     float or double
//   LENGTH   values in a line: a power of two from 64 to 4096
//   LANES    values that are worked on together, in SIMD registers
//
// The inverse is the conjugate of the conjugate's transform, so `sign` = -1 and `scale` = 1 / LENGTH give it.
#include "lanes.h"

#define ITEMS (LENGTH / 8)
#define LAST_RADIX (LENGTH / (LENGTH > 512 ? 512 : LENGTH > 64 ? 64 : 8))

typedef struct ALIGNED(2 * sizeof(Lanes)) {
  Lanes re, im;
} Complex;

FUNCTION Complex make_complex(Lanes re, Lanes im) {
  Complex z = {re, im};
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

// Between the first step of a transform of 8 and the transform of 4 that gives its odd outputs.
FUNCTION void turn_differences(Complex x[4]) {
  const REAL root_half = (REAL)0.70710678118654752440;
  x[1] = make_complex((x[1].re + x[1].im) * root_half, (x[1].im - x[1].re) * root_half);
  x[2] = times_minus_i(x[2]);
  x[3] = make_complex((x[3].im - x[3].re) * root_half, (x[3].re + x[3].im) * -root_half);
}

FUNCTION void transform8(Complex* values) {
  Complex x[8];
  UNROLL for (int k = 0; k < 8; ++k) x[k] = values[k];
  UNROLL for (int k = 0; k < 4; ++k) butterfly(&x[k], &x[k + 4]);
  turn_differences(x + 4);
  transform4(x, values);
  transform4(x + 4, values + 1);
}

// Each of its transforms takes values that lie 8 / LAST_RADIX apart.
FUNCTION void last_round(Complex values[8]) {
  #if LAST_RADIX == 8
  transform8(values);
#elif LAST_RADIX == 4
  UNROLL for (int i = 0; i < 2; ++i) {
    Complex x[4] = {values[i], values[i + 2], values[i + 4], values[i + 6]};
    transform4(x, values + i);
  }
#else
  UNROLL for (int i = 0; i < 4; ++i) butterfly(&values[i], &values[i + 4]);
#endif
}

// A round before the last sends value k of item `id` to this place in the line, plus k span.
// `span` is 1 in the first round, and grows eightfold.
FUNCTION uint first_place(uint id, uint span) { return id / span * 8 * span + id % span; }
