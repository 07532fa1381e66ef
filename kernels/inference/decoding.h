// Attention for one new token. Four queries share a head of keys and values, which is split between
// groups. Each leaves a Part, and the parts are merged by their maxima and totals.
//
//   TENSOR_CORES   whether mma.sync does the products
//   ATTENDERS      work-items that call `attend`; HEAD without tensor cores
//   AWAITS_TOKEN   whether the queries and the newest key may still be on their way
#include "attention.h"
#include "handover.h"

#define QUERIES 4
#define HEAD_PAIRS (QUERIES * HEAD / 2)  // of outputs, for one head of keys

typedef struct ALIGNED(16) {
  float sums[QUERIES][HEAD];
  float top[QUERIES], total[QUERIES];
} Part;

// Two neighbouring values of one query, over some keys.
typedef struct {
  float top, total, sums[2];
} Merged;

#define NOTHING_MERGED {LOWEST_SCORE, 0, {0, 0}}

FUNCTION Merged merged(const Merged* parts, uint count) {
  Merged all = NOTHING_MERGED;
  UNROLL for (uint i = 0; i < count; ++i) all.top = fmax(all.top, parts[i].top);
  UNROLL for (uint i = 0; i < count; ++i) {
    const float share = quick_exp2(parts[i].top - all.top);
    all.total += parts[i].total * share;
    all.sums[0] += parts[i].sums[0] * share;
    all.sums[1] += parts[i].sums[1] * share;
  }
  return all;
}

#define PARTS_AT_ONCE 16  // the time is their latency

// Outputs `index` and the next, of all heads' queries, in bf16.
FUNCTION uint merge_parts(__global const Part* parts, uint splits, size_t index) {
  const uint column = index % HEAD, query = index / HEAD % QUERIES;
  parts += index / (QUERIES * HEAD) * splits;
  Merged all = NOTHING_MERGED;
  UNROLL_BY(1) for (uint first = 0; first < splits;) {
    Merged loaded[PARTS_AT_ONCE + 1];
    uint highest = 0;
    UNROLL for (uint i = 0; i < PARTS_AT_ONCE; ++i) {
      __global const Part* part = parts + first + i;
      uint words[4] = {as_uint(LOWEST_SCORE), 0, 0, 0};
      if (first + i < splits) {
        words[0] = peek_word(part->top + query), words[1] = peek_word(part->total + query);
        words[2] = peek_word(part->sums[query] + column), words[3] = peek_word(part->sums[query] + column + 1);
      }
      const Merged one = {as_float(words[0]), as_float(words[1]), {as_float(words[2]), as_float(words[3])}};
      loaded[i] = one;
      highest = max(highest, max(max(words[0], words[1]), max(words[2], words[3])));
    }
    if (is_missing_word(highest)) continue;
    loaded[PARTS_AT_ONCE] = all;
    all = merged(loaded, PARTS_AT_ONCE + 1);
    first += PARTS_AT_ONCE;
  }
  const float share = native_recip(all.total);
  return bf16_pair(all.sums[0] * share, all.sums[1] * share);
}

// The keys of one Part: whole blocks of 16, but for the last.
typedef struct {
  size_t head, start;  // `start` is the first key's first value
  uint keys;
} Split;

// There are no more splits than blocks.
FUNCTION Split split_at(size_t index, uint splits, uint length) {
  const ulong blocks = (length + 15) / 16, own = index % splits;
  const uint first = blocks * own / splits * 16, end = min((uint)(blocks * (own + 1) / splits * 16), length);
  const Split split = {index / splits, (index / splits * length + first) * HEAD, end - first};
  return split;
}

#if TENSOR_CORES
#include "decoding_mma.h"
#else
#include "attention_plain.h"

FUNCTION void attend(__global Part* part, LOCAL_PTR Scratch* scratch, __global const bf16* queries,
                     __global const bf16* keys, __global const bf16* values, Split split) {
  const uint id = get_local_id(0);
  Column column = open_queries(scratch, queries + split.head * QUERIES * HEAD, QUERIES);
  for (uint key = 0; key < split.keys; key += HEAD) {
    const size_t at = split.start + (size_t)key * HEAD;
    add_block(&column, scratch, keys + at, values + at, min((uint)HEAD, split.keys - key), HEAD);
  }
  FOR_QUERIES(query) {
    part->sums[query][id] = OF_QUERY(column.sum, query);
    if (id == 0) part->top[query] = OF_QUERY(column.top, query), part->total[query] = OF_QUERY(column.total, query);
  }
}
#endif
