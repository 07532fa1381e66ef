// A token on any device, with a launch for each step. decoding.cl has the two steps of attention.
#include "weights_direct.h"

#include "llm.h"

#define STEP(name) \
  REGISTER_HEAVY KERNEL_FOR(WORKERS, 1, 0) void name(__global const Block* weights, uint layer, STATE_PARAMETERS)

STEP(to_heads) {
  LOCAL Workspace space;
  make_heads(&space, 0, matrix_of(weights, TO_HEADS), layer, STATE);
}

STEP(from_heads) {
  LOCAL Workspace space;
  add_product(&space, 0, matrix_of(weights, FROM_HEADS), attended + layer * QUERY_WIDTH, QUERY_WIDTH, 2 * layer, STATE);
}

STEP(up) {
  LOCAL Workspace space;
  make_hidden(&space, 0, matrix_of(weights, UP), layer, STATE);
}

STEP(down) {
  LOCAL Workspace space;
  add_product(&space, 0, matrix_of(weights, DOWN), hidden + layer * HIDDEN, HIDDEN, 2 * layer + 1, STATE);
}

STEP(to_words) {
  LOCAL Workspace space;
  make_logits(&space, 0, matrix_at(weights, VOCABULARY, WIDTH), STATE);
}

KERNEL_FOR(WORKERS, 1, 0)
void choose(__global uint* token, __global const ulong* candidates, uint count) {
  LOCAL Workspace space;
  choose_token(&space, token, candidates, count);
}
