// What NVIDIA's cards add to OpenCL's global memory, on both back ends.

// Whether volatile accesses to a word are whole, and coherent between work-groups.
#define HAS_COHERENT_VOLATILE (COMPUTE_CAPABILITY > 0)

// Whether a work-group that has started keeps running while others wait for it.
#define HAS_FORWARD_PROGRESS (COMPUTE_CAPABILITY > 0)

#define HAS_L2_PREFETCH (COMPUTE_CAPABILITY >= 70)

// Starts bringing the line at `address` into the last-level cache. Elsewhere it does nothing.
FUNCTION void prefetch_to_l2(__global const void* address) {
#if HAS_L2_PREFETCH
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

#if COMPUTE_CAPABILITY >= 70
// Accesses that go to the memory which all groups share. Each word is read or written whole.
FUNCTION void store_coherent(__global void* to, uint word) {
  asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(to), "r"(word) : "memory");
}

FUNCTION uint load_coherent(__global const void* from) {
  uint word;
  asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(word) : "l"(from) : "memory");
  return word;
}

FUNCTION void load_four_coherent(uint words[4], __global const void* from) {
  asm volatile("ld.relaxed.gpu.global.v4.u32 {%0,%1,%2,%3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "l"(from)
               : "memory");
}

// Adds 1. Whoever awaits that count also sees what this group wrote before its last barrier.
FUNCTION void count_after_writes(__global uint* counter) {
  asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(counter) : "memory");
}

// Adds 1, and returns to 0 in place of reaching `period`.
FUNCTION void count_around(__global uint* counter, uint period) {
  asm volatile("red.relaxed.gpu.global.inc.u32 [%0], %1;" ::"l"(counter), "r"(period - 1) : "memory");
}

// True in the last group of a launch to get here, which then sees what all have written before. The whole
// group calls it. `counter` is 0 before and after the launch.
FUNCTION bool is_last_to_arrive(__global uint* counter, LOCAL_PTR uint* earlier) {
  const uint last = (uint)get_num_groups(0) - 1;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    uint count;
    asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;" : "=r"(count) : "l"(counter), "r"(last) : "memory");
    *earlier = count;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  return *earlier == last;
}

FUNCTION void await_count(__global const uint* counter, uint count) {
  uint seen;
  do {
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
  } while (seen < count);
}
#endif
