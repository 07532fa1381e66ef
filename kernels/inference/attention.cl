// O = softmax(Q Kᵀ / √HEAD) V on any device. A group takes one tile; KEYS is HEAD.
#include "attention_plain.h"
#include "attention_tiles.h"

REGISTER_HEAVY KERNEL_FOR(HEAD, 1, 0)
void attention(__global bf16* restrict out, __global const bf16* restrict queries, __global const bf16* restrict keys,
               __global const bf16* restrict values, uint length) {
  LOCAL Scratch scratch;
  const Tile tile = tile_of_group(length);
  const size_t head = (size_t)tile.head * length * HEAD, first = head + (size_t)tile.first * HEAD;
  Column column = open_queries(&scratch, queries + first, length - tile.first);
  for (uint key = 0; key < tile.blocks * KEYS; key += KEYS) {
    const size_t at = head + (size_t)key * HEAD;
    add_block(&column, &scratch, keys + at, values + at, min((uint)KEYS, length - key),
              keys_seen_by(tile.first, length) - (int)key);
  }
  Queries outputs = column.sum / column.total;
  FOR_QUERIES(query) {
    if (tile.first + query < length) out[first + query * HEAD + get_local_id(0)] = bf16_of(OF_QUERY(outputs, query));
  }
}
