// The tile and the group of gemm_direct.cl, and the rule that chooses them.
#include <limits>
#include <numeric>
#include <tuple>

#include "benchmarks/common/algorithms/gemm_plan.hpp"

namespace assay::gemm::tensor {

struct DirectPlan {
  bool fits(const Task& task) const {
    return warps * rows * (columns + 4) * task.sum_bytes <= 48_Ki;
  }

  std::size_t rows, columns, warps;
};

// Columns that lie apart make the loads of B cheaper, and each element of C dearer.
std::size_t period_of(const Task& task) {
  const bool pays = task.b_transposed && task.row_bytes >= 16 * task.m;
  return pays ? 16 / std::gcd(task.row_bytes, 16) : 1;
}

/// Fitted to the times of all plans for 300 drawn shapes on an H200. It counts from where a ring's
/// estimate does, and so can be less than 0.
double estimated_cycles(const Task& task, const DirectPlan& plan) {
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const std::size_t period = period_of(task);
  const std::size_t groups =
      ceil_div(task.m, plan.rows) * ceil_div(task.n, plan.columns * period) * period;
  const std::size_t of_busiest = ceil_div(groups, task.compute_units);
  const double elements = real(plan.rows * plan.columns), warps = real(plan.warps);
  const bool is_odd = task.row_bytes % 16 != 0, shifts = is_odd && task.b_transposed;
  // A row that is shifted takes two loads for each chunk.
  const double rows = real(std::min(plan.rows, task.m) * (shifts ? 2 : 1) +
                           plan.columns * (shifts && period == 1 ? 2 : 1));

  const double waves = real(ceil_div(of_busiest * plan.warps, elements > 256 ? 16 : 24));
  const double rounds = real(ceil_div(task.row_bytes, 128 * plan.warps)) + (is_odd ? 0.56 : 0);
  const double waiting = waves * (rounds * (431 + 7.3 * rows) + 5.25 * elements / warps);

  const double converting = task.is_f8 ? 7e-4 * elements : 0;  // mma.sync takes f8 as f16
  const double working = real(of_busiest) * (real(task.row_bytes) * (0.023 * rows + converting) +
                                             elements * (0.25 * warps + 0.5 * real(period)));

  const double bytes =
      real((task.m + task.n) * task.row_bytes + 2 * task.m * task.n * task.sum_bytes);
  // Where a ring would gather or wait for a tile's few rows, it is slower than its estimate.
  const double from_memory = task.m <= 8 && (is_odd || task.is_f64) ? 4.4e-4 : 4.9e-4;
  constexpr double quicker_start = 2100;
  return overlapped(waiting, working, bytes * (bytes < 40e6 ? 2.6e-4 : from_memory)) -
         quicker_start;
}

/// Whether the estimate holds for it: beyond that, the sums crowd the loads out of the registers.
bool is_usual(const Task& task, const DirectPlan& plan) {
  const std::size_t elements = plan.rows * plan.columns;
  return plan.fits(task) && elements <= 256 * plan.warps && !(task.is_f64 && elements > 512);
}

/// Of those that agree with the knobs so far.
DirectPlan best_direct_plan(const Params& p) {
  const Task task(p);
  DirectPlan best{8, 16, 1};
  double least = std::numeric_limits<double>::infinity();
  for (const std::size_t rows : choices(p, "direct_rows", {8, 16, 32})) {
    for (const std::size_t columns : choices(p, "direct_columns", {16, 32})) {
      for (const std::size_t warps : {1, 2, 4, 8, 16}) {
        const DirectPlan plan{rows, columns, warps};
        const double cycles = estimated_cycles(task, plan);
        if (is_usual(task, plan) && cycles < least) std::tie(best, least) = std::pair(plan, cycles);
      }
    }
  }
  return best;
}

double direct_cycles(const Params& p) { return estimated_cycles(Task(p), best_direct_plan(p)); }

template <std::size_t DirectPlan::*field>
std::size_t planned_directly(const Params& p) {
  return is_direct(p) ? best_direct_plan(p).*field : 0;
}

void direct_knobs(Declaration variant) {
  variant
      .knob("direct_rows", "rows of C for a group with no ring", powers_of_two(8, 32),
            planned_directly<&DirectPlan::rows>)
      .knob("direct_columns", "columns of C for it", one_of({16, 32}),
            planned_directly<&DirectPlan::columns>)
      .knob("warps", "its warps, which share k", powers_of_two(1, 16),
            planned_directly<&DirectPlan::warps>)
      .require("the sums of all warps must fit into 48 KiB", [](const Params& p) {
        return !is_direct(p) ||
               DirectPlan{p.knob("direct_rows"), p.knob("direct_columns"), p.knob("warps")}.fits(
                   Task(p));
      });
}

}  // namespace assay::gemm::tensor
