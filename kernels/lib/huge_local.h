// One variable that may fill a compute unit's local memory. On NVIDIA's cards LOCAL stops at 48 KiB.
//
//   typedef struct { float values[50000]; } Table;
//   HAS_HUGE_LOCAL(my_kernel, Table)
//   KERNEL void my_kernel(...) {
//     HUGE_LOCAL(Table, table);  // a pointer
//
// A card with less skips the case. NVIDIA's OpenCL allows only 48 KiB, except on compute capability
// 9.0, where it keeps one of the 227 for itself.
#if COMPUTE_CAPABILITY == 90
#include "nvidia_sm90a.h"
#endif

#if !defined(IS_OPENCL) && (COMPUTE_CAPABILITY != 90 || __CUDACC_VER_MAJOR__ < 13 || defined(DYNAMIC_LOCAL))

// The host gives a launch as much dynamic memory as KERNEL_huge_local is long.
extern __shared__ __align__(1024) uchar dynamic_local[];
#define HAS_HUGE_LOCAL(kernel, Type) extern "C" { __device__ uchar kernel##_huge_local[sizeof(Type)]; }
#define HUGE_LOCAL(Type, name) Type* name = (Type*)dynamic_local

#elif COMPUTE_CAPABILITY == 90

#define HAS_HUGE_LOCAL(kernel, Type)
#define HUGE_LOCAL LARGE_LOCAL

#else

#define HAS_HUGE_LOCAL(kernel, Type)
#define HUGE_LOCAL(Type, name)             \
  LOCAL Type name##_variable ALIGNED(128); \
  LOCAL_PTR Type* name = &name##_variable

#endif
