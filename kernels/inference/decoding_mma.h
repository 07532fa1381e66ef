// `attend` on tensor cores. A warp takes 16 keys at a time, straight from memory into operands.
// The queries repeat down the rows of A, and the first 16 lanes' outputs are kept.
#define KEYS 16
#define OPERANDS BF16
#include "nvidia_mma.h"
#include "nvidia_named_barriers.h"
#include "running_softmax.h"

#define ATTENDER_WARPS (ATTENDERS / 32)
#define LANE_G ((uint)get_local_id(0) % 32 / 4)
#define LANE_T ((uint)get_local_id(0) % 4)

typedef struct {
  Part of_warp[ATTENDER_WARPS];
} Scratch;

// Lane 4g + t has query g, and keys g and g + 8: of each, every fourth chunk from t. It has the
// values of its own four scores: of each, every eighth chunk from g.
typedef struct {
  Chunk query[HEAD / 32], keys[2][HEAD / 32], values[4][HEAD / 64];
} Operands;

// Where they come from. Beyond `count` keys, the last is repeated.
typedef struct {
  __global const Chunk* query;
  __global const bf16 *keys, *values;
  int count;
} Source;

FUNCTION __global const Chunk* own_key(Source from, uint i) {
  return (__global const Chunk*)(from.keys + min(LANE_G + 8 * i, from.count - 1U) * HEAD) + LANE_T;
}
FUNCTION __global const Chunk* own_value(Source from, uint i) {
  return (__global const Chunk*)(from.values + min(i / 2 * 8 + 2 * LANE_T + i % 2, from.count - 1U) * HEAD) + LANE_G;
}

FUNCTION void load_keys(Operands* own, Source from) {
  if (from.count <= 0) return;
  UNROLL for (uint i = 0; i < 2; ++i) peek_each(own->keys[i], own_key(from, i), HEAD / 32, 4);
}
FUNCTION void load_values(Operands* own, Source from) {
  if (from.count <= 0) return;
  UNROLL for (uint i = 0; i < 4; ++i) peek_each(own->values[i], own_value(from, i), HEAD / 64, 8);
}

FUNCTION void await_token(Operands* own, Source from) {
  for (bool was_missing = true; was_missing;) {
    was_missing = peek_again(own->query, from.query, HEAD / 32, 4);
    UNROLL for (uint i = 0; i < 2; ++i) was_missing |= peek_again(own->keys[i], own_key(from, i), HEAD / 32, 4);
    UNROLL for (uint i = 0; i < 4; ++i) was_missing |= peek_again(own->values[i], own_value(from, i), HEAD / 64, 8);
  }
  sync_lanes();
}

FUNCTION void add_scores(float scores[SCORES], const Operands* own) {
  UNROLL for (uint step = 0; step < HEAD / 16; ++step) {
    const uint chunk = step / 2, word = step % 2 * 2;
    const uint first = WORD(own->query[chunk], word), second = WORD(own->query[chunk], word + 1);
    const uint a[4] = {first, first, second, second};
    UNROLL for (uint i = 0; i < 2; ++i) mma_16x8(scores + 4 * i, a, &WORD(own->keys[i][chunk], word));
  }
}

// Column i of two neighbouring keys' chunks, as one word.
FUNCTION uint across_keys(Chunk first, Chunk second, uint i) {
  const uint a = WORD(first, i / 2), b = WORD(second, i / 2);
  return i % 2 == 0 ? (a & 0xffff) | b << 16 : a >> 16 | (b & 0xffff0000);
}

// Steps take the upper and the lower rows in turn, which halves the registers.
FUNCTION void add_outputs(float outputs[HEAD / 4], const uint weights[4], const Operands* own) {
  const uint halves[2][4] = {{weights[0], 0, weights[2], 0}, {0, weights[1], 0, weights[3]}};
  UNROLL for (uint step = 0; step < HEAD / 8; ++step) {
    const uint j = step / 8, i = step % 8;
    const uint b[2] = {across_keys(own->values[0][j], own->values[1][j], i),
                       across_keys(own->values[2][j], own->values[3][j], i)};
    mma_16x8(outputs + step / 2 * 4, halves[step % 2], b);
  }
}

FUNCTION void keep_part(LOCAL_PTR Part* part, const Softmax* softmax, const float outputs[HEAD / 4]) {
  const float total = total_of_row(softmax, 0);
  if (LANE_G >= QUERIES) return;
  part->top[LANE_G] = softmax->top[0];
  part->total[LANE_G] = total;
  UNROLL for (uint step = 0; step < HEAD / 8; step += 4) {
    UNROLL for (uint odd = 0; odd < 2; ++odd) {
      VECTOR(float, 4) four;
      UNROLL for (uint i = 0; i < 4; ++i) LANE(float, four, i) = outputs[2 * (step + i) + odd];
      *(LOCAL_PTR VECTOR(float, 4)*)&part->sums[LANE_G][step / 8 * 64 + (2 * LANE_T + odd) * 8 + step % 8] = four;
    }
  }
}

FUNCTION void merge_warps(__global Part* part, LOCAL_PTR const Scratch* scratch) {
  for (uint pair = get_local_id(0); pair < HEAD_PAIRS; pair += ATTENDERS) {
    const uint query = 2 * pair / HEAD, column = 2 * pair % HEAD;
    Merged of_warps[ATTENDER_WARPS];
    UNROLL for (uint warp = 0; warp < ATTENDER_WARPS; ++warp) {
      LOCAL_PTR const Part* own = scratch->of_warp + warp;
      const Merged one = {own->top[query], own->total[query], {own->sums[query][column], own->sums[query][column + 1]}};
      of_warps[warp] = one;
    }
    const Merged all = merged(of_warps, ATTENDER_WARPS);
    UNROLL for (uint i = 0; i < 2; ++i) post(part->sums[query] + column + i, as_uint(all.sums[i]));
    if (column == 0) post(part->top + query, as_uint(all.top)), post(part->total + query, as_uint(all.total));
  }
}

// The next keys and values are asked for as soon as their registers are free.
FUNCTION void attend(__global Part* part, LOCAL_PTR Scratch* scratch, __global const bf16* queries,
                     __global const bf16* keys, __global const bf16* values, Split split) {
  const uint warp = (uint)get_local_id(0) / 32;
  const size_t start = split.start + warp * KEYS * HEAD;
  Source from = {(__global const Chunk*)(queries + (split.head * QUERIES + LANE_G % QUERIES) * HEAD) + LANE_T,
                 keys + start, values + start, (int)(split.keys - warp * KEYS)};
  Operands own;
  load_keys(&own, from);
  load_values(&own, from);
  peek_each(own.query, from.query, HEAD / 32, 4);

  Softmax softmax = BEFORE_ANY_KEY;
  float outputs[HEAD / 4] = {0};
  UNROLL_BY(1) while (from.count > 0) {
    if (AWAITS_TOKEN) await_token(&own, from);
    float scores[SCORES] = {0};
    add_scores(scores, &own);
    mask_scores(scores, from.count, from.count);
    from.keys += ATTENDER_WARPS * KEYS * HEAD;
    from.values += ATTENDER_WARPS * KEYS * HEAD;
    from.count -= ATTENDER_WARPS * KEYS;
    load_keys(&own, from);
    soften(&softmax, scores);
    rescale(outputs, HEAD / 4, &softmax);
    uint weights[SCORES / 2];
    round_weights(weights, scores);
    add_outputs(outputs, weights, &own);
    load_values(&own, from);
  }
  keep_part(scratch->of_warp + warp, &softmax, outputs);
  sync_at(1, ATTENDERS);
  merge_warps(part, scratch);
}
