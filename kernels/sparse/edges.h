// A graph's list of edges, which only a file's graph has in memory.
#include "counted.h"
#include "random.h"
#include "patterns.h"

#define EDGE_PARAMETERS uint pattern, uint n, uint shape, __global const uint* listed
#define EDGE(index) edge_at(pattern, n, shape, listed, index)

FUNCTION Edge edge_at(EDGE_PARAMETERS, uint index) {
  if (pattern != LISTED) return edge_of_pattern(pattern, n, shape, index);
  const Edge edge = {listed[2 * index], listed[2 * index + 1]};
  return edge;
}
