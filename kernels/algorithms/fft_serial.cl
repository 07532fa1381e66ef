// The transforms of fft_rounds.h for a CPU. One work-item takes a row, with neighbouring items in its SIMD
// lanes, or columns of a square of 512, one in each lane.
//
//   OF_COLUMNS   which of the two. For rows, LANES is 4 or 8
//   BLOCKS       registers of columns for a work-item, which make its visit to each row worth while
//
// A Complex is LANES values, with all their real parts first; in global memory the parts come in turn.
// `powers` has eight for each LANES items: number k is exp(-2 pi i k id / LENGTH).
#include "cpu_prefetch.h"
#include "fft_rounds.h"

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
FUNCTION void transform_half(Complex values[8], LOCAL_PTR const Complex* from, uint stride, int odd) {
  Complex x[4];
  UNROLL for (int k = 0; k < 4; ++k) {
    Complex sum = from[k * stride], difference = from[(k + 4) * stride];
    butterfly(&sum, &difference);
    x[k] = odd ? difference : sum;
  }
  if (odd) turn_differences(x);
  transform4(x, values + odd);
}

#define FOR_HALVES(odd, turn, turns) \
  UNROLL for (int odd = 0; odd < 2; ++odd) UNROLL_BY(1) for (uint turn = 0; turn < (turns); ++turn)
#define FOR_OUTPUTS(k, odd) UNROLL for (int k = odd; k < 8; k += 2)

#if OF_COLUMNS

#define PITCH (LENGTH / LANES)

// A round that leaves eight lines of `items` values one after the other, each to be transformed by itself.
FUNCTION void split_line(LOCAL_PTR Complex* to, LOCAL_PTR const Complex* from, uint items,
                         __global const Complex* powers) {
  FOR_HALVES(odd, id, items) {
    Complex values[8];
    transform_half(values, from + id, items, odd);
    FOR_OUTPUTS(k, odd) {
      to[k * items + id] = k == 0 ? values[k] : times(values[k], power_in_every_lane(powers, id * (ITEMS / items), k));
    }
  }
}

FUNCTION void transform_column(LOCAL_PTR Complex* column, LOCAL_PTR Complex* eighths, __global const Complex* powers) {
  LOCAL_PTR Complex* spare = eighths + LENGTH;
  split_line(eighths, column, 64, powers);
  UNROLL_BY(1) for (uint low = 0; low < 8; ++low) {
    split_line(spare, eighths + 64 * low, 8, powers);
    FOR_HALVES(odd, middle, 8) {
      Complex values[8];
      transform_half(values, spare + 8 * middle, 1, odd);
      FOR_OUTPUTS(k, odd) column[low + 8 * middle + 64 * k] = values[k];
    }
  }
}

// The processor's own prefetcher does not follow a column.
FUNCTION void prefetch_rows_ahead(__global const Complex* own) { cpu_prefetch(own + 8 * PITCH); }

KERNEL_FOR(1, 1, 1)
void fft(__global const Complex* in, __global Complex* out, ulong lines, __global const Complex* restrict powers,
         REAL sign, REAL scale) {
  LOCAL Complex columns[BLOCKS][LENGTH + 1], eighths[LENGTH + 64];
  const ulong first = get_group_id(0) * BLOCKS, start = first / PITCH * (LENGTH * PITCH) + first % PITCH;
  in += start;
  out += start;
  UNROLL_BY(1) for (uint row = 0; row < LENGTH; ++row, in += PITCH) {
    UNROLL for (int i = 0; i < BLOCKS; ++i) prefetch_rows_ahead(in + i);
    UNROLL for (int i = 0; i < BLOCKS; ++i) columns[i][row] = from_memory(in[i], sign);
  }
  UNROLL_BY(1) for (int i = 0; i < BLOCKS; ++i) transform_column(columns[i], eighths, powers);
  UNROLL_BY(1) for (uint row = 0; row < LENGTH; ++row, out += PITCH) {
    UNROLL for (int i = 0; i < BLOCKS; ++i) prefetch_rows_ahead(out + i);
    UNROLL for (int i = 0; i < BLOCKS; ++i) out[i] = for_memory(columns[i][row], sign, scale);
  }
}

#else

#define VECTORS (LENGTH / LANES)
#define TURNS (ITEMS / LANES)

// The first round's trade: lane i of vector k goes to place 8 i + k of the eight vectors.
FUNCTION void transpose(LOCAL_PTR Lanes* vectors) {
  Lanes held[8];
  UNROLL for (int k = 0; k < 8; ++k) held[k] = vectors[2 * k];
  UNROLL for (int lanes = 1; lanes < LANES; lanes *= 2) {
    Lanes dealt[8];
    UNROLL for (int k = 0; k < 4; ++k) {
      dealt[k] = held[2 * k];
      dealt[k + 4] = held[2 * k + 1];
      unzip(&dealt[k], &dealt[k + 4]);
    }
    UNROLL for (int k = 0; k < 8; ++k) held[k] = dealt[k];
  }
  UNROLL for (int k = 0; k < 8; ++k) vectors[2 * k] = held[k];
}

// Along the way it asks for the row `wanted`.
FUNCTION void inner_round(LOCAL_PTR Complex* to, LOCAL_PTR const Complex* from, uint span,
                          __global const Complex* powers, __global const Complex* wanted) {
  const uint vector_span = span == 1 ? 1 : span / LANES;
  FOR_HALVES(odd, turn, TURNS) {
    Complex values[8];
    transform_half(values, from + turn, TURNS, odd);
    FOR_OUTPUTS(k, odd) {
      const Complex power = span == 1 ? powers[8 * turn + k] : power_in_every_lane(powers, LANES * turn / span * span, k);
      to[first_place(turn, vector_span) + k * vector_span] = k == 0 ? values[k] : times(values[k], power);
      cpu_prefetch(wanted + 4 * (odd * TURNS + turn) + k / 2);
    }
  }
  UNROLL_BY(1) for (uint i = 0; i < (span == 1 ? 2 * TURNS : 0); ++i) transpose((LOCAL_PTR Lanes*)(to + i / 2 * 8) + i % 2);
}

KERNEL_FOR(1, 1, 1)
void fft(__global const Complex* in, __global Complex* out, ulong lines, __global const Complex* restrict powers,
         REAL sign, REAL scale) {
  LOCAL Complex one[VECTORS], other[VECTORS];
  in += get_group_id(0) * VECTORS;
  out += get_group_id(0) * VECTORS;
  UNROLL_BY(4) for (int i = 0; i < VECTORS; ++i) one[i] = from_memory(in[i], sign);
  inner_round(other, one, 1, powers, out);
  if (LENGTH > 64) inner_round(one, other, 8, powers, in + VECTORS);
  if (LENGTH > 512) inner_round(other, one, 64, powers, in + VECTORS);
  LOCAL_PTR const Complex* row = LENGTH > 64 && LENGTH <= 512 ? one : other;
  Complex values[8];
#if LAST_RADIX == 8
  FOR_HALVES(odd, turn, TURNS) {
    transform_half(values, row + turn, TURNS, odd);
    FOR_OUTPUTS(k, odd) out[k * TURNS + turn] = for_memory(values[k], sign, scale);
  }
#else
  UNROLL_BY(1) for (uint turn = 0; turn < TURNS; ++turn) {
    UNROLL for (int k = 0; k < 8; ++k) values[k] = row[k * TURNS + turn];
    last_round(values);
    UNROLL for (int k = 0; k < 8; ++k) out[k * TURNS + turn] = for_memory(values[k], sign, scale);
  }
#endif
}

#endif
