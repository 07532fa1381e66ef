// The peak of wgmma. A warpgroup multiplies the same operands in local memory over and over.
//
//   OPERANDS   their type
//   COLUMNS    of the product, which has 64 rows
//   GROUP      work-items in a group: a multiple of 128, each of which makes a whole product
#define WGMMA_N COLUMNS
#include "flops_product.h"
#include "nvidia_wgmma.h"

typedef VECTOR(uint, 4) Chunk;

FUNCTION void stage(LOCAL_PTR uchar* to, __global const Chunk* from, uint rows) {
  const uint chunks = ROW_BYTES / sizeof(Chunk);
  for (uint i = get_local_id(0); i < rows * chunks; i += GROUP) {
    *(LOCAL_PTR Chunk*)(to + swizzled(i / chunks, i % chunks, ROW_BYTES)) = from[i];
  }
}

typedef struct {
  uchar a[2 * 64 * ROW_BYTES], b[COLUMNS * ROW_BYTES];
} Operands;

KERNEL_FOR(GROUP, 1, 1)
void flops(__global Sum* restrict out, __global const Chunk* restrict a_rows,
           __global const Chunk* restrict b_rows, uint rounds, __global Stamp* stamps) {
  LARGE_LOCAL(Operands, operands);
  stage(operands->a, a_rows, 2 * 64);
  stage(operands->b, b_rows, COLUMNS);
  publish_local_writes();
  barrier(CLK_LOCAL_MEM_FENCE);

  stamp_start(stamps);
  Sum sums[WGMMA_SUMS] = {0};
  UNROLL_BY(1) for (uint round = 0; round < rounds; ++round) {
    prepare_products(sums);
    start_product(sums, operands->a + round % 2 * 64 * ROW_BYTES, operands->b, true);
    await_products(sums);
  }
  stamp_end(stamps);
  store_product(out, sums);
}
