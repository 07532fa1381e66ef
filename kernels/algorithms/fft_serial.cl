// The transform of a row, for a CPU. One work-item does the work of all of fft_line.h's, eight at a time
// in SIMD lanes, so that the first trade is a transposition in registers and the others move whole ones.
#define LANES 8
#define IN_HALVES 0
#include "cpu_prefetch.h"
#include "fft_line.h"

// Lane i of values[k] becomes lane k of values[i].
FUNCTION void transpose(Complex values[8]) {
  UNROLL for (int round = 0; round < 3; ++round) {
    Complex dealt[8];
    UNROLL for (int k = 0; k < 4; ++k) {
      dealt[k] = values[2 * k];
      dealt[k + 4] = values[2 * k + 1];
      unzip(&dealt[k].re, &dealt[k + 4].re);
      unzip(&dealt[k].im, &dealt[k + 4].im);
    }
    UNROLL for (int k = 0; k < 8; ++k) values[k] = dealt[k];
  }
}

// From here on a Complex is eight values of the row, and a turn of a loop stands for eight work-items.
#define TURNS (ITEMS / 8)

FUNCTION void read_turn(Complex values[8], LOCAL_PTR const Complex* row, uint turn) {
  UNROLL for (int k = 0; k < 8; ++k) values[k] = row[k * TURNS + turn];
}

FUNCTION void middle_round(LOCAL_PTR Complex* to, LOCAL_PTR const Complex* from, __global const Root* roots,
                           uint span, __global const Complex* next_row) {
  UNROLL_BY(1) for (uint turn = 0; turn < TURNS; ++turn) {
    Complex values[8];
    read_turn(values, from, turn);
    UNROLL for (int k = 0; k < 8 && span == 8; ++k) cpu_prefetch(next_row + 8 * turn + k);
    transform8(values);
    twiddle(values, in_every_lane(roots[8 * turn / span * span]));
    UNROLL for (int k = 0; k < 8; ++k) to[first_place(turn, span / 8) + k * span / 8] = values[k];
  }
}

KERNEL_FOR(1, 1, 1)
void fft(__global const Complex* in, __global Complex* out, ulong lines, __global const Root* restrict roots,
         REAL sign, REAL scale) {
  LOCAL Complex one[ITEMS], other[ITEMS];
  in += get_group_id(0) * ITEMS;
  out += get_group_id(0) * ITEMS;
  Complex values[8];
  // Memory is walked in order, for the processor's prefetcher.
  UNROLL_BY(4) for (int i = 0; i < ITEMS; ++i) one[i] = unzipped(in[i]);
  UNROLL_BY(1) for (uint turn = 0; turn < TURNS; ++turn) {
    read_turn(values, one, turn);
    UNROLL for (int k = 0; k < 8; ++k) values[k].im *= sign;
    UNROLL for (int k = 0; k < 8; ++k) cpu_prefetch(out + 8 * turn + k);
    transform8(values);
    twiddle(values, unzipped(((__global const Complex*)roots)[turn]));
    transpose(values);
    UNROLL for (int k = 0; k < 8; ++k) other[8 * turn + k] = values[k];
  }
  if (LENGTH > 64) middle_round(one, other, roots, 8, in + ITEMS);
  if (LENGTH > 512) middle_round(other, one, roots, 64, in + ITEMS);
  LOCAL_PTR Complex* row = LENGTH > 64 && LENGTH <= 512 ? one : other;
  UNROLL_BY(1) for (uint turn = 0; turn < TURNS; ++turn) {
    read_turn(values, row, turn);
    last_round(values);
    UNROLL for (int k = 0; k < 8; ++k) {
      row[k * TURNS + turn] = make_complex(values[k].re * scale, values[k].im * (scale * sign));
    }
  }
  UNROLL_BY(4) for (int i = 0; i < ITEMS; ++i) out[i] = zipped(row[i]);
}
