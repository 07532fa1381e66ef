// How gemm_tensor_sm90a.cl divides a product among the compute units, and the rule that chooses it.
#pragma once

#include "benchmarks/common/algorithms/gemm.hpp"

namespace assay::gemm::tensor {

inline constexpr std::size_t slice_bytes = 128;

struct Plan {
  /// As the case's knobs have it.
  static Plan of(const Params& p);

  std::size_t rows, columns;  ///< of a tile
  /// Whether the kernel finds Cᵀ = BᵀAᵀ. A tile's columns come in finer steps than its rows, so
  /// that suits a small m.
  bool transposes;
  /// Whether the work-items fill the ring from the operands as they are, which spares copying those
  /// that the tensor memory accelerator cannot read.
  bool gathers;
  std::size_t splits;  ///< along k, of the tiles that would leave a last wave partly empty
};

/// All that a plan depends on.
struct Task : Shape {
  explicit Task(const Params& p);

  std::size_t row_bytes;  ///< of an operand, along k
  std::size_t sum_bytes, compute_units;
  bool is_f64, is_f8;
};

/// What a plan makes of a task.
struct Division {
  Division(const Task& task, const Plan& plan);

  std::size_t m, n;  ///< as the kernel sees them
  std::size_t slices, tiles, splits, split_tiles, pieces;
  bool gathers_c;
  std::size_t copies = 0;  ///< launches that pad or transpose operands first
  std::size_t copied_bytes = 0;
};

bool is_f64(const Params& p);
bool wants_sm90a(const Params& p);
/// Whether gemm_direct.cl takes the product, and no ring.
bool is_direct(const Params& p);

/// The time of things that run side by side, and get in each other's way a little.
double overlapped(double a, double b, double c = 0);

/// The knob's value if it has one yet, and else all of these.
Values choices(const Params& p, const char* key, const Values& all);

/// PERIOD in gemm_direct.cl.
std::size_t period_of(const Task& task);
/// The knobs of gemm_direct.cl, and its estimated time with their defaults.
void direct_knobs(Declaration variant);
double direct_cycles(const Params& p);

/// The knobs of a plan. Their defaults are those of the plan with the least estimated time.
void plan_knobs(Declaration variant);

}  // namespace assay::gemm::tensor
