// Copies from global to local memory by the tensor memory accelerator of NVIDIA's compute
// capability 9.0 and later. They take no registers. Addresses and sizes are multiples of 16 bytes.
//
// One work-item announces the bytes of a phase and starts its copies, and any may wait for them.

// It lives in local memory. Its phases alternate between 0 and 1, from 0.
typedef ulong BulkSignal;

#if COMPUTE_CAPABILITY >= 90

// True in one lane of a warp that calls it together. The compiler then knows that a copy is started once.
FUNCTION bool is_elected() {
  uint elected;
  asm volatile("{ .reg .pred one; elect.sync _|one, 0xffffffff; selp.u32 %0, 1, 0, one; }" : "=r"(elected));
  return elected != 0;
}

// A phase ends after this many arrivals. One work-item calls this, and a barrier must follow.
FUNCTION void bulk_init(LOCAL_PTR BulkSignal* signal, uint arrivals) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1; fence.proxy.async.shared::cta;"
               :
               : "r"(LOCAL_ADDRESS(signal)), "r"(arrivals)
               : "memory");
}

// The same for `count` signals, at less cost.
FUNCTION void bulk_init_all(LOCAL_PTR BulkSignal* signals, uint count, uint arrivals) {
  UNROLL for (uint i = 0; i + 1 < count; ++i) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(LOCAL_ADDRESS(signals + i)), "r"(arrivals) : "memory");
  }
  bulk_init(signals + count - 1, arrivals);
}

// This can overtake the work-item's reads of local memory. Before it lets a copy overwrite what they
// read, their values must have been used in an earlier turn of a loop, or a proxy fence must follow them.
FUNCTION void bulk_arrive(LOCAL_PTR BulkSignal* signal) {
  asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(LOCAL_ADDRESS(signal)) : "memory");
}

// The same without a branch.
FUNCTION void bulk_arrive_if(bool arrives, LOCAL_PTR BulkSignal* signal) {
  asm volatile("{ .reg .pred arrives; setp.ne.u32 arrives, %1, 0; @arrives mbarrier.arrive.shared.b64 _, [%0]; }"
               :
               : "r"(LOCAL_ADDRESS(signal)), "r"((uint)arrives)
               : "memory");
}

// An arrival after which the phase also waits for this many bytes.
FUNCTION void bulk_expect(LOCAL_PTR BulkSignal* signal, uint bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
               :
               : "r"(LOCAL_ADDRESS(signal)), "r"(bytes)
               : "memory");
}

FUNCTION void bulk_copy(LOCAL_PTR void* to, __global const void* from, uint bytes,
                        LOCAL_PTR BulkSignal* signal) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
      :
      : "r"(LOCAL_ADDRESS(to)), "l"(from), "r"(bytes), "r"(LOCAL_ADDRESS(signal))
      : "memory");
}

FUNCTION void bulk_wait(LOCAL_PTR BulkSignal* signal, uint phase) {
  asm volatile(
      "{ .reg .pred done;\n"
      "  again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1;\n"
      "  @!done bra again; }"
      :
      : "r"(LOCAL_ADDRESS(signal)), "r"(phase)
      : "memory");
}

#endif
