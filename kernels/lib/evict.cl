// Reads all of `words`, which pushes everything else out of the caches. Writing would leave dirty
// lines behind, for the next kernel to pay for.
KERNEL void evict(__global uint4* words, ulong n) {
  const ulong i = get_global_id(0);
  if (i >= n) return;
  const uint4 four = words[i];
  if ((four.x | four.y | four.z | four.w) == UINT_MAX) words[i] = 0;  // never, as no top bit is set
}
