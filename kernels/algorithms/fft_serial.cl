// Transforms of rows on a CPU. A work-item takes one, with neighbouring items in its 4 or 8 SIMD lanes.
#include "fft_serial.h"

#define VECTORS (LENGTH / LANES)
#define TURNS (ITEMS / LANES)

// The first round's trade: lane i of vector k goes to place 8 i + k of the eight vectors.
FUNCTION void transpose(LOCAL_PTR Lanes* vectors) {
  typedef VECTOR(REAL, 4) Four;
  Lanes halves[2][4];
  UNROLL for (int k = 0; k < 8; ++k) {
    LOCAL_PTR const Four* fours = (LOCAL_PTR const Four*)(vectors + 2 * k);
    if (LANES == 4) LANE(Four, halves[k / 4][k % 4], 0) = fours[0];
    UNROLL for (int h = 0; h < (LANES == 8 ? 2 : 0); ++h) LANE(Four, halves[h][k % 4], k / 4) = fours[h];
  }
  UNROLL for (int h = 0; h < 2; ++h) {
    transpose_fours(halves[h]);
    UNROLL for (int i = 0; i < 4; ++i) vectors[2 * (LANES == 4 ? 2 * i + h : 4 * h + i)] = halves[h][i];
  }
}

// Along the way it asks for the row `wanted`, whose vectors lie `stride` apart.
FUNCTION void inner_round(LOCAL_PTR Complex* to, LOCAL_PTR const Complex* from, uint span,
                          __global const Complex* powers, __global const Complex* wanted, uint stride) {
  const uint vector_span = span == 1 ? 1 : span / LANES;
  FOR_HALVES(odd, turn, TURNS) {
    Complex values[8];
    TRANSFORM_HALF(values, from + turn, TURNS, odd);
    FOR_OUTPUTS(k, odd) {
      const Complex power = span == 1 ? powers[8 * turn + k] : power_in_every_lane(powers, LANES * turn / span * span, k);
      to[first_place(turn, vector_span) + k * vector_span] = k == 0 ? values[k] : times(values[k], power);
      cpu_prefetch(wanted + (4 * (odd * TURNS + turn) + k / 2) * stride);
    }
  }
  UNROLL_BY(1) for (uint i = 0; i < (span == 1 ? 2 * TURNS : 0); ++i) transpose((LOCAL_PTR Lanes*)(to + i / 2 * 8) + i % 2);
}

#ifdef COLUMN_LANES

#define OUT_STRIDE STRIP

FUNCTION __global Complex* start_of_row(__global Complex* strips, ulong row) {
  const uint in_strip = row % LENGTH + row % LENGTH / (LENGTH / 8);
  return strips + (row / LENGTH * (LENGTH / COLUMN_LANES) * STRIP + in_strip) * (COLUMN_LANES / LANES);
}

FUNCTION void store(__global Complex* row, uint vector, Complex z, REAL sign, REAL scale) {
  const uint parts = COLUMN_LANES / LANES;
  __global Lanes* to = (__global Lanes*)(row + vector / parts * parts * STRIP) + vector % parts;
  to[0] = z.re, to[parts] = z.im;
}

#else

#define OUT_STRIDE 1

FUNCTION __global Complex* start_of_row(__global Complex* out, ulong row) { return out + row * VECTORS; }

FUNCTION void store(__global Complex* row, uint vector, Complex z, REAL sign, REAL scale) {
  row[vector] = for_memory(z, sign, scale);
}

#endif

// Group g takes line `first` + g of the input to line g of the output.
KERNEL_FOR(1, 1, 1)
void fft(__global const Complex* in, __global Complex* out, ulong first, __global const Complex* restrict powers,
         REAL sign, REAL scale) {
  LOCAL Complex one[VECTORS], other[VECTORS];
  in += (first + get_group_id(0)) * VECTORS;
  out = start_of_row(out, get_group_id(0));
  UNROLL_BY(4) for (int i = 0; i < VECTORS; ++i) one[i] = from_memory(in[i], sign);
  inner_round(other, one, 1, powers, out, OUT_STRIDE);
  if (LENGTH > 64) inner_round(one, other, 8, powers, in + VECTORS, 1);
  if (LENGTH > 512) inner_round(other, one, 64, powers, in + VECTORS, 1);
  LOCAL_PTR const Complex* row = LENGTH > 64 && LENGTH <= 512 ? one : other;
  Complex values[8];
#if LAST_RADIX == 8
  FOR_HALVES(odd, turn, TURNS) {
    TRANSFORM_HALF(values, row + turn, TURNS, odd);
    FOR_OUTPUTS(k, odd) store(out, k * TURNS + turn, values[k], sign, scale);
  }
#else
  UNROLL_BY(1) for (uint turn = 0; turn < TURNS; ++turn) {
    UNROLL for (int k = 0; k < 8; ++k) values[k] = row[k * TURNS + turn];
    last_round(values);
    UNROLL for (int k = 0; k < 8; ++k) store(out, k * TURNS + turn, values[k], sign, scale);
  }
#endif
}
