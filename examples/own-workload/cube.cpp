#include "fixtures/workload.hpp"

using namespace assay;

template <class T>
Trial cube(Setup& s) {
  const std::size_t n = s.size("n");
  const auto in = s.input<T>(n, integers(-64, 64));  // their cubes are exact
  const auto out = s.output<T>(n);
  const auto kernel = s.kernel("cube.cl");
  const auto grid = Grid::covering(n, s.knob("group"));
  return {.work = {.bytes = in.bytes() + out.bytes(), .flops = 2 * static_cast<double>(n)},
          .run = [=] { kernel(grid, out, in, n); },
          .check = out.equals([=](std::size_t i) { return in.at(i) * in.at(i) * in.at(i); })};
}

ASSAY_WORKLOAD("cube/plain", cube, f32, f64)
    .describe("Cubes each element of an array.")
    .role(Role::algorithm)
    .axis("n", sizes(4_Ki, 16_Mi, 256_Mi).swept(1_Ki, 256_Mi, 4).tested({1, 1025}))
    .knob("group", "work-items in a group", between(1, 1024), {.gpu = 256, .cpu = 1024});

Trial cube_in_cuda(Setup& s) {
  const std::size_t n = s.size("n");
  const auto in = s.input<f32>(n, integers(-64, 64));
  const auto out = s.output<f32>(n);
  const auto kernel = s.kernel("cube.cu", "cube<float>");
  const auto grid = Grid::covering(ceil_div(n, 4), 256);
  return {.work = {.bytes = in.bytes() + out.bytes(), .flops = 2 * static_cast<double>(n)},
          .run = [=] { kernel(grid, out, in, n); },
          .check = out.equals([=](std::size_t i) { return in.at(i) * in.at(i) * in.at(i); })};
}

ASSAY_WORKLOAD("cube/strided/f32", cube_in_cuda)
    .describe("The same in plain CUDA, with four elements to a thread.")
    .only_on("cuda")
    .against("plain")
    .axis("n", sizes(4_Ki, 16_Mi, 256_Mi));
