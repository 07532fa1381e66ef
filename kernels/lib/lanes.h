// Vectors whose lanes are independent problems, for a CPU's SIMD registers.
//
//   REAL    float or double
//   LANES   1, 2, 4, 8 or 16
typedef VECTOR(REAL, LANES) Lanes;

// Of the values of a and then b, `unzip` puts the even ones in a and the odd ones in b, and `zip`
// puts them back. From the loops, LLVM would make slow gathers.
#if LANES > 1 && defined IS_OPENCL

FUNCTION void unzip(Lanes* a, Lanes* b) {
  const Lanes even = (Lanes)((*a).even, (*b).even);
  *b = (Lanes)((*a).odd, (*b).odd);
  *a = even;
}
FUNCTION void zip(Lanes* a, Lanes* b) {
  const Lanes even = *a, odd = *b;
  (*a).even = even.lo, (*a).odd = odd.lo;
  (*b).even = even.hi, (*b).odd = odd.hi;
}
FUNCTION Lanes zero_unless_below(Lanes value, Lanes x, REAL limit) { return x < limit ? value : 0; }

#else

FUNCTION void unzip(Lanes* a, Lanes* b) {
  const Lanes both[2] = {*a, *b};
  UNROLL for (int i = 0; i < 2 * LANES; ++i) LANE(REAL, *(i % 2 == 0 ? a : b), i / 2) = LANE(REAL, both, i);
}
FUNCTION void zip(Lanes* a, Lanes* b) {
  const Lanes both[2] = {*a, *b};
  UNROLL for (int i = 0; i < 2 * LANES; ++i) {
    LANE(REAL, *(i < LANES ? a : b), i % LANES) = LANE(REAL, both[i % 2], i / 2);
  }
}
FUNCTION Lanes zero_unless_below(Lanes value, Lanes x, REAL limit) {
  UNROLL for (int i = 0; i < LANES; ++i) {
    if (!(LANE(REAL, x, i) < limit)) LANE(REAL, value, i) = 0;
  }
  return value;
}

#endif

#if LANES >= 4
// As `unzip`, but for each four lanes apart, which takes a CPU one instruction for a register.
FUNCTION void unzip_fours(Lanes* a, Lanes* b) {
  Lanes x = *a, y = *b;
#if LANES == 8 && defined IS_OPENCL && defined __clang__  // LLVM takes the same swizzles apart
  *a = __builtin_shufflevector(x, y, 0, 2, 8, 10, 4, 6, 12, 14);
  *b = __builtin_shufflevector(x, y, 1, 3, 9, 11, 5, 7, 13, 15);
#elif LANES == 16 && defined IS_OPENCL && defined __clang__
  *a = __builtin_shufflevector(x, y, 0, 2, 16, 18, 4, 6, 20, 22, 8, 10, 24, 26, 12, 14, 28, 30);
  *b = __builtin_shufflevector(x, y, 1, 3, 17, 19, 5, 7, 21, 23, 9, 11, 25, 27, 13, 15, 29, 31);
#elif LANES == 4
  unzip(a, b);
#else
  UNROLL for (int i = 0; i < LANES; ++i) {
    const int even = i / 4 * 4 + i % 2 * 2;
    LANE(REAL, *a, i) = i % 4 < 2 ? LANE(REAL, x, even) : LANE(REAL, y, even);
    LANE(REAL, *b, i) = i % 4 < 2 ? LANE(REAL, x, even + 1) : LANE(REAL, y, even + 1);
  }
#endif
}

// Transposes each square of four lanes by the four vectors.
FUNCTION void transpose_fours(Lanes vectors[4]) {
  unzip_fours(&vectors[0], &vectors[1]);
  unzip_fours(&vectors[2], &vectors[3]);
  unzip_fours(&vectors[0], &vectors[2]);
  unzip_fours(&vectors[1], &vectors[3]);
}
#endif
