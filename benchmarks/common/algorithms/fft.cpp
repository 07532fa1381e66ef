// Batches of complex transforms, of lines and of squares.
#include "benchmarks/common/algorithms/fft.hpp"

#include <fmt/format.h>

#include <complex>
#include <numbers>

#include "benchmarks/common/rows.hpp"
#include "benchmarks/common/shapes.hpp"

namespace assay::fft {

using Complex = std::complex<double>;

/// Complex weights for a line of interleaved real and imaginary parts.
struct LineWeights {
  void add(std::complex<long double> weight) {
    const auto re = static_cast<double>(weight.real());
    const auto im = static_cast<double>(weight.imag());
    for_real.insert(for_real.end(), {re, -im});
    for_imaginary.insert(for_imaginary.end(), {im, re});
  }
  template <class Real>
  Complex sum(const Real* line) const {
    return {dot(for_real, line), dot(for_imaginary, line)};
  }

  std::vector<double> for_real, for_imaginary;
};

/// The transform's matrix F is symmetric, so for any weights v, v · (F x) = (F v) · x.
struct Weights {
  Weights(Seed seed, std::size_t length, Direction direction) {
    const auto angle = Random<double>::uniform(seed, 0, 2 * std::numbers::pi);
    const long double turn =
        (direction == Direction::forward ? -2 : 2) * std::numbers::pi_v<long double>;
    std::vector<std::complex<long double>> v, roots;
    for (std::size_t k = 0; k < length; ++k) {
      v.emplace_back(std::polar(1.0, angle(k)));
      roots.push_back(std::polar(1.0L, turn * k / length));
      of_output.add(v.back());
    }
    const auto transformed = [&](std::size_t j) {
      std::complex<long double> sum;
      for (std::size_t k = 0; k < length; ++k) sum += v[k] * roots[j * k & (length - 1)];
      return sum;
    };
    for (const auto& weight : tabulate(length, transformed, 64)) of_input.add(weight);
  }

  LineWeights of_output, of_input;
};

/// From the weighted sums of all rows, those of the squares.
std::vector<Complex> sums_of_squares(const LineWeights& weights, const std::vector<Complex>& rows) {
  return tabulate(rows.size() / usual_length, [&](std::size_t square) {
    return weights.sum(reinterpret_cast<const double*>(&rows[square * usual_length]));
  });
}

void add_axes(Declaration benchmark, const Axis& length, std::size_t rows, std::size_t tiny_batch) {
  const std::size_t bytes = rows * 2 * usual_length * benchmark.benchmark().element_bytes();
  benchmark.axis("n", length)
      .axis("batch", sizes(tiny_batch, 32_Mi / bytes, 1_Gi / bytes)
                         .swept(ceil_div(1_Mi, bytes), 1_Gi / bytes, 4)
                         .tested({1, 3})
                         .within(between(1, 1_Gi / rows)))
      .axis("direction", choice({"forward", "inverse"}).in_every_set());
}

Axis only_usual_length() {
  return sizes(usual_length, usual_length, usual_length)
      .swept({usual_length})
      .tested({usual_length})
      .within(one_of({usual_length}));
}

void line_axes(Declaration benchmark) {
  add_axes(benchmark,
           only_usual_length().swept(64, 4096).tested({128, 2048}).within(powers_of_two(64, 4096)),
           1, 8);
}
void square_axes(Declaration benchmark) {
  add_axes(benchmark, only_usual_length(), usual_length, 1);
}

template <class Real>
void Problem<Real>::check() const {
  const Weights across(Seed{2}, length, direction);
  std::vector<Complex> got(rows);
  std::vector<Complex> predicted(rows);
  for_each_row(out, 2 * length, 64, [&](std::size_t row, const Real* line) {
    got[row] = across.of_output.sum(line);
    predicted[row] = across.of_input.sum(in.at.run(row * 2 * length, 2 * length).data());
  });
  if (dimensions == 2) {
    const Weights down(Seed{3}, length, direction);
    got = sums_of_squares(down.of_output, got);
    predicted = sums_of_squares(down.of_input, predicted);
  }

  // A sum is about `points` in size. Rounding, the host's included, moves it by a few ε of that.
  const double points = std::pow(length, dimensions);
  const double tolerance = 32 * dimensions * epsilon<Real> * points;
  const double divisor = direction == Direction::inverse && divides ? points : 1;
  count_mismatches([&] {
    note_compared("transforms", batch);
    for (std::size_t i = 0; i < batch; ++i) {
      const double error = std::abs(got[i] * divisor - predicted[i]);
      if (error <= tolerance) continue;
      reject("transforms", i, [&] {
        return fmt::format("a weighted sum of transform {} is off by {:g}; rounding explains {:g}",
                           i, error, tolerance);
      });
    }
  });
}

template struct Problem<f32>;
template struct Problem<f64>;

template <class Real>
Trial lines(Setup& s) {
  const Problem<Real> problem(s, 1);
  const Transform<Real> transform(s, problem.length);
  return problem.trial([=] { transform(problem.in, problem.out, problem.direction); });
}

template <class Real>
Trial squares_in_one_launch(Setup& s) {
  const Problem<Real> problem(s, 2);
  const std::size_t lines = 32 / sizeof(Real);
  constexpr std::size_t length = usual_length, items_per_line = length / values_per_item;
  const auto roots = roots_of_unity<Real>(s, length, items_per_line);
  const auto parts_done = s.scratch<u32>(problem.batch + 1);
  const auto kernel = s.kernel("fft_squares.cl", "fft_squares", {{"LINES", lines}, "LAG"});
  const auto grid =
      Grid::of_groups((problem.batch + s.knob("lag")) * 2 * length / lines, lines * items_per_line);
  return problem.trial([=] {
    parts_done.zero();
    kernel(grid, problem.in, problem.out, parts_done, static_cast<u32>(problem.batch), roots,
           sign_of<Real>(problem.direction), scale_of<Real>(problem.direction, length));
  });
}

/// A few squares at a time, so that they stay in a CPU's cache between the passes.
template <class Real>
Trial squares_through_strips(Setup& s) {
  const Problem<Real> problem(s, 2);
  constexpr std::size_t length = usual_length, strip = length + 9;  // as in fft_serial.h
  const std::size_t lanes = s.knob("lanes"), row_lanes = std::min<std::size_t>(lanes, 8);
  const std::size_t at_once = std::min(s.knob("squares"), problem.batch);
  const auto strips = s.scratch<Real>({at_once, strip, 2 * length});
  const auto rows = s.kernel("fft_serial.cl", "fft",
                             {{"LENGTH", length}, {"LANES", row_lanes}, {"COLUMN_LANES", lanes}});
  const auto columns =
      s.kernel("fft_serial_columns.cl", "fft", {{"LENGTH", length}, "LANES", "BLOCKS"});
  const auto row_powers = powers_for_lanes<Real>(s, length, row_lanes);
  const auto column_powers = powers_for_lanes<Real>(s, length, lanes);
  const Real sign = sign_of<Real>(problem.direction);
  const Real scale = scale_of<Real>(problem.direction, length * length);
  return problem.trial([=, columns_of_item = lanes * s.knob("blocks")] {
    for (std::size_t first = 0; first < problem.batch; first += at_once) {
      const std::size_t lines = std::min(at_once, problem.batch - first) * length;
      rows(Grid::of_groups(lines, 1), problem.in, strips, first * length, row_powers, sign, scale);
      columns(Grid::of_groups(lines / columns_of_item, 1), strips, problem.out, first,
              column_powers, sign, scale);
    }
  });
}

/// A row takes four lanes at least, and local memory holds a strip and a little more.
bool can_take_strips(const Params& p, std::size_t lanes) {
  return p.for_cpu() && lanes >= 4 &&
         2 * lanes * (usual_length + 72) * p.element_bytes() <= p.info().local_bytes;
}

std::size_t usual_lanes(const Params& p) {
  const std::size_t wide = 2 * cpu_lanes(p);
  return has_512_bit_registers(p) && can_take_strips(p, wide) ? wide : cpu_lanes(p);
}

bool is_one_launch(const Params& p) { return p.knob_or("launches", 2) == 1; }

template <class Real>
Trial squares(Setup& s) {
  if (is_one_launch(s)) return squares_in_one_launch<Real>(s);
  if (can_take_strips(s, s.knob_or("lanes", 0))) return squares_through_strips<Real>(s);
  const Problem<Real> problem(s, 2);
  const Transform<Real> along_rows(s, problem.length, Along::rows);
  const Transform<Real> along_columns(s, problem.length, Along::columns);
  return problem.trial([=] {
    along_rows(problem.in, problem.out, problem.direction);
    along_columns(problem.out, problem.out, problem.direction);
  });
}

/// So few squares stay in the cache in any case, and are better spread over many small groups.
bool has_few_squares(const Params& p) {
  return p.size("batch") * usual_length * usual_length * 2 * p.element_bytes() <= 16_Mi;
}

std::size_t usual_launches(const Params& p) {
  if (p.for_cpu() || p.info().compute_capability < 70) return 0;
  return p.info().cache_bytes >= 32_Mi && !has_few_squares(p) ? 1 : 2;
}

std::size_t usual_columns(const Params& p) {
  if (p.for_cpu() || is_one_launch(p)) return 0;
  const std::size_t bytes = p.info().cache_bytes >= 32_Mi && has_few_squares(p) ? 32 : 64;
  return bytes / (2 * p.element_bytes());
}

ASSAY_WORKLOAD("fft/radix8", lines, f32, f64)
    .describe("Fourier transforms of lines of complex values, in rounds of radix 8.")
    .with(line_axes);

ASSAY_WORKLOAD("fft2d/radix8", squares, f32, f64)
    .describe("Fourier transforms of 512 by 512 complex values, along rows and then columns.")
    .with(square_axes)
    .knob("lanes", "columns that a work-item transforms together", powers_of_two(1, 16),
          usual_lanes)
    .knob("blocks", "such sets of columns for a work-item", powers_of_two(1, 8), {.cpu = 4})
    .knob("squares", "squares whose rows are taken before their columns", between(1, 1_Ki),
          [](const Params& p) -> std::size_t { return p.for_cpu() ? p.info().compute_units : 0; })
    .knob("launches", "1 takes each square's columns while it is in the cache, 2 all rows first",
          one_of({1, 2}), usual_launches)
    .knob("columns", "columns for a group", powers_of_two(1, 16), usual_columns)
    .knob("lag", "squares by which the columns follow the rows", between(1, 64),
          [](const Params& p) -> std::size_t {
            return is_one_launch(p) ? 16 / p.element_bytes() : 0;
          });

}  // namespace assay::fft
