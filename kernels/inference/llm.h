// The steps by which a Llama-shaped model makes a token. Each is one product of weights.h, with what
// comes before and after it. Every step has outputs of its own, so that each can be checked.
//
//   LAYERS, WIDTH, HIDDEN, VOCABULARY   the model's sizes; WIDTH and HIDDEN are multiples of 256, and WIDTH is the less
//   KEY_HEADS, HEAD                     heads of keys, and values in one; four queries share each
#define VECTORS 1
#define VECTORS_PTR LOCAL_PTR
#include "handover.h"
#include "nvidia_optimiser.h"
#include "nvidia_shuffle.h"
#include "weights.h"

#define KEY_WIDTH (KEY_HEADS * HEAD)
#define QUERY_WIDTH (4 * KEY_WIDTH)
#define LEAST_SQUARE 1e-5f

// The residual stream is in float, and has a place for each half of a layer. So have the norms.
#define STATE_PARAMETERS                                                                                   \
  __global const float *embedding, __global const bf16 *gains, __global const float *turns,                \
  __global bf16 *keys, __global bf16 *values, __global float *residuals, __global bf16 *normed,            \
  __global bf16 *queries, __global bf16 *attended, __global bf16 *hidden, __global float *logits,          \
  __global ulong *candidates, uint length
#define STATE \
  embedding, gains, turns, keys, values, residuals, normed, queries, attended, hidden, logits, candidates, length
#define RESIDUAL_BEFORE(half_layer) ((half_layer) == 0 ? embedding : residuals + ((half_layer) - 1) * WIDTH)

// Where the cache has a value of the new token, counted over all layers and heads.
FUNCTION size_t newest(uint value, uint length) {
  return ((size_t)(value / HEAD + 1) * length - 1) * HEAD + value % HEAD;
}

// A layer's four matrices follow each other.
enum { TO_HEADS, FROM_HEADS, UP, DOWN, MATRICES };
#define BLOCKS_OF(rows, columns) ((size_t)((rows) / TILE_ROWS) * ((columns) / BLOCK_COLUMNS))
#define LAYER_BLOCKS (BLOCKS_OF(2 * QUERY_WIDTH + 2 * KEY_WIDTH, WIDTH) + BLOCKS_OF(3 * HIDDEN, WIDTH))

FUNCTION Matrix matrix_at(__global const Block* blocks, uint rows, uint columns) {
  const Matrix matrix = {blocks, rows / TILE_ROWS, columns / BLOCK_COLUMNS};
  return matrix;
}

FUNCTION Matrix matrix_of(__global const Block* layer, uint which) {
  const Matrix to_heads = matrix_at(layer, QUERY_WIDTH + 2 * KEY_WIDTH, WIDTH);
  const Matrix from_heads = matrix_at(end_of(to_heads), WIDTH, QUERY_WIDTH);
  const Matrix up = matrix_at(end_of(from_heads), 2 * HIDDEN, WIDTH);
  const Matrix down = matrix_at(end_of(up), WIDTH, HIDDEN);
  return which == TO_HEADS ? to_heads : which == FROM_HEADS ? from_heads : which == UP ? up : down;
}

#define INPUT_CHUNKS ((HIDDEN > QUERY_WIDTH ? HIDDEN : QUERY_WIDTH) / 8)
typedef struct {
  Chunk input[INPUT_CHUNKS];
  PartialSums partials;
  float squares[WORKERS];
  ulong best[WORKERS];
} Workspace;
#define INPUT(space) ((LOCAL_PTR const bf16*)(space)->input)

// A worker's share of `count` things, of at most `most`. On a GPU the loop is unrolled, so that all
// its loads are under way at once, and turns that every worker has need no test.
#define SHARE(most) (((most) + WORKERS - 1) / WORKERS)
#if WORKERS > 1
#define FOR_OWN(at, count, most)                                                     \
  UNROLL for (uint turn = 0, at = WORKER; turn < SHARE(most); ++turn, at += WORKERS) \
    if (turn < (count) / WORKERS || at < (count))
#else
#define FOR_OWN(at, count, most) for (uint turn = 0, at = 0; at < (count); ++turn, ++at)
#endif

// A worker's share of a vector, in runs of `run` chunks. A function would leave `own` in memory on
// AMD's GPUs, whose compiler unrolls before it inlines.
#define RECEIVE(own, vector, runs, most, run)                                                         \
  __global const Chunk* from = (__global const Chunk*)(vector);                                       \
  FOR_OWN(at, runs, most) {                                                                           \
    UNROLL for (uint i = 0; i < run; ++i) own[turn * run + i] = peek(from + at * run + i);            \
  }                                                                                                   \
  for (bool was_missing = CAN_BE_MISSING; was_missing;) {                                             \
    KEEP_LOOPS_APART();                                                                               \
    was_missing = false;                                                                              \
    FOR_OWN(at, runs, most) was_missing |= peek_again(own + turn * run, from + at * run, run, 1);     \
  }

FUNCTION void take_input(LOCAL_PTR Workspace* space, __global const bf16* vector, uint columns) {
  Chunk own[SHARE(INPUT_CHUNKS)];
  RECEIVE(own, vector, columns / 8, INPUT_CHUNKS, 1)
  FOR_OWN(at, columns / 8, INPUT_CHUNKS) space->input[at] = own[turn];
  sync_workers();
}

FUNCTION float sum_over_workers(float own, LOCAL_PTR float scratch[WORKERS]) {
#if TENSOR_CORES
  sync_lanes();
  UNROLL for (uint step = 1; step < 32; step *= 2) own += shuffle_across(own, step);
#elif WORKERS > 1
  scratch[WORKER] = own;
  sync_workers();
  if (WORKER % 32 == 0) {
    for (uint lane = 1; lane < 32; ++lane) own += scratch[WORKER + lane];
  }
#endif
  if (WORKER % 32 == 0) scratch[WORKER] = own;
  sync_workers();
  float sum = 0;
  UNROLL for (uint warp = 0; warp < WORKER_WARPS; ++warp) sum += scratch[32 * warp];
  return sum;
}

// Every group works out the RMS norm for itself, which saves a step. The first also writes it down.
FUNCTION void take_normed_input(LOCAL_PTR Workspace* space, uint half_layer, STATE_PARAMETERS) {
#define FOR_OWN_EIGHTS FOR_OWN(at, WIDTH / 8, WIDTH / 8)
#define X(i) as_float(WORD(x[2 * turn + (i) / 4], (i) % 4))
  Chunk gain[SHARE(WIDTH / 8)], x[2 * SHARE(WIDTH / 8)];
  FOR_OWN_EIGHTS gain[turn] = ((__global const Chunk*)(gains + half_layer * WIDTH))[at];
  RECEIVE(x, RESIDUAL_BEFORE(half_layer), WIDTH / 8, WIDTH / 8, 2)
  float square = 0;
  FOR_OWN_EIGHTS {
    UNROLL for (uint i = 0; i < 8; ++i) square += X(i) * X(i);
  }
  const float factor = rsqrt(sum_over_workers(square, space->squares) * (1.0f / WIDTH) + LEAST_SQUARE);
  FOR_OWN_EIGHTS {
    Chunk chunk;
    UNROLL for (uint i = 0; i < 8; i += 2)
      WORD(chunk, i / 2) = bf16_pair(X(i) * factor * bf16_in(gain[turn], i),
                                     X(i + 1) * factor * bf16_in(gain[turn], i + 1));
    space->input[at] = chunk;
    if (get_group_id(0) == 0) ((__global Chunk*)(normed + half_layer * WIDTH))[at] = chunk;
  }
  sync_workers();
}

// A worker's runs of neighbouring rows in a band, each of which makes one word of output.
#define FOR_OWN_RUNS(run, band) FOR_OWN(at, band.tiles * TILE_ROWS / (run), BAND * TILE_ROWS / (run))
#define ROW(run) (band.first * TILE_ROWS + (run) * at)
#define SUM(run, i) sum_of(&space->partials, 0, (run) * at + (i))

// Queries and keys are turned by the token's place. Keys and values become the last of the cache.
FUNCTION void make_heads(LOCAL_PTR Workspace* space, Feed* feed, Matrix matrix, uint layer, STATE_PARAMETERS) {
  take_normed_input(space, 2 * layer, STATE);
  FOR_OWN_BANDS(band, matrix) {
    VECTOR(float, 2) angles[SHARE(BAND * TILE_ROWS / 2)];  // loaded early, like all that does not need the product
    FOR_OWN_RUNS(2, band) angles[turn] = *(__global const VECTOR(float, 2)*)(turns + ROW(2) % HEAD);
    multiply_band(&space->partials, feed, matrix, band, INPUT(space));
    FOR_OWN_RUNS(2, band) {
      const uint row = ROW(2);
      const bool is_value = row >= QUERY_WIDTH + KEY_WIDTH;
      const float x = SUM(2, 0), y = SUM(2, 1);
      const float cosine = is_value ? 1 : angles[turn].x, sine = is_value ? 0 : angles[turn].y;
      __global bf16* cached = (is_value ? values : keys) + newest(layer * KEY_WIDTH + row % KEY_WIDTH, length);
      __global bf16* to = row < QUERY_WIDTH ? queries + layer * QUERY_WIDTH + row : cached;
      post(to, bf16_pair(x * cosine - y * sine, x * sine + y * cosine));
    }
  }
}

// Both halves of a layer end by adding a product to the residual stream. A worker has the same rows each time.
FUNCTION void add_product(LOCAL_PTR Workspace* space, Feed* feed, Matrix matrix, __global const bf16* vector,
                          uint columns, uint half_layer, STATE_PARAMETERS) {
  take_input(space, vector, columns);
  FOR_OWN_BANDS(band, matrix) {
    uint before[SHARE(BAND * TILE_ROWS)];
    FOR_OWN_RUNS(1, band) before[turn] = peek_word(RESIDUAL_BEFORE(half_layer) + ROW(1));
    multiply_band(&space->partials, feed, matrix, band, INPUT(space));
    FOR_OWN_RUNS(1, band) post(residuals + half_layer * WIDTH + ROW(1), as_uint(as_float(before[turn]) + SUM(1, 0)));
  }
}

FUNCTION float gated(float gate, float up) { return gate / (1 + exp(-gate)) * up; }

FUNCTION void make_hidden(LOCAL_PTR Workspace* space, Feed* feed, Matrix matrix, uint layer, STATE_PARAMETERS) {
  take_normed_input(space, 2 * layer + 1, STATE);
  FOR_OWN_BANDS(band, matrix) {
    multiply_band(&space->partials, feed, matrix, band, INPUT(space));
    FOR_OWN_RUNS(4, band)
      post(hidden + layer * HIDDEN + ROW(4) / 2, bf16_pair(gated(SUM(4, 0), SUM(4, 1)), gated(SUM(4, 2), SUM(4, 3))));
  }
}

// A number that orders words by their logits, and equal ones by their place.
FUNCTION ulong candidate(float logit, uint word) {
  const uint bits = as_uint(logit);
  return (ulong)(bits >> 31 != 0 ? ~bits : bits | 0x80000000) << 32 | ~word;
}

// Only the first worker gets it.
FUNCTION ulong best_over_workers(ulong own, LOCAL_PTR Workspace* space) {
  space->best[WORKER] = own;
  sync_workers();
  if (WORKER == 0) {
    UNROLL_BY(16) for (uint i = 1; i < WORKERS; ++i) own = max(own, space->best[i]);
  }
  return own;
}

FUNCTION void make_logits(LOCAL_PTR Workspace* space, Feed* feed, Matrix matrix, STATE_PARAMETERS) {
  take_normed_input(space, 2 * LAYERS, STATE);
  ulong best = 0;
  FOR_OWN_BANDS(band, matrix) {
    multiply_band(&space->partials, feed, matrix, band, INPUT(space));
    FOR_OWN_RUNS(1, band) {
      const float logit = logits[ROW(1)] = SUM(1, 0);
      best = max(best, candidate(logit, ROW(1)));
    }
  }
  best = best_over_workers(best, space);
  if (WORKER == 0) candidates[get_group_id(0)] = best;
}

// For one group, once all have made their logits.
FUNCTION void choose_token(LOCAL_PTR Workspace* space, __global uint* token, __global const ulong* candidates,
                           uint count) {
  ulong best = 0;
  for (uint i = WORKER; i < count; i += WORKERS) best = max(best, candidates[i]);
  best = best_over_workers(best, space);
  if (WORKER == 0) *token = ~(uint)best;
}
