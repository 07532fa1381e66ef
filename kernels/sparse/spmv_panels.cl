// y = Ax for scattered columns, where each read of x would cost a sector of the cache. A work-group keeps
// the sums of a panel of rows in local memory, and takes the panel's entries in the order of their
// columns. Neighbouring work-items then read neighbouring elements of x.
//
// A row has one sum, or slot, and one more for each SPLIT entries. Slots are dealt to the panels DEAL
// at a time, so a long row is shared by many. An entry's word has its slot in the panel and the low 16
// bits of its column; the columns that share the high bits are a band.
//
//   GROUP      work-items in a group
//   ITEMS      entries that a work-item loads together
//   CAPACITY   slots that a panel can have, at most 65536
//   SPLIT, DEAL, REAL_BYTES
#include "csr.h"
#include "huge_local.h"

FUNCTION uint first_slot(uint row, __global const uint* offsets) { return row + offsets[row] / SPLIT; }

typedef struct {
  uint key, word;
} Placing;

// Entries are sorted by panel, and then by column >> shift, which has `buckets` values.
#define ORDER_PARAMETERS uint panels, uint buckets, uint shift, CSR_PARAMETERS
#define PLACING(e) placing_of(e, columns[e], panels, buckets, shift, rows, offsets)

FUNCTION Placing placing_of(uint e, uint column, uint panels, uint buckets, uint shift, uint rows,
                            __global const uint* offsets) {
  const uint row = row_of_entry(e, rows, offsets), first = first_slot(row, offsets);
  const uint slot = first + e % (first_slot(row + 1, offsets) - first);
  const uint panel = slot / DEAL % panels, slot_in_panel = slot / DEAL / panels * DEAL + slot % DEAL;
  const Placing placing = {panel * buckets + (column >> shift), slot_in_panel << 16 | (column & 0xffff)};
  return placing;
}

KERNEL void count_entries(COUNTED_PARAMETERS, __global uint* starts, ORDER_PARAMETERS) {
  TAKE_INDEX(e);
  atomic_inc(starts + PLACING(e).key);
}

KERNEL void place_entries(COUNTED_PARAMETERS, __global uint* starts, ORDER_PARAMETERS, __global uint* words,
                          __global REAL* sorted) {
  TAKE_INDEX(e);
  const Placing placing = PLACING(e);
  const uint at = atomic_dec(starts + placing.key) - 1;
  words[at] = placing.word;
  sorted[at] = values[e];
}

KERNEL void find_bands(COUNTED_PARAMETERS, __global uint* band_starts, uint bands, __global const uint* starts,
                       uint buckets, uint shift) {
  TAKE_INDEX(i);
  band_starts[i] = starts[i / bands * buckets + (i % bands << (16 - shift))];
}

#if GROUP == 1
FUNCTION void add_to_slot(LOCAL_PTR REAL* slot, REAL term) { *slot += term; }
#elif HAS_LOCAL_REAL_ADD
#define add_to_slot add_in_local
#else
#if REAL_BYTES == 8
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define BITS ulong
#define SWAP_IF_EQUAL atom_cmpxchg
#else
#define BITS uint
#define SWAP_IF_EQUAL atomic_cmpxchg
#endif
// The first guess is an empty slot, since a plain read would race with the other work-items.
FUNCTION void add_to_slot(LOCAL_PTR REAL* slot, REAL term) {
  BITS guess, seen = 0;
  do {
    guess = seen;
    seen = SWAP_IF_EQUAL((LOCAL_PTR BITS*)slot, guess, PASTE(as_, BITS)(PASTE(as_, REAL)(guess) + term));
  } while (seen != guess);
}
#endif

typedef struct {
  REAL of[CAPACITY];
} Sums;

HAS_HUGE_LOCAL(multiply, Sums)
KERNEL_FOR(GROUP, 1, 1)
void multiply(__global REAL* restrict slots, uint slots_of_panel, __global const uint* restrict band_starts, uint bands,
              __global const uint* restrict words, __global const REAL* restrict sorted, __global const REAL* restrict x) {
  HUGE_LOCAL(Sums, sums);
  const uint id = get_local_id(0), panel = get_group_id(0);
  for (uint i = id; i < slots_of_panel; i += GROUP) sums->of[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  band_starts += panel * bands;
  const uint first = band_starts[0], end = band_starts[bands];
  uint band = 0, band_end = band_starts[1];
  for (uint start = first / 32 * 32 + id; start < end; start += GROUP * ITEMS) {
        uint word[ITEMS], high[ITEMS];
    REAL term[ITEMS];
    UNROLL for (uint i = 0; i < ITEMS; ++i) {
      const uint e = start + i * GROUP;
            word[i] = word_once(words + start + i * GROUP, e >= first && e < end);
      term[i] = real_once(sorted + start + i * GROUP, e >= first && e < end);
}
    UNROLL for (uint i = 0; i < ITEMS; ++i) {
      while (min(start + i * GROUP, end - 1) >= band_end) band_end = band_starts[++band + 1];
      high[i] = band << 16;
    }
    UNROLL for (uint i = 0; i < ITEMS; ++i) term[i] *= x[high[i] | (word[i] & 0xffff)];
UNROLL for (uint i = 0; i < ITEMS; ++i) {
      const uint e = start + i * GROUP;
      if (e >= first && e < end) add_to_slot(sums->of + (word[i] >> 16), term[i]);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint i = id; i < slots_of_panel; i += GROUP) {
    slots[(i / DEAL * (uint)get_num_groups(0) + panel) * DEAL + i % DEAL] = sums->of[i];
  }
}

KERNEL void sum_slots(__global REAL* restrict y, __global const REAL* restrict slots, uint rows,
                      __global const uint* restrict offsets) {
  const uint row = get_global_id(0);
  if (row >= rows) return;
  const uint end = first_slot(row + 1, offsets);
  REAL sum = 0;
  UNROLL_BY(8) for (uint slot = first_slot(row, offsets); slot < end; ++slot) sum += slots[slot];
  y[row] = sum;
}
