// Sixteen bytes, which is the most that a GPU's work-item loads at once.
#include "narrow.h"

typedef VECTOR(uint, 4) Chunk;
#define WORD(chunk, i) LANE(uint, chunk, i)

// One of its eight bf16 values.
FUNCTION float bf16_in(Chunk chunk, uint i) {
  return i % 2 == 0 ? first_bf16(WORD(chunk, i / 2)) : second_bf16(WORD(chunk, i / 2));
}
