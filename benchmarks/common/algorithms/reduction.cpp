#include "benchmarks/common/algorithms/reduction.hpp"

namespace assay::reduction {

void knobs(Declaration benchmark) {
  benchmark.knob("sum_group", "work-items in a group", between(1, 1024), {.gpu = 256, .cpu = 1})
      .knob("sum_loads", "vector loads that a work-item has in flight", between(1, 64), 8)
      // Few enough that one more group can sum their sums at once.
      .knob("sum_groups", "the most groups in the first pass", between(1, 1_Gi),
            {.gpu = 8192, .cpu = 512})
      .require("sum_group must be at most 32 or a multiple of 32",
               [](const Params& p) { return is_whole_warps(p.knob("sum_group")); });
}

void size_axis(Declaration benchmark) {
  const std::size_t bytes = benchmark.benchmark().element_bytes();
  benchmark.axis("n", sizes(16_Ki, 64_Mi / bytes, 1_Gi / bytes)
                          .swept(1_Ki, 256_Mi, 4)
                          .tested({1, 4099, 8193})
                          .within(between(1, 1024_Gi)));
}

template <class Real>
Trial two_pass(Setup& s) {
  const Problem<Real> problem(s);
  const TwoPass<Real> reduce(s, problem.n);
  return problem.trial([=] { reduce(problem.in, problem.sum); });
}

ASSAY_WORKLOAD("reduction/two_pass", two_pass, f32, f64)
    .describe("Sums an array: groups sum its spans, and one more group sums their sums.")
    .with(size_axis)
    .with(knobs);

}  // namespace assay::reduction
