// A peak's check fails if the kernel leaves out one instruction.
#include "tests/end_to_end/mutation.hpp"

namespace assay::test::peaks {

TEST(OneInstructionLess, FailsTheOtherUnitsAndTheAtomics) {
  EXPECT_GE(caught("feeds/flops_units.cl", "< BLOCK; ++step) FOR_ALL_CHAINS",
                   "< BLOCK; ++step) FOR_ALL_CHAINS if (block > 1 || step > 0 || i > 0)",
                   {"--benchmark_filter=flops/(fma/f16|fma/i32|dot|special)", "--axis=steps=8192",
                    "--axis=n=16"}),
            3U);
  EXPECT_EQ(caught("feeds/atomic.cl", "uint step = 0", "uint step = get_global_id(0) == 5",
                   {"--benchmark_filter=atomic/"}),
            4U);
}

TEST(OneInstructionLess, FailsTheTensorCores) {
  const Words longest{"--benchmark_filter=flops/tensor", "--axis=rounds=8192"};
  const std::size_t by_mma = caught("feeds/flops_mma.cl", "add_product(sums, a[1], b);",
                                    "if (pair == 1) a[1][0][0] = 0; add_product(sums, a[1], b);",
                                    longest + Words{"--tune=matrix_path=2"});
  if (by_mma == 0) GTEST_SKIP() << "needs tensor cores";
  const JsonRun timed = run_for_json({"--benchmark_filter=flops/tensor/f16"});
  if (!contains(timed.rows.at(0).at("instruction"), "wgmma")) return;  // an earlier card
  // A whole round changes the sums by less than any one of its instructions does.
  EXPECT_EQ(caught("feeds/flops_wgmma.cl", "round = 0", "round = 1",
                   {"--benchmark_filter=flops/tensor/(f16|bf16|tf32|f8|i8)", "--axis=rounds=8192"}),
            5U);
}

}  // namespace assay::test::peaks
