// The sort for a GPU. In a pass, a group sorts its tile into local memory, so that each digit's
// pairs go out as one run. A single tile goes through all the passes there.
//
//   GROUP         work-items in a group: a multiple of 32, and at least one for each of the 256 digits
//   ITEMS         pairs that a work-item holds
//   IS_ONE_TILE   whether a tile holds all the pairs
#include "sort.h"
#define WARP_VALUE uint
#include "warp_collectives.h"

#if GROUP < DIGITS
#error "the sort needs groups of at least 256 work-items"
#endif

// Turns each warp's count of this work-item's digit into where those keys start in the sorted
// tile, and returns the start of all of them.
FUNCTION uint place_warps(LOCAL_PTR uint* places, uint count, LOCAL_PTR uint* sums,
                          LOCAL_PTR uint* scratch) {
  uint warp_total, total;
  uint start = warp_sum_below(count, &warp_total, scratch);
  start += sum_of_warps_below(warp_total, &total, sums);
  if (get_local_id(0) < DIGITS) {
    uint place = start;
    UNROLL for (uint warp = 0; warp < WARPS; ++warp) {
      const uint in_warp = places[warp * DIGITS + get_local_id(0)];
      places[warp * DIGITS + get_local_id(0)] = place;
      place += in_warp;
    }
  }
  return start;
}

// Lanes with the same digit take consecutive places in their order, which keeps the sort stable.
FUNCTION uint take_place(LOCAL_PTR uint* warp_places, uint digit, LOCAL_PTR uint* scratch) {
  const uint peers = warp_peers(digit, scratch);
  const uint place = warp_places[digit] + popcount(peers & ((1u << lane_id()) - 1));
  warp_barrier();
  if (peers >> lane_id() == 1) warp_places[digit] = place + 1;
  warp_barrier();
  return place;
}

// The place in the tile of this work-item's first pair. Its others follow a warp apart.
FUNCTION uint first_item() { return warp_id() * (WARP * ITEMS) + lane_id(); }

// Pads a short tile with the greatest key, which sorts to its end.
FUNCTION void load_items(uint* items, __global const uint* restrict from, uint first, uint n) {
  const uint own = first + first_item();
  from += own;
  if (n - first >= TILE) {
    UNROLL for (int i = 0; i < ITEMS; ++i) items[i] = from[i * WARP];
  } else {
    UNROLL for (int i = 0; i < ITEMS; ++i) {
      items[i] = own + i * WARP < n ? from[i * WARP] : restored(0xffffffffu);
    }
  }
}

// Has each warp count its keys, and returns how many the tile has of this work-item's digit.
FUNCTION uint count_tile(const uint* keys, uint pass, LOCAL_PTR uint* places) {
  UNROLL for (int i = 0; i < ITEMS; ++i) COUNT(places[warp_id() * DIGITS + digit_of(keys[i], pass)]);
  barrier(CLK_LOCAL_MEM_FENCE);
  uint count = 0;
  if (get_local_id(0) < DIGITS) {
    UNROLL for (uint warp = 0; warp < WARPS; ++warp) count += places[warp * DIGITS + get_local_id(0)];
  }
  return count;
}

#if IS_ONE_TILE

// Item i goes to ranks[i], and this work-item gets those of its own places.
FUNCTION void move_items(uint* items, const uint* ranks, volatile LOCAL_PTR uint* sorted) {
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int i = 0; i < ITEMS; ++i) sorted[ranks[i]] = items[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int i = 0; i < ITEMS; ++i) items[i] = sorted[first_item() + i * WARP];
}

KERNEL_FOR(GROUP, 1, 1)
void sort_tile(__global const uint* restrict keys_in, __global const uint* restrict values_in,
               __global uint* restrict keys_out, __global uint* restrict values_out, uint n) {
  LOCAL uint sorted[TILE];
  LOCAL uint places[WARPS * DIGITS];
  LOCAL uint sums[WARPS], scratch[WARP_SCRATCH];
  LOCAL_PTR uint* warp_places = places + warp_id() * DIGITS;
  uint keys[ITEMS], values[ITEMS], ranks[ITEMS];
  load_items(keys, keys_in, 0, n);
  load_items(values, values_in, 0, n);
  UNROLL for (int i = 0; i < ITEMS; ++i) keys[i] = ordered(keys[i]);
  UNROLL_BY(1) for (uint pass = 0; pass < PASSES; ++pass) {
    UNROLL for (uint i = 0; i < DIGITS; i += WARP) warp_places[i + lane_id()] = 0;
    warp_barrier();
    place_warps(places, count_tile(keys, pass, places), sums, scratch);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int i = 0; i < ITEMS; ++i) ranks[i] = take_place(warp_places, digit_of(keys[i], pass), scratch);
    move_items(keys, ranks, sorted);
    move_items(values, ranks, sorted);
  }
  UNROLL for (int i = 0; i < ITEMS; ++i) {
    const uint place = first_item() + i * WARP;
    if (place < n) {
      keys_out[place] = restored(keys[i]);
      values_out[place] = values[i];
    }
  }
}

#else

KERNEL_FOR(GROUP, 1, 2)
void sort_pass(__global const uint* restrict keys_in, __global const uint* restrict values_in,
               __global uint* restrict keys_out, __global uint* restrict values_out, uint n,
               uint pass, __global uint* board) {
  LOCAL uint sorted[TILE];
  LOCAL uint places[WARPS * DIGITS];
  LOCAL uint shifts[DIGITS];  // from a place in the sorted tile to one in the output
  LOCAL uint sums[WARPS], scratch[WARP_SCRATCH], taken;
  const uint id = get_local_id(0);
  UNROLL for (uint i = 0; i < WARPS * DIGITS; i += GROUP) places[i + id] = 0;
  const uint tile = take_tile(tile_counter(board, pass), &taken);
  __global uint* column = rows_of_pass(board, pass, n) + id;
  __global uint* notice = column + (ulong)(tile + 1) * DIGITS;
  LOCAL_PTR uint* warp_places = places + warp_id() * DIGITS;

  // Counting comes before ranking, so that later tiles have the counts by the time they look.
  uint keys[ITEMS];
  load_items(keys, keys_in, tile * TILE, n);
  UNROLL for (int i = 0; i < ITEMS; ++i) keys[i] = ordered(keys[i]);
  const uint count = count_tile(keys, pass, places);
  if (id < DIGITS) post(notice, 1 + count);
  const uint start = place_warps(places, count, sums, scratch);
  barrier(CLK_LOCAL_MEM_FENCE);

  uint ranks[ITEMS];
  UNROLL for (int i = 0; i < ITEMS; ++i) {
    ranks[i] = take_place(warp_places, digit_of(keys[i], pass), scratch);
    sorted[ranks[i]] = keys[i];
  }
  uint values[ITEMS];
  load_items(values, values_in, tile * TILE, n);
  if (id < DIGITS) {
    const uint place = look_back(column, tile, keys_in, pass, id);
    post(notice, END_NOTICE + place + count);
    shifts[id] = place - start;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // Keys and values take turns in local memory, which doubles the tile that it can hold.
  // Without `volatile`, PoCL 7.1 loses these keys across the two barriers.
  volatile LOCAL_PTR uint* sorted_keys = sorted;
  UNROLL for (int i = 0; i < ITEMS; ++i) keys[i] = sorted_keys[i * GROUP + id];
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int i = 0; i < ITEMS; ++i) sorted[ranks[i]] = values[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int i = 0; i < ITEMS; ++i) {
    const uint place = shifts[digit_of(keys[i], pass)] + i * GROUP + id;
    const uint value = sorted[i * GROUP + id];
    if (place < n) {
      keys_out[place] = restored(keys[i]);
      values_out[place] = value;
    }
  }
}

#endif
