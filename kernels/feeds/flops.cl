// Peak arithmetic. Each item runs independent recurrences, so that no instruction waits for the one
// before it, and writes their sum.
//
//   REAL     float or double
//   STEP     the recurrence: ADD, MULTIPLY, FMA or MIX
//   DECAY    the factor of its fused multiply-add
//   CHAINS   recurrences of one item
//   WIDTH    items in a work-item's vector
//   GROUP    work-items in a group
//   BLOCK    steps unrolled into one trip of the loop
#include "cycles.h"

typedef VECTOR(REAL, WIDTH) Pack;

// Starting values, `growth` and `offset` arrive at run time, so no compiler can fold the steps.
// DECAY is a literal: a third register operand would cost a GPU a cycle at every change of warp.
#define ADD(x) ((x) + offset)
#define MULTIPLY(x) ((x) * growth)
#define FMA(x) fma(x, (Pack)(REAL)DECAY, offset)
#define MIX(x) (fma(x, (Pack)(REAL)DECAY, offset) * growth)

#define STEP_ALL_CHAINS UNROLL for (int chain = 0; chain < CHAINS; ++chain) x[chain] = STEP(x[chain])

FUNCTION Pack sum_of_chains(Pack start, uint steps, Pack growth, Pack offset) {
  Pack x[CHAINS];
  UNROLL for (int chain = 0; chain < CHAINS; ++chain) x[chain] = start + (REAL)chain;

  UNROLL_BY(1) for (uint block = steps / BLOCK; block > 0; --block) {
    UNROLL for (int step = 0; step < BLOCK; ++step) STEP_ALL_CHAINS;
  }
  UNROLL_BY(1) for (uint step = steps % BLOCK; step > 0; --step) STEP_ALL_CHAINS;

  UNROLL for (int chain = 1; chain < CHAINS; ++chain) x[0] += x[chain];
  return x[0];
}

KERNEL_FOR(GROUP, 1, 1)
void flops(__global Pack* restrict out, __global const Pack* restrict in, ulong packs, uint steps,
           REAL growth, REAL offset, __global Stamp* stamps) {
  const ulong pack = get_global_id(0);
  stamp_start(stamps);
  if (pack < packs) out[pack] = sum_of_chains(in[pack], steps, (Pack)growth, (Pack)offset);
  stamp_end(stamps);
}
