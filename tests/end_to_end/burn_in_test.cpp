// The probes of speed that assay --stress starts with.
#include <thread>

#include "harness/cli/plan.hpp"
#include "harness/ranks/reducer.hpp"
#include "harness/ranks/thread_team.hpp"
#include "tests/end_to_end/assay_program.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/null_device.hpp"

namespace assay::test::burn_in {

Plan plan_on_an_h100(const Words& flags = {}) {
  const Options options = parse_options(Words{"assay", "--stress=1m"} + flags);
  return make_plan(options, {.backends = {"opencl", "cuda"}}, {h100_info()}, registry(),
                   /*has_nvidia_card=*/true);
}

TEST(BurnIn, ProbesMemoryAndEachUnitOnceWithNoFlag) {
  const Plan plan = plan_on_an_h100();
  EXPECT_EQ(plan.probes.size(), 13U);
  for (const Case& probe : plan.probes) EXPECT_EQ(probe.backend, "cuda");
  for (const Case& one : plan.cases) EXPECT_CONTAINS(one.name(), "/stability/");
  EXPECT_EQ(plan_on_an_h100({"--benchmark_filter=^opencl"}).probes.at(0).backend, "opencl");
  EXPECT_TRUE(plan_on_an_h100({"--benchmark_filter=stability"}).probes.empty());
}

TEST(BurnIn, ProbesTheUnitsThatCanReachThePowerLimitLastAndEachAfterARest) {
  Words rested;
  const Plan plan = plan_on_an_h100();
  for (const Case& probe : plan.probes) {
    if (!rested.empty() || probe.benchmark->rest_seconds > 0) {
      EXPECT_GT(probe.benchmark->rest_seconds, 0) << probe.name();
      rested.push_back(probe.benchmark->type);
    }
  }
  EXPECT_EQ(join(rested, " "), "bf16 f16 f8 i8 tf32");
}

TEST(BurnIn, ProbesWhatNoReferenceCoversOnlyIfAResultIsExpected) {
  for (const char* flag : {"--size=small", "--tune=packs=2", "--build-options=-DA"}) {
    EXPECT_TRUE(plan_on_an_h100({flag}).probes.empty()) << flag;
    const Plan plan = plan_on_an_h100({flag, "--expect=" SOURCE_ROOT "/results/nvidia-h200.json"});
    EXPECT_EQ(plan.probes.size(), 13U) << flag;
  }
}

TEST(BurnIn, KeepsEachRanksClock) {
  ThreadTeam threads(3);
  const auto listed_by = [&](std::size_t rank, double mhz) {
    ThreadMember member(threads, rank);
    Team team(member, member);
    Result row;
    list_rank_clocks(team, mhz, row);
    return row.rank_numbers["rank_clock_mhz"];
  };
  const std::jthread second(listed_by, 1, 1700);
  const std::jthread third(listed_by, 2, 0);
  const std::vector<double> clocks = listed_by(0, 1980);
  EXPECT_EQ(clocks.at(0), 1980);
  EXPECT_EQ(clocks.at(1), 1700);
  EXPECT_TRUE(std::isnan(clocks.at(2)));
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

TEST_F(BurnInWithProbes, FindsASlowUnitWithNoMoreRowsAndTheSameStatus) {
  const Finished live = burn_in();
  EXPECT_EQ(live.status, 0);
  EXPECT_CONTAINS(live.out, "1 measured, 0 skipped, 0 failed");
  EXPECT_TRUE(last_line_of(live.out).starts_with("unhealthy: ")) << live.out;
  EXPECT_CONTAINS(last_line_of(live.out), "f32 at 0% of the expected result");
  const Json file = Json::parse(read_file(out));
  ASSERT_EQ(file.at("benchmarks").size(), 1U);
  EXPECT_EQ(file.at("benchmarks")[0].at("errors"), 0);
  ASSERT_EQ(file.at("probes").size(), 1U);
  EXPECT_CONTAINS(file.at("probes")[0].at("name"), "flops/fma/f32");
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

TEST_F(BurnInWithProbes, FailsForAWrongProbeButNotForAFalseClock) {
  const Finished wrong = burn_in(with_fault("drop_last_groups"));
  EXPECT_EQ(wrong.status, 1);
  EXPECT_CONTAINS(wrong.out, "1 fault: the probe opencl/flops/fma/f32");
  const Finished untimed = burn_in(with_fault("fast_clock"));
  EXPECT_EQ(untimed.status, 0);
  EXPECT_CONTAINS(untimed.err, "warning: the probe opencl/flops/fma/f32");
}

}  // namespace assay::test::burn_in
