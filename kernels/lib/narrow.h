// The narrow element types, on every device. The floating-point ones are for storage, and a kernel
// computes in float. Widening is exact, and narrowing rounds to nearest, with ties to even.
//
//   float_of_bf16(x), bf16_of(x)   and the same for f16 and f8
//   WIDEN(x), NARROW(x)            from ELEMENT to REAL and back, for f32 and f64 too
#include "nvidia_conversions.h"

typedef struct { ushort bits; } f16;
typedef struct { ushort bits; } bf16;
typedef struct { uchar bits; } f8;  // E4M3. It has no infinity, so what is larger becomes ±448
typedef signed char i8;

#define WIDEN(x) PASTE(WIDEN_, ELEMENT)(x)
#define WIDEN_f16 float_of_f16
#define WIDEN_bf16 float_of_bf16
#define WIDEN_f8 float_of_f8
#define WIDEN_float
#define WIDEN_double
#define NARROW(x) PASTE(NARROW_, ELEMENT)(x)
#define NARROW_f16 f16_of
#define NARROW_bf16 bf16_of
#define NARROW_f8 f8_of
#define NARROW_float (float)
#define NARROW_double (double)

// Of a uint, or a vector of them.
#define WITHOUT_LOW_BITS(bits, dropped) (((bits) + ((1U << ((dropped) - 1)) - 1) + ((bits) >> (dropped) & 1U)) >> (dropped))

FUNCTION bool is_nan_bits(uint bits) { return (bits & 0x7fffffff) > 0x7f800000; }

// Two bf16 values share a word, with the first in its low half.
FUNCTION float first_bf16(uint pair) { return as_float(pair << 16); }
FUNCTION float second_bf16(uint pair) { return as_float(pair & 0xffff0000); }
FUNCTION uint bf16_pair(float first, float second) {
#if COMPUTE_CAPABILITY >= 80
  return convert_to_bf16_pair(first, second);
#else
  const uint a = as_uint(first), b = as_uint(second);
  return (is_nan_bits(a) ? 0x7fff : WITHOUT_LOW_BITS(a, 16)) | (is_nan_bits(b) ? 0x7fff : WITHOUT_LOW_BITS(b, 16)) << 16;
#endif
}

FUNCTION float float_of_bf16(bf16 x) { return first_bf16(x.bits); }
FUNCTION bf16 bf16_of(float x) {
  const bf16 narrow = {(ushort)bf16_pair(x, 0)};
  return narrow;
}

FUNCTION float float_of_f16(f16 x) {
#ifdef IS_OPENCL
  return vload_half(0, (const half*)&x.bits);
#else
  return convert_from_f16(x.bits);
#endif
}
FUNCTION f16 f16_of(float x) {
  f16 narrow;
#ifdef IS_OPENCL
  vstore_half_rte(x, 0, (half*)&narrow.bits);
#else
  narrow.bits = convert_to_f16(x);
#endif
  return narrow;
}

FUNCTION float float_of_f8(f8 x) {
#if COMPUTE_CAPABILITY >= 89
  return convert_from_f8(x.bits);
#else
  const uint magnitude = x.bits & 0x7f;
  const uint wide = magnitude < 8      ? as_uint(magnitude * 0x1p-9f)
                    : magnitude < 0x7f ? (magnitude << 20) + (120 << 23)
                                       : 0x7fc00000;
  return as_float(wide | (uint)(x.bits & 0x80) << 24);
#endif
}
FUNCTION f8 f8_of(float x) {
#if COMPUTE_CAPABILITY >= 89
  const f8 narrow = {convert_to_f8(x)};
#else
  const uint bits = as_uint(x);
  const float size = fmin(fabs(x), 448.0f);
  const uint magnitude = is_nan_bits(bits) ? 0x7f
                         : size < 0x1p-6f  ? (uint)rint(size * 0x1p9f)
                                           : WITHOUT_LOW_BITS(as_uint(size) - (120 << 23), 20);
  const f8 narrow = {(uchar)(magnitude | (bits >> 24 & 0x80))};
#endif
  return narrow;
}
