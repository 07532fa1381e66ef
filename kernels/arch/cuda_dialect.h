// The words of dialect.h, and the OpenCL C built-ins that kernels use, for a CUDA compiler.
#define KERNEL extern "C" __global__
#define KERNEL_FOR(x, y, n) extern "C" __global__ __launch_bounds__((x) * (y), n)
#define REGISTER_HEAVY
#define FEW_REGISTERS 0
#define FUNCTION static __device__ __forceinline__
#define LOCAL __shared__
#define LOCAL_PTR
#define LOCAL_ADDRESS(p) ((uint)__cvta_generic_to_shared(p))
#define LOCAL_POINTER(address) __cvta_shared_to_generic(address)
#define CONSTANT __constant__ const
#define CONSTANT_PTR const
#define VECTOR(T, n) typename VectorOf<T, n>::type
#define LITERAL(Type) Type
#define __kernel KERNEL
#define __global
#define __private
#define restrict __restrict__

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#define PICK(v, d) ((d) == 0 ? v.x : (d) == 1 ? v.y : v.z)
FUNCTION size_t get_local_id(uint d) { return PICK(threadIdx, d); }
FUNCTION size_t get_local_size(uint d) { return PICK(blockDim, d); }
FUNCTION size_t get_group_id(uint d) { return PICK(blockIdx, d); }
FUNCTION size_t get_num_groups(uint d) { return PICK(gridDim, d); }
FUNCTION size_t get_global_id(uint d) { return get_group_id(d) * get_local_size(d) + get_local_id(d); }
FUNCTION size_t get_global_size(uint d) { return get_num_groups(d) * get_local_size(d); }
#define get_global_offset(d) ((size_t)0)

#define barrier(fence) __syncthreads()
#define mem_fence(fence) ((fence) & CLK_GLOBAL_MEM_FENCE ? __threadfence() : __threadfence_block())
#define read_mem_fence mem_fence
#define write_mem_fence mem_fence

#include "cuda_constants.h"
#include "cuda_vectors.h"
#include "cuda_type_names.h"
#include "cuda_functions.h"
