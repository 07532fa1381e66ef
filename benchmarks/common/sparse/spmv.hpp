// y = Ax for a sparse A: the problem that every variant solves.
#pragma once

#include "benchmarks/common/sparse/pattern.hpp"

namespace assay::spmv {

/// How a variant multiplies.
struct Method {
  /// Work that depends on the matrix alone, and so is done once. It may be empty.
  std::function<void()> prepare;
  std::function<void()> run;
  /// For a format of the variant's own: its name, and its size.
  std::string format;
  double format_bytes = 0;
  /// What `prepare` has decided, if anything.
  std::function<std::string()> label;
  /// On a device that runs nothing `prepare` cannot decide, so a reproducer also tries this.
  std::function<void()> other_run;
};

template <class Real>
struct Problem {
  explicit Problem(Setup& s);

  /// Makes the matrix, and then prepares the method.
  Trial trial(const Method& method) const;

  u32 rows() const { return static_cast<u32>(pattern.rows); }
  double csr_bytes() const { return offsets.bytes() + columns.bytes() + values.bytes(); }

  sparse::Pattern pattern;
  Buffer<u32> offsets, columns;
  Buffer<Real> values, x, y;

 private:
  std::function<void()> make_;
};

inline std::size_t units_of(const Params& p) {
  return std::max<std::size_t>(p.info().compute_units, 1);
}

/// Compiles one of the kernel files that include csr.h.
const Program& compile(Setup& s, const char* file, const Defines& defines = {});

template <class Real>
Method in_tiles(Setup& s, const Problem<Real>& problem);
void tile_knobs(Declaration benchmark);

void axes(Declaration benchmark);

}  // namespace assay::spmv
