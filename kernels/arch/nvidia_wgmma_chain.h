// wgmma for products that feed each other: of 64 or 128 columns in one kernel, with A from registers,
// and with B either way round. It is for types of 16 bits. A in registers is laid out as for mma.sync.
#define WGMMA_N 128
#include "nvidia_wgmma.h"

// The operands after the sums.
#define A_AFTER_64 "{%35,%36,%37,%38}"
#define A_AFTER_128 "{%67,%68,%69,%70}"
#define FOUR_WORDS(words) "r"((words)[0]), "r"((words)[1]), "r"((words)[2]), "r"((words)[3])
#define NO_WORDS(words)
#define SUMS_OF(n, sums) PASTE(SUMS_, n)(sums, 0)

// How B lies in its swizzled rows of 128 bytes.
#define ROWS_ALONG_K "0"
#define ROWS_ALONG_N "1"

#define START_STEP(n, sums, a_text, a_operand, b_operand, adds, flags, Inputs, words)                \
  do {                                                                                               \
    ulong a = a_operand, b = b_operand;                                                              \
    uint keeps = adds;                                                                               \
    asm volatile(SM_90A("{ .reg .pred keeps; setp.ne.u32 keeps, %2, 0;"                              \
                        " wgmma.mma_async.sync.aligned.m64n" TEXT_OF(n) STEP_AND_TYPES("")           \
                        " {" PASTE(NUMBERS_, n) "}, " a_text ", %1, keeps, 1, 1, " flags "; }")      \
                 : "+l"(a), "+l"(b), "+r"(keeps), SUMS_OF(n, sums)                                   \
                 : Inputs(words));                                                                   \
  } while (false)

// Each starts sums = A B, or sums += A B, 16 deep and n wide.
#define START_FROM_LOCAL(n, sums, a_operand, b_operand, how, adds) \
  START_STEP(n, sums, "%0", a_operand, b_operand, adds, "0, " how, NO_WORDS, 0)
#define START_FROM_REGISTERS(n, sums, words, b_operand, how, adds) \
  START_STEP(n, sums, PASTE(A_AFTER_, n), 0, b_operand, adds, how, FOUR_WORDS, words)

// Describes an operand in local memory. With rows along n, each 64 columns are a box of their own,
// and `box_bytes` apart.
FUNCTION ulong operand_at(LOCAL_PTR const uchar* rows, uint box_bytes) { return descriptor_of(rows, 0) | box_bytes / 16 << 16; }

// The same operand, so many bytes further on.
FUNCTION ulong operand_after(ulong operand, uint bytes) {
  return (operand & 0xffffffff00000000UL) | ((uint)operand + bytes / 16);
}

// Stands before the steps of one product, and `end_product` after them.
#define BEGIN_PRODUCT(n, sums) asm volatile(SM_90A("wgmma.fence.sync.aligned;") : SUMS_OF(n, sums) : : "memory")

// Waits for the product that has these sums, after which `later` others were started.
#define AWAIT_PRODUCT(n, sums, later) \
  asm volatile(SM_90A("wgmma.wait_group.sync.aligned " #later ";") : SUMS_OF(n, sums) : : "memory")
