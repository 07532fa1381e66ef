// How a kernel for a CPU steers its cache.

// Asks a CPU for the cache line at `address`, which need not be valid. Other devices do nothing.
// OpenCL's own `prefetch` is empty in PoCL.
FUNCTION void cpu_prefetch(__global const void* address) {
#if defined IS_OPENCL && (defined __x86_64__ || defined __aarch64__)
  __builtin_prefetch((const void*)(size_t)address);
#endif
}

// Stores a vector without first fetching its cache line, which must soon be written whole.
#if defined IS_OPENCL && defined __x86_64__
#define STORE_PAST_CACHE(value, address) __builtin_nontemporal_store(value, address)
#else
#define STORE_PAST_CACHE(value, address) *(address) = (value)
#endif
