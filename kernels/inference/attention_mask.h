// The mask of attention_tiles.h, on the scores of running_softmax.h.
#include "attention_tiles.h"
#include "running_softmax.h"

// `query` is the first of the warp's 16.
FUNCTION void hide_unseen_keys(float scores[SCORES], uint query, uint block, uint length) {
  const int before = block * KEYS;
  if (keys_seen_by(query, length) >= before + KEYS) return;
  mask_scores(scores, keys_seen_by(query + row_of_pair(0, 1), length) - before,
              keys_seen_by(query + row_of_pair(1, 1), length) - before);
}
