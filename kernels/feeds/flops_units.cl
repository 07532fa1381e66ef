// The peaks of the units beside f32 and f64. Each item runs independent recurrences on 32-bit words,
// so that no instruction waits for the one before it, and writes their sum.
//
//   STEP     the recurrence: HALVES, INTEGER, BYTE_DOT or SPECIAL
//   CHAINS   recurrences of one item
//   WIDTH    items of a work-item, which a CPU's compiler puts in one vector
//   GROUP    work-items in a group
//   BLOCK    steps unrolled into one trip of the loop
#include "cycles.h"
#include "packed_arithmetic.h"

// Adding this leaves a float no bits for a fraction.
#define ROUNDER 0x1.8p23f

// The word is ROUNDER plus a whole number x, and x becomes log2(2^(x / 128)) * 128 + 1. Rounding
// takes away what the two approximations got wrong, but not what leaving one out would.
FUNCTION uint next_special(uint word, float one) {
  const float power = quick_exp2(fma(as_float(word), 0x1p-7f, -0x1p-7f * ROUNDER));
  return as_uint(fma(quick_log2(power), 128.0f, ROUNDER + one));
}

// `factor` and `offset` arrive at run time, so no compiler can fold the steps.
#define HALVES(x) fma_of_halves(x, factor, offset)
#define INTEGER(x) ((x) * factor + offset)
#define BYTE_DOT(x) add_byte_dot(x, factor, x)
#define SPECIAL(x) next_special(x, (float)offset)

#define FOR_ALL_CHAINS UNROLL for (int i = 0; i < CHAINS * WIDTH; ++i)

FUNCTION void sum_chains(__global uint* out, __global const uint* starts, uint steps,
                         uint factor, uint offset) {
  uint x[CHAINS * WIDTH];
  FOR_ALL_CHAINS x[i] = starts[i % WIDTH] + i / WIDTH;

  UNROLL_BY(1) for (uint block = steps / BLOCK; block > 0; --block) {
    UNROLL for (int step = 0; step < BLOCK; ++step) FOR_ALL_CHAINS x[i] = STEP(x[i]);
  }
  UNROLL_BY(1) for (uint step = steps % BLOCK; step > 0; --step) FOR_ALL_CHAINS x[i] = STEP(x[i]);

  UNROLL for (int i = WIDTH; i < CHAINS * WIDTH; ++i) x[i % WIDTH] += x[i];
  UNROLL for (int i = 0; i < WIDTH; ++i) out[i] = x[i];
}

KERNEL_FOR(GROUP, 1, 1)
void flops(__global uint* restrict out, __global const uint* restrict starts, ulong packs, uint steps,
           uint factor, uint offset, __global Stamp* stamps) {
  const ulong pack = get_global_id(0);
  stamp_start(stamps);
  if (pack < packs) sum_chains(out + pack * WIDTH, starts + pack * WIDTH, steps, factor, offset);
  stamp_end(stamps);
}
