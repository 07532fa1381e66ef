#include "benchmarks/common/sparse/pattern.hpp"

#include <fmt/format.h>

#include <bit>

namespace assay::sparse {
namespace {

// Variants and types follow each other, and reading takes far longer than their runs.
std::shared_ptr<const HostMatrix> matrix_in(Setup& s, const InputFile& file) {
  static std::pair<std::string, std::shared_ptr<const HostMatrix>> last;
  if (last.first != file.hash) {
    last = {};
    s.needs_host_memory(read_header(file).host_bytes());
    last = {file.hash, std::make_shared<const HostMatrix>(read_matrix(file))};
  }
  return last.second;
}

// By pairs of neighbouring lines along x, of which the last may be short.
std::size_t stencil_entries(u32 n, u32 side) {
  const auto length_from = [&](u32 first) { return std::min(side, n - first); };
  std::size_t entries = 0;
  for (u32 first = 0; first < n; first += side) {
    for (u32 k = 1; k < shared::STENCIL_POINTS; k += 3) {
      const u32 other = shared::stencil_point(n, side, first, k);
      if (other == shared::NO_VERTEX) continue;
      entries += 3 * std::min(length_from(first), length_from(other)) -
                 (length_from(first) == length_from(other) ? 2 : 1);
    }
  }
  return entries;
}

/// Calls visit(from, to) once for each pair of vertices that an entry joins.
template <class Visit>
void for_each_file_edge(const HostMatrix& matrix, const Visit& visit) {
  const auto column_of = [](MatrixEntry entry) -> u32 { return entry.column; };
  const auto rows = static_cast<u32>(matrix.rows());
  for (u32 row = 0; row < rows; ++row) {
    for (const MatrixEntry entry : matrix.row(row)) {
      const u32 column = entry.column;
      if (rows != matrix.columns) {
        visit(row, rows + column);
      } else if (row < column ||
                 !std::ranges::binary_search(matrix.row(column), row, {}, column_of)) {
        visit(row, column);
      }
    }
  }
}

}  // namespace

Axis matrix_axis() {
  return each_of({"stencil", "uniform", "kronecker"})
      .or_files({.in_place_of = {"n"}, .vet = vet_matrix});
}

Axis rows_axis(std::uint64_t small, std::uint64_t large) {
  return sizes(50, small, large)
      .swept(4_Ki, large, 4)

      .within(between(2, most_entries / 32));
}

Pattern::Pattern(Setup& s) {
  if (s.has_file("matrix")) {
    file = matrix_in(s, s.file("matrix"));
    rows = file->rows();
    columns = file->columns;
    entries = file->entries.size();
    identity = s.file("matrix").hash;
    return;
  }
  kind = static_cast<u32>(s.size("matrix"));
  rows = columns = s.size("n");
  identity = fmt::format("{} {}", kind, rows);
  if (is_stencil()) {
    while (std::size_t{shape} * shape * shape < rows) ++shape;
    entries = stencil_entries(static_cast<u32>(rows), shape);
  } else {
    shape = static_cast<u32>(std::bit_width(rows - 1));
    entries = 2 * edge_indices();
  }
}

// A rectangular matrix joins its rows to its columns.
EdgeList::EdgeList(Setup& s, const Pattern& pattern)
    : kind(pattern.kind),
      shape(pattern.shape),
      vertices(
          static_cast<u32>(pattern.rows + (pattern.rows == pattern.columns ? 0 : pattern.columns))),
      listed(list(s, pattern)),
      file_(pattern.file) {}

Buffer<u32> EdgeList::list(Setup& s, const Pattern& pattern) {
  if (!pattern.file) {
    indices = pattern.edge_indices();
    edges = pattern.is_stencil() ? (pattern.entries - pattern.rows) / 2 : indices;
    return s.buffer<u32>(1);
  }
  for_each_file_edge(*pattern.file, [&](u32, u32) { ++edges; });
  if (edges == 0) throw Skip("the matrix has no entry off its diagonal, so its graph has no edge");
  if (edges > most_entries / 2)
    throw Skip(fmt::format("the graph has over {} edges", most_entries / 2));
  indices = edges;
  return s.buffer<u32>({edges, 2});
}

void EdgeList::upload() const {
  if (!file_) return;
  std::vector<u32> ends;
  std::size_t written = 0;
  const auto write = [&] {
    listed.write(ends, written);
    written += ends.size();
    ends.clear();
  };
  for_each_file_edge(*file_, [&](u32 from, u32 to) {
    ends.insert(ends.end(), {from, to});
    if (ends.size() == 1_Mi) write();
  });
  write();
}

std::function<void()> rows_from_edges(Setup& s, const EdgeList& edges, const Buffer<u32>& offsets,
                                      const Buffer<u32>& columns) {
  const Program& program = s.device().compile("sparse_build.cl");
  return [=, count = CountedKernel(s, program, "count_edges"), sum = RunningSums(s, offsets),
          place = CountedKernel(s, program, "place_edges")] {
    edges.upload();
    offsets.zero();
    edges.for_each(count, offsets);
    sum();
    edges.for_each(place, offsets, columns);
  };
}

std::function<void()> rows_of_stencil(Setup& s, const Pattern& pattern, const Buffer<u32>& offsets,
                                      const Buffer<u32>& columns) {
  const Program& program = s.device().compile("sparse_build.cl");
  return [=, count = CountedKernel(s, program, "count_points"), sum = RunningSums(s, offsets),
          place = CountedKernel(s, program, "place_points")] {
    offsets.zero();
    count(pattern.rows, pattern.shape, offsets);
    sum();
    place(pattern.rows, pattern.shape, offsets, columns);
  };
}

}  // namespace assay::sparse
