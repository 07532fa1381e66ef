// For a kernel that makes one product: each work-item loads its own weights.
#include "weights_bands.h"

// There is a group for each band, since a loop around barriers slows a CPU's compiler.
#define FOR_OWN_BANDS(band, matrix) const Band band = first_band(matrix);

#define WEIGHTS_PTR __global
typedef void Feed;

FUNCTION __global const Block* take_block(Feed* feed, Matrix matrix, uint tile, uint block) {
  return matrix.blocks + ((size_t)tile * matrix.tile_blocks + min(block, matrix.tile_blocks - 1));
}
FUNCTION void release_block(Feed* feed, uint loaded) {}
FUNCTION void sync_workers() { barrier(CLK_LOCAL_MEM_FENCE); }
