#include "fixtures/workload.hpp"

using namespace assay;

Trial silu(Setup& s) {
  const InputFile& file = s.file("data");
  const auto values = std::make_shared<std::vector<bf16>>(file.elements<bf16>());
  if (!std::ranges::all_of(*values, [](float x) { return std::isfinite(x); }))
    file.refuse("has a NaN or an infinity");
  const std::size_t n = values->size();
  const auto in = s.input<bf16>(n, [=](std::size_t i) { return (*values)[i]; });
  const auto out = s.output<bf16>(n);
  const auto kernel = s.kernel("silu.cl");
  return {.work = {.bytes = in.bytes() + out.bytes()},
          .run = [=] { kernel(Grid::covering(n), out, in, n); },
          .check = out.equals([=](std::size_t i) {
            const double x = in.at(i);
            const double exact = x / (1 + std::exp(-x));
            // Below -88, exp(-x) is too large for a float, and the kernel gives 0.
            return stored_as<bf16>(exact, 8 * epsilon<f32> * std::abs(exact) + 1e-36);
          })};
}

ASSAY_WORKLOAD("silu/plain/bf16", silu)
    .describe("Applies SiLU to a file of raw bf16 values.")
    .axis("data", files());
