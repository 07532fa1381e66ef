// A band of weights times the vectors, by plain arithmetic. Of each strip, a GPU's work-item takes
// four words of two rows. A CPU's takes the whole, with a row's words as the lanes of its registers.
#if WORKERS == 1
#define OWN_WORDS 16
#define OWN_ROWS 16
#else
#define OWN_WORDS 4
#define OWN_ROWS 2
#endif
#define SHARERS (STRIP_WORDS / OWN_WORDS)  // of a row
#define FIRST_PLACE (WORKER % SHARERS * OWN_WORDS)
#define ROW_OF(own) (WORKER % 32 / SHARERS + (own) * (TILE_ROWS / OWN_ROWS))
#define MOST_AT_ONCE (FEW_REGISTERS ? 2 : 4)  // more vectors take further passes over the tile
#define AT_ONCE (VECTORS < MOST_AT_ONCE ? VECTORS : MOST_AT_ONCE)

typedef VECTOR(uint, OWN_WORDS) Words;
typedef VECTOR(float, OWN_WORDS) Reals;

// The weight in that column of each word, without its scale.
FUNCTION Reals weights_in(Words words, uint column) {
  const uint shift = column % 2 * 16 + column / 2 * 4;
  if (BITS == 16) return PASTE(as_float, OWN_WORDS)(column == 0 ? words << 16 : words & 0xffff0000);
  return PASTE(convert_float, OWN_WORDS)(PASTE(as_int, OWN_WORDS)(words >> shift & 15) - 8);
}

FUNCTION void load_columns(Reals columns[WORD_COLUMNS], VECTORS_PTR const bf16* strip) {
  UNROLL for (uint pair = 0; pair < WORD_COLUMNS / 2; ++pair) {
    UNROLL for (uint i = 0; i < OWN_WORDS; ++i) {
      const uint both = ((VECTORS_PTR const uint*)strip)[word_at(FIRST_PLACE + i) * (WORD_COLUMNS / 2) + pair];
      LANE(float, columns[2 * pair], i) = first_bf16(both);
      LANE(float, columns[2 * pair + 1], i) = second_bf16(both);
    }
  }
}

FUNCTION void add_strip(Reals sums[OWN_ROWS], __global const Block* block, uint strip, VECTORS_PTR const bf16* vector) {
  Reals columns[WORD_COLUMNS];
  load_columns(columns, vector);
  UNROLL for (uint own = 0; own < OWN_ROWS; ++own) {
    const Words words = *(__global const Words*)&block->words[strip][ROW_OF(own)][FIRST_PLACE];
    Reals sum = weights_in(words, 0) * columns[0];
    UNROLL for (uint column = 1; column < WORD_COLUMNS; ++column) sum += weights_in(words, column) * columns[column];
#if BITS == 4
    sum *= float_of_bf16(SCALE_OF(block, strip, ROW_OF(own)));
#endif
    sums[own] += sum;
  }
}

FUNCTION void multiply_tile(LOCAL_PTR PartialSums* partials, uint tile, __global const Block* blocks, uint tile_blocks,
                            VECTORS_PTR const bf16* vectors, uint first_vector) {
  Reals sums[AT_ONCE][OWN_ROWS];
  UNROLL for (uint i = 0; i < AT_ONCE * OWN_ROWS; ++i) sums[i / OWN_ROWS][i % OWN_ROWS] = 0.0f;
  UNROLL_BY(1) for (uint strip = WORKER / 32; strip < 2 * tile_blocks; strip += WORKER_WARPS) {
    UNROLL for (uint i = 0; i < AT_ONCE; ++i) {
      const uint vector = min(first_vector + i, (uint)VECTORS - 1);
      add_strip(sums[i], blocks + strip / 2, strip % 2, vectors + (vector * 2 * tile_blocks + strip) * STRIP_COLUMNS);
    }
  }
  UNROLL for (uint i = 0; i < AT_ONCE; ++i) {
    if (first_vector + i >= VECTORS) continue;
    UNROLL for (uint own = 0; own < OWN_ROWS; ++own) {
      float sum = 0;
      UNROLL for (uint lane = 0; lane < OWN_WORDS; ++lane) sum += LANE(float, sums[i][own], lane);
      partials->of[WORKER / 32 * SHARERS + WORKER % SHARERS][first_vector + i][tile * TILE_ROWS + ROW_OF(own)] = sum;
    }
  }
}

FUNCTION void multiply_band(LOCAL_PTR PartialSums* partials, Feed* feed, Matrix matrix, Band band,
                            VECTORS_PTR const bf16* vectors) {
  UNROLL_BY(1) for (uint tile = 0; tile < band.tiles; ++tile) {
    __global const Block* blocks = matrix.blocks + (size_t)(band.first + tile) * matrix.tile_blocks;
    UNROLL_BY(1) for (uint vector = 0; vector < VECTORS; vector += AT_ONCE)
      multiply_tile(partials, tile, blocks, matrix.tile_blocks, vectors, vector);
  }
  sync_workers();
}
