// Kernels that build or check an input. A wrong index that one of them left would crash whatever
// came next, so each launch is waited for, and must show that all its work-items ran.
#pragma once

#include "fixtures/workload.hpp"

namespace assay::sparse {

/// Such a device runs nothing, so nothing can be read back from it.
bool is_dry(const Device& device);

/// A kernel that begins as kernels/sparse/counted.h says.
class CountedKernel {
 public:
  CountedKernel(Setup& s, const Program& program, const char* name)
      : name_(name), kernel_(program.kernel(name)), items_run_(s.buffer<u32>(1)) {}

  /// Runs it for each index below `count`.
  template <class... Arguments>
  void operator()(std::size_t count, const Arguments&... arguments) const {
    if (count == 0) return;
    const Grid grid = Grid::covering(count);
    items_run_.zero();
    kernel_(grid, items_run_, count, arguments...);
    require_all_ran(grid);
  }

 private:
  void require_all_ran(const Grid& grid) const;

  const char* name_;
  Kernel kernel_;
  Buffer<u32> items_run_;
};

/// Replaces each of a buffer's words with the sum up to and including it.
class RunningSums {
 public:
  RunningSums(Setup& s, Buffer<u32> words);
  void operator()() const;

 private:
  std::vector<Buffer<u32>> levels_;  ///< each has the sums of short runs of the one before
  CountedKernel sum_runs_, accumulate_runs_;
};

}  // namespace assay::sparse
