// Attention for one new token of each sequence. The macros are those of decoding.h and handover.h.
#define AWAITS_TOKEN 0
#include "decoding.h"

// For a head's last group, since the others have started before it. It leaves the parts unwritten again.
FUNCTION void finish_head(__global uint* pairs, __global Part* parts, uint splits) {
  UNROLL_BY(1) for (uint pair = get_local_id(0); pair < HEAD_PAIRS; pair += ATTENDERS)
    pairs[pair] = merge_parts(parts, splits, 2 * pair);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_local_id(0); i < splits * sizeof(Part) / sizeof(Chunk); i += ATTENDERS)
    ((__global Chunk*)parts)[i] = UNWRITTEN;
}

// A group takes every so many of the parts, and only one if heads are split. The buffers of a model
// have all its layers' heads, and one launch starts at `first_head`.
REGISTER_HEAVY KERNEL_FOR(ATTENDERS, 1, 1)
void attend_in_parts(__global uint* pairs, __global Part* parts, __global const bf16* restrict queries,
                     __global const bf16* restrict keys, __global const bf16* restrict values, uint first_head,
                     uint length, uint splits, uint count) {
  LOCAL Scratch scratch;
#ifdef RESIDENT
  UNROLL_BY(1) for (uint index = get_group_id(0); index < count; index += get_num_groups(0)) {
    attend(parts + index, &scratch, queries, keys, values,
           split_at((size_t)first_head * splits + index, splits, length));
    if (index % splits + 1 == splits)
      finish_head(pairs + (size_t)(first_head + index / splits) * HEAD_PAIRS, parts + index + 1 - splits, splits);
  }
#else
  const size_t index = get_group_id(0);
  attend(parts + index, &scratch, queries, keys, values, split_at((size_t)first_head * splits + index, splits, length));
#endif
}

REGISTER_HEAVY KERNEL
void merge(__global uint* restrict pairs, __global const Part* restrict parts, uint first_head, uint splits) {
  pairs[(size_t)first_head * HEAD_PAIRS + get_global_id(0)] = merge_parts(parts, splits, 2 * get_global_id(0));
}
