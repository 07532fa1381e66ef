// Exchanges between the registers of a warp's 32 lanes, which must all make each call together.
// They exist if HAS_SHUFFLES: on NVIDIA's cards from compute capability 7.0, on both back ends.
#define HAS_SHUFFLES (COMPUTE_CAPABILITY >= 70)

#if HAS_SHUFFLES

// Orders the warp's accesses to local memory.
FUNCTION void sync_lanes() { asm volatile("bar.warp.sync 0xffffffff;" ::: "memory"); }

// The word that lane `source` % 32 holds.
FUNCTION uint shuffle_word(uint word, uint source) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(word) : "r"(source));
  return word;
}

// The same word, which the compiler then keeps in a register. It would else work it out again in
// every turn of a loop.
FUNCTION uint pinned(uint word) { return shuffle_word(word, (uint)get_local_id(0)); }

// The value of the lane whose number differs from this one's in the bits of `mask`.
FUNCTION float shuffle_across(float value, uint mask) {
  asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, 0xffffffff;" : "+f"(value) : "r"(mask));
  return value;
}

FUNCTION bool in_any_lane(bool flag) {
  uint any = flag;
  asm volatile("{ .reg .pred set; setp.ne.u32 set, %0, 0; vote.sync.any.pred set, set, 0xffffffff;"
               "  selp.u32 %0, 1, 0, set; }"
               : "+r"(any));
  return any != 0;
}

// A bit for each lane whose `flag` is zero if this one's is, and not zero if this one's is not.
FUNCTION uint lanes_that_agree(uint flag) {
  uint lanes;
  asm volatile(
      "{ .reg .pred set; setp.ne.u32 set, %1, 0;"
      "  vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
      : "=r"(lanes)
      : "r"(flag));
  return lanes;
}

#endif
