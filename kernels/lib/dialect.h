// Kernels are written in a subset of OpenCL C 1.2. This header, which comes before every kernel
// file, lets CUDA compile that subset and names the few things that the two spell differently.
//
//   KERNEL                   an entry point
//   KERNEL_FOR(x, y, n)      one that runs only in groups of x by y, with registers left for n
//                            groups per compute unit where the compiler takes such a hint (0: none)
//   REGISTER_HEAVY           before either: give a work-item all the registers that it can have
//   FEW_REGISTERS            1 where that is still fewer than on NVIDIA's and AMD's cards
//   FUNCTION                 a helper
//   LOCAL, LOCAL_PTR         a variable in local memory, and a pointer into it
//   LOCAL_ADDRESS(p)         such a pointer as the 32-bit number that inline PTX takes
//   LOCAL_POINTER(address)   the way back
//   CONSTANT, CONSTANT_PTR   a table in constant memory, and a pointer into it
//   VECTOR(T, n)             n = 1, 2, 4, 8 or 16 of T, with + - * / and fma; a scalar converts to it
//   LANE(T, v, i)            element i of the private vector v
//   ALIGNED(bytes)           a variable's alignment
//   LITERAL(Type)(a, b)      a vector of a type that a macro or a typedef names
//   UNROLL, UNROLL_BY(n)     before a loop: unroll it wholly, or n times
//
// Beside the -D parameters that its file lists, a kernel is given
//
//   COMPUTE_CAPABILITY       NVIDIA's, on either back end: 90 for 9.0, and 0 on other devices
//   ELEMENT, REAL            the benchmark's type, if it has one, and the floating-point type that it
//                            computes in; narrow.h has f16, bf16, f8 and i8

#define PASTE_EXPANDED(a, b) a##b
#define PASTE(a, b) PASTE_EXPANDED(a, b)
#define TEXT_OF_EXPANDED(a) #a
#define TEXT_OF(a) TEXT_OF_EXPANDED(a)
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define LANE(T, v, i) (((T*)&(v))[i])
#define UNROLL _Pragma("unroll")
#define PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(count) PRAGMA(unroll count)

// A driver may define only the one, and plain clang defines only the other.
#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
#define IS_OPENCL
#include "opencl_dialect.h"
#else
#include "cuda_dialect.h"
#endif

// For --build-options: NVIDIA's compilers ignore a register cap where the group's size is stated.
#ifdef NO_LAUNCH_BOUNDS
#undef KERNEL_FOR
#define KERNEL_FOR(x, y, n) KERNEL
#endif
