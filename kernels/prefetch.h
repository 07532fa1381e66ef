// Asks for `bytes` of global memory to be brought into the last-level cache. The whole group of
// GROUP calls it. Only a hint, which most devices go without.
FUNCTION void prefetch_for_group(__global const void* first, uint bytes) {
#if COMPUTE_CAPABILITY >= 90 && BULK
  if (get_local_id(0) == 0) {
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(first), "r"(bytes));
  }
#elif COMPUTE_CAPABILITY >= 70
  UNROLL for (uint done = 0; done < bytes; done += 64 * GROUP) {
    const uint at = done + 64 * (uint)get_local_id(0);
    if (at < bytes) asm volatile("prefetch.global.L2 [%0];" ::"l"((__global const uchar*)first + at));
  }
#endif
}
