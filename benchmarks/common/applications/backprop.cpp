// Rodinia's back-propagation: the kernel that adjusts the weights.
#include <numeric>

#include "benchmarks/common/rows.hpp"

namespace assay::backprop {

constexpr f32 rate = 0.3F;
constexpr f32 momentum = 0.3F;

Trial adjust_weights(Setup& s) {
  const std::size_t n = s.size("n");
  const std::size_t hidden = s.size("hidden");
  const std::size_t steps = s.size("steps");
  const auto inputs = s.input<f32>(n, uniform(0, 1));
  const auto errors = s.input<f32>(hidden, uniform(-1, 1));
  const auto weights = s.updated<f32>({n + 1, hidden}, uniform(0, 1));
  const auto changes = s.updated<f32>({n + 1, hidden});
  const std::size_t width = std::gcd(s.knob("width"), hidden);
  const auto kernel = s.kernel("backprop.cl", "adjust_weights", {"HIDDEN", {"WIDTH", width}});
  const auto grid = Grid::covering(weights.size() / width, s.knob("group"));
  const auto run = [=] {
    for (std::size_t step = 0; step < steps; ++step) {
      kernel(grid, weights, changes, inputs, errors, rate, momentum, n);
    }
  };

  const auto t = static_cast<double>(steps);
  const auto check = [=] {
    // Both arrays move along the gradient, by geometric series in the momentum.
    const double mu = momentum;
    const double change_gain = (1 - std::pow(mu, t)) / (1 - mu);
    const double weight_gain = (t - mu * change_gain) / (1 - mu);
    const auto gradient = [&, rows = RowLength(hidden)](std::size_t i) {
      const auto [row, column] = rows.place_of(i);
      return double{rate} * errors.at(column) * (row == 0 ? 1 : inputs.at(row - 1));
    };
    expect_all("changes", changes, [&](std::size_t i) {
      const double change = gradient(i) * change_gain;
      return Expected(change, 4 * epsilon<f32> * std::abs(change));
    });
    expect_all("weights", weights, [&](std::size_t i) {
      const double first = weights.at(i);
      const double moved = gradient(i) * weight_gain;
      return Expected(first + moved, (t / 2 + 4) * epsilon<f32> * (first + std::abs(moved)));
    });
  };
  return {.work = {.bytes = t * (4 * weights.bytes() + inputs.bytes() + errors.bytes()),
                   .flops = t * 4 * static_cast<double>(weights.size())},
          .reset = [=] { changes.zero(); },
          .run = run,
          .check = check};
}

ASSAY_WORKLOAD("backprop/adjust_weights/f32", adjust_weights)
    .describe("Adjusts the weights of a neural network's layer by gradient descent with momentum.")
    .axis("n", sizes(256, 512_Ki, 4_Mi).swept(1_Ki, 16_Mi, 4).tested({1, 131}))
    .axis("hidden", option(16, {4, 16, 64}, between(1, 4_Ki)).tested({7}))
    .axis("steps", option(4, {}, between(2, 1000)))  // momentum acts only from the second on
    .knob("width", "weights for a work-item, halved until it divides hidden", powers_of_two(1, 16),
          {.gpu = 4, .cpu = 16})
    .knob("group", "work-items in a group", between(1, 1024), 256);

}  // namespace assay::backprop
