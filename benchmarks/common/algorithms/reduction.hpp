// The sum of an array on the device, and the problem that every reduction variant solves.
#pragma once

#include <atomic>

#include "benchmarks/common/shapes.hpp"

namespace assay::reduction {

/// Sums n values in at most two launches.
template <class Real>
class TwoPass {
 public:
  TwoPass(Setup& s, std::size_t n)
      : group_(s.knob("sum_group")),
        span_(round_up(ceil_div(n, s.knob("sum_groups")),
                       group_ * s.knob("sum_loads") * vector_width(s))),
        partial_sums_(s.scratch<Real>(ceil_div(n, span_))),
        is_one_launch_(partial_sums_.size() > 1 && saves_a_launch(s, partial_sums_.size(), 12)),
        finished_(s.table<u32>({0})),
        kernel_(compile(s)) {}

  /// Queues sum[0] = in[0] + ... + in[n - 1].
  void operator()(const Buffer<Real>& in, const Buffer<Real>& sum) const {
    const std::size_t groups = partial_sums_.size();
    const Grid grid = Grid::of_groups(groups, group_);
    if (is_one_launch_) return kernel_(grid, in, partial_sums_, in.size(), span_, sum, finished_);
    kernel_(grid, in, groups == 1 ? sum : partial_sums_, in.size(), span_);
    if (groups > 1) kernel_(Grid::of_groups(1, group_), partial_sums_, sum, groups, groups);
  }

 private:
  Kernel compile(Setup& s) const {
    s.needs_group_size(group_);
    return s.kernel(
        "reduction.cl", is_one_launch_ ? "reduce_wholly" : "reduce",
        {{"GROUP", group_}, {"LOADS", s.knob("sum_loads")}, {"WIDTH", vector_width(s)}});
  }

  std::size_t group_;
  std::size_t span_;  ///< the values that one group sums
  Buffer<Real> partial_sums_;
  bool is_one_launch_;
  Buffer<u32> finished_;
  Kernel kernel_;
};

/// Those that TwoPass reads.
void knobs(Declaration benchmark);
/// The size of a reduction or a scan.
void size_axis(Declaration benchmark);

/// Whether kernels/lib/warp_collectives.h can divide such a group into warps.
constexpr bool is_whole_warps(std::size_t group) { return group <= 32 || group % 32 == 0; }

/// Whole numbers of either sign, as large as they can be while any sum over `count` of them stays
/// exact in Real, whatever the order of the additions.
template <class Real>
Random<Real> summands(std::size_t count) {
  // Such a sum is a random walk, and this puts the first inexact value 13 deviations away.
  const double reach = std::ldexp(1.0, std::numeric_limits<Real>::digits - 3) /
                       std::sqrt(static_cast<double>(count));
  const auto bound = static_cast<std::int64_t>(std::clamp(reach, 1.0, 1e9));
  return Random<Real>::integers(Seed{1}, -bound, bound);
}

/// values(first) + ... + values(first + count - 1) for whole numbers, computed on all cores.
template <class Real>
double exact_sum(const Random<Real>& values, std::size_t first, std::size_t count) {
  std::atomic<std::int64_t> total = 0;
  in_parallel(count, [&](std::size_t begin, std::size_t end) {
    std::int64_t sum = 0;
    for (std::size_t i = begin; i < end; ++i) sum += static_cast<std::int64_t>(values(first + i));
    total += sum;
  });
  return static_cast<double>(total);
}

template <class Real>
struct Problem {
  explicit Problem(Setup& s)
      : n(s.size("n")), in(s.input<Real>(n, summands<Real>(n))), sum(s.output<Real>(1)) {}

  /// The trial in which `run` sums `in` into `sum`.
  Trial trial(std::function<void()> run) const {
    return {.work = {.bytes = in.bytes() + sum.bytes(), .flops = static_cast<double>(n - 1)},
            .run = std::move(run),
            .check = [*this] {
              expect_all("sum", sum, [&](std::size_t) { return exact_sum(in.at, 0, n); });
            }};
  }

  std::size_t n;
  Input<Real> in;
  Buffer<Real> sum;
};

}  // namespace assay::reduction
