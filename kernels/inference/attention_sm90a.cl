// O = softmax(Q Kᵀ / √HEAD) V on compute capability 9.0. A group stays on its compute unit and takes
// tile after tile. One work-item has blocks of keys and values brought into two rings, and each
// warpgroup has 64 queries. The warpgroups take turns at the tensor cores, so that one's softmax
// runs under another's products.
//
//   STAGES   blocks in each ring
#include "attention_mask.h"
#include "huge_local.h"
#include "nvidia_mma.h"
#include "nvidia_named_barriers.h"
#include "nvidia_tensor_map.h"
#include "nvidia_wgmma_chain.h"
#include "ring.h"

#define WARPGROUPS (QUERIES / 64)
#define BOXES (2 * HEAD / BOX_ROW_BYTES)  // side by side in a row
#define BOX_BYTES(rows) ((rows) * BOX_ROW_BYTES)

typedef struct {
  TensorMap queries, keys, values;
} Maps;

typedef struct {
  uchar queries[BOXES][BOX_BYTES(QUERIES)];
  uchar keys[STAGES][BOXES][BOX_BYTES(KEYS)], values[STAGES][BOXES][BOX_BYTES(KEYS)];
  SlotSignals query_slot, key_ring[STAGES], value_ring[STAGES];
} Shared;

// Under a causal mask a group takes a long tile and then the matching short one, which makes the
// shares equal. Neighbouring groups are on one head, and so find its keys in the cache.
FUNCTION bool find_tile(Tile* tile, uint* turn, uint heads, uint length) {
  const uint tiles = tiles_in(length), pieces = CAUSAL ? (tiles + 1) / 2 : tiles;
  const uint piece = (uint)get_group_id(0) + *turn / 2 * (uint)get_num_groups(0), index = piece % pieces;
  const bool is_short = *turn % 2 == 1, has_short = CAUSAL && 2 * index + 1 < tiles;
  *tile = tile_at(piece / pieces, is_short ? index : tiles - 1 - index, length);
  *turn += is_short || has_short ? 1 : 2;
  return tile->head < heads;
}

FUNCTION void load_rows(LOCAL_PTR uchar* slots, uint rows, LOCAL_PTR SlotSignals* ring, uint stages, uint turn,
                        __global const TensorMap* map, uint first_row) {
  LOCAL_PTR BulkSignal* filled = claim_slot(ring, stages, turn, BOXES * BOX_BYTES(rows));
  UNROLL for (uint box = 0; box < BOXES; ++box)
    load_box(slots + (turn % stages * BOXES + box) * BOX_BYTES(rows), map, first_row, box * BOX_ROW_BYTES, filled);
}

// Blocks go from the last to the first, and each one's values are needed only after the next one's keys.
FUNCTION void fill_rings(LOCAL_PTR Shared* shared, __global const Maps* maps, uint heads, uint length) {
  acquire_map(&maps->queries);
  acquire_map(&maps->keys);
  acquire_map(&maps->values);
  Tile tile;
  for (uint turn = 0, tiles = 0, blocks = 0; find_tile(&tile, &turn, heads, length); ++tiles) {
    uint row = tile.head * length + (tile.blocks - 1) * KEYS;
    load_rows(shared->keys[0][0], KEYS, shared->key_ring, STAGES, blocks, &maps->keys, row);
    load_rows(shared->queries[0], QUERIES, &shared->query_slot, 1, tiles, &maps->queries,
              tile.head * length + tile.first);
    UNROLL_BY(1) for (uint left = tile.blocks; left > 0; --left, ++blocks, row -= KEYS) {
      if (left > 1) load_rows(shared->keys[0][0], KEYS, shared->key_ring, STAGES, blocks + 1, &maps->keys, row - KEYS);
      load_rows(shared->values[0][0], KEYS, shared->value_ring, STAGES, blocks, &maps->values, row);
    }
  }
}

FUNCTION void await_tensor_cores(uint warpgroup) { sync_at(1 + warpgroup, 2 * WARPGROUP); }
FUNCTION void yield_tensor_cores(uint warpgroup) {
  pass_by(warpgroup + 1 == WARPGROUPS ? 1 : warpgroup + 2, 2 * WARPGROUP);
}

// Where 16 values of each row start, in boxes of so many rows.
#define STEP_IN_BOXES(step, rows) ((step) / 4 * BOX_BYTES(rows) + (step) % 4 * STEP_BYTES)

// Queries in registers spare local memory, and let the next tile's come early. Three warpgroups lack the room.
#define HOLDS_QUERIES (WARPGROUPS == 2)
#if HOLDS_QUERIES
typedef struct {
  uint words[HEAD / 16][4];
} Queries;
#else
typedef ulong Queries;
#endif

FUNCTION void start_scores(float scores[SCORES], const Queries* queries, LOCAL_PTR Shared* shared, uint turn) {
  const ulong keys = operand_at(shared->keys[turn % STAGES][0], 0);
  BEGIN_PRODUCT(KEYS, scores);
  UNROLL for (uint step = 0; step < HEAD / 16; ++step) {
#if HOLDS_QUERIES
    START_FROM_REGISTERS(KEYS, scores, queries->words[step], operand_after(keys, STEP_IN_BOXES(step, KEYS)),
                         ROWS_ALONG_K, step > 0);
#else
    START_FROM_LOCAL(KEYS, scores, operand_after(*queries, STEP_IN_BOXES(step, QUERIES)),
                     operand_after(keys, STEP_IN_BOXES(step, KEYS)), ROWS_ALONG_K, step > 0);
#endif
  }
  end_product();
}

FUNCTION void start_outputs(float outputs[OUTPUTS], const uint weights[SCORES / 2], LOCAL_PTR Shared* shared,
                            uint turn) {
  const ulong values = operand_at(shared->values[turn % STAGES][0], BOX_BYTES(KEYS));
  BEGIN_PRODUCT(HEAD, outputs);
  UNROLL for (uint step = 0; step < KEYS / 16; ++step)
    START_FROM_REGISTERS(HEAD, outputs, weights + 4 * step, operand_after(values, BOX_BYTES(16 * step)), ROWS_ALONG_N,
                         true);
  end_product();
}

FUNCTION void attend(__global bf16* out, LOCAL_PTR Shared* shared, uint warpgroup, uint heads, uint length) {
  if (warpgroup + 1 == WARPGROUPS) yield_tensor_cores(warpgroup);
  const uint warp_row = shuffle_word(get_local_id(0) / 32, 0) * 16;
  float scores[SCORES] = {0};
  Tile tile;
  for (uint turn = 0, tiles = 0, blocks = 0; find_tile(&tile, &turn, heads, length); ++tiles, ++blocks) {
    Softmax softmax = BEFORE_ANY_KEY;
    uint weights[SCORES / 2];
    await_slot(&shared->query_slot, 1, tiles);
#if HOLDS_QUERIES
    Queries queries;
    UNROLL for (uint step = 0; step < HEAD / 16; ++step)
      load_a(queries.words[step], shared->queries[step / 4] + BOX_BYTES(warp_row), step % 4, BOX_ROW_BYTES);
#else
    const Queries queries = operand_at(shared->queries[0] + BOX_BYTES(64 * warpgroup), 0);
#endif

    await_slot(shared->key_ring, STAGES, blocks);
    start_scores(scores, &queries, shared, blocks);
    AWAIT_PRODUCT(KEYS, scores, 0);
    release_slot(shared->key_ring, STAGES, blocks);
    if (HOLDS_QUERIES) release_slot(&shared->query_slot, 1, tiles);
    hide_unseen_keys(scores, tile.first + warp_row, tile.blocks - 1, length);
    soften(&softmax, scores);
    round_weights(weights, scores);
    float outputs[OUTPUTS] = {0};
    await_slot(shared->value_ring, STAGES, blocks);

    UNROLL_BY(1) for (uint block = tile.blocks - 1; block-- > 0; ++blocks) {
      await_slot(shared->key_ring, STAGES, blocks + 1);
      await_tensor_cores(warpgroup);
      start_scores(scores, &queries, shared, blocks + 1);
      start_outputs(outputs, weights, shared, blocks);
      yield_tensor_cores(warpgroup);
      AWAIT_PRODUCT(KEYS, scores, 1);
      release_slot(shared->key_ring, STAGES, blocks + 1);
      if (CAUSAL && QUERIES != KEYS) hide_unseen_keys(scores, tile.first + warp_row, block, length);
      soften(&softmax, scores);
      // Here, this wait also keeps the assembler from moving the next one ahead of the softmax.
      await_slot(shared->value_ring, STAGES, blocks + 1);
      AWAIT_PRODUCT(HEAD, outputs, 0);
      release_slot(shared->value_ring, STAGES, blocks);
      round_weights(weights, scores);
      rescale(outputs, OUTPUTS, &softmax);
    }

    if (!HOLDS_QUERIES) release_slot(&shared->query_slot, 1, tiles);
    start_outputs(outputs, weights, shared, blocks);
    AWAIT_PRODUCT(HEAD, outputs, 0);
    release_slot(shared->value_ring, STAGES, blocks);
    store_rows(out + (size_t)tile.head * length * HEAD, tile.first + warp_row, length, outputs, &softmax);
  }
}

KERNEL void describe(__global Maps* maps, __global const bf16* queries, __global const bf16* keys,
                     __global const bf16* values, uint rows) {
  describe_matrix(&maps->queries, queries, rows, 2 * HEAD, 2 * HEAD, QUERIES);
  describe_matrix(&maps->keys, keys, rows, 2 * HEAD, 2 * HEAD, KEYS);
  describe_matrix(&maps->values, values, rows, 2 * HEAD, 2 * HEAD, KEYS);
}

HAS_HUGE_LOCAL(attention, Shared)
KERNEL_FOR((WARPGROUPS + 1) * WARPGROUP, 1, 1)
void attention(__global bf16* out, __global const Maps* maps, uint heads, uint length) {
  ALONE_ON_COMPUTE_UNIT();
  HUGE_LOCAL(Shared, shared);
  open_ring(&shared->query_slot, 1, QUERIES / 16);
  open_ring(shared->key_ring, STAGES, QUERIES / 16);
  open_ring(shared->value_ring, STAGES, QUERIES / 16);
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint warpgroup = shuffle_word(get_local_id(0) / WARPGROUP, 0);  // shows the compiler that a warp agrees
  if (warpgroup == WARPGROUPS) {
#if WARPGROUPS == 2
    SHRINK_REGISTERS_TO(24);
#else
    SHRINK_REGISTERS_TO(32);
#endif
    if (is_one_of_warp(QUERIES / 16)) fill_rings(shared, maps, heads, length);
  } else {
#if WARPGROUPS == 2
    GROW_REGISTERS_TO(240);
#else
    GROW_REGISTERS_TO(160);
#endif
    attend(out, shared, warpgroup, heads, length);
  }
}
