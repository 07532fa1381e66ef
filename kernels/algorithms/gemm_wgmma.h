// A warpgroup's work on the slices of a piece, by wgmma. A patch has 16 rows and is as wide as the tile.
#include "gemm_ring.h"

// Short sums need registers of their own, which leaves room for half a wide tile at a time.
#if !HAS_SHORT_SUMS || TILE_N <= 160
#define WGMMA_N TILE_N
#elif TILE_N == 192
#define WGMMA_N 96
#elif TILE_N == 224
#define WGMMA_N 112
#else
#define WGMMA_N 128
#endif
#include "nvidia_wgmma.h"

// Where this warpgroup's rows lie in a slice of A.
FUNCTION uint own_rows() { return TILE_M == 64 ? 0 : own_warp() / 4 * 64 * WGMMA_ROW_BYTES; }

FUNCTION void start_slice(Sum sums[WGMMA_SUMS], Reader* reader, uint rows, bool adds) {
  LOCAL_PTR const Stage* slice = await_stage(reader);
  prepare_products(sums);
  start_product(sums, slice->a + rows, slice->b, adds);
  end_product();
}

FUNCTION void add_short_sums(Sum* sums, const Sum short_sums[WGMMA_SUMS]) {
  UNROLL for (uint i = 0; i < WGMMA_SUMS; ++i) sums[i] += short_sums[i];
}

#if !HAS_SHORT_SUMS

// Each product is started before the one before it is awaited, so the tensor cores never rest.
FUNCTION void multiply_slices(Sum sums[2 * PAIRS], Reader* reader, uint count) {
  const uint rows = own_rows();
  start_slice(sums, reader, rows, true);
  UNROLL_BY(1) while (--count > 0) {
    start_slice(sums, reader, rows, true);
    AWAIT_PRODUCTS_BUT(1);
    release_stage(reader);
  }
  AWAIT_PRODUCTS_BUT(0);
  take_over(sums);
  release_stage(reader);
}

#elif TILE_N <= 128

FUNCTION void overlap_slices(Sum sums[2 * PAIRS], Sum* earlier, Sum* later, Reader* reader, uint rows) {
  start_slice(later, reader, rows, false);
  AWAIT_PRODUCTS_BUT(1);
  take_over(earlier);
  release_stage(reader);
  add_short_sums(sums, earlier);
}

FUNCTION void finish_slices(Sum sums[2 * PAIRS], Sum* last, Reader* reader) {
  AWAIT_PRODUCTS_BUT(0);
  take_over(last);
  release_stage(reader);
  add_short_sums(sums, last);
}

// Two sets of short sums take turns: one is added up while the tensor cores work on the other.
FUNCTION void multiply_slices(Sum sums[2 * PAIRS], Reader* reader, uint count) {
  const uint rows = own_rows();
  Sum even[WGMMA_SUMS], odd[WGMMA_SUMS];
  start_slice(even, reader, rows, false);
  UNROLL_BY(1) for (; count > 2; count -= 2) {
    overlap_slices(sums, even, odd, reader, rows);
    overlap_slices(sums, odd, even, reader, rows);
  }
  if (count == 1) return finish_slices(sums, even, reader);
  overlap_slices(sums, even, odd, reader, rows);
  finish_slices(sums, odd, reader);
}

#else

// While one warpgroup adds up its short sums, the other's product keeps the tensor cores busy.
FUNCTION void multiply_slices(Sum sums[2 * PAIRS], Reader* reader, uint count) {
  const uint rows = own_rows();
  UNROLL_BY(1) for (; count > 0; --count) {
    LOCAL_PTR const Stage* slice = await_stage(reader);
    UNROLL for (uint column = 0; column < TILE_N; column += WGMMA_N) {
      Sum short_sums[WGMMA_SUMS];
      prepare_products(short_sums);
      start_product(short_sums, slice->a + rows, slice->b + column * WGMMA_ROW_BYTES, false);
      await_products(short_sums);
      add_short_sums(sums + column / 2, short_sums);
    }
    release_stage(reader);
  }
}

#endif
