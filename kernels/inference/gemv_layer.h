// Several layers of weights, each times vectors of its own. The macros are those of weights.h.
#define VECTORS_PTR __global
#include "weights.h"

FUNCTION Matrix layer_of(__global const Block* weights, uint layer, uint n, uint tile_blocks) {
  const uint tiles = (n + TILE_ROWS - 1) / TILE_ROWS;
  const Matrix matrix = {weights + (size_t)layer * tiles * tile_blocks, tiles, tile_blocks};
  return matrix;
}

FUNCTION size_t values_in_vectors(Matrix matrix) { return VECTORS * matrix.tile_blocks * BLOCK_COLUMNS; }

FUNCTION void multiply_layer(__global float* out, Matrix matrix, __global const bf16* vectors, uint layer, uint n,
                             Feed* feed, LOCAL_PTR PartialSums* partials) {
  out += (size_t)layer * VECTORS * n;
  vectors += layer * values_in_vectors(matrix);
  FOR_OWN_BANDS(band, matrix) {
    multiply_band(partials, feed, matrix, band, vectors);
    const uint first = band.first * TILE_ROWS, rows = min(band.tiles * TILE_ROWS, n - first);
    for (uint i = WORKER; i < VECTORS * BAND * TILE_ROWS; i += WORKERS) {
      const uint vector = i / (BAND * TILE_ROWS), row = i % (BAND * TILE_ROWS);
      if (row < rows) out[(size_t)vector * n + first + row] = sum_of(partials, vector, row);
    }
  }
}
