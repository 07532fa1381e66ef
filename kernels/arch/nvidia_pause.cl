// Keeps the queue busy for so many cycles, and touches no memory.

FUNCTION uint cycle_count() {
  uint cycles;
  asm volatile("mov.u32 %0, %%clock;" : "=r"(cycles));
  return cycles;
}

KERNEL void pause(uint cycles) {
  const uint start = cycle_count();
  while (cycle_count() - start < cycles) continue;
}
