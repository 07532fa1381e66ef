// The built-in matrices, as functions of an index. The host compiles this text too, after random.h.

enum { STENCIL, UNIFORM, KRONECKER, LISTED };
enum { NO_VERTEX = 0x7fffffff, STENCIL_POINTS = 27 };

// Point k, in ascending order, of the 3 by 3 by 3 around `vertex`. The grid has `side` vertices
// along x and y, and ends after n of them.
FUNCTION uint stencil_point(uint n, uint side, uint vertex, uint k) {
  const uint x = vertex % side + k % 3 - 1, y = vertex / side % side + k / 3 % 3 - 1;
  const uint z = vertex / side / side + k / 9 - 1;
  const uint other = (z * side + y) * side + x;
  return x < side && y < side && z < side && other < n ? other : (uint)NO_VERTEX;
}

typedef struct {
  uint from, to;
} Edge;

// A permutation of the numbers of `scale` bits. Where n is less than that, the rest wrap around.
FUNCTION uint shuffled_label(uint n, uint scale, uint label) {
  const uint mask = (1U << scale) - 1;
  for (uint pass = 0; pass < 3; ++pass) {
    label = (label * 0x9e3779b1U + 0x7f4a7c15U) & mask;
    label ^= label >> (scale / 2 + 1);
  }
  return label < n ? label : label - n;
}

// Graph500's: each bit of the two labels picks a quadrant, with the odds 0.57, 0.19, 0.19 and 0.05.
FUNCTION Edge kronecker_edge(uint n, uint scale, uint index) {
  const uint hundredth = 0xffffffffU / 100;
  ulong state = (ulong)random_bits(11, index) << 32 | random_bits(12, index);
  uint from = 0, to = 0;
  for (uint bit = 0; bit < scale; ++bit) {
    state = state * 6364136223846793005UL + 1442695040888963407UL;  // Knuth's
    const uint draw = (uint)(state >> 32);
    const uint quadrant = (uint)(draw > 57 * hundredth) + (uint)(draw > 76 * hundredth) + (uint)(draw > 95 * hundredth);
    from = 2 * from + quadrant / 2;
    to = 2 * to + quadrant % 2;
  }
  const Edge edge = {shuffled_label(n, scale, from), shuffled_label(n, scale, to)};
  return edge;
}

// `shape` is the stencil's side or the Kronecker graph's scale. The stencil has an index for each of
// a vertex's 13 later neighbours, and gives NO_VERTEX as `to` beyond its faces.
FUNCTION Edge edge_of_pattern(uint pattern, uint n, uint shape, uint index) {
  if (pattern == KRONECKER) return kronecker_edge(n, shape, index);
  if (pattern == STENCIL) {
    const Edge edge = {index / 13, stencil_point(n, shape, index / 13, 14 + index % 13)};
    return edge;
  }
  const Edge edge = {(uint)((ulong)random_bits(11, index) * n >> 32), (uint)((ulong)random_bits(12, index) * n >> 32)};
  return edge;
}

// From -4 to 4, so that sums are exact in any order, and never 0, so that each term counts.
FUNCTION int small_factor(ulong seed, ulong index) {
  const int k = (int)(random_bits(seed, index) % 8) - 4;
  return k + (k >= 0);
}

FUNCTION int entry_value(uint row, uint column) { return small_factor(13, (ulong)row << 26 | column); }
