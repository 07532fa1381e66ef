// Where a case's matrix has its entries: in a built-in pattern, or as a user's file says.
#pragma once

#include "benchmarks/common/sparse/counted.hpp"
#include "benchmarks/common/sparse/matrix_market.hpp"

namespace assay::sparse {

/// The kernels' own text, so that host and device cannot disagree.
namespace shared {
using uint = std::uint32_t;
using ulong = std::uint64_t;
#define FUNCTION inline
#include "../../../kernels/lib/random.h"
#include "../../../kernels/sparse/patterns.h"
#undef FUNCTION
}  // namespace shared

/// The axes `matrix` and `n`, with every built-in matrix in every set. Those of `matrix` are
/// numbered as in patterns.h.
Axis matrix_axis();
Axis rows_axis(std::uint64_t small, std::uint64_t large);

struct Pattern {
  /// Reads a file, unless it is the last one that this process read.
  explicit Pattern(Setup& s);

  bool is_stencil() const { return kind == shared::STENCIL; }
  /// Of a built-in graph, with the gaps at a stencil's faces.
  std::size_t edge_indices() const { return rows * (is_stencil() ? 13 : 16); }

  u32 kind = shared::LISTED;
  u32 shape = 0;  ///< as patterns.h has it
  std::size_t rows = 0, columns = 0, entries = 0;
  std::shared_ptr<const HostMatrix> file;
  std::string identity;  ///< equal only for equal matrices
};

/// An undirected graph as a list of edges, of which the device holds only a file's.
struct EdgeList {
  EdgeList(Setup& s, const Pattern& pattern);

  /// Fills `listed`.
  void upload() const;
  /// Runs a kernel that takes EDGE_PARAMETERS and then these.
  template <class... Arguments>
  void for_each(const CountedKernel& kernel, const Arguments&... arguments) const {
    kernel(indices, kind, vertices, shape, listed, arguments...);
  }

  u32 kind, shape, vertices;
  std::size_t edges = 0, indices = 0;
  Buffer<u32> listed;

 private:
  Buffer<u32> list(Setup& s, const Pattern& pattern);

  std::shared_ptr<const HostMatrix> file_;
};

/// States what it needs, and gives the function that fills `offsets` and `columns` with both
/// directions of every edge. Within a row they are in no order.
std::function<void()> rows_from_edges(Setup& s, const EdgeList& edges, const Buffer<u32>& offsets,
                                      const Buffer<u32>& columns);
/// The same for the stencil's matrix.
std::function<void()> rows_of_stencil(Setup& s, const Pattern& pattern, const Buffer<u32>& offsets,
                                      const Buffer<u32>& columns);

}  // namespace assay::sparse
