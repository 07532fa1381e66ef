// How a group's two panels pass through local memory. It has two sides, so that the next slice
// arrives while this one is multiplied. Beyond the parameters of gemm_tiles.h:
//
//   PACK        elements in 16 bytes, the unit in which data moves
//   BULK_COPY   1: NVIDIA's tensor memory accelerator moves the slices, which matters because the
//               multiply-adds need all of the register file's bandwidth. 0: the work-items carry
//               them in registers, or on a CPU copy them at once
//   UNPACKED    1: there are no panels, and the work-items pick each slice out of A and B, which
//               spares a small product a launch. B_TRANSPOSED then says how B lies
#include "gemm_tiles.h"
#include "nvidia_bulk_copy.h"

typedef VECTOR(REAL, PACK) Pack;

// In packs.
#define A_LINE (TILE_M / PACK)
#define B_LINE (TILE_N / PACK)
#define A_SLICE (TILE_K * A_LINE)
#define B_SLICE (TILE_K * B_LINE)
#define SHARE(slice) (((slice) + GROUP - 1) / GROUP)

typedef struct {
  Pack a[2 * A_SLICE], b[2 * B_SLICE];
  BulkSignal arrival;
} Slices;

// A work-item's view of the slices still to come.
typedef struct {
  __global const Pack *a, *b;
  uint left;
  uint n;     // these two only without panels
  Tile tile;
  Pack a_share[SHARE(A_SLICE)], b_share[SHARE(B_SLICE)];
} Feed;

#if BULK_COPY

FUNCTION void prepare_copies(LOCAL_PTR Slices* slices) {
  if (get_local_id(0) == 0) bulk_init(&slices->arrival, 1);
  barrier(CLK_LOCAL_MEM_FENCE);
}

FUNCTION void start_copy(Feed* feed, LOCAL_PTR Slices* slices, uint side) {
  if ((uint)get_local_id(0) != 0) return;
  bulk_expect(&slices->arrival, sizeof(Pack) * (A_SLICE + B_SLICE));
  bulk_copy(slices->a + side * A_SLICE, feed->a, sizeof(Pack) * A_SLICE, &slices->arrival);
  bulk_copy(slices->b + side * B_SLICE, feed->b, sizeof(Pack) * B_SLICE, &slices->arrival);
}

// The signal's phase flips with every slice, as the side does.
FUNCTION void finish_copy(Feed* feed, LOCAL_PTR Slices* slices, uint side) {
  bulk_wait(&slices->arrival, side);
}

#elif LANES > 1

// A CPU runs its work-items in turn, and would keep their shares in memory across the barrier.
FUNCTION void copy_share(LOCAL_PTR Pack* to, __global const Pack* from, uint slice) {
  const uint first = (uint)get_local_id(0) * SHARE(slice);
  UNROLL for (uint i = 0; i < SHARE(slice); ++i) {
    if (slice % GROUP == 0 || first + i < slice) (to + first)[i] = (from + first)[i];
  }
}

FUNCTION void prepare_copies(LOCAL_PTR Slices* slices) {}

FUNCTION void start_copy(Feed* feed, LOCAL_PTR Slices* slices, uint side) {
  copy_share(slices->a + side * A_SLICE, feed->a, A_SLICE);
  copy_share(slices->b + side * B_SLICE, feed->b, B_SLICE);
}

FUNCTION void finish_copy(Feed* feed, LOCAL_PTR Slices* slices, uint side) {}

#else

// Whether this work-item's share of a slice has a pack number i.
FUNCTION bool carries(uint slice, uint i) {
  return slice % GROUP == 0 || i * GROUP + (uint)get_local_id(0) < slice;
}

FUNCTION void prepare_copies(LOCAL_PTR Slices* slices) {}

#if UNPACKED

// Which pack of a slice a work-item carries as its number i, such that neighbours read neighbours.
FUNCTION uint own_pack(uint i, uint line, bool rows_along_k) {
  const uint number = i * GROUP + (uint)get_local_id(0);
  return rows_along_k ? number % TILE_K * line + number / TILE_K : number;
}

FUNCTION void pick_share(Pack* share, __global const Pack* matrix, const Feed* feed, uint panel, uint line,
                         bool rows_along_k) {
  const uint n = feed->n, first_k = (slice_count(n) - feed->left) * TILE_K;
  UNROLL for (uint i = 0; i < SHARE(TILE_K * line); ++i) {
    const uint pack = own_pack(i, line, rows_along_k), k = first_k + pack / line;
    UNROLL for (uint j = 0; j < PACK; ++j) {
      const uint across = (panel * line + pack % line) * PACK + j;
      const size_t at = rows_along_k ? (size_t)across * n + k : (size_t)k * n + across;
      LANE(REAL, share[i], j) = across < n && k < n ? ((__global const REAL*)matrix)[at] : 0;
    }
  }
}

FUNCTION void place_share(LOCAL_PTR Pack* to, const Pack* share, uint line, bool rows_along_k) {
  UNROLL for (uint i = 0; i < SHARE(TILE_K * line); ++i) {
    if (carries(TILE_K * line, i)) to[own_pack(i, line, rows_along_k)] = share[i];
  }
}

FUNCTION void start_copy(Feed* feed, LOCAL_PTR Slices* slices, uint side) {
  pick_share(feed->a_share, feed->a, feed, feed->tile.row, A_LINE, true);
  pick_share(feed->b_share, feed->b, feed, feed->tile.column, B_LINE, B_TRANSPOSED);
}

FUNCTION void finish_copy(Feed* feed, LOCAL_PTR Slices* slices, uint side) {
  place_share(slices->a + side * A_SLICE, feed->a_share, A_LINE, true);
  place_share(slices->b + side * B_SLICE, feed->b_share, B_LINE, B_TRANSPOSED);
}

#else

FUNCTION void load_share(Pack* share, __global const Pack* from, uint slice) {
  from += get_local_id(0);
  UNROLL for (uint i = 0; i < SHARE(slice); ++i) {
    if (carries(slice, i)) share[i] = from[i * GROUP];
  }
}

FUNCTION void store_share(LOCAL_PTR Pack* to, const Pack* share, uint slice) {
  to += get_local_id(0);
  UNROLL for (uint i = 0; i < SHARE(slice); ++i) {
    if (carries(slice, i)) to[i * GROUP] = share[i];
  }
}

FUNCTION void start_copy(Feed* feed, LOCAL_PTR Slices* slices, uint side) {
  load_share(feed->a_share, feed->a, A_SLICE);
  load_share(feed->b_share, feed->b, B_SLICE);
}

FUNCTION void finish_copy(Feed* feed, LOCAL_PTR Slices* slices, uint side) {
  store_share(slices->a + side * A_SLICE, feed->a_share, A_SLICE);
  store_share(slices->b + side * B_SLICE, feed->b_share, B_SLICE);
}

#endif
#endif

FUNCTION void start_feed(Feed* feed, LOCAL_PTR Slices* slices, __global const Pack* a_panels,
                         __global const Pack* b_panels, Tile tile, uint n) {
  feed->left = slice_count(n);
  feed->n = n;
  feed->tile = tile;
  feed->a = a_panels + (UNPACKED ? 0 : (size_t)tile.row * feed->left * A_SLICE);
  feed->b = b_panels + (UNPACKED ? 0 : (size_t)tile.column * feed->left * B_SLICE);
  prepare_copies(slices);
  start_copy(feed, slices, 0);
}

// Waits until the next slice is on this side, and sends for the one after it. Sides alternate
// from 0, and the whole group makes every call together.
FUNCTION void await_slice(Feed* feed, LOCAL_PTR Slices* slices, uint side) {
  finish_copy(feed, slices, side);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!UNPACKED) feed->a += A_SLICE, feed->b += B_SLICE;
  if (--feed->left > 0) start_copy(feed, slices, side ^ 1);
}
