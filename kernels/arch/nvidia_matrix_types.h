// The types that NVIDIA's tensor cores multiply. Every instruction goes 32 bytes deep along k, so a
// kernel that counts in bytes serves them all.
//
//   OPERANDS   F16, BF16, TF32, F8 (E4M3), I8 or F64
//
// It gives the type of a sum and its register constraint, and the pieces of an instruction's name.
#define F16 1
#define BF16 2
#define TF32 3
#define F8 4
#define I8 5
#define F64 6

#define STEP_BYTES 32

#if OPERANDS == F16
#define STEP_AND_TYPES(layout) "k16" layout ".f32.f16.f16"
#elif OPERANDS == BF16
#define STEP_AND_TYPES(layout) "k16" layout ".f32.bf16.bf16"
#elif OPERANDS == TF32
#define STEP_AND_TYPES(layout) "k8" layout ".f32.tf32.tf32"
#elif OPERANDS == F8
#define STEP_AND_TYPES(layout) "k32" layout ".f32.e4m3.e4m3"
#elif OPERANDS == I8
#define STEP_AND_TYPES(layout) "k32" layout ".s32.s8.s8"
#endif

#if OPERANDS == F64
typedef double Sum;
#define SUM_REGISTER "+d"
#define SUM_TYPE ".f64"
#elif OPERANDS == I8
typedef int Sum;
#define SUM_REGISTER "+r"
#define SUM_TYPE ".s32"
#else
typedef float Sum;
#define SUM_REGISTER "+f"
#define SUM_TYPE ".f32"
#endif

// Sums of f8 products keep only about 14 bits while they are inside the tensor cores.
#define HAS_SHORT_SUMS (OPERANDS == F8)

#define FOUR_SUMS(sums, i) \
  SUM_REGISTER(sums[i]), SUM_REGISTER(sums[i + 1]), SUM_REGISTER(sums[i + 2]), SUM_REGISTER(sums[i + 3])

// An atomic addition, for which nothing waits.
FUNCTION void add_atomically(__global Sum* to, Sum value, bool is_wanted) {
  asm volatile("{ .reg .pred wanted; setp.ne.u32 wanted, %2, 0;"
               "  @wanted red.relaxed.gpu.global.add" SUM_TYPE " [%1], %0; }"
               : SUM_REGISTER(value)
               : "l"(to), "r"((uint)is_wanted)
               : "memory");
}

// A warp's sums come in blocks of 16 by 8, `across` blocks to a row of them. Lane 4g + t holds two
// pairs of each block: columns 2t and 2t + 1 of row g, and the same of row g + 8.
FUNCTION uint row_of_pair(uint pair, uint across) {
  return pair / 2 / across * 16 + pair % 2 * 8 + (uint)get_local_id(0) % 32 / 4;
}
FUNCTION uint column_of_pair(uint pair, uint across) {
  return pair / 2 % across * 8 + (uint)get_local_id(0) % 4 * 2;
}

// Where 16 bytes of a row lie, in an array in local memory whose rows have 64 or 128 bytes. The
// same chunk of eight neighbouring rows then lies in eight different banks.
FUNCTION uint swizzled(uint row, uint chunk, uint row_bytes) {
  return row * row_bytes + 16 * (chunk ^ (row * row_bytes / 128 % (row_bytes / 16)));
}
