// All the layers in one launch, with a group on each compute unit. As in a model, no group reads a
// layer's vectors until all have written the outputs of the layer before.
#include "weights_ring.h"

#define LOADS_VECTORS_EARLY 1
#include "gemv_layer.h"

typedef struct {
  Ring ring;
  PartialSums partials;
} Shared;

HAS_HUGE_LOCAL(gemv, Shared)
RESIDENT_KERNEL
void gemv(__global float* out, __global const Block* weights, __global const bf16* vectors, uint n, uint tile_blocks,
          uint layers, __global uint* finished) {
  ALONE_ON_COMPUTE_UNIT();
  HUGE_LOCAL(Shared, shared);
  Feed feed = open_feed(&shared->ring, finished);
  if (is_worker()) {
    take_registers();
    for (uint layer = 0; layer < layers; ++layer) {
      const Matrix matrix = layer_of(weights, layer, n, tile_blocks);
      // A model would just have written the vectors, so it would find them in the cache.
      const size_t own = 64 * (WORKER * get_num_groups(0) + get_group_id(0)), values = values_in_vectors(matrix);
      if (layer + 1 < layers && own < values) prefetch_to_l2(vectors + (layer + 1) * values + own);
      await_step(&feed);
      multiply_layer(out, matrix, vectors, layer, n, &feed, &shared->partials);
      end_step(&feed);
    }
    close_feed(&feed);
  } else {
    give_registers();
    if (!is_one_of_warp(WORKER_WARPS)) return;
    for (uint layer = 0; layer < layers; ++layer) stream_weights(&feed, layer_of(weights, layer, n, tile_blocks));
  }
}
