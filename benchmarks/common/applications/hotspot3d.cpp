// Rodinia's HotSpot3D: explicit time steps of the temperature of a stacked chip.
#include <numbers>

#include "benchmarks/common/rows.hpp"

namespace assay::hotspot3d {

constexpr double ambient = 80;
constexpr double first_amplitude = 40;
constexpr double power_amplitude = 3;
constexpr std::size_t most_width = 16;

/// Rows are padded, so that vectors are aligned at any n.
std::size_t pitch_of(std::size_t n) { return round_up(n, most_width); }

struct Coefficients {
  double n, layers;
  // The step is unstable beyond n = 1384 or so, so larger grids keep the cells of n = 512.
  double heating = 128.0 / 375 * std::pow(std::min(n / 512, 1.0), 2);
  double planar = heating / 10;
  double vertical = layers / 15000;
  double own = 1 - 4 * planar - 3 * vertical;
};

/// A cosine along one axis that the step only scales, boundaries included.
struct Wave {
  Wave(std::size_t cells, std::size_t half_periods)
      : angle(std::numbers::pi * static_cast<double>(half_periods) / static_cast<double>(cells)),
        values(cells) {
    for (std::size_t i = 0; i < cells; ++i) {
      values[i] = std::cos(angle * (static_cast<double>(i) + 0.5));
    }
  }

  double angle;
  std::vector<double> values;
};

/// The shape of both temperature and power. Its waves are short and unlike, so that every
/// neighbour matters, and odd, so that opposite faces differ.
struct Mode {
  Mode(std::size_t n, std::size_t layers)
      : x(n, (n / 3 | 1) % n),
        y(n, (n / 5 | 1) % n),
        z(layers, (layers / 2 | 1) % layers),
        side(n),
        pitch(pitch_of(n)) {}

  /// mean + amplitude × the shape, or 0 in the padding.
  double operator()(std::size_t cell, double mean, double amplitude) const {
    const auto [line, column] = pitch.place_of(cell);
    if (column >= x.values.size()) return 0;
    const auto [layer, row] = side.place_of(line);
    return mean + amplitude * (x.values[column] * y.values[row] * z.values[layer]);
  }

  double amplitude_after(std::size_t steps, const Coefficients& c) const {
    const double gain = c.own + 2 * c.planar * (std::cos(x.angle) + std::cos(y.angle)) +
                        2 * c.vertical * std::cos(z.angle);
    const double decay = std::pow(gain, static_cast<double>(steps));
    return decay * first_amplitude + c.heating * power_amplitude * (1 - decay) / (1 - gain);
  }

  Wave x, y, z;
  RowLength side, pitch;
};

Trial z_column(Setup& s) {
  const std::size_t n = s.size("n");
  const std::size_t layers = s.size("layers");
  const std::size_t steps = s.size("steps");
  const Coefficients c{static_cast<double>(n), static_cast<double>(layers)};
  const Mode mode(n, layers);
  const std::size_t pitch = pitch_of(n);
  const Extent cells{pitch, n, layers};
  const Buffer<f32> first = s.input<f32>(
      cells, [=](std::size_t i) { return static_cast<f32>(mode(i, ambient, first_amplitude)); });
  const Buffer<f32> power = s.input<f32>(
      cells, [=](std::size_t i) { return static_cast<f32>(mode(i, 0, power_amplitude)); });
  // The first step reads `first`, which so survives the run. The others alternate between these.
  const auto last = s.output<f32>(cells);
  const auto last_but_one = s.scratch<f32>(cells);

  const auto grid =
      Grid::covering(pitch / s.knob("width"), n, s.knob("group_x"), s.knob("group_y"));
  const auto kernel = s.kernel("hotspot3d.cl", "hotspot",
                               {"LAYERS", "WIDTH", {"IS_PADDED", pitch > n}, "GROUP_X", "GROUP_Y"});
  const auto run = [=] {
    const Buffer<f32>* from = &first;
    for (std::size_t left = steps; left > 0; --left) {
      const Buffer<f32>* to = left % 2 == 1 ? &last : &last_but_one;
      kernel(grid, *to, *from, power, static_cast<u32>(n), static_cast<u32>(pitch),
             static_cast<f32>(c.own), static_cast<f32>(c.planar), static_cast<f32>(c.vertical),
             static_cast<f32>(c.heating), static_cast<f32>(ambient));
      from = to;
    }
  };

  const auto t = static_cast<double>(steps);
  const double amplitude = mode.amplitude_after(steps, c);
  // Each step adds a few roundings, and amplifies none.
  const double hottest = ambient + std::max(first_amplitude, amplitude);
  const double tolerance = (3 * t + 1) * epsilon<f32> * hottest;
  const double updates = t * Extent{n, n, layers}.exact_count;
  return {.work = {.bytes = 3 * sizeof(f32) * updates, .flops = 17 * updates},
          .run = run,
          .check = last.equals(
              [=](std::size_t i) { return Expected(mode(i, ambient, amplitude), tolerance); },
              "temperature")};
}

ASSAY_WORKLOAD("hotspot3d/z_column/f32", z_column)
    .describe("Steps the temperature of a stacked chip through time with a seven-point stencil.")
    .axis("n", sizes(32, 1_Ki, 4_Ki).swept(64, 4_Ki).tested({1, 37}).within(between(1, 128_Ki)))
    .axis("layers", option(8, {2, 8, 32}, between(1, 1_Ki)).tested({1, 5}))
    .axis("steps", option(4, {}, between(1, 100'000)))
    .knob("width", "columns for a work-item", powers_of_two(1, most_width), {.gpu = 4, .cpu = 16})
    .knob("group_x", "work-items across a group", between(1, 1024), 32)
    .knob("group_y", "work-items down a group", between(1, 1024), {.gpu = 8, .cpu = 4});

}  // namespace assay::hotspot3d
