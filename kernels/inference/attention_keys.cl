// Makes one key in every 16 dominant, since flat scores would hide a block that was left out. Such a
// key is a quarter of one of its head's queries. benchmarks/common/inference/attention.hpp says which.
//
//   HEAD   values in a key
#include "narrow.h"

KERNEL void plant_keys(__global bf16* keys, __global const bf16* queries, ulong count, uint length, uint head_queries,
                       uint distinct) {
  const ulong id = get_global_id(0), planted = id / HEAD;
  const uint blocks = (length + 15) / 16, block = planted % blocks, key = 16 * block + 5 * block % 16;
  if (id >= count || key >= length || distinct == 1) return;
  const ulong head = planted / blocks, query = head * head_queries + 1 + block % (distinct - 1);
  keys[(head * length + key) * HEAD + id % HEAD] = bf16_of(float_of_bf16(queries[query * HEAD + id % HEAD]) / 4);
}
