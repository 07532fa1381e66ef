// The card's own counters. A group stamps them before and after its work, and the host then knows
// the work per cycle and the true clock of every multiprocessor.
#include "multiprocessor.h"

typedef struct {
  ulong multiprocessor;  // from 1, since 0 is a stamp that was not written
  ulong cycle, nanosecond;
} Stamp;

#if COMPUTE_CAPABILITY > 0
#define HAS_STAMPS 1
FUNCTION Stamp now() {
  Stamp stamp;
  stamp.multiprocessor = multiprocessor_or_group() + 1;
  asm volatile("mov.u64 %0, %%clock64;" : "=l"(stamp.cycle) : : "memory");
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(stamp.nanosecond) : : "memory");
  return stamp;
}
#elif defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
#define HAS_STAMPS 1
// The rate of AMD's timer differs from card to card, so the host uses the time of the run.
FUNCTION Stamp now() {
  // Bits 8 to 15 of register 4 are the unit, its array and its engine. Register 20 has the die.
  Stamp stamp = {__builtin_amdgcn_s_getreg(7 << 11 | 8 << 6 | 4) + 1, __builtin_readcyclecounter(), 0};
#if defined(__gfx942__) || defined(__gfx950__)
  stamp.multiprocessor += __builtin_amdgcn_s_getreg(3 << 11 | 20) << 8;
#endif
  return stamp;
}
#else
#define HAS_STAMPS 0
#endif

// Every work-item of the group calls both.
FUNCTION void stamp_start(__global Stamp* stamps) {
#if HAS_STAMPS
  if (get_local_id(0) == 0) stamps[2 * get_group_id(0)] = now();
#endif
}

FUNCTION void stamp_end(__global Stamp* stamps) {
#if HAS_STAMPS
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) stamps[2 * get_group_id(0) + 1] = now();
#endif
}
