// NVIDIA's instructions between float and the bits of narrower formats.
#if !defined(IS_OPENCL) || COMPUTE_CAPABILITY >= 53
FUNCTION float convert_from_f16(ushort bits) {
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
  return x;
}
FUNCTION ushort convert_to_f16(float x) {
  ushort bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}
#endif

#if COMPUTE_CAPABILITY >= 80
FUNCTION uint convert_to_bf16_pair(float first, float second) {
  uint pair;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
  return pair;
}
#endif

#if COMPUTE_CAPABILITY >= 89
FUNCTION float convert_from_f8(ushort bits) {
  uint halves;
  asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(halves) : "h"(bits));
  return convert_from_f16((ushort)halves);
}
FUNCTION uchar convert_to_f8(float x) {
  ushort pair;
  asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %1;" : "=h"(pair) : "f"(x));
  return (uchar)pair;
}
#endif
