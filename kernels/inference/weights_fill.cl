// Makes weights from a seed. benchmarks/common/inference/weights.cpp is the host's half.
//
//   BITS   as in weights_layout.h
#include "random.h"
#include "weights_layout.h"

FUNCTION uint mixed(uint row_key, uint column_key) {
  const uint product = (row_key ^ column_key) * 0x9e3779b1;
  return product ^ product >> 15;
}

// `least` is the bits of the smallest magnitude in bf16.
FUNCTION uint word_of(uint row_key, uint column_key, uint least) {
  const uint bits = mixed(row_key, column_key);
  return BITS == 4 ? bits : (bits & 0x81ff81ff) + least * 0x10001;
}

// A work-item makes one row's part of a strip.
KERNEL void fill_blocks(__global Block* blocks, ulong first_block, __global const uint* column_keys, ulong count,
                        uint tile_blocks, ulong seed, uint least) {
  const ulong id = get_global_id(0), index = id / (2 * TILE_ROWS);
  if (index >= count) return;
  __global Block* block = blocks + first_block + index;
  const uint row = id % TILE_ROWS, strip = id / TILE_ROWS % 2;
  const uint row_key = random_bits(seed, index / tile_blocks * TILE_ROWS + row);
  __global const uint* keys = column_keys + (index % tile_blocks * 2 + strip) * STRIP_WORDS;
  UNROLL for (uint place = 0; place < STRIP_WORDS; place += 4) {
    Chunk chunk;
    UNROLL for (uint i = 0; i < 4; ++i) WORD(chunk, i) = word_of(row_key, keys[word_at(place + i)], least);
    *(__global Chunk*)&block->words[strip][row][place] = chunk;
  }
#if BITS == 4
  SCALE_OF(block, strip, row).bits = least - 0x80 + (mixed(~row_key, keys[0]) >> 24);
#endif
}

// Row after row, as a library takes them.
KERNEL void fill_rows(__global uint* words, ulong first_word, __global const uint* column_keys, ulong count,
                      uint row_words, ulong seed, uint least) {
  const ulong id = get_global_id(0);
  if (id < count)
    words[first_word + id] = word_of(random_bits(seed, id / row_words), column_keys[id % row_words], least);
}
