// out[i] = x / (1 + exp(-x)) of x = in[i], computed in float and stored as bf16.
#include "narrow.h"

KERNEL void silu(__global bf16* out, __global const bf16* in, ulong n) {
  const ulong i = get_global_id(0);
  if (i >= n) return;
  const float x = float_of_bf16(in[i]);
  out[i] = bf16_of(x / (1 + exp(-x)));
}
