// O = softmax(Q Kᵀ / √HEAD) V by mma.sync. A group takes one tile, and a warp 16 of its queries. A
// block's values arrive while its keys are multiplied, and the next keys while the values are.
#include "attention_mask.h"
#include "nvidia_async_copy.h"
#include "nvidia_mma.h"

#define GROUP (2 * QUERIES)
#define ROW_BYTES 128
#define ROW_CHUNKS (HEAD / 8)

// A block of keys or values, in swizzled rows of 64 values.
typedef struct {
  uchar halves[HEAD / 64][KEYS * ROW_BYTES];
} Rows;

FUNCTION void start_block(LOCAL_PTR Rows* to, __global const bf16* head, uint block, uint length) {
  const uint chunk = (uint)get_local_id(0) % ROW_CHUNKS;
  UNROLL for (uint i = 0; i < KEYS; i += GROUP / ROW_CHUNKS) {
    const uint row = i + (uint)get_local_id(0) / ROW_CHUNKS, key = block * KEYS + row;
    start_chunk_copy(to->halves[chunk / 8] + swizzled(row, chunk % 8, ROW_BYTES),
                     head + (size_t)min(key, length - 1) * HEAD + 8 * chunk, true);
  }
}

FUNCTION void await_block() {
  finish_chunk_copies();
  barrier(CLK_LOCAL_MEM_FENCE);
}

KERNEL_FOR(GROUP, 1, 2)
void attention(__global bf16* restrict out, __global const bf16* restrict all_queries,
               __global const bf16* restrict all_keys, __global const bf16* restrict all_values, uint length) {
  LOCAL Rows keys ALIGNED(128), values ALIGNED(128);
  const Tile tile = tile_of_group(length);
  const size_t head = (size_t)tile.head * length * HEAD;
  const uint first = tile.first + (uint)get_local_id(0) / 32 * 16;
  start_block(&keys, all_keys + head, 0, length);

  uint queries[HEAD / 4];
  UNROLL for (uint pair = 0; pair < HEAD / 4; ++pair) {
    const size_t query = min(first + row_of_pair(pair, HEAD / 8), length - 1);
    queries[pair] = *(__global const uint*)(all_queries + head + query * HEAD + column_of_pair(pair, HEAD / 8));
  }

  Softmax softmax = BEFORE_ANY_KEY;
  float outputs[OUTPUTS] = {0};
  UNROLL_BY(1) for (uint block = 0; block < tile.blocks; ++block) {
    await_block();
    start_block(&values, all_values + head, block, length);
    float scores[SCORES] = {0};
    UNROLL for (uint step = 0; step < HEAD / 16; ++step) {
      UNROLL for (uint key = 0; key < KEYS; key += 8) {
        uint b[2];
        load_b(b, keys.halves[step / 4] + key * ROW_BYTES, step % 4, ROW_BYTES);
        mma_16x8(scores + key / 2, queries + 4 * step, b);
      }
    }

    await_block();
    if (block + 1 < tile.blocks) start_block(&keys, all_keys + head, block + 1, length);
    hide_unseen_keys(scores, first, block, length);
    soften(&softmax, scores);
    rescale(outputs, OUTPUTS, &softmax);
    uint weights[SCORES / 2];
    round_weights(weights, scores);
    UNROLL for (uint key = 0; key < KEYS; key += 16) {
      UNROLL for (uint step = 0; step < HEAD / 16; ++step) {
        uint b[4];
        load_b_from_rows(b, values.halves[step / 4] + key * ROW_BYTES, step % 4, ROW_BYTES);
        mma_16x8(outputs + 8 * step, weights + key / 4, b);
        mma_16x8(outputs + 8 * step + 4, weights + key / 4, b + 2);
      }
    }
  }
  store_rows(out + head, first, length, outputs, &softmax);
}
