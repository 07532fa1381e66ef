// Prefix sums on the device, and the problem that every scan variant solves.
#pragma once

#include "benchmarks/common/algorithms/reduction.hpp"

namespace assay::scan {

/// Words of the board that come before the two of each tile.
inline constexpr std::size_t board_header = 32;

/// A group for each tile of n values.
Grid grid_for(const Params& p, std::size_t n);
Kernel compile(Setup& s, bool clears);

/// Scans n values in one launch.
template <class Real>
class SinglePass {
 public:
  SinglePass(Setup& s, std::size_t n)
      : grid_(grid_for(s, n)),
        clears_(saves_a_launch(s, grid_.groups[0], 5)),
        board_(clears_ ? s.table(std::vector<Real>(board_size())) : s.buffer<Real>(board_size())),
        zero_(s.table<Real>({0})),
        kernel_(compile(s, clears_)) {}

  /// Queues out[i] = offset + in[0] + ... + in[i], for two different buffers.
  void operator()(const Buffer<Real>& in, const Buffer<Real>& out, Real offset = 0) const {
    launch(in, out, zero_, offset);
  }
  /// The same with offset[0], read on the device.
  void operator()(const Buffer<Real>& in, const Buffer<Real>& out,
                  const Buffer<Real>& offset) const {
    launch(in, out, offset, 0);
  }

 private:
  std::size_t board_size() const { return board_header + 2 * grid_.groups[0]; }
  void launch(const Buffer<Real>& in, const Buffer<Real>& out, const Buffer<Real>& stored_offset,
              Real offset) const {
    if (!clears_) board_.zero();
    kernel_(grid_, in, out, in.size(), board_, stored_offset, offset);
  }

  Grid grid_;
  bool clears_;  ///< whether the kernel leaves the board as zeros
  Buffer<Real> board_, zero_;
  Kernel kernel_;
};

/// Those that SinglePass reads.
void knobs(Declaration benchmark);

/// For a reproducer, which has no earlier sum to go by.
template <class Real>
void offer_sums(const Buffer<Real>& out, const Random<Real>& values, std::size_t first,
                double offset) {
  constexpr std::size_t stretch = 256;
  const auto sum = [&](std::size_t start, std::size_t count) {
    return reduction::exact_sum(values, first + start, count);
  };
  std::vector<double> before{offset};
  for (std::size_t i = stretch; i < out.size(); i += stretch) {
    before.push_back(before.back() + sum(i - stretch, stretch));
  }
  offer_samples("out", out, [&](std::size_t i) {
    return before[i / stretch] + sum(i - i % stretch, i % stretch + 1);
  });
}

/// Throws unless out[i] is exactly offset + values(first) + ... + values(first + i), for every i.
template <class Real>
void expect_prefix_sums(const Buffer<Real>& out, const Random<Real>& values, std::size_t first = 0,
                        double offset = 0) {
  if (CheckRecorder::current() != nullptr) offer_sums(out, values, first, offset);
  // Each sum is held against the one before, which by induction checks them all, in parallel.
  double carried = offset;
  for_each_piece(out, [&](std::size_t start, std::span<const Real> sums) {
    const auto term = [=](std::size_t i) { return static_cast<double>(values(first + i)); };
    expect_all(
        "out", sums.first(1), [&](std::size_t i) { return carried + term(i); }, start);
    expect_all(
        "out", sums.subspan(1), [=](std::size_t i) { return sums[i - start - 1] + term(i); },
        start + 1);
    carried = sums.back();
  });
}

template <class Real>
struct Problem {
  explicit Problem(Setup& s)
      : n(s.size("n")),
        in(s.input<Real>(n, reduction::summands<Real>(n))),
        out(s.output<Real>(n)) {}

  /// The trial in which `run` scans `in` into `out`.
  Trial trial(std::function<void()> run) const {
    return {.work = {.bytes = in.bytes() + out.bytes(), .flops = static_cast<double>(n - 1)},
            .run = std::move(run),
            .check = [*this] { expect_prefix_sums(out, in.at); }};
  }

  std::size_t n;
  Input<Real> in;
  Buffer<Real> out;
};

}  // namespace assay::scan
