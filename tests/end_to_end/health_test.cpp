// assay --health, and the summary that ends every run.
#include "analysis/result_files.hpp"
#include "base/text.hpp"
#include "harness/report/run_summary.hpp"
#include "tests/end_to_end/assay_program.hpp"

namespace assay::test {
namespace {

const Words one_probe{"--health", "--timeout=300", "--benchmark_filter=triad"};

// Tiny cases say nothing of speed, and a card may have a neighbour.
void expect_sound(const Finished& finished) {
  const std::string line = last_line_of(finished.out);
  if (contains(line, "another program") || contains(line, "no basis for its speed")) {
    EXPECT_EQ(finished.status, 3);
    return;
  }
  EXPECT_TRUE(line.starts_with("healthy: ") || line.starts_with("no fault found: "))
      << finished.out;
  EXPECT_EQ(finished.status, 0);
}

TEST(HealthRun, ProbesEveryPartAndAgreesWithTheStoredRun) {
  const ScratchFolder folder;
  const Finished live = run_assay({"--health", "--timeout=300", "--stress-memory=0.0001",
                                   "--benchmark_out=" + folder / "run.json"});
  expect_sound(live);
  for (const char* part : {"bus/download", "bus/readback", "stream/triad", "flops/fma/f32",
                           "flops/dot/i8", "stability/arithmetic", "stability/memory"})
    EXPECT_CONTAINS(live.out, part);
  const Finished stored = Process({COMPARE_PROGRAM, "health", folder / "run.json"}).wait();
  EXPECT_EQ(stored.status, live.status);
  EXPECT_EQ(last_line_of(stored.out), last_line_of(live.out));
  const Json context = Json::parse(read_file(folder / "run.json")).at("context");
  EXPECT_EQ(context.at("assay_health"), live.status == 0 ? "healthy" : "unknown");
}

TEST(HealthRun, TakesEveryDeviceAndCountsThem) {
  const Words two{"POCL_DEVICES=pthread basic", "CUDA_VISIBLE_DEVICES=", "OCL_ICD_FILENAMES="};
  const Finished finished = Process(Words{ASSAY_PROGRAM, "--size=tiny", "--device=opencl:0",
                                          "--device=opencl:1", "--expect-devices=3"} +
                                        one_probe,
                                    two)
                                .wait();
  EXPECT_EQ(finished.status, 1);
  EXPECT_CONTAINS(finished.out, "3 expected, 2 found");
}

TEST(HealthRun, AMissingOrWrongDeviceIsUnhealthy) {
  const Finished missing = Process({ASSAY_PROGRAM, "--health", "--device=no-such-card"}).wait();
  EXPECT_EQ(missing.status, 1);
  EXPECT_TRUE(last_line_of(missing.out).starts_with("unhealthy: ")) << missing.out;
  EXPECT_CONTAINS(missing.out, "no device matches");

  const JsonRun wrong = run_for_json(one_probe, with_fault("drop_last_groups"));
  EXPECT_EQ(wrong.status, 1);
  EXPECT_EQ(wrong.context.at("assay_health"), "unhealthy");
  EXPECT_EQ(wrong.rows.at(0).at("cause"), "wrong_answer");
}

TEST(HealthRun, HoldsTheDeviceAgainstTheExpectedResult) {
  const ScratchFolder folder;
  const Words probe = one_probe + Words{"--axis=n=16Mi"};
  const JsonRun measured = run_for_json(probe);
  if (measured.context.at("opencl_device_type") != "cpu") GTEST_SKIP() << "too short on a GPU";
  Json faster{{"context", measured.context}, {"benchmarks", measured.rows}};
  faster["benchmarks"][0]["real_time"] = 1000;
  write_file(folder / "good.json", faster.dump());
  const Finished finished = run_assay(probe + Words{"--expect=" + folder / "good.json"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_CONTAINS(last_line_of(finished.out), "% of the expected result");
}

TEST(HealthRun, AFailedStabilityTestCanBeRunAlone) {
  const JsonRun wrong =
      run_for_json({"--health", "--stress-memory=0.0001", "--benchmark_filter=stability/memory"},
                   with_fault("drop_last_groups"));
  const std::string command = wrong.rows.at(0).at("rerun_command");
  EXPECT_CONTAINS(Process({"sh", "-c", command}).wait().out, "0 errors");
}

TEST(HealthRun, AProbeOfAnotherSizeThanUsualCanBeRunAlone) {
  const JsonRun wrong = run_for_json(
      {"--health", "--size=small", "--benchmark_filter=bus/download"}, with_fault("fast_clock"));
  const std::string command = wrong.rows.at(0).at("rerun_command");
  EXPECT_CONTAINS(Process({"sh", "-c", command}).wait().out, "1 measured");
}

TEST(HealthRun, RefusesBadUsage) {
  for (const auto& [flags, words] : std::vector<std::pair<Words, std::string>>{
           {{"--health=soon"}, "--health takes a duration"},
           {{"--expect-devices=2"}, "need --health"},
           {{"--strict"}, "need --health"},
           {{"--health", "--expect=/no/such.json"}, "/no/such.json"},
           {{"--health", "--stress=1s"}, "--health=DURATION"},
           {{"--health", "--benchmark_filter=gemm"}, "is a probe of --health"}}) {
    const Finished finished = run_assay(flags);
    EXPECT_EQ(finished.status, 2);
    EXPECT_CONTAINS(finished.err, words);
  }
}

TEST(RunSummary, HoldsALibraryAgainstTheKernelsThatSuitTheDevice) {
  const std::string summary =
      headline_figures(read_runs({SOURCE_ROOT "/results/nvidia-h200.json"}));
  const std::size_t end = summary.find(" x clblast");
  ASSERT_NE(end, std::string::npos) << summary;
  // At n = 2048 only the naive and the CPU's kernel run, at a third of CLBlast's speed.
  EXPECT_GT(std::stod(summary.substr(summary.rfind(' ', end - 1))), 1.5) << summary;
}

TEST(RunSummary, EndsTheConsoleAndNoOtherFormat) {
  const Words flags{"--benchmark_filter=stream/(triad|memcpy)/f32"};
  const Finished console = run_assay(flags);
  EXPECT_EQ(console.status, 0);
  EXPECT_CONTAINS(console.out, "  Bandwidth   memory ");
  EXPECT_CONTAINS(console.out, "  Libraries   stream ");
  const std::string verdict = last_line_of(console.out);
  EXPECT_TRUE(verdict.starts_with("no fault found: ") || contains(verdict, "another program"))
      << verdict;
  const Finished csv = run_assay(one_probe + Words{"--benchmark_format=csv"});
  EXPECT_EQ(split(trimmed(csv.out), '\n').size(), 2U) << csv.out;
  EXPECT_CONTAINS(last_line_of(csv.err), csv.status == 0 ? "no fault found: " : "unknown: ");
}

}  // namespace
}  // namespace assay::test
