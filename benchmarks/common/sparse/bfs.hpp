// Breadth-first searches of one graph from several roots, and Graph500's check of their trees.
#pragma once

#include "benchmarks/common/sparse/pattern.hpp"

namespace assay::bfs {

struct Problem {
  explicit Problem(Setup& s);

  u32 vertices() const { return edges.vertices; }

  sparse::EdgeList edges;
  u32 tree_count;
  Buffer<u32> offsets, neighbours, roots;
  /// For each root, every vertex's parent. A root has itself, and what it cannot reach NO_VERTEX.
  Buffer<u32> trees;
};

class Search {
 public:
  Search(Setup& s, Problem problem);

  /// Builds the graph and draws the roots.
  void prepare() const;
  /// Searches from each root in turn, and waits for that.
  void operator()() const;

 private:
  void search_from(u32 tree) const;

  Problem p_;
  Grid grid_;
  u32 alpha_, beta_, capacity_;
  Buffer<u32> edgeless_, likeliest_, bitmaps_, queues_, frontiers_;
  std::function<void()> make_rows_;
  const Program* program_;
  Kernel start_, step_;
  sparse::CountedKernel find_edgeless_, find_likeliest_, draw_roots_;
};

/// It runs on the device, where a graph of Graph500's sizes takes a fraction of a second.
class TreeCheck {
 public:
  TreeCheck(Setup& s, Problem problem);

  /// Throws WrongAnswer unless each tree is that of a breadth-first search from its root.
  void operator()() const;
  /// The edges within each tree's component, summed over the trees.
  std::size_t edges_reached() const;

 private:
  void refuse_faults() const;

  Problem p_;
  std::array<Buffer<std::uint64_t>, 2> links_;
  Buffer<u8> has_edge_;
  Buffer<u32> faults_, falls_short_, degrees_;
  const Program* program_;
  sparse::CountedKernel link_to_parents_, jump_, restore_parents_, check_edges_, check_parents_,
      count_reached_;
};

}  // namespace assay::bfs
