// Arithmetic on several narrow values in one word, and the units for special functions.

#if COMPUTE_CAPABILITY >= 61
// c plus the dot product of four unsigned bytes with four others.
FUNCTION uint add_byte_dot(uint a, uint b, uint c) {
  asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));
  return c;
}
#else
// Written so that a compiler whose device has such an instruction can find it.
FUNCTION uint add_byte_dot(uint a, uint b, uint c) {
  UNROLL for (int shift = 0; shift < 32; shift += 8) c += (a >> shift & 0xff) * (b >> shift & 0xff);
  return c;
}
#endif

// a b + c on two f16 values. NVIDIA's OpenCL has the instruction, though not the extension.
#if COMPUTE_CAPABILITY >= 53
FUNCTION uint fma_of_halves(uint a, uint b, uint c) {
  asm("fma.rn.f16x2 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));
  return c;
}
#elif defined cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
FUNCTION uint fma_of_halves(uint a, uint b, uint c) { return as_uint(fma(as_half2(a), as_half2(b), as_half2(c))); }
#endif

#if COMPUTE_CAPABILITY >= 80
// Of each half of the word, (n - 8) / 4 in bf16, where n is its lowest or its second nibble. The low
// byte of a bf16 counts steps of 2^-133, so the second needs no shift, only a large factor.
FUNCTION uint quarters_in_bf16(uint word, bool is_second) {
  const uint nibbles = is_second ? 0x00f000f0 : 0x000f000f, plus_32 = is_second ? 0 : 0x42004200;
  const uint factor = is_second ? 0x7f007f00 : 0x3f803f80, offset = is_second ? 0xc000c000 : 0xc208c208;
  asm("lop3.b32 %0, %0, %1, %2, 0xea; fma.rn.bf16x2 %0, %0, %3, %4;"
      : "+r"(word)
      : "r"(nibbles), "r"(plus_32), "r"(factor), "r"(offset));
  return word;
}
#endif

// One instruction each, with no care for subnormal numbers.
#if COMPUTE_CAPABILITY > 0
FUNCTION float quick_exp2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
FUNCTION float quick_log2(float x) {
  asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
#else
#define quick_exp2 native_exp2
#define quick_log2 native_log2
#endif
