// The softmax of scores that arrive a block of keys at a time, in the tensor cores' registers. Four
// lanes share two rows, and value i belongs to row i / 2 % 2.
//
//   KEYS   in a block; a multiple of 16
#define OPERANDS BF16
#include "attention.h"
#include "nvidia_matrix_types.h"
#include "nvidia_shuffle.h"

#define SCORES (KEYS / 2)
#define OUTPUTS (HEAD / 2)
#define ROW_OF(i) ((i) / 2 % 2)

// A row's maximum moves only when a score passes it by this many doublings, which floats have room
// for. Most blocks then need no rescaling.
#define HEADROOM 8

typedef struct {
  float top[2];
  float total[2];   // over this lane's keys
  float factor[2];  // by which the last block has shrunk what came before
} Softmax;

#define BEFORE_ANY_KEY {{LOWEST_SCORE, LOWEST_SCORE}, {0, 0}, {0, 0}}

// Leaves each row with so many of the block's first keys.
FUNCTION void mask_scores(float scores[SCORES], int upper_sees, int lower_sees) {
  const int own = column_of_pair(0, 1), limits[2] = {upper_sees - own, lower_sees - own};
  UNROLL for (int i = 0; i < SCORES; ++i) {
    if (i / 4 * 8 + i % 2 >= limits[ROW_OF(i)]) scores[i] = -INFINITY;
  }
}

// Turns scores into weights.
FUNCTION void soften(Softmax* softmax, float scores[SCORES]) {
  float tops[4] = {scores[0], scores[1], scores[2], scores[3]};
  UNROLL for (uint i = 4; i < SCORES; ++i) tops[i % 4] = fmax(tops[i % 4], scores[i]);
  UNROLL for (uint row = 0; row < 2; ++row) {
    float top = fmax(tops[2 * row], tops[2 * row + 1]);
    top = fmax(top, shuffle_across(top, 1));
    top = fmax(top, shuffle_across(top, 2)) * SCORE_SCALE;
    if (!(top > softmax->top[row] + HEADROOM)) top = softmax->top[row];
    softmax->factor[row] = quick_exp2(softmax->top[row] - top);
    softmax->top[row] = top;
    softmax->total[row] *= softmax->factor[row];
  }
  UNROLL for (uint i = 0; i < SCORES; ++i) {
    scores[i] = quick_exp2(fma(scores[i], SCORE_SCALE, -softmax->top[ROW_OF(i)]));
    softmax->total[ROW_OF(i)] += scores[i];
  }
}

FUNCTION void rescale(float* outputs, uint count, const Softmax* softmax) {
  if (!in_any_lane(softmax->factor[0] < 1 || softmax->factor[1] < 1)) return;
  UNROLL for (uint i = 0; i < count; ++i) outputs[i] *= softmax->factor[ROW_OF(i)];
}

// Each four words are the A of one step of the product with the values.
FUNCTION void round_weights(uint weights[SCORES / 2], const float scores[SCORES]) {
  UNROLL for (uint i = 0; i < SCORES / 2; ++i) weights[i] = bf16_pair(scores[2 * i], scores[2 * i + 1]);
}

FUNCTION float total_of_row(const Softmax* softmax, uint row) {
  const float pair = softmax->total[row] + shuffle_across(softmax->total[row], 1);
  return pair + shuffle_across(pair, 2);
}

// Word i of lane t becomes word t of lane i.
FUNCTION void transpose_among_four_lanes(uint words[4]) {
  UNROLL for (uint step = 1; step <= 2; ++step) {
    const bool is_later = (get_local_id(0) & step) != 0;
    UNROLL for (uint i = 0; i < 4; ++i) {
      if ((i & step) != 0) continue;
      const uint got = as_uint(shuffle_across(as_float(is_later ? words[i] : words[i + step]), step));
      words[i] = is_later ? got : words[i];
      words[i + step] = is_later ? words[i + step] : got;
    }
  }
}

// Writes those of a warp's 16 rows, from `first`, that lie within the head.
FUNCTION void store_rows(__global bf16* head, uint first, uint length, const float outputs[OUTPUTS],
                         const Softmax* softmax) {
  UNROLL for (uint row = 0; row < 2; ++row) {
    const uint query = first + row_of_pair(row, 1);
    const float share = native_recip(total_of_row(softmax, row));
    UNROLL for (uint part = 0; part < HEAD / 32; ++part) {
      Chunk chunk;
      UNROLL for (uint i = 0; i < 4; ++i) {
        const uint at = 16 * part + 4 * i + 2 * row;
        WORD(chunk, i) = bf16_pair(outputs[at] * share, outputs[at + 1] * share);
      }
      transpose_among_four_lanes(&WORD(chunk, 0));
      if (query < length) ((__global Chunk*)(head + (size_t)query * HEAD))[4 * part + get_local_id(0) % 4] = chunk;
    }
  }
}
