// One layer of weights times a few vectors.
#include "weights_direct.h"

#include "gemv_layer.h"

REGISTER_HEAVY KERNEL_FOR(WORKERS, 1, 0)
void gemv(__global float* restrict out, __global const Block* restrict weights, __global const bf16* restrict vectors,
          uint n, uint tile_blocks, uint layer) {
  LOCAL PartialSums partials;
  multiply_layer(out, layer_of(weights, layer, n, tile_blocks), vectors, layer, n, 0, &partials);
}
