// Boxes of a matrix, which the tensor memory accelerator of compute capability 9.0 moves between
// global memory and swizzled rows of 128 bytes in local memory. What lies beyond the matrix reads as
// zeros and is not written.
#include "nvidia_bulk_copy.h"
#include "nvidia_sm90a.h"

#define BOX_ROW_BYTES 128

typedef struct ALIGNED(128) {
  ulong opaque[16];
} TensorMap;

#define SET_FIELD(field, values) "tensormap.replace.tile." field ".global.b1024." values ";"

// Describes a matrix of bytes whose rows are `pitch` apart, a multiple of 16. Doing this on the
// device needs no call of CUDA's driver, so it serves OpenCL too.
FUNCTION void describe_matrix(__global TensorMap* map, __global const void* matrix, uint rows,
                              uint row_bytes, ulong pitch, uint box_rows) {
  for (int i = 0; i < 16; ++i) map->opaque[i] = 0;
  // The cache then fetches whole lines, which helps rows that start within one. PTX has no name for this field.
  map->opaque[1] = 2 << 17;
  asm volatile(SM_90A(SET_FIELD("global_address", "b64 [%0], %1")
                      SET_FIELD("rank", "b32 [%0], 1")  // one less than the dimensions
                      SET_FIELD("global_dim", "b32 [%0], 0, %2")
                      SET_FIELD("global_dim", "b32 [%0], 1, %3")
                      SET_FIELD("global_stride", "b64 [%0], 0, %4")
                      SET_FIELD("box_dim", "b32 [%0], 0, " TEXT_OF(BOX_ROW_BYTES))
                      SET_FIELD("box_dim", "b32 [%0], 1, %5")
                      SET_FIELD("element_stride", "b32 [%0], 0, 1")
                      SET_FIELD("element_stride", "b32 [%0], 1, 1")
                      SET_FIELD("elemtype", "b32 [%0], 0")      // bytes
                      SET_FIELD("swizzle_mode", "b32 [%0], 3")  // of 128 bytes
                      "fence.proxy.tensormap::generic.release.gpu;")
               :
               : "l"(map), "l"(matrix), "r"(row_bytes), "r"(rows), "l"(pitch), "r"(box_rows)
               : "memory");
}

// Makes that a matrix of 32-bit numbers, to which boxes can be added. A place in one of its rows then
// counts numbers, and not bytes.
FUNCTION void describe_numbers(__global TensorMap* map, uint columns, bool are_floats) {
  if (are_floats) {
    asm volatile(SM_90A(SET_FIELD("elemtype", "b32 [%0], 7")) ::"l"(map) : "memory");
  } else {
    asm volatile(SM_90A(SET_FIELD("elemtype", "b32 [%0], 3")) ::"l"(map) : "memory");
  }
  asm volatile(SM_90A(SET_FIELD("global_dim", "b32 [%0], 0, %1")
                      SET_FIELD("box_dim", "b32 [%0], 0, %2")
                      "fence.proxy.tensormap::generic.release.gpu;")
               :
               : "l"(map), "r"(columns), "r"(BOX_ROW_BYTES / 4)
               : "memory");
}

// Comes before a work-item's first use of a map.
FUNCTION void acquire_map(__global const TensorMap* map) {
  asm volatile(SM_90A("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;") ::"l"(map) : "memory");
}

FUNCTION void load_box(LOCAL_PTR void* to, __global const TensorMap* map, uint row, uint byte,
                       LOCAL_PTR BulkSignal* signal) {
  asm volatile(SM_90A("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                      " [%0], [%1, {%2, %3}], [%4];")
               :
               : "r"(LOCAL_ADDRESS(to)), "l"(map), "r"(byte), "r"(row), "r"(LOCAL_ADDRESS(signal))
               : "memory");
}

// Starts bringing a box into the last-level cache.
FUNCTION void prefetch_box(__global const TensorMap* map, uint row, uint byte) {
  asm volatile(SM_90A("cp.async.bulk.prefetch.tensor.2d.L2.global [%0, {%1, %2}];") ::"l"(map), "r"(byte), "r"(row));
}

FUNCTION void store_box(__global const TensorMap* map, uint row, uint byte, LOCAL_PTR const void* from) {
  asm volatile(SM_90A("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
                      "cp.async.bulk.commit_group;")
               :
               : "l"(map), "r"(byte), "r"(row), "r"(LOCAL_ADDRESS(from))
               : "memory");
}

// A store that adds atomically, to a matrix of numbers.
FUNCTION void add_box(__global const TensorMap* map, uint row, uint column, LOCAL_PTR const void* from) {
  asm volatile(SM_90A("cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.bulk_group [%0, {%1, %2}], [%3];"
                      "cp.async.bulk.commit_group;")
               :
               : "l"(map), "r"(column), "r"(row), "r"(LOCAL_ADDRESS(from))
               : "memory");
}

// Waits until all but the last `pending` of this work-item's stores have left local memory.
#define AWAIT_STORED_BOXES(pending) \
  asm volatile(SM_90A("cp.async.bulk.wait_group.read " #pending ";") ::: "memory")
