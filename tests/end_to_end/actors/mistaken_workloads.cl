// out[i] = i, and then one more element at `stray`, if that is not 0.
KERNEL void count(__global float* out,  // a comment, with a comma
                  ulong n, int stray) {
  const ulong i = get_global_id(0);
  if (i < n) out[i] = i;
  if (i == 0 && stray != 0) out[stray] = 0;
}

KERNEL void minus_infinity(__global float* out, ulong n, int stray) {
  if (get_global_id(0) < n) out[get_global_id(0)] = get_global_id(0) % 2 ? -INFINITY : 1;
}

// It takes some 200 registers, so that no group of 1024 fits on a card.
KERNEL void heavy(__global float* out, ulong n, int rounds) {
  const ulong i = get_global_id(0);
  float x[192];
  UNROLL for (int k = 0; k < 192; ++k) x[k] = i * k;
  for (int round = 0; round < rounds; ++round) {
    UNROLL for (int k = 0; k < 192; ++k) x[k] *= x[(k + 1) % 192] + round;
  }
  if (i < n) out[i] = x[1];
}
