// The textbook first kernel, over a line and over a square.
#include "fixtures/workload.hpp"

namespace assay::square {

template <int dimensions>
Trial square(Setup& s) {
  const std::size_t n = s.size("n");
  const std::size_t rows = dimensions == 2 ? n : 1;
  const auto in = s.input<f32>({rows, n}, integers(-4096, 4096));  // their squares are exact
  const auto out = s.output<f32>({rows, n});
  const auto kernel = s.kernel("square.cl", dimensions == 2 ? "square_2d" : "square_1d");
  const std::size_t across = std::min<std::size_t>(s.size("group"), dimensions == 2 ? 32 : 1024);
  const auto grid = Grid::covering(n, rows, across, s.size("group") / across);
  return {.work = {.bytes = in.bytes() + out.bytes(), .flops = static_cast<double>(in.size())},
          .run = [=] { kernel(grid, out, in, n); },
          .check = out.equals([=](std::size_t i) { return in.at(i) * in.at(i); })};
}

const Axis group = sizes(256, 256, 256).swept(8, 1024).tested({2}).within(powers_of_two(1, 1024));

ASSAY_WORKLOAD("square/1d/f32", square<1>)
    .describe("Squares each element of a line, one to a work-item.")
    .role(Role::probe)
    .axis("n", sizes(4_Ki, 16_Mi, 256_Mi).swept(1_Ki, 256_Mi, 4).held_at(64_Mi).tested({1, 1025}))
    .axis("group", group);

ASSAY_WORKLOAD("square/2d/f32", square<2>)
    .describe("Squares each element of a square, with a two-dimensional grid.")
    .role(Role::probe)
    .axis("n", sizes(64, 4_Ki, 16_Ki).swept(32, 16_Ki).held_at(8_Ki).tested({1, 33}))
    .axis("group", group);

}  // namespace assay::square
