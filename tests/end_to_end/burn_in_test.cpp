// The probes of speed that assay --stress starts with.
#include "analysis/row_fields.hpp"
#include "harness/cli/plan.hpp"
#include "tests/end_to_end/assay_program.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/null_device.hpp"

namespace assay::test::burn_in {

std::vector<Case> probes_on_an_h100(const Words& flags = {}) {
  const Options options = parse_options(Words{"assay", "--stress=1m"} + flags);
  std::vector<Case> cases =
      make_plan(options, {.backends = {"opencl", "cuda"}, .has_nvidia_card = true}, {h100_info()},
                registry())
          .cases;
  const auto is_probe = [](const Case& one) { return one.benchmark->role != Role::stress; };
  EXPECT_TRUE(std::ranges::is_partitioned(cases, is_probe));
  std::erase_if(cases, std::not_fn(is_probe));
  return cases;
}

TEST(BurnIn, ProbesMemoryAndEachUnitOnceWithNoFlag) {
  const std::vector<Case> probes = probes_on_an_h100();
  EXPECT_EQ(probes.size(), 13U);
  for (const Case& probe : probes) EXPECT_EQ(probe.backend, "cuda");
  EXPECT_EQ(probes_on_an_h100({"--benchmark_filter=^opencl"}).at(0).backend, "opencl");
  EXPECT_TRUE(probes_on_an_h100({"--benchmark_filter=stability"}).empty());
}

TEST(BurnIn, SumsTheCountsOfItsRanksAndKeepsTheWorstOfTheRest) {
  const std::vector<NamedValues<double>> ranks{
      {{"errors", 1}, {"local_bytes", 512}, {"clock_mhz", 1980}, {"temperature_c", 60}},
      {{"errors", 2}, {"local_bytes", 512}, {"clock_mhz", 1700}, {"temperature_c", 80}},
      {{"errors", 0}, {"local_bytes", 512}}};
  const NamedValues<double> total = combine_ranks(ranks);
  EXPECT_EQ(total["errors"], 3);
  EXPECT_EQ(total["local_bytes"], 512);
  EXPECT_EQ(total["clock_mhz"], 1700);
  EXPECT_EQ(total["temperature_c"], 80);
  Result row;
  list_by_rank(ranks, row);
  EXPECT_EQ(row.rank_numbers.at("rank_clock_mhz").at(1), 1700);
  EXPECT_TRUE(std::isnan(row.rank_numbers.at("rank_clock_mhz").at(2)));
}

/// Against a result that no device can match.
class BurnInWithProbes : public testing::Test {
 protected:
  void SetUp() override {
    const JsonRun sound = run_for_json(flags + Words{"--health"});
    if (sound.context.at("opencl_device_type") != "cpu") GTEST_SKIP() << "too short on a GPU";
    Json faster{{"context", sound.context}, {"benchmarks", sound.rows}};
    faster["benchmarks"][0]["real_time"] = 1000;
    write_file(good, faster.dump());
  }
  Finished burn_in(const Words& environment = {}) const {
    return run_assay(flags + Words{"--stress=0.1s", "--expect=" + good, "--benchmark_out=" + out},
                     environment);
  }

  Words flags{"--size=small", "--stress-memory=0.0001",
              "--benchmark_filter=stability/memory|flops/fma/f32|gemm"};
  ScratchFolder folder;
  std::string good = folder / "good.json", out = folder / "out.json";
};

TEST_F(BurnInWithProbes, FailsForASlowUnitWhoseProbeIsARow) {
  const Finished live = burn_in();
  EXPECT_EQ(live.status, 1);
  EXPECT_CONTAINS(live.out, "2 measured, 0 skipped, 0 failed");
  EXPECT_TRUE(last_line_of(live.out).starts_with("unhealthy: ")) << live.out;
  EXPECT_CONTAINS(last_line_of(live.out), "f32 at 0% of the expected result");
  const Json rows = Json::parse(read_file(out)).at("benchmarks");
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_CONTAINS(rows[0].at("name"), "flops/fma/f32");
  EXPECT_EQ(rows[1].at("errors"), 0);
}

TEST_F(BurnInWithProbes, IsJudgedAlikeWhenStoredAndWhenExported) {
  const std::string verdict = last_line_of(burn_in().out);
  const auto judged = [&](const std::string& path, const std::string& expected) {
    return Process({COMPARE_PROGRAM, "health", path, "--expect=" + expected}).wait();
  };
  EXPECT_EQ(last_line_of(judged(out, good).out), verdict);
  EXPECT_CONTAINS(judged(out, out).out, "speed as it should be");
  const std::string copy = folder / "copy.json";
  ASSERT_EQ(Process({COMPARE_PROGRAM, "export", "--to=assay", out, "-o", copy}).wait().status, 0);
  EXPECT_CONTAINS(judged(copy, good).out, "f32 at 0% of the expected result");
}

}  // namespace assay::test::burn_in
