// What all forms of attention share. Scores are kept as powers of two.
//
//   HEAD   values in a query, a key or a value: 64 or 128
#include "chunk.h"
#include "packed_arithmetic.h"

#define SCORE_SCALE (HEAD == 64 ? 0.180336880f : 0.127517431f)  // log2(e) / sqrt(HEAD)

// The maximum before any key. It is finite, so that a row that has seen none yet gives no NaN.
#define LOWEST_SCORE -1e30f
