// C = A B + beta C on the tensor cores of compute capability 8.0 and later, by mma.sync. A group takes
// one tile, and the next slice of k arrives in local memory while this one is multiplied.
//
//   OPERANDS           the type of A and B
//   TILE_M, TILE_N     rows and columns of C for a group
//   PATCH_M, PATCH_N   those for a warp
//
// gemm_sums.h has the other parameters.
#define SLICE_BYTES 64
#include "gemm_mma.h"
#include "nvidia_async_copy.h"

#define GROUP (32 * WARPS)
#define CHUNKS (SLICE_BYTES / 16)

typedef struct {
  uchar a[TILE_M * SLICE_BYTES], b[TILE_N * SLICE_BYTES];
} Slice;

// A, or the transpose of B.
typedef struct {
  __global const uchar* bytes;
  uint rows, pitch;
} Operand;

FUNCTION void start_copy(LOCAL_PTR uchar* to, Operand from, uint first_row, uint rows, uint depth) {
  const uint chunk = (uint)get_local_id(0) % CHUNKS, byte = depth + 16 * chunk;
  UNROLL for (uint i = 0; i < rows; i += GROUP / CHUNKS) {
    const uint row = i + (uint)get_local_id(0) / CHUNKS;
    const bool exists = first_row + row < from.rows && byte < from.pitch;
    const size_t at = exists ? (size_t)(first_row + row) * from.pitch + byte : 0;
    start_chunk_copy(to + swizzled(row, chunk, SLICE_BYTES), from.bytes + at, exists);
  }
}

FUNCTION void start_slice(LOCAL_PTR Slice* slice, Operand a, Operand b, Corner tile, uint depth) {
  start_copy(slice->a, a, tile.row, TILE_M, depth);
  start_copy(slice->b, b, tile.column, TILE_N, depth);
}

// Both operands are as gemm_operands.cl makes them, with rows of `pitch` bytes.
KERNEL_FOR(GROUP, 1, 2)
void gemm(__global Sum* restrict c, __global const uchar* restrict a_rows,
          __global const uchar* restrict b_rows, uint m, uint n, uint pitch, Sum beta) {
  LOCAL Slice slices[2] ALIGNED(128);
  const Operand a = {a_rows, m, pitch}, b = {b_rows, n, pitch};
  const Corner tile = corner_of_tile(get_group_id(0), (m + TILE_M - 1) / TILE_M, (n + TILE_N - 1) / TILE_N);
  const Patch patch = patch_of(c, m, n, tile);
  const Corner within = corner_of_patch();
  start_slice(slices, a, b, tile, 0);

  Sum sums[2 * PAIRS] = {0};
  UNROLL for (uint pair = 0; pair < PAIRS; ++pair) add_to_pair(sums, pair, beta, load_pair(patch, pair));
  UNROLL_BY(1) for (uint depth = 0, side = 0; depth < pitch; depth += SLICE_BYTES, side ^= 1) {
    finish_chunk_copies();
    barrier(CLK_LOCAL_MEM_FENCE);
    if (depth + SLICE_BYTES < pitch) start_slice(slices + (side ^ 1), a, b, tile, depth + SLICE_BYTES);
    multiply_slice(sums, within, slices[side].a, slices[side].b);
  }
  store_patch(patch, sums, 0);
}
