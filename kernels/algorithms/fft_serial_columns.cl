// The second pass over squares of 512 on a CPU: from strips that are still in the cache, to the output.
// A work-item takes a strip at a time, with one column in each lane.
//
//   BLOCKS   strips for a work-item
#include "fft_serial.h"

#define PITCH (LENGTH / LANES)

// A round leaves eight lines, `pitch` apart, each to be transformed by itself.
FUNCTION void deal_half(LOCAL_PTR Complex* to, uint pitch, const Complex values[8], int odd,
                        __global const Complex* powers, uint id) {
  FOR_OUTPUTS(k, odd) to[k * pitch] = k == 0 ? values[k] : times(values[k], power_in_every_lane(powers, id, k));
}

KERNEL_FOR(1, 1, 1)
void fft(__global const Complex* restrict strips, __global Complex* restrict out, ulong first_square,
         __global const Complex* restrict powers, REAL sign, REAL scale) {
  LOCAL Complex eighths[8 * EIGHTH], spare[64];
  const ulong first = get_group_id(0) * BLOCKS;
  __global const Complex* strip = strips + first * STRIP;
  out += (first_square + first / PITCH) * (LENGTH * PITCH) + first % PITCH;
  Complex values[8];
  UNROLL_BY(1) for (uint block = 0; block < BLOCKS; ++block, strip += STRIP, ++out) {
    UNROLL_BY(1) for (uint begin = 0; begin < 64; begin += 8) {
      FOR_HALVES(odd, i, 8) {
        TRANSFORM_HALF(values, strip + begin + i, EIGHTH, odd);
        deal_half(eighths + begin + i, EIGHTH, values, odd, powers, begin + i);
      }
    }
    UNROLL_BY(1) for (uint low = 0; low < 8; ++low) {
      FOR_HALVES(odd, id, 8) {
        TRANSFORM_HALF(values, eighths + low * EIGHTH + id, 8, odd);
        deal_half(spare + id, 8, values, odd, powers, 8 * id);
        FOR_OUTPUTS(k, odd) cpu_prefetch(strip + STRIP + low * EIGHTH + 8 * id + k);
      }
      FOR_HALVES(odd, middle, 8) {
        TRANSFORM_HALF(values, spare + 8 * middle, 1, odd);
        FOR_OUTPUTS(k, odd) {
          const Complex z = for_memory(values[k], sign, scale);
          __global Complex* to = out + (low + 8 * middle + 64 * k) * PITCH;
          STORE_PAST_CACHE(z.re, &to->re);
          STORE_PAST_CACHE(z.im, &to->im);
        }
      }
    }
  }
}
