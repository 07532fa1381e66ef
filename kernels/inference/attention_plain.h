// Attention by plain arithmetic, for a group of HEAD work-items. Each has one key of a block while
// the scores are made, and then one column of the output. A vector's lanes are the queries.
//
//   QUERIES   4, 8 or 16
#include "attention.h"

typedef VECTOR(float, QUERIES) Queries;
#define OF_QUERY(vector, query) LANE(float, vector, query)
#define FOR_QUERIES(query) UNROLL for (uint query = 0; query < QUERIES; ++query)

typedef struct {
  Queries columns[HEAD];  // of the queries, scaled
  Queries weights[HEAD];  // for each key of the block
  Queries top;
} Scratch;

// A work-item's running softmax, and its column of the weighted values.
typedef struct {
  Queries top, total, sum;
} Column;

// Those beyond `count` repeat the last.
FUNCTION Column open_queries(LOCAL_PTR Scratch* scratch, __global const bf16* queries, uint count) {
  const uint id = get_local_id(0);
  Queries own;
  FOR_QUERIES(query) OF_QUERY(own, query) = float_of_bf16(queries[min(query, count - 1) * HEAD + id]) * SCORE_SCALE;
  scratch->columns[id] = own;
  if (id == 0) scratch->top = LOWEST_SCORE;
  Column column;
  column.top = LOWEST_SCORE;
  column.total = column.sum = 0.0f;
  return column;
}

FUNCTION Queries scores_of(LOCAL_PTR const Scratch* scratch, __global const bf16* key) {
  Queries sums[4] = {0.0f, 0.0f, 0.0f, 0.0f};
  UNROLL_BY(1) for (uint at = 0; at < HEAD; at += 8) {
    const Chunk chunk = *(__global const Chunk*)(key + at);
    UNROLL for (uint i = 0; i < 8; ++i) sums[i % 4] += scratch->columns[at + i] * bf16_in(chunk, i);
  }
  return sums[0] + sums[1] + (sums[2] + sums[3]);
}

// Takes in `count` keys, at most HEAD. The first query sees `seen` of them, and each later one another.
FUNCTION void add_block(Column* column, LOCAL_PTR Scratch* scratch, __global const bf16* keys,
                        __global const bf16* values, uint count, int seen) {
  const uint id = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  Queries scores = scores_of(scratch, keys + min(id, count - 1) * HEAD);
  FOR_QUERIES(query) {
    if (id >= count || (int)id >= seen + (int)query) OF_QUERY(scores, query) = -INFINITY;
  }
  scratch->weights[id] = scores;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (id < QUERIES) {
    LOCAL_PTR float* top = (LOCAL_PTR float*)&scratch->top + id;
    for (uint key = 0; key < count; ++key) *top = fmax(*top, ((LOCAL_PTR float*)&scratch->weights[key])[id]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  scratch->weights[id] = native_exp2(scores - scratch->top);
  barrier(CLK_LOCAL_MEM_FENCE);

  Queries totals[2] = {0.0f, 0.0f}, sums[2] = {0.0f, 0.0f};
  UNROLL_BY(2) for (uint key = 0; key < count; key += 2) {
    UNROLL for (uint i = 0; i < 2; ++i) {
      totals[i] += scratch->weights[key + i];
      sums[i] += scratch->weights[key + i] * float_of_bf16(values[min(key + i, count - 1) * HEAD + id]);
    }
  }
  const Queries factor = native_exp2(column->top - scratch->top);
  column->top = scratch->top;
  column->total = column->total * factor + (totals[0] + totals[1]);
  column->sum = column->sum * factor + (sums[0] + sums[1]);
}
