// assay on devices that tests/faulty_driver/impostor.cpp imitates.
#include "base/text.hpp"
#include "fixtures/workload/parallel.hpp"
#include "tests/end_to_end/unstable_driver.hpp"

namespace assay::test::other_devices {

Words imitating(const std::string& profile) {
  return {std::string("LD_PRELOAD=") + IMPOSTOR_DRIVER, "IMPOSTOR=" + profile};
}

class Imitated : public testing::Test {
  void SetUp() override {
    if (run_for_json({only_triad, "--check-only"}).context["opencl_device_type"] != "cpu")
      GTEST_SKIP() << "the imitation is made for a CPU's driver";
  }
};

class ImitatedDevice : public Imitated, public testing::WithParamInterface<std::string> {};

TEST_P(ImitatedDevice, RunsNineCasesInTenAndFailsNone) {
  const JsonRun run = run_for_json({"--check-only", "--benchmark_filter=-/(tensor|clblast|peer)/"},
                                   imitating(GetParam()));
  EXPECT_EQ(run.status, 0);
  std::size_t possible = 0;
  std::string skipped;
  for (const Json& row : run.rows) {
    EXPECT_EQ(row.value("error_message", ""), "") << row["name"];
    const std::string reason = row.value("skip_message", "");
    if (contains(reason, "double precision") || contains(reason, "f16")) continue;
    ++possible;
    if (reason.empty()) continue;
    EXPECT_CONTAINS(reason, "needs ");
    skipped += row.value("name", "") + ": " + reason + "\n";
  }
  EXPECT_LE(10 * std::count(skipped.begin(), skipped.end(), '\n'), possible) << skipped;
}

INSTANTIATE_TEST_SUITE_P(Profiles, ImitatedDevice,
                         testing::Values("mi210", "a770", "tight", "flat"),
                         [](const auto& profile) { return profile.param; });

TEST_F(Imitated, ASmallerShapeIsRecordedAndAGivenOneIsKept) {
  const Words flags{"--benchmark_filter=/md/.*f32", "--check-only"};
  EXPECT_CONTAINS(run_for_json(flags, imitating("tight")).rows.at(0).value("tuning", ""),
                  "group=128");
  const Json given = run_for_json(flags + Words{"--tune=group=256"}, imitating("tight")).rows.at(0);
  EXPECT_EQ(given["skip_message"],
            "needs work-groups of 256; the device runs this kernel with at most 128");
}

TEST_F(Imitated, AGroupOutOfRegistersIsSkippedAndALostContextIsNot) {
  const auto row_under = [](const Unstable& driver) {
    const Words both{"LD_PRELOAD=" UNSTABLE_DRIVER " " IMPOSTOR_DRIVER, "IMPOSTOR=nvidia"};
    return run_for_json({"--benchmark_filter=square/1d", "--check-only", "--axis=group=512"},
                        driver.settings() + both)
        .rows.at(0);
  };
  const Unstable counter{"lose_context", "launch", 0};
  EXPECT_CONTAINS(row_under(counter).value("skip_message", ""), "needs work-groups of 512");
  const Json lost = row_under({"lose_context", "launch", counter.calls_made()});
  EXPECT_CONTAINS(lost.value("error_message", ""), "square_1d failed: CL_OUT_OF_RESOURCES");
}

TEST_F(Imitated, ACrashWhileCompilingAheadIsToldAndCostsNoCase) {
  if (usable_cores() < 2) GTEST_SKIP() << "one core compiles nothing ahead";
  const Unstable driver{"crash", "build"};
  const Finished run =
      run_assay({"--check-only", "--benchmark_filter=/stream/(copy|scale|add|triad)/"},
                driver.settings() +
                    Words{"LD_PRELOAD=" UNSTABLE_DRIVER " " IMPOSTOR_DRIVER, "IMPOSTOR=mi210"});
  EXPECT_EQ(run.status, 0) << run.out;
  EXPECT_CONTAINS(run.err, "warning: while compiling ahead for opencl/stream/");
  EXPECT_CONTAINS(run.err, "(Segmentation fault) during the build");
}

TEST_F(Imitated, AmdsCardHasItsAddressItsPeakAndNoMeasuredCache) {
  const JsonRun run = run_for_json({only_triad}, imitating("mi210") + Words{"IMPOSTOR_BUS=65"});
  EXPECT_EQ(run.context["opencl_pci_address"], "0000:41:00.0");
  EXPECT_EQ(run.context["opencl_architecture"], "gfx90a");
  EXPECT_EQ(run.context["opencl_peak_flops_f64"], "22630400000000");
  EXPECT_EQ(run.context["opencl_cache_bytes_at_most"], "8388608");
  EXPECT_FALSE(run.context.contains("opencl_cache_bytes"));
  EXPECT_EQ(run.rows.at(0)["residence"], "cache");
  EXPECT_EQ(run.rows.at(0)["label"], "may be in cache, whose size is unknown");
}

TEST_F(Imitated, HealthJudgesNoSpeedWithoutABasis) {
  for (const std::string profile : {"mi210", "rx7900", "a770", "max1100", "tight", "flat"}) {
    const Finished run = run_assay({"--health", "--timeout=300", "--stress-memory=0.0001",
                                    "--benchmark_filter=triad|fma/f32|memory"},
                                   imitating(profile));
    EXPECT_EQ(run.status, 3) << profile << run.out;
    EXPECT_CONTAINS(run.out, "no fault found, but there is no basis for its speed");
  }
}

TEST_F(Imitated, RadeonsAtTwoAddressesAreTwoDevicesOfAFleet) {
  const ScratchFolder folder;
  for (const std::string bus : {"3", "7"}) {
    run_assay({only_triad, "--benchmark_out=" + folder / (bus + ".json")},
              imitating("rx7900") + Words{"IMPOSTOR_BUS=" + bus});
  }
  const Finished fleet = Process({COMPARE_PROGRAM, "fleet", folder.path(), "--format=json"}).wait();
  EXPECT_EQ(Json::parse(fleet.out)["summary"]["devices"], 2) << fleet.out;
}

TEST_F(Imitated, ScanAndSortEndThoughAWorkGroupIsHeldBack) {
  // The group of the first tile stands still until that of the second has ended.
  const std::string board = read_file(SOURCE_ROOT "/kernels/lib/lookback_board.h");
  const std::string holding =
      replaced(board, "{ return atomic_add(counter, 1u); }",
               "{ const uint tile = atomic_add(counter, 1u);"
               "  while (tile == 0 && atomic_add(counter, 0u) < 3) {} return tile; }");
  ASSERT_NE(holding, board);
  const ScratchFolder folder;
  write_file(folder / "lookback_board.h", holding);
  for (const std::string shape : {"gpu", "cpu"}) {
    const Finished run = run_assay(
        {"--benchmark_filter=/(scan/single_pass|sort/radix)/f32", "--axis=n=512Ki", "--check-only",
         "--tune=shape=" + shape, "--kernels=" + folder.path(), "--timeout=200"},
        {"POCL_MAX_PTHREAD_COUNT=2"});
    EXPECT_CONTAINS(run.out, "2 checked, 0 skipped, 0 failed");
  }
}

TEST(SubGroups, OfEveryWidthGiveTheRightAnswers) {
  const Json context = run_for_json({only_triad, "--check-only"}).context;
  if (context["opencl_device_type"] != "cpu" ||
      !contains(context["opencl_build_options"], "WITH_SUB_GROUPS"))
    GTEST_SKIP() << "needs a driver with sub-groups of any width, such as PoCL 7.1";
  for (const std::string width : {"8", "16", "32", "64"}) {
    const Finished run =
        run_assay({"--benchmark_filter=/(reduction/two_pass|scan/single_pass|sort/radix)/f32",
                   "--axis=n=100003", "--check-only", "--tune=shape=gpu",
                   "--build-options=-DSUB_GROUP_WIDTH=" + width});
    EXPECT_CONTAINS(run.out, "3 checked, 0 skipped, 0 failed");
  }
}

TEST(LibraryRow, IsTimedByTheHostIfItsEventsHaveNoTime) {
  const Words flags{"--benchmark_filter=clblast/f32/n:32/m"};
  if (run_assay(flags + Words{"--benchmark_list_tests"}).out.empty())
    GTEST_SKIP() << "needs CLBlast";
  EXPECT_EQ(run_for_json(flags).rows.at(0)["clock"], "device");
  const Json row = run_for_json(flags, with_fault("unstamped_markers")).rows.at(0);
  EXPECT_EQ(row["label"], "host clock");
  EXPECT_GT(row["real_time"], 0);
}

// As Rusticl's in Mesa 22.3.
TEST(OtherDrivers, AFinishThatDoesNotWaitForFlushedWorkFailsNoCheck) {
  const Finished run =
      run_assay({"--benchmark_filter=opencl/stream/copy/f32", "--axis=n=20Mi", "--check-only"},
                with_fault("hasty_finish"));
  EXPECT_EQ(run.status, 0) << run.out;
  EXPECT_CONTAINS(run.out, "1 checked");
}

TEST(OtherDrivers, AFinishThatDoesNotWaitForFlushedWorkShortensNoTime) {
  const Json row =
      run_for_json({"--benchmark_filter=opencl/bus/bidirectional"}, with_fault("hasty_finish"))
          .rows.at(0);
  ASSERT_EQ(row["time_unit"], "ns");
  EXPECT_GE(row["real_time"], 200e6) << "that driver holds each read back for 200 ms";
}

TEST_F(Imitated, IntelsCardHasItsPeakAndItsCache) {
  const Json context = run_for_json({only_triad}, imitating("a770")).context;
  EXPECT_EQ(context["opencl_architecture"], "intel-12.55");
  EXPECT_EQ(context["opencl_peak_flops_f32"], "19660800000000");
  EXPECT_EQ(context["opencl_cache_bytes"], "16777216");
}

}  // namespace assay::test::other_devices
