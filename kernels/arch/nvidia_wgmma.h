// wgmma, by which a warpgroup of compute capability 9.0 multiplies straight from local memory.
//
//   WGMMA_N   columns of one instruction: a multiple of 16, up to 256
//
// It has 64 rows, of which each warp keeps 16. A and the transpose of B are swizzled rows of 128 bytes.
#include "nvidia_matrix_types.h"
#include "nvidia_sm90a.h"

#define WGMMA_SUMS (WGMMA_N / 2)
#define WGMMA_ROW_BYTES 128

// The operands that hold the sums, by number and by name.
#define NUMBERS_16 "%3,%4,%5,%6,%7,%8,%9,%10"
#define NUMBERS_32 NUMBERS_16 ",%11,%12,%13,%14,%15,%16,%17,%18"
#define NUMBERS_48 NUMBERS_32 ",%19,%20,%21,%22,%23,%24,%25,%26"
#define NUMBERS_64 NUMBERS_48 ",%27,%28,%29,%30,%31,%32,%33,%34"
#define NUMBERS_80 NUMBERS_64 ",%35,%36,%37,%38,%39,%40,%41,%42"
#define NUMBERS_96 NUMBERS_80 ",%43,%44,%45,%46,%47,%48,%49,%50"
#define NUMBERS_112 NUMBERS_96 ",%51,%52,%53,%54,%55,%56,%57,%58"
#define NUMBERS_128 NUMBERS_112 ",%59,%60,%61,%62,%63,%64,%65,%66"
#define NUMBERS_144 NUMBERS_128 ",%67,%68,%69,%70,%71,%72,%73,%74"
#define NUMBERS_160 NUMBERS_144 ",%75,%76,%77,%78,%79,%80,%81,%82"
#define NUMBERS_176 NUMBERS_160 ",%83,%84,%85,%86,%87,%88,%89,%90"
#define NUMBERS_192 NUMBERS_176 ",%91,%92,%93,%94,%95,%96,%97,%98"
#define NUMBERS_208 NUMBERS_192 ",%99,%100,%101,%102,%103,%104,%105,%106"
#define NUMBERS_224 NUMBERS_208 ",%107,%108,%109,%110,%111,%112,%113,%114"
#define NUMBERS_240 NUMBERS_224 ",%115,%116,%117,%118,%119,%120,%121,%122"
#define NUMBERS_256 NUMBERS_240 ",%123,%124,%125,%126,%127,%128,%129,%130"
#define SUMS_16(s, i) FOUR_SUMS(s, i), FOUR_SUMS(s, i + 4)
#define SUMS_32(s, i) SUMS_16(s, i), SUMS_16(s, i + 8)
#define SUMS_48(s, i) SUMS_32(s, i), SUMS_16(s, i + 16)
#define SUMS_64(s, i) SUMS_48(s, i), SUMS_16(s, i + 24)
#define SUMS_80(s, i) SUMS_64(s, i), SUMS_16(s, i + 32)
#define SUMS_96(s, i) SUMS_80(s, i), SUMS_16(s, i + 40)
#define SUMS_112(s, i) SUMS_96(s, i), SUMS_16(s, i + 48)
#define SUMS_128(s, i) SUMS_112(s, i), SUMS_16(s, i + 56)
#define SUMS_144(s, i) SUMS_128(s, i), SUMS_16(s, i + 64)
#define SUMS_160(s, i) SUMS_144(s, i), SUMS_16(s, i + 72)
#define SUMS_176(s, i) SUMS_160(s, i), SUMS_16(s, i + 80)
#define SUMS_192(s, i) SUMS_176(s, i), SUMS_16(s, i + 88)
#define SUMS_208(s, i) SUMS_192(s, i), SUMS_16(s, i + 96)
#define SUMS_224(s, i) SUMS_208(s, i), SUMS_16(s, i + 104)
#define SUMS_240(s, i) SUMS_224(s, i), SUMS_16(s, i + 112)
#define SUMS_256(s, i) SUMS_240(s, i), SUMS_16(s, i + 120)
#define ALL_SUMS(sums) PASTE(SUMS_, WGMMA_N)(sums, 0)

// Neither operand is negated or transposed. Each type is asked only what it can do.
#if OPERANDS == F16 || OPERANDS == BF16
#define AS_THEY_ARE ", 1, 1, 0, 0"
#elif OPERANDS == I8
#define AS_THEY_ARE ""
#else
#define AS_THEY_ARE ", 1, 1"
#endif

// Tells the instruction where an operand lies, in units of 16 bytes.
FUNCTION ulong descriptor_of(LOCAL_PTR const uchar* rows, uint step) {
  const ulong start = (LOCAL_ADDRESS(rows) & 0x3ffff) / 16 + step * (STEP_BYTES / 16);
  const ulong eight_rows = 8 * WGMMA_ROW_BYTES / 16, swizzle_of_128_bytes = 1;
  return start | eight_rows << 32 | swizzle_of_128_bytes << 62;
}

// Starts sums = A B, or sums += A B, over a whole row. The sums are in use until `await_products`.
FUNCTION void start_product(Sum sums[WGMMA_SUMS], LOCAL_PTR const uchar* a_rows,
                            LOCAL_PTR const uchar* b_rows, bool adds) {
  UNROLL for (uint step = 0; step < WGMMA_ROW_BYTES / STEP_BYTES; ++step) {
    ulong a = descriptor_of(a_rows, step), b = descriptor_of(b_rows, step);
    uint keeps = adds || step > 0;
    asm volatile(SM_90A("{ .reg .pred keeps; setp.ne.u32 keeps, %2, 0;"
                        " wgmma.mma_async.sync.aligned.m64n" TEXT_OF(WGMMA_N) STEP_AND_TYPES("")
                        " {" PASTE(NUMBERS_, WGMMA_N) "}, %0, %1, keeps" AS_THEY_ARE "; }")
                 : "+l"(a), "+l"(b), "+r"(keeps), ALL_SUMS(sums));
  }
}

// Comes before the first product that follows any other use of the sums.
FUNCTION void prepare_products(Sum sums[WGMMA_SUMS]) {
  asm volatile(SM_90A("wgmma.fence.sync.aligned;") : ALL_SUMS(sums) : : "memory");
}

FUNCTION void await_products(Sum sums[WGMMA_SUMS]) {
  asm volatile(SM_90A("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;")
               : ALL_SUMS(sums)
               :
               : "memory");
}

// For products that overlap: `end_product` follows each, and a wait leaves the last few under way.
FUNCTION void end_product() { asm volatile(SM_90A("wgmma.commit_group.sync.aligned;") ::: "memory"); }
#define AWAIT_PRODUCTS_BUT(last) asm volatile(SM_90A("wgmma.wait_group.sync.aligned " #last ";") ::: "memory")

// Keeps the compiler from using these sums before the wait that it follows.
FUNCTION void take_over(Sum sums[WGMMA_SUMS]) { asm volatile("" : ALL_SUMS(sums) : : "memory"); }
