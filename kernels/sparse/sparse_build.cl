// Makes a matrix or a graph in compressed rows. Each row's entries are counted, running sums turn the
// counts into the rows' ends, and placing the entries moves each end back to its row's start.
#include "edges.h"

#define RUN 16  // words that a work-item sums; sparse/counted.cpp has it too

KERNEL void sum_runs(COUNTED_PARAMETERS, __global const uint* words, uint size, __global uint* sums) {
  TAKE_INDEX(run);
  uint sum = 0;
  for (uint i = run * RUN; i < min(size, run * RUN + RUN); ++i) sum += words[i];
  sums[run] = sum;
}

// `sums` are running sums by now.
KERNEL void accumulate_runs(COUNTED_PARAMETERS, __global uint* words, uint size, __global const uint* sums) {
  TAKE_INDEX(run);
  uint sum = run == 0 ? 0 : sums[run - 1];
  for (uint i = run * RUN; i < min(size, run * RUN + RUN); ++i) words[i] = sum += words[i];
}

// An edge is an entry in the rows of both its ends.
KERNEL void count_edges(COUNTED_PARAMETERS, EDGE_PARAMETERS, __global uint* offsets) {
  TAKE_INDEX(i);
  const Edge edge = EDGE(i);
  if (edge.to == NO_VERTEX) return;
  atomic_inc(offsets + edge.from);
  atomic_inc(offsets + edge.to);
}

KERNEL void place_edges(COUNTED_PARAMETERS, EDGE_PARAMETERS, __global uint* offsets, __global uint* columns) {
  TAKE_INDEX(i);
  const Edge edge = EDGE(i);
  if (edge.to == NO_VERTEX) return;
  columns[atomic_dec(offsets + edge.from) - 1] = edge.to;
  columns[atomic_dec(offsets + edge.to) - 1] = edge.from;
}

// The stencil's matrix also has a diagonal, and its rows are in order.
KERNEL void count_points(COUNTED_PARAMETERS, uint side, __global uint* offsets) {
  TAKE_INDEX(row);
  uint points = 0;
  for (uint k = 0; k < STENCIL_POINTS; ++k) points += stencil_point(count, side, row, k) != NO_VERTEX;
  offsets[row + 1] = points;
}

KERNEL void place_points(COUNTED_PARAMETERS, uint side, __global const uint* offsets, __global uint* columns) {
  TAKE_INDEX(row);
  uint at = offsets[row];
  for (uint k = 0; k < STENCIL_POINTS; ++k) {
    const uint column = stencil_point(count, side, row, k);
    if (column != NO_VERTEX) columns[at++] = column;
  }
}
