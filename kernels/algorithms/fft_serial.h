// What the transforms of fft_rounds.h share on a CPU.
//
//   COLUMN_LANES   for a square, the LANES of fft_serial_columns.cl
//
// A Complex is LANES values, with all their real parts first; in the input and the output the parts come in turn.
// `powers` has eight for each LANES items: number k is exp(-2 pi i k id / LENGTH).
#include "cpu_prefetch.h"
#include "fft_rounds.h"

// Between its two passes, a square is kept as strips of COLUMN_LANES columns, with a Complex for each row.
// A gap after each eighth of a strip keeps the values of a round in different sets of the cache.
#define EIGHTH (LENGTH / 8 + 1)
#define STRIP (8 * EIGHTH + 1)

FUNCTION Complex from_memory(Complex z, REAL sign) {
  unzip(&z.re, &z.im);
  z.im *= sign;
  return z;
}

FUNCTION Complex for_memory(Complex z, REAL sign, REAL scale) {
  z = make_complex(z.re * scale, z.im * (scale * sign));
  zip(&z.re, &z.im);
  return z;
}

FUNCTION Complex power_in_every_lane(__global const Complex* powers, uint id, uint k) {
  __global const REAL* power = (__global const REAL*)(powers + id / LANES * 8 + k) + id % LANES;
  return make_complex(power[0], power[LANES]);
}

// The even or the odd outputs of a transform of 8. All eight would not fit into AVX2's registers, so
// a round has a loop for each half.
FUNCTION void transform_half(Complex values[8], int odd) {
  Complex x[4];
  UNROLL for (int k = 0; k < 4; ++k) {
    Complex sum = values[k], difference = values[k + 4];
    butterfly(&sum, &difference);
    x[k] = odd ? difference : sum;
  }
  if (odd) turn_differences(x);
  transform4(x, values + odd);
}

// From eight values that lie `stride` apart, in any kind of memory.
#define TRANSFORM_HALF(values, from, stride, odd)                      \
  UNROLL for (int k = 0; k < 8; ++k) values[k] = (from)[k * (stride)]; \
  transform_half(values, odd)

#define FOR_HALVES(odd, turn, turns) \
  UNROLL for (int odd = 0; odd < 2; ++odd) UNROLL_BY(1) for (uint turn = 0; turn < (turns); ++turn)
#define FOR_OUTPUTS(k, odd) UNROLL for (int k = odd; k < 8; k += 2)
