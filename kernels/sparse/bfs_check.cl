// Graph500's check of several trees at once. It reads the list of edges, and not the rows that the
// search was given. A vertex's links for all the trees lie together, so an edge costs two reads.
#include "edges.h"

// `ancestor` is `depth` levels up. A vertex that was not reached has NO_VERTEX for both.
typedef struct ALIGNED(8) {
  uint ancestor, depth;
} Link;

// bfs_check.cpp has the same list. `faults` keeps the least index of a link that has each.
enum { NO_PARENT, UNROOTED, LEFT_OUT, TOO_DEEP, NO_SUCH_EDGE };

#define TREE_PARAMETERS uint tree_count, __global const uint* trees, __global const uint* roots, __global uint* faults
#define PARENT(i) trees[(size_t)((i) % tree_count) * (count / tree_count) + (i) / tree_count]

KERNEL void link_to_parents(COUNTED_PARAMETERS, TREE_PARAMETERS, __global Link* links) {
  TAKE_INDEX(i);
  const uint vertex = i / tree_count, parent = PARENT(i), n = count / tree_count;
  const bool is_root = vertex == roots[i % tree_count];
  if (is_root ? parent != vertex : parent >= n && parent != NO_VERTEX) atomic_min(faults + NO_PARENT, i);
  const Link link = {parent < n ? parent : (uint)NO_VERTEX, parent < n ? (uint)!is_root : (uint)NO_VERTEX};
  links[i] = link;
}

// Doubles the reach of every link. The host repeats this while some link falls short of its root.
KERNEL void jump(COUNTED_PARAMETERS, TREE_PARAMETERS, __global const Link* links, __global Link* longer,
                 __global uint* falls_short) {
  TAKE_INDEX(i);
  const uint tree = i % tree_count, root = roots[tree];
  Link link = links[i];
  if (link.ancestor != NO_VERTEX && link.ancestor != root) {
    const Link above = links[link.ancestor * tree_count + tree];
    if (above.ancestor != NO_VERTEX) link.ancestor = above.ancestor, link.depth += above.depth;
    if (link.ancestor != root) *falls_short = 1;
  }
  longer[i] = link;
}

// Keeps the depths, which are now levels.
KERNEL void restore_parents(COUNTED_PARAMETERS, TREE_PARAMETERS, __global Link* links) {
  TAKE_INDEX(i);
  const uint ancestor = links[i].ancestor;
  if (ancestor != NO_VERTEX && ancestor != roots[i % tree_count]) atomic_min(faults + UNROOTED, i);
  links[i].ancestor = PARENT(i);
}

FUNCTION void check_end(uint i, Link own, uint other, Link others, __global uchar* has_edge, __global uint* faults) {
  if (others.depth == NO_VERTEX) return;
  if (own.depth > others.depth + 1) atomic_min(faults + (own.depth == NO_VERTEX ? LEFT_OUT : TOO_DEEP), i);
  if (own.ancestor == other) has_edge[i] = 1;
}

KERNEL void check_edges(COUNTED_PARAMETERS, EDGE_PARAMETERS, uint tree_count, __global const Link* links,
                        __global uchar* has_edge, __global uint* faults) {
  TAKE_INDEX(index);
  const Edge edge = EDGE(index);
  if (edge.to == NO_VERTEX) return;
  for (uint tree = 0; tree < tree_count; ++tree) {
    const uint from = edge.from * tree_count + tree, to = edge.to * tree_count + tree;
    const Link of_from = links[from], of_to = links[to];
    check_end(from, of_from, edge.to, of_to, has_edge, faults);
    check_end(to, of_to, edge.from, of_from, has_edge, faults);
  }
}

KERNEL void check_parents(COUNTED_PARAMETERS, __global const Link* links, __global const uchar* has_edge, __global uint* faults) {
  TAKE_INDEX(i);
  if (links[i].depth != NO_VERTEX && links[i].depth > 0 && has_edge[i] == 0) atomic_min(faults + NO_SUCH_EDGE, i);
}

// Sums the degrees of each tree's vertices, 256 to a work-item.
KERNEL void count_reached(COUNTED_PARAMETERS, uint n, uint tree_count, __global const uint* trees, __global const uint* offsets,
                          __global uint* degrees) {
  TAKE_INDEX(i);
  const uint stride = count / tree_count, tree = i / stride;
  uint sum = 0;
  for (uint v = i % stride; v < n; v += stride) sum += trees[(size_t)tree * n + v] < n ? offsets[v + 1] - offsets[v] : 0;
  atomic_add(degrees + tree, sum);
}
