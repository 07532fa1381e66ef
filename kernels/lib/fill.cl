// Generates an input on the device: out[i] = (first + k) * step, for a random k below `count`.
//
//   ELEMENT   the input's type
//   REAL      what it computes in, unless it holds whole numbers
#include "narrow.h"
#include "random.h"

#ifdef REAL
typedef REAL Wide;
#define STORED(x) NARROW(x)
#else
typedef ELEMENT Wide;
#define STORED(x) (x)
#endif

KERNEL void fill_random(__global ELEMENT* out, ulong n, ulong seed, long first, ulong count, Wide step) {
  const ulong i = get_global_id(0);
  if (i >= n) return;
  const long k = (long)((random_bits(seed, i) * count) >> 32);
  out[i] = STORED((Wide)(first + k) * step);
}
