// How a matrix of weights lies in memory, so that a warp's loads are the tensor cores' operands.
//
//   BITS   of a weight: 16 for bf16, or 4
//
// A tile is 16 rows, and is stored as blocks from left to right. A block is two strips, each with
// 16 words of every row. With 4 bits a row's strip is 128 weights, which share a scale in bf16, and
// the block ends in those 32 scales. Such a weight is its scale times its nibble less 8. A word has
// its even columns in its low half.
#include "chunk.h"

#define TILE_ROWS 16
#define STRIP_WORDS 16
#define WORD_COLUMNS (32 / BITS)
#define STRIP_COLUMNS (STRIP_WORDS * WORD_COLUMNS)
#define BLOCK_COLUMNS (2 * STRIP_COLUMNS)

typedef struct ALIGNED(64) {
  uint words[2][TILE_ROWS][STRIP_WORDS];
#if BITS == 4
  bf16 scales[8][2][2];
#endif
} Block;
#define SCALE_OF(block, strip, row) (block)->scales[(row) % 8][strip][(row) / 8]

// Which of its strip's words is stored at a place. Four lanes that each hold a chunk of 4-bit
// weights then need neighbouring chunks of a vector.
FUNCTION uint word_at(uint place) { return BITS == 4 ? place % 4 * 4 + place / 4 : place; }

typedef struct {
  __global const Block* blocks;
  uint tiles, tile_blocks;
} Matrix;

FUNCTION __global const Block* end_of(Matrix matrix) {
  return matrix.blocks + (size_t)matrix.tiles * matrix.tile_blocks;
}
