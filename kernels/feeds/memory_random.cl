// Independent accesses to random words of a table. A work-item makes REQUESTS of them.
#include "random.h"

// The draw picks one of the table's 32-byte sectors, so 32 bits reach 128 GiB.
FUNCTION ulong random_place(ulong access, uint sectors) {
  return ((ulong)random_bits(2, access) * sectors >> 32) * 8 + access % 8;
}

KERNEL void read_random(__global uint* restrict sums, __global const uint* restrict table, uint sectors, ulong items) {
  const ulong item = get_global_id(0);
  if (item >= items) return;
  uint sum = 0;
  UNROLL for (uint i = 0; i < REQUESTS; ++i) sum += table[random_place(i * items + item, sectors)];
  sums[item] = sum;
}

// As in HPC Challenge, but atomic, so that no update may be lost.
KERNEL void update_random(__global uint* table, uint sectors, ulong items) {
  const ulong item = get_global_id(0);
  if (item >= items) return;
  UNROLL for (uint i = 0; i < REQUESTS; ++i) {
    const ulong access = i * items + item;
    atomic_xor(table + random_place(access, sectors), random_bits(3, access));
  }
}
