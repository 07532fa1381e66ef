// The words of dialect.h, for an OpenCL compiler.
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double double1;
#endif
typedef float float1;
typedef int int1;
typedef uint uint1;

#define KERNEL __kernel
// Intel's GPUs share a thread's registers among its lanes, and the compiler may choose many.
#ifdef NARROWEST_SUB_GROUP
#define REGISTER_HEAVY __attribute__((intel_reqd_sub_group_size(NARROWEST_SUB_GROUP)))
#define FEW_REGISTERS 1
#else
#define REGISTER_HEAVY
#define FEW_REGISTERS 0
#endif
#define KERNEL_FOR(x, y, n) KERNEL __attribute__((reqd_work_group_size(x, y, 1)))
#define FUNCTION static inline __attribute__((always_inline))
#define LOCAL __local
#define LOCAL_PTR __local
#define LOCAL_ADDRESS(p) ((uint)(size_t)(p))
#define LOCAL_POINTER(address) ((__local void*)(size_t)(address))
#define CONSTANT __constant
#define CONSTANT_PTR __constant
#define VECTOR(T, n) PASTE(T, n)
#define LITERAL(Type) (Type)
