// One work-item that only reads the card's timer. A gap in it is another program's turn.
#include "cycles.h"

// Far longer than a step of the timer, and far shorter than a turn.
#define SHORTEST_GAP 50000

// It gives the nanoseconds watched, the cycles in them, and the nanoseconds in gaps.
KERNEL void watch(__global ulong* seen, ulong nanoseconds) {
#if COMPUTE_CAPABILITY > 0
  const Stamp first = now();
  Stamp last = first;
  ulong gaps = 0;
  // The count of cycles ends the watch even if the timer stands still.
  while (last.nanosecond - first.nanosecond < nanoseconds && last.cycle - first.cycle < 8 * nanoseconds) {
    const Stamp next = now();
    if (next.nanosecond - last.nanosecond >= SHORTEST_GAP) gaps += next.nanosecond - last.nanosecond;
    last = next;
  }
  seen[0] = last.nanosecond - first.nanosecond;
  seen[1] = last.cycle - first.cycle;
  seen[2] = gaps;
#endif
}
