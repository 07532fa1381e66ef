// Barriers for some of a group's warps. They are numbered from 1, since 0 is the whole group's.

// Waits until `count` work-items have come to it, or have passed it.
FUNCTION void sync_at(uint number, uint count) {
  asm volatile("bar.sync %0, %1;" ::"r"(number), "r"(count) : "memory");
}

FUNCTION void pass_by(uint number, uint count) {
  asm volatile("bar.arrive %0, %1;" ::"r"(number), "r"(count) : "memory");
}
