// The batches behind a row, their noise, and `--cache=cold`.
#include "tests/end_to_end/assay_program.hpp"
#include "tests/support/devices.hpp"

namespace assay::test::timing {

TEST(Noise, IsInEveryRowEvenIfOneRunFillsTheTime) {
  const Words flags{
      "--benchmark_filter=stream/triad/f32|gemm/tiled/f32/n:32/m|bus/download_latency"};
  for (const std::string time : {"1us", "5ms"}) {
    const JsonRun run = run_for_json(flags + Words{"--benchmark_min_time=" + time});
    EXPECT_EQ(run.rows.size(), 3U);
    for (const Json& row : run.rows) {
      EXPECT_GE(row.value("batches", 0), 3) << row;
      EXPECT_GE(row.value("noise", -1.0), 0) << row;
    }
  }
  EXPECT_CONTAINS(run_assay({only_triad}).out, "Noise");
  EXPECT_FALSE(run_for_json({only_triad, "--benchmark_min_time=1x"}).rows.at(0).contains("noise"));
}

TEST(Noise, KeepsDiffFromJudgingOneNoisyRunAgainstAnother) {
  const ScratchFolder folder;
  const JsonRun run = run_for_json({only_triad});
  const auto verdict = [&](double noise, double ratio) {
    for (const auto& [side, time] : {std::pair("a.json", 1e6), std::pair("b.json", 1e6 * ratio)}) {
      Json rows = run.rows;
      rows[0].update({{"real_time", time}, {"noise", noise}, {"batches", 4}});
      write_file(folder / side, Json{{"context", run.context}, {"benchmarks", rows}}.dump());
    }
    const Finished diff =
        Process({COMPARE_PROGRAM, "diff", folder / "a.json", folder / "b.json", "--format=json"})
            .wait();
    return Json::parse(diff.out).at("cases").at(0).at("verdict");
  };
  EXPECT_EQ(verdict(0.002, 1.3), "slower");
  EXPECT_EQ(verdict(0.002, 1.01), "same");
  EXPECT_EQ(verdict(0.3, 1.3), "inconclusive");
  EXPECT_EQ(verdict(0.3, 1.01), "inconclusive");
  EXPECT_EQ(verdict(0.3, 4), "slower");
}

TEST(ColdCache, MakesRowsOfTheirOwnAndRerunsThem) {
  const Words flags{"--cache=cold", "--benchmark_filter=stream/triad/f32"};
  const Json row = run_for_json(flags + Words{"--benchmark_min_time=1us"}).rows.at(0);
  EXPECT_EQ(row["name"], "opencl/stream/triad/f32/n:4096/cache:cold/manual_time");
  EXPECT_EQ(row["residence"], "memory");
  EXPECT_EQ(row["batches"], row["iterations"]);
  EXPECT_GE(row["batches"], 3);
  const Json failed =
      run_for_json(flags + Words{"--benchmark_dry_run"}, with_fault("drop_last_groups")).rows.at(0);
  EXPECT_CONTAINS(failed.value("rerun_command", ""), " --cache=cold ");
  EXPECT_EQ(run_assay({"--cache=cold", "--health"}).status, 2);
}

TEST(ColdCache, HelpsOnlyARunThatComesBackToItsData) {
  const Json rows = run_for_json({"--cache=cold", "--benchmark_min_time=1x",
                                  "--benchmark_filter=memory/(read_working_set|read_random)|spmv/"
                                  "scalar/f32/matrix:stencil"})
                        .rows;
  ASSERT_EQ(rows.size(), 3U);
  for (const Json& row : rows) {
    const bool reads_once = row.value("name", "").starts_with("opencl/spmv");
    EXPECT_EQ(row["residence"], reads_once ? "memory" : "partly_cache") << row;
    EXPECT_EQ(row.value("label", ""), reads_once ? "" : "partly in cache");
  }
}

TEST(ColdCache, ReadsBelowThePeakOfAGpusMemory) {
  if (default_device("cuda") == nullptr) GTEST_SKIP() << "needs an NVIDIA GPU";
  const Finished run =
      Process({ASSAY_PROGRAM, "--cache=cold", "--benchmark_filter=stream/triad/f32",
               "--axis=n=1Mi,4Mi", "--benchmark_format=json"})
          .wait();
  const Json rows = Json::parse(run.out).at("benchmarks");
  EXPECT_GE(rows.size(), 2U);
  for (const Json& row : rows) EXPECT_LT(row.at("peak_share"), 1) << row;
}

}  // namespace assay::test::timing
