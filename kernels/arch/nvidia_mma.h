// mma.sync, by which a warp uses the tensor cores of compute capability 8.0 and later (f8: 8.9).
// With AS_TURING, it takes the shorter instructions that 7.5 has for f16 and i8.
#include "nvidia_matrix_types.h"

// Of one step along k, lane 4g + t holds 8 bytes of row g and of row g + 8 of A, and the same of
// column g of B. Those of A alternate between the two rows, a word at a time.
#if OPERANDS == F64
typedef double Word;
#define WORDS 1
#else
typedef uint Word;
#define WORDS 2
#endif

// Adds one step's product to a block of 16 by 8 sums.
FUNCTION void mma_16x8(Sum sums[4], const Word a[2 * WORDS], const Word b[WORDS]) {
#if AS_TURING && OPERANDS == F16
  UNROLL for (int i = 0; i < 2; ++i) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
                 : FOUR_SUMS(sums, 0)
                 : "r"(a[2 * i]), "r"(a[2 * i + 1]), "r"(b[i]));
  }
#elif AS_TURING
  UNROLL for (int i = 0; i < 4; ++i) {
    asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};"
                 : "+r"(sums[i % 2 * 2]), "+r"(sums[i % 2 * 2 + 1])
                 : "r"(a[i]), "r"(b[i / 2]));
  }
#elif OPERANDS != F64
  asm volatile("mma.sync.aligned.m16n8" STEP_AND_TYPES(".row.col") SUM_TYPE
               " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
               : FOUR_SUMS(sums, 0)
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#elif COMPUTE_CAPABILITY >= 90
  asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
               " {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
               : FOUR_SUMS(sums, 0)
               : "d"(a[0]), "d"(a[1]), "d"(b[0]));
#else
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%6}, {%0,%1};"
               "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2,%3}, {%5}, {%6}, {%2,%3};"
               : FOUR_SUMS(sums, 0)
               : "d"(a[0]), "d"(a[1]), "d"(b[0]));
#endif
}

// The same with all the bits of a sum in every type.
FUNCTION void add_block_product(Sum sums[4], const Word* a, const Word* b) {
#if HAS_SHORT_SUMS
  Sum partial[4] = {0};
  mma_16x8(partial, a, b);
  UNROLL for (int i = 0; i < 4; ++i) sums[i] += partial[i];
#else
  mma_16x8(sums, a, b);
#endif
}

// The operands of one step, from swizzled rows in local memory: 16 rows of A from `rows`, or 8 of
// the transpose of B. `rows` is a multiple of 8 rows into its array.
#if OPERANDS == F64

// A step takes one chunk from each half of the row, which keeps the lanes in different banks.
FUNCTION void load_b(Word b[1], LOCAL_PTR const uchar* rows, uint step, uint row_bytes) {
  const uint g = (uint)get_local_id(0) % 32 / 4, t = (uint)get_local_id(0) % 4;
  const uint chunk = t / 2 * (row_bytes / 32) + step;
  b[0] = ((LOCAL_PTR const double*)(rows + swizzled(g, chunk, row_bytes)))[t % 2];
}

FUNCTION void load_a(Word a[2], LOCAL_PTR const uchar* rows, uint step, uint row_bytes) {
  load_b(a, rows, step, row_bytes);
  load_b(a + 1, rows + 8 * row_bytes, step, row_bytes);
}

#else

// Each eight lanes name the rows of one square of 8 rows by 16 bytes, which fills one word.
FUNCTION void load_a(Word a[4], LOCAL_PTR const uchar* rows, uint step, uint row_bytes) {
  const uint lane = (uint)get_local_id(0) % 32;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3])
               : "r"(LOCAL_ADDRESS(rows) + swizzled(lane % 16, 2 * step + lane / 16, row_bytes))
               : "memory");
}

// Of 16 rows of B itself, in a type of 16 bits: two operands, each for 8 of the step's 16 columns.
FUNCTION void load_b_from_rows(Word b[4], LOCAL_PTR const uchar* rows, uint step, uint row_bytes) {
  const uint lane = (uint)get_local_id(0) % 32;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(b[0]), "=r"(b[1]), "=r"(b[2]), "=r"(b[3])
               : "r"(LOCAL_ADDRESS(rows) + swizzled(lane % 16, 2 * step + lane / 16, row_bytes))
               : "memory");
}

FUNCTION void load_b(Word b[2], LOCAL_PTR const uchar* rows, uint step, uint row_bytes) {
  const uint lane = (uint)get_local_id(0) % 16;
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];"
               : "=r"(b[0]), "=r"(b[1])
               : "r"(LOCAL_ADDRESS(rows) + swizzled(lane % 8, 2 * step + lane / 8, row_bytes))
               : "memory");
}

#endif
