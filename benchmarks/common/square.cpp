// The textbook first kernel, over a line and over a square. docs/adding-a-workload.md explains it.
#include "fixtures/workload.hpp"

namespace assay {
namespace {

template <int dimensions>
Trial square(Device& device, const Params& params) {
  const std::size_t n = params.size("n");
  const std::size_t group = params.size("group");
  const std::size_t rows = dimensions == 2 ? n : 1;
  const double bytes = bytes_of<float>(rows, n);
  device.reserve({.buffers = {bytes, bytes}});

  const auto kernel =
      device.compile("square.cl").kernel(dimensions == 2 ? "square_2d" : "square_1d");
  const std::size_t group_x = dimensions == 2 ? std::min<std::size_t>(group, 32) : group;
  const auto grid = Grid::covering(n, rows, group_x, group / group_x);

  // Whole numbers whose squares a float holds exactly.
  const auto in_at = Random<float>::integers(Seed{1}, -4096, 4096);
  const auto in = filled_buffer<float>(device, rows * n, in_at);
  const Buffer<float> out(device, rows * n);
  return {
      .work = {.bytes = 2 * bytes, .flops = static_cast<double>(rows * n)},
      .reset = poisoning(out),
      .run = [=] { kernel(grid, out, in, n); },
      .check = [=] { expect_all("out", out, [&](std::size_t i) { return in_at(i) * in_at(i); }); },
  };
}

const Registration registration([]() -> std::vector<Benchmark> {
  const Axis length{.key = "n",
                    .tiny = {4 * kibi},
                    .small = {16 * mebi},
                    .large = {256 * mebi},
                    .sweep = geometric(kibi, 256 * mebi, 4),
                    .awkward = {1, 1025},
                    .held = 64 * mebi};
  const Axis side{.key = "n",
                  .tiny = {64},
                  .small = {4 * kibi},
                  .large = {16 * kibi},
                  .sweep = geometric(32, 16 * kibi),
                  .awkward = {1, 33},
                  .held = 8 * kibi};
  const Axis group{.key = "group",
                   .tiny = {256},
                   .small = {256},
                   .large = {256},
                   .sweep = geometric(8, 1024),
                   .awkward = {2},
                   .rule = Rule::one_of(geometric(1, 1024))};
  return {{"square", "1d", "f32", {length, group}, square<1>},
          {"square", "2d", "f32", {side, group}, square<2>}};
});

}  // namespace
}  // namespace assay
