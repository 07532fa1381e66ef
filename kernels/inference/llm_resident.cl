// A whole token in one launch, with a group on each compute unit. A group waits for the outputs of
// the others between steps, and meanwhile its next weights fill the ring of weights_ring.h.
//
//   SPLITS   parts of a head's keys; there are no more parts in a layer than groups
#define RESIDENT
#include "weights_ring.h"

#define ATTENDERS WORKERS
#define AWAITS_TOKEN 1
#include "decoding.h"
#include "llm.h"

typedef struct {
  Ring ring;
  union {
    Workspace space;
    Scratch scratch;
  } step;
} Shared;

#define LAYER_PARTS (KEY_HEADS * SPLITS)

FUNCTION uint worker_of_all() { return (uint)get_group_id(0) * WORKERS + WORKER; }

FUNCTION void mark_unwritten(__global void* outputs, uint bytes) {
  for (uint i = worker_of_all(); i < bytes / sizeof(Chunk); i += WORKERS * get_num_groups(0))
    ((__global Chunk*)outputs)[i] = UNWRITTEN;
}

// No group goes on until all have done this, or it could take a value of the token before.
FUNCTION void forget_last_token(Feed* feed, __global Part* parts, STATE_PARAMETERS) {
  mark_unwritten(residuals, 2 * LAYERS * WIDTH * sizeof(float));
  mark_unwritten(queries, LAYERS * QUERY_WIDTH * sizeof(bf16));
  mark_unwritten(parts, LAYERS * LAYER_PARTS * sizeof(Part));
  mark_unwritten(attended, LAYERS * QUERY_WIDTH * sizeof(bf16));
  mark_unwritten(hidden, LAYERS * HIDDEN * sizeof(bf16));
  for (uint i = 8 * worker_of_all(); i < LAYERS * KEY_WIDTH; i += 8 * WORKERS * get_num_groups(0))
    *(__global Chunk*)(keys + newest(i, length)) = *(__global Chunk*)(values + newest(i, length)) = UNWRITTEN;
  end_step(feed);
  await_step(feed);
}

// The last groups attend, since the first ones have any tiles that are left over.
FUNCTION uint own_part() { return get_num_groups(0) - 1 - get_group_id(0); }

// All but the newest key are there already, and can come nearer while the queries are made.
FUNCTION void prefetch_cache(uint layer, STATE_PARAMETERS) {
  if (own_part() >= LAYER_PARTS) return;
  const Split split = split_at(layer * LAYER_PARTS + own_part(), SPLITS, length);
  UNROLL_BY(1) for (uint at = 64 * WORKER; at < min(split.keys, 256U) * HEAD; at += 64 * WORKERS) {
    prefetch_to_l2(keys + split.start + at);
    prefetch_to_l2(values + split.start + at);
  }
}

FUNCTION void attend_in_parts(LOCAL_PTR Scratch* scratch, __global Part* parts, uint layer, STATE_PARAMETERS) {
  if (own_part() >= LAYER_PARTS) return;
  const uint index = layer * LAYER_PARTS + own_part();
  sync_workers();  // the scratch is also the products' workspace
  attend(parts + index, scratch, queries, keys, values, split_at(index, SPLITS, length));
  sync_workers();
}

// A warp of each group, so that few loads wait behind others.
FUNCTION void merge(__global bf16* attended, __global const Part* parts, uint layer) {
  const uint first = (WORKER / 32 * get_num_groups(0) + get_group_id(0)) * 32 + WORKER % 32;
  for (uint i = 2 * first; i < QUERY_WIDTH; i += 2 * WORKERS * get_num_groups(0))
    post(attended + layer * QUERY_WIDTH + i, merge_parts(parts + layer * LAYER_PARTS, SPLITS, i));
}

HAS_HUGE_LOCAL(decode, Shared)
RESIDENT_KERNEL
void decode(__global uint* token, __global const Block* layers, __global const Block* words, __global Part* parts,
            __global uint* finished, STATE_PARAMETERS) {
  ALONE_ON_COMPUTE_UNIT();
  HUGE_LOCAL(Shared, shared);
  Feed feed = open_feed(&shared->ring, finished);
  const Matrix to_words = matrix_at(words, VOCABULARY, WIDTH);

  if (!is_worker()) {
    give_registers();
    if (!is_one_of_warp(WORKER_WARPS)) return;
    UNROLL_BY(1) for (uint i = 0; i < LAYERS * MATRICES; ++i)
      stream_weights(&feed, matrix_of(layers + i / MATRICES * LAYER_BLOCKS, i % MATRICES));
    stream_weights(&feed, to_words);
    return;
  }

  take_registers();
  forget_last_token(&feed, parts, STATE);
  LOCAL_PTR Workspace* space = &shared->step.space;
  UNROLL_BY(1) for (uint done = 0; done < LAYERS; ++done) {
    const uint layer = opaque(done);
    __global const Block* weights = layers + layer * LAYER_BLOCKS;
    prefetch_cache(layer, STATE);
    make_heads(space, &feed, matrix_of(weights, TO_HEADS), layer, STATE);
    attend_in_parts(&shared->step.scratch, parts, layer, STATE);
    merge(attended, parts, layer);
    add_product(space, &feed, matrix_of(weights, FROM_HEADS), attended + layer * QUERY_WIDTH, QUERY_WIDTH, 2 * layer,
                STATE);
    make_hidden(space, &feed, matrix_of(weights, UP), layer, STATE);
    add_product(space, &feed, matrix_of(weights, DOWN), hidden + layer * HIDDEN, HIDDEN, 2 * layer + 1, STATE);
  }
  make_logits(space, &feed, to_words, STATE);
  end_step(&feed);
  close_feed(&feed);
  if (get_group_id(0) == 0) choose_token(space, token, candidates, get_num_groups(0));
}
