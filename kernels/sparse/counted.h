// The device's half of benchmarks/common/sparse/counted.hpp. Such a kernel begins with these
// parameters, and then with this statement, which gives it the index `i`.
#define COUNTED_PARAMETERS __global uint* items_run, ulong count

#define TAKE_INDEX(i)                                                           \
  if (get_local_id(0) == 0) atomic_add(items_run, (uint)get_local_size(0));     \
  if (get_global_id(0) >= count) return;                                        \
  const uint i = get_global_id(0)
