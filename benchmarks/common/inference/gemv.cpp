#include "benchmarks/common/inference/gemv.hpp"

#include "benchmarks/common/inference/product_plan.hpp"
#include "benchmarks/common/rows.hpp"

namespace assay::inference::gemv {

auto padded_values(const Weights& shape) {
  return [values = Random<bf16>::uniform(Seed{1}, -2, 2), rows = RowLength(shape.pitch()),
          columns = shape.columns](std::size_t i) {
    return rows.place_of(i).column < columns ? values(i) : bf16(0);
  };
}

Problem::Problem(Setup& s)
    : m(s.size("m")),
      shape{weight_bits(s), s.size("n"), s.size("k")},
      layers(s.size_or(
          "layers", static_cast<std::size_t>(std::min(std::ceil(0x1p30 / shape.bytes()), 1024.0)))),
      vectors(s.input<bf16>({layers, m, shape.pitch()}, padded_values(shape))),
      out(s.output<f32>({layers, m, shape.rows})) {}

Weights Problem::layer(std::size_t index) const {
  return {shape.bits, shape.rows, shape.columns, Seed{2 + index}};
}

Trial Problem::trial() const {
  const auto check_layer = [*this](std::size_t index) {
    const std::size_t first = index * m * shape.rows;
    const std::vector<f32> got = out.read(first, m * shape.rows);
    const auto values = tabulate(
        m * shape.pitch(),
        [&, at = padded_values(shape)](std::size_t i) { return at(index * m * shape.pitch() + i); },
        4096);
    layer(index).multiply(values, [&](std::size_t vector, std::size_t row, Expected sum) {
      expect("out", first + vector * shape.rows + row, got[vector * shape.rows + row], sum);
    });
  };
  const auto count = static_cast<double>(layers);
  return {.work = {.bytes = count * shape.bytes(),
                   .flops = 2 * bytes_of<u8>(layers, m, shape.rows, shape.columns)},
          .check = [check_layer, all = layers] {
            count_mismatches([&] {
              with_cores_awake([&] {
                for (std::size_t index = 0; index < all; ++index) check_layer(index);
              });
            });
          }};
}

Trial product(Setup& s, bool is_resident) {
  ProductPlan plan(s, is_resident, s.size("m"));
  plan.defines.emplace_back("VECTORS", s.size("m"));
  const auto kernel = s.kernel(is_resident ? "gemv_resident.cl" : "gemv.cl", "gemv", plan.defines);
  const Problem problem(s);
  const Weights& shape = problem.shape;
  const auto weights = s.input<u8>({problem.layers, shape.blocks(), shape.block_bytes()});
  const auto finished = s.buffer<u32>(1);
  const WeightMaker maker(s, shape.columns);
  for (std::size_t i = 0; i < problem.layers; ++i)
    maker.make_blocks(problem.layer(i), weights, i * shape.blocks());

  Trial trial = problem.trial();
  trial.reset = [=] { finished.zero(); };
  trial.run = [=, grid = plan.grid_for(shape), n = static_cast<u32>(shape.rows),
               tile_blocks = static_cast<u32>(shape.tile_blocks()),
               layers = static_cast<u32>(problem.layers)] {
    if (is_resident)
      return kernel(grid, problem.out, weights, problem.vectors, n, tile_blocks, layers, finished);
    for (u32 layer = 0; layer < layers; ++layer)
      kernel(grid, problem.out, weights, problem.vectors, n, tile_blocks, layer);
  };
  return trial;
}

Trial best_product(Setup& s) { return by_best_launch(s, product); }

void with_axes(Declaration variant) {
  Axis layers = option(0, {}, between(0, 1024));
  layers.tiny = {2};
  layers.small = {32};
  variant
      .axis("n", sizes(48, 4_Ki, 28_Ki)
                     .swept({1_Ki, 4_Ki, 6_Ki, 28_Ki, 128'256})
                     .tested({1, 2503})
                     .within(between(1, 16_Mi)))
      .axis("k", sizes(512, 4_Ki, 4_Ki)
                     .swept({2_Ki, 4_Ki, 8_Ki, 14_Ki})
                     .tested({1, 2433})
                     .within(between(1, 1_Mi)))
      .axis("m", size_lists({1}, {1}, {1, 16})
                     .swept({1, 2, 4, 8, 16})
                     .tested({3, 9, 16})
                     .within(between(1, 16)))
      .axis("layers", layers)
      .without_transfers();
}

ASSAY_WORKLOAD("gemv/weights/bf16", best_product)
    .describe("Multiplies layers of 16-bit weights by a few vectors each.")
    .with(with_axes)
    .with(product_knobs);
ASSAY_WORKLOAD("gemv/weights/i4", best_product)
    .describe(
        "Multiplies layers of 4-bit weights, with a scale for each 128, by a few vectors each.")
    .with(with_axes)
    .with(product_knobs);

}  // namespace assay::inference::gemv
