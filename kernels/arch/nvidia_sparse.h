// What NVIDIA's cards add for kernels that stream a matrix and gather from a vector.
//
//   REAL, REAL_BYTES   float and 4, or double and 8

#if REAL_BYTES == 4
#define PTX_REAL "f32"
#define PTX_REAL_OPERAND "f"
#else
#define PTX_REAL "f64"
#define PTX_REAL_OPERAND "d"
#endif

// Loads of what is read only once, which leave the caches to the vector. Unless wanted, they give 0.
#if COMPUTE_CAPABILITY > 0
#define LOAD_ONCE(type) "{ .reg .pred wanted; setp.ne.u32 wanted, %2, 0; @wanted ld.global.cs." type " %0, [%1]; }"
FUNCTION uint word_once(__global const uint* address, uint is_wanted) {
  uint word = 0;
  asm(LOAD_ONCE("u32") : "+r"(word) : "l"(address), "r"(is_wanted));
  return word;
}
FUNCTION REAL real_once(__global const REAL* address, uint is_wanted) {
  REAL value = 0;
  asm(LOAD_ONCE(PTX_REAL) : "+" PTX_REAL_OPERAND(value) : "l"(address), "r"(is_wanted));
  return value;
}
#else
FUNCTION uint word_once(__global const uint* address, uint is_wanted) { return is_wanted ? *address : 0; }
FUNCTION REAL real_once(__global const REAL* address, uint is_wanted) { return is_wanted ? *address : 0; }
#endif

#define HAS_LOCAL_REAL_ADD (COMPUTE_CAPABILITY >= 60)

#if HAS_LOCAL_REAL_ADD
// Atomically.
FUNCTION void add_in_local(LOCAL_PTR REAL* sum, REAL term) {
  asm volatile("red.shared.add." PTX_REAL " [%0], %1;" ::"r"(LOCAL_ADDRESS(sum)), PTX_REAL_OPERAND(term) : "memory");
}
#endif

#if COMPUTE_CAPABILITY >= 70
// A barrier for one of up to 15 parts of a work-group, each of `size` work-items in whole warps.
FUNCTION void barrier_of_part(uint part, uint size) {
  asm volatile("bar.sync %0, %1;" ::"r"(part + 1), "r"(size) : "memory");
}
#endif
