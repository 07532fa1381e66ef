// A band of weights times the vectors, on tensor cores. The weights are A, and eight vectors are B.
// Any order of the columns gives the same sums, so a lane's operands are simply what it has loaded.
#define OPERANDS BF16
#include "nvidia_mma.h"
#include "packed_arithmetic.h"

// Worth its registers where the vectors are far away and the weights are not.
#ifndef LOADS_VECTORS_EARLY
#define LOADS_VECTORS_EARLY 0
#endif

#define OCTETS ((VECTORS + 7) / 8)
#define STRIP_CHUNKS (STRIP_COLUMNS / 32)  // of a vector, for one lane
#define LANE_ROW (WORKER % 32 / 4)

// A lane's part of a block: of both strips, a chunk of two rows that are eight apart.
typedef struct {
  Chunk chunks[2][2];
  uint scales[2];
} OwnWeights;

// Its part of the vectors, under that block.
typedef struct {
  Chunk chunks[OCTETS][2][STRIP_CHUNKS];
} OwnColumns;

FUNCTION void load_weights(OwnWeights* own, WEIGHTS_PTR const Block* block) {
  UNROLL for (uint strip = 0; strip < 2; ++strip) {
    UNROLL for (uint low = 0; low < 2; ++low)
      own->chunks[strip][low] = ((WEIGHTS_PTR const Chunk*)block->words[strip][8 * low])[WORKER % 32];
#if BITS == 4
    own->scales[strip] = *(WEIGHTS_PTR const uint*)&SCALE_OF(block, strip, LANE_ROW);
#endif
  }
}

FUNCTION uint some_of_each_load(const OwnWeights* own) {
  return own->chunks[0][0].x | own->chunks[0][1].x | own->chunks[1][0].x | own->chunks[1][1].x |
         (BITS == 4 ? own->scales[0] | own->scales[1] : 0);
}

// Lanes beyond the last vector keep what they had, and nobody reads their sums.
FUNCTION void load_columns(OwnColumns* own, VECTORS_PTR const bf16* vectors, uint block, uint tile_blocks) {
  UNROLL for (uint octet = 0; octet < OCTETS; ++octet) {
    const uint vector = 8 * octet + LANE_ROW;
    if (vector >= VECTORS || block >= tile_blocks) continue;
    VECTORS_PTR const Chunk* chunks =
        (VECTORS_PTR const Chunk*)(vectors + (vector * tile_blocks + block) * BLOCK_COLUMNS);
    UNROLL for (uint i = 0; i < 2 * STRIP_CHUNKS; ++i)
      own->chunks[octet][i / STRIP_CHUNKS][i % STRIP_CHUNKS] = chunks[4 * i + WORKER % 4];
  }
}

// The two weights that meet word `pair` of the vector's chunk. Those of 4 bits are a quarter of their size.
FUNCTION uint pair_for(Chunk weights, uint chunk, uint pair) {
  return BITS == 4 ? quarters_in_bf16(WORD(weights, chunk) >> pair / 2 * 8, pair % 2) : WORD(weights, pair);
}

// The two strips' chains of products take turns, since each product waits for the one before it.
FUNCTION void multiply_block(float sums[2][OCTETS][4], const OwnWeights* weights, const OwnColumns* columns) {
  UNROLL for (uint step = 0; step < 2 * STRIP_CHUNKS; ++step) {
    const uint chunk = step / 2, pair = step % 2 * 2;
    UNROLL for (uint strip = 0; strip < 2; ++strip) {
      uint a[4];
      UNROLL for (uint i = 0; i < 4; ++i) a[i] = pair_for(weights->chunks[strip][i % 2], chunk, pair + i / 2);
      UNROLL for (uint octet = 0; octet < OCTETS; ++octet)
        mma_16x8(sums[strip][octet], a, &WORD(columns->chunks[octet][strip][chunk], pair));
    }
  }
}

FUNCTION float scale_for(const OwnWeights* weights, uint strip, uint low) {
  return BITS == 4 ? 4 * (low ? second_bf16(weights->scales[strip]) : first_bf16(weights->scales[strip])) : 1;
}

FUNCTION void add_block(float sums[4 * OCTETS], const OwnWeights* weights, const OwnColumns* columns, bool exists) {
  float unscaled[2][OCTETS][4] = {{{0}}};
  multiply_block(unscaled, weights, columns);
  UNROLL for (uint i = 0; i < 4 * OCTETS; ++i) {
    float sum = sums[i];
    UNROLL for (uint strip = 0; strip < 2; ++strip)
      sum += scale_for(weights, strip, i / 2 % 2) * unscaled[strip][i / 4][i % 4];
    if (exists) sums[i] = sum;
  }
}

// A warp's sums stay in local memory. In registers they would need the loop over the tiles
// unrolled, and its code would outgrow the instruction cache.
#define VECTOR_OF(i) ((i) / 4 * 8 + WORKER % 4 * 2 + (i) % 2)
#define FOR_OWN_SUMS(i) UNROLL for (uint i = 0; i < 4 * OCTETS; ++i) if (VECTOR_OF(i) < VECTORS)
#define PARTIAL(i, tile) partials->of[WORKER / 32][VECTOR_OF(i)][(tile) * TILE_ROWS + (i) / 2 % 2 * 8 + LANE_ROW]

// Beyond the matrix a warp multiplies all the same, and drops the sums: a branch would cost more.
FUNCTION void add_blocks(LOCAL_PTR PartialSums* partials, Feed* feed, Matrix matrix, Band band, uint block,
                         const OwnColumns* columns) {
  UNROLL_BY(1) for (uint tile = 0; tile < band.tiles; ++tile) {
    float sums[4 * OCTETS] = {0};
    FOR_OWN_SUMS(i) sums[i] = block < WORKER_WARPS ? 0 : PARTIAL(i, tile);
    OwnWeights weights;
    load_weights(&weights, take_block(feed, matrix, band.first + tile, block));
    release_block(feed, some_of_each_load(&weights));
    add_block(sums, &weights, columns, block < matrix.tile_blocks);
    FOR_OWN_SUMS(i) PARTIAL(i, tile) = sums[i];
  }
}

FUNCTION void multiply_band(LOCAL_PTR PartialSums* partials, Feed* feed, Matrix matrix, Band band,
                            VECTORS_PTR const bf16* vectors) {
  const uint warp = WORKER / 32;
  OwnColumns columns = {}, next = {};
  if (LOADS_VECTORS_EARLY) load_columns(&next, vectors, warp, matrix.tile_blocks);
  if (band.first != first_band(matrix).first) sync_workers();  // the last band's sums have been read
  UNROLL_BY(1) for (uint first = 0; first < matrix.tile_blocks; first += WORKER_WARPS) {
    if (LOADS_VECTORS_EARLY) {
      columns = next;
      load_columns(&next, vectors, first + WORKER_WARPS + warp, matrix.tile_blocks);
    } else {
      load_columns(&columns, vectors, first + warp, matrix.tile_blocks);
    }
    add_blocks(partials, feed, matrix, band, first + warp, &columns);
  }
  sync_workers();
}
