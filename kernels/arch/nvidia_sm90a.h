// What only compute capability 9.0 has. A file that includes this is compiled for sm_90a.
//
// NVIDIA's OpenCL compiler refuses such instructions, so there SM_90A makes each a comment, and
// fixtures/device/sm90a.cpp puts them back into the compiled text.
//
// ALONE_ON_COMPUTE_UNIT() opens a kernel that is KERNEL_FOR(x, y, 1), since OpenCL drops that hint.
// It also ends the kernel until the text is rewritten, so that the assembler does its work only once.
#ifdef IS_OPENCL
#define SM_90A(ptx) "// sm_90a: " ptx
#define ALONE_ON_COMPUTE_UNIT() asm volatile("exit; // until sm_90a\n// sm_90a entry: .minnctapersm 1")
#else
#define SM_90A(ptx) ptx
#define ALONE_ON_COMPUTE_UNIT()
#endif

// Declares `name`, a pointer to a Type in local memory that is aligned to a whole period of the
// swizzle.
#define LARGE_LOCAL(Type, name)                                                            \
  uint name##_address;                                                                     \
  asm volatile(SM_90A("{ .shared .align 1024 .b8 " #name "[%1]; mov.u32 %0, " #name "; }") \
               : "=r"(name##_address)                                                      \
               : "n"((int)sizeof(Type)));                                                  \
  LOCAL_PTR Type* name = (LOCAL_PTR Type*)LOCAL_POINTER(name##_address)

// Four warps that issue an instruction together.
#define WARPGROUP 128

// A warpgroup hands registers to the others of its group, or takes them, to have `count` a lane.
#define SHRINK_REGISTERS_TO(count) asm volatile(SM_90A("setmaxnreg.dec.sync.aligned.u32 " #count ";"))
#define GROW_REGISTERS_TO(count) asm volatile(SM_90A("setmaxnreg.inc.sync.aligned.u32 " #count ";"))

// Lets the tensor cores and the tensor memory accelerator see this work-item's writes to local memory.
FUNCTION void publish_local_writes() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
