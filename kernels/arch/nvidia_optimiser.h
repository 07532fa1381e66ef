// Ways to stop NVIDIA's OpenCL compiler from changing a loop for the worse. They cost no instruction.
#if COMPUTE_CAPABILITY > 0

// For the top of a loop that opens with another. The two would be merged, and neither unrolled.
#define KEEP_LOOPS_APART() asm volatile("")

// The same number, of which the compiler then knows nothing. From a loop's plain counter it makes a
// further counter for every address, and those fill the registers.
FUNCTION uint opaque(uint number) {
  asm volatile("" : "+r"(number));
  return number;
}

#else
#define KEEP_LOOPS_APART()
#endif
