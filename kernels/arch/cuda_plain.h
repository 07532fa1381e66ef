// Follows a .cu file, which has no dialect.
//
//   KERNEL_INSTANCE   a template with its arguments, which the host is going to launch
//   SHARED_BYTES      the dynamic shared memory of each launch
#ifdef KERNEL_INSTANCE
__device__ auto* launched_instance = &KERNEL_INSTANCE;
#endif
#if SHARED_BYTES > 0
extern "C" { __device__ char every_kernels_huge_local[SHARED_BYTES]; }
#endif
