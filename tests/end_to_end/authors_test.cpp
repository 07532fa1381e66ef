// What the author of a kernel is told of a mistake, and what is none.
#include "tests/end_to_end/assay_program.hpp"
#include "tests/support/devices.hpp"

namespace assay::test::authors {

Finished run_mistaken(const Words& flags, const Words& environment = {}) {
  return Process(Words{MISTAKEN_WORKLOADS, "--size=tiny"} + flags, environment).wait();
}

const std::map<std::string, std::string> refused_calls{
    {"name", "mistaken_workloads.cl has no kernel 'cuont'; it has: "},
    {"too_few", "takes 3 arguments and was given 2; there is none for parameter 3 (int stray)"},
    {"size",
     "parameter 2 (ulong n) of the kernel count has 8 bytes, and was given a number of 4 bytes"},
    {"order", "(__global float* out) of the kernel count is a pointer, and was given a number"},
    {"exception", "my own words"}};

class Author : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (default_device(GetParam()) == nullptr) GTEST_SKIP() << "no device";
  }

  /// The rows, by their variants.
  std::map<std::string, Json> run(const std::string& filter, const Words& flags = {}) {
    const Json file =
        Json::parse(run_mistaken(flags + Words{"--device=" + GetParam(), "--benchmark_format=json",
                                               "--benchmark_filter=" + filter})
                        .out);
    health = file["context"]["assay_health"];
    std::map<std::string, Json> rows;
    for (const Json& row : file["benchmarks"])
      rows[split(row["name"].get<std::string>(), '/').at(2)] = row;
    return rows;
  }

  std::string health;
};

TEST_P(Author, IsToldWhatToMendAndNoDeviceIsBlamed) {
  auto rows = run("mistake/");
  EXPECT_EQ(health, "unknown");
  for (const auto& [variant, message] : refused_calls) {
    EXPECT_CONTAINS(rows[variant].value("error_message", ""), message);
    EXPECT_EQ(rows[variant]["cause"], "workload") << variant;
  }
  EXPECT_EQ(rows["text_thrown"]["cause"], "workload");
  EXPECT_EQ(rows["build"]["cause"], "build_error");
  EXPECT_EQ(rows["answer"]["cause"], "wrong_answer");
}

TEST_P(Author, IsCaughtWritingOutsideABufferOfAnySize) {
  for (const std::string n : {"1", "1001", "300001"}) {
    auto rows = run("past_the_end|before_the_start", {"--axis=n=" + n});
    EXPECT_CONTAINS(rows["past_the_end"].value("error_message", ""),
                    "outside a buffer: element " + n + " of buffer 1");
    EXPECT_CONTAINS(rows["before_the_start"].value("error_message", ""), "element -3 of buffer 1");
  }
}

TEST_P(Author, MayExpectInfinityAndUseManyRegistersAndPlainCuda) {
  const bool is_nvidia = default_device(GetParam())->info().compute_capability > 0;
  auto rows = run("/(right|plain)/");
  EXPECT_EQ(rows.size(), 6U);
  for (const auto& [variant, row] : rows) {
    const bool can_run = GetParam() == "cuda" || !contains(row["name"], "/plain/");
    EXPECT_EQ(row.contains("bytes_per_second"), can_run) << row;
    EXPECT_FALSE(row.contains("error_occurred")) << row;
  }
  EXPECT_EQ(rows["heavy"]["tuning"], is_nvidia ? "group=256" : "group=1024");
}

INSTANTIATE_TEST_SUITE_P(On, Author, testing::Values("opencl", "cuda"),
                         [](const auto& backend) { return backend.param; });

#if BUILT_WITH_CUDA
TEST(AuthorWithNoGpu, LearnsTheSameFromCompileFor) {
  for (const std::string target : {"sm_75", "sm_120"}) {
    const Finished run = run_mistaken({"--compile-for=" + target});
    EXPECT_EQ(run.status, 1);
    for (const auto& [variant, message] : refused_calls) EXPECT_CONTAINS(run.out, message);
    EXPECT_CONTAINS(run.out, "\n9 compiled, 0 skipped, 7 failed");
  }
}
#endif

TEST(OwnWorkloadsFailure, IsTheDevicesOnceItHasPassedOnALikeOne) {
  const ScratchFolder folder;
  const auto record = [&](const std::string& name, const Words& environment) {
    run_mistaken(
        {"--device=opencl", "--benchmark_filter=right/count", "--benchmark_out=" + folder / name},
        environment);
    return folder / name;
  };
  const std::string bad = record("bad.json", with_fault("drop_last_groups"));
  EXPECT_EQ(Process({COMPARE_PROGRAM, "health", bad}).wait().status, 3);
  EXPECT_EQ(Process({COMPARE_PROGRAM, "health", bad, "--expect=" + record("good.json", {})})
                .wait()
                .status,
            1);
}

TEST(Baseline, RunsFirstAndStaysOnTheRoofline) {
  const ScratchFolder folder;
  const std::string file = folder / "r.json";
  const Finished run =
      run_mistaken({"--device=opencl", "--benchmark_filter=right/c", "--benchmark_out=" + file});
  EXPECT_CONTAINS(run.out, " x count");
  const Json pairs = Json::parse(
      Process({COMPARE_PROGRAM, "backends", file, "--format=json"}).wait().out)["libraries"];
  ASSERT_EQ(pairs.size(), 1U);
  EXPECT_EQ(pairs[0]["library"], "opencl/count");
  const std::string roofline =
      Process({COMPARE_PROGRAM, "portability", "--bandwidth=1T", "--flops-f32=1T", file})
          .wait()
          .out;
  for (const char* variant : {"right/count", "right/challenger"})
    EXPECT_CONTAINS(roofline, variant);
}

TEST(SmallGroups, OfAnyLimitSkipFewCases) {
  const JsonRun run = run_for_json(
      {"--check-only",
       "--benchmark_filter=/(stream|gemm/tiled|reduction|scan|md|nn|fft|hotspot3d)/.*f32"},
      {"POCL_MAX_WORK_GROUP_SIZE=96"});
  EXPECT_EQ(run.status, 0);
  for (const Json& row : run.rows)
    EXPECT_FALSE(contains(row.value("skip_message", ""), "work-groups")) << row;
}

}  // namespace assay::test::authors
