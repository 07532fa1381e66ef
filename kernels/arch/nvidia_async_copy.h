// Copies from global to local memory that take no registers, from compute capability 8.0 on.

// Moves 16 aligned bytes, or writes zeros if they do not exist.
FUNCTION void start_chunk_copy(LOCAL_PTR void* to, __global const void* from, bool exists) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
               :
               : "r"(LOCAL_ADDRESS(to)), "l"(from), "r"(exists ? 16 : 0)
               : "memory");
}

// Waits for this work-item's own copies.
FUNCTION void finish_chunk_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }

// The same for a word of 4 or 8 bytes, which need be aligned only to its own size.
#define START_WORD_COPY(to, from, exists)                                                    \
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;"                               \
               :                                                                             \
               : "r"(LOCAL_ADDRESS(to)), "l"(from), "n"((int)sizeof(*(from))),               \
                 "r"((exists) ? (int)sizeof(*(from)) : 0)                                    \
               : "memory")

// One arrival at a signal of nvidia_bulk_copy.h, once this work-item's copies so far are complete.
FUNCTION void arrive_after_copies(LOCAL_PTR ulong* signal) {
  asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(LOCAL_ADDRESS(signal)) : "memory");
}
