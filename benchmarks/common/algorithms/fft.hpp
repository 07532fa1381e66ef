// What every variant of fft and fft2d solves.
#pragma once

#include "benchmarks/common/algorithms/fft_transform.hpp"

namespace assay::fft {

void line_axes(Declaration benchmark);
void square_axes(Declaration benchmark);

template <class Real>
struct Problem {
  /// 1 for lines and 2 for squares.
  Problem(Setup& s, int dimension_count)
      : dimensions(dimension_count),
        direction(s.is("direction", "inverse") ? Direction::inverse : Direction::forward),
        length(s.size("n")),
        batch(s.size("batch")),
        in(s.input<Real>({rows, 2 * length}, uniform(-1, 1))),
        out(s.output<Real>({rows, 2 * length})) {}

  /// The trial in which `run` transforms `in` into `out`.
  Trial trial(std::function<void()> run) const {
    const auto nominal_flops = static_cast<double>(5 * length) * std::log2(length);
    return {.work = {.bytes = in.bytes() + out.bytes(),
                     .flops = nominal_flops * dimensions * static_cast<double>(rows)},
            .limit = arithmetic<Real>,
            .run = std::move(run),
            .check = [*this] { check(); }};
  }
  /// Compares a random weighted sum of each output with the same sum predicted from its input.
  void check() const;

  int dimensions;
  Direction direction;
  std::size_t length, batch;
  std::size_t rows = dimensions == 1 ? batch : batch * length;  ///< of the whole batch
  Input<Real> in;
  Buffer<Real> out;
  /// False for a library that leaves the inverse's division to its caller.
  bool divides = true;
};

}  // namespace assay::fft
