// However a worker ends, it costs one case.
#include <unistd.h>

#include <csignal>
#include <random>
#include <regex>

#include "tests/end_to_end/unstable_driver.hpp"

namespace assay::test::workers {

const std::string three_cases =
    "--benchmark_filter=stream/triad/f32|square/1d|reduction/two_pass/f32";

Json file_of(const ScratchFolder& folder) { return Json::parse(read_file(folder / "r.json")); }

/// The one row that failed; all others must have been measured.
Json only_failure(const JsonRun& run, std::size_t cases) {
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.context["assay_status"], "complete");
  EXPECT_EQ(run.rows.size(), cases);
  Json failed;
  for (const Json& row : run.rows) {
    if (!row.contains("error_occurred")) {
      EXPECT_GT(row["real_time"], 0) << row;
      continue;
    }
    EXPECT_TRUE(failed.is_null()) << "a second case failed: " << row;
    expect_no_number(failed = row);
  }
  return failed.is_null() ? Json::object() : failed;
}

TEST(Worker, ThatEndsIsNamedWithThePhaseAndItsLastWords) {
  run_assay(
      {three_cases});  // fills the driver's cache, so that the limit is not spent on compiling
  const auto expect_failure = [](const Unstable& driver, const std::string& phase,
                                 const std::string& cause) {
    const Words limit{three_cases, "--benchmark_dry_run",
                      driver.how == "hang" ? "--timeout=4" : "--timeout=60"};
    const Json row = only_failure(run_for_json(limit, driver.settings()), 3);
    EXPECT_EQ(row["name"], triad_name);
    EXPECT_EQ(row["phase"], phase);
    EXPECT_CONTAINS(row["error_message"], cause + " during the " + phase);
    EXPECT_CONTAINS(row["error_message"], "last words: driver: giving way");
    EXPECT_CONTAINS(row["tuning"], "width=");
  };
  expect_failure({"crash", "build"}, "build", "crashed with signal 11 (Segmentation fault)");
  expect_failure({"hang", "launch", 3}, "launch", "timed out");
  expect_failure({"exit", "read"}, "check", "exited with status 7");
  expect_failure({"crash", "release"}, "release", "(Segmentation fault)");
}

TEST(Worker, ThatGivesWayAtAnyCallCostsExactlyOneCase) {
  const Words flags{
      "--benchmark_filter=readback_pinned|triad/f32|memory/latency|round_trip|tiled/f32/n:32/"
      "m|sort/radix|pipelined",
      "--benchmark_dry_run"};
  std::mt19937 random(1);
  for (const char* call : {"build", "launch", "read"}) {
    const Unstable counter{"crash", call, 0};
    const JsonRun sound = run_for_json(flags, counter.settings());
    ASSERT_EQ(sound.status, 0);
    for (const char* how : {"crash", "exit", "lose_context"}) {
      // How often a case is run depends on its speed, so a late call may not come again.
      for (int at = 1 + static_cast<int>(random() % counter.calls_made());; at /= 2) {
        ASSERT_GT(at, 0) << "the driver never gave way in " << call;
        const Unstable driver{how, call, at};
        const JsonRun run = run_for_json(flags, driver.settings());
        if (driver.calls_made() < at) continue;
        SCOPED_TRACE(driver.how + " in " + driver.in + " " + std::to_string(at));
        EXPECT_FALSE(only_failure(run, sound.rows.size()).empty());
        break;
      }
    }
  }
}

TEST(Worker, WithAnIllegalAddressCostsThatCaseOnEachBackEnd) {
  const Finished run =
      Process({ODD_WORKLOADS, "--benchmark_filter=address", "--benchmark_format=json"}).wait();
  EXPECT_EQ(run.status, 1);
  const Json rows = Json::parse(run.out)["benchmarks"];
  ASSERT_GE(rows.size(), 3U);
  for (const Json& row : rows)
    EXPECT_EQ(row.contains("error_occurred"), contains(row["name"], "illegal")) << row;
}

TEST(Worker, ThatCannotBeReplacedIsSaidOnceAndItsCasesAreNotRun) {
  const Unstable driver{"crash", "launch"};
  const Finished run = run_assay({three_cases, "--benchmark_out=" + driver.folder / "r.json"},
                                 driver.settings() + Words{"UNSTABLE_FOR_GOOD=1"});
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(occurrences(run.err, ") could not be opened again: "), 1U) << run.err;
  EXPECT_CONTAINS(run.out, "0 measured, 0 skipped, 1 failed");
  EXPECT_CONTAINS(run.out, "incomplete, 2 not run");
  const Json file = file_of(driver.folder);
  EXPECT_EQ(file["context"]["assay_status"], "incomplete");
  ASSERT_EQ(file["benchmarks"].size(), 3U);
  EXPECT_CONTAINS(file["benchmarks"][2]["skip_message"], "not run");
}

TEST(Worker, DoesNotOutliveAKilledSupervisor) {
  const Unstable driver{"hang", "launch"};
  Process process({"sh", "-c", "exec \"$@\" 2>\"$0\"", driver.folder / "err", ASSAY_PROGRAM,
                   "--device=opencl", "--size=tiny", only_triad},
                  driver.settings());
  const auto becomes_true = [](const auto& condition) {
    for (int tick = 0; tick < 6000 && !condition(); ++tick) usleep(10'000);
    return condition();
  };
  const std::regex last_words("giving way in process ([0-9]+)\n");
  std::string said;
  std::smatch found;
  ASSERT_TRUE(becomes_true([&] {
    said = read_file(driver.folder / "err");
    return std::regex_search(said, found, last_words);
  }));
  const std::string state = "/proc/" + found.str(1) + "/stat";
  EXPECT_CONTAINS(read_file(state), "(assay-worker)");
  process.signal(SIGKILL);
  process.wait();
  EXPECT_TRUE(
      becomes_true([&] { return read_file(state).empty() || contains(read_file(state), ") Z "); }));
}

TEST(Worker, IsNotUsedWithInProcess) {
  const Unstable driver{"crash", "launch"};
  EXPECT_EQ(run_assay({only_triad, "--in-process"}, driver.settings()).status, 128 + SIGSEGV);
  EXPECT_EQ(run_assay({only_triad, "--in-process"}).status, 0);
}

TEST(Worker, GivesItsOwnCpuTime) {
  const Json row =
      run_for_json({"--benchmark_filter=compile/cached/kernel:short", "--benchmark_min_time=3x"})
          .rows.at(0);
  EXPECT_GT(row["cpu_time"], 0.05 * row["real_time"].get<double>());
  EXPECT_FALSE(row.contains("worker_cpu_time"));
}

TEST(EarlierFile, NeverPassesForThatOfARunWhoseDriverFailsAtTheStart) {
  for (const char* call : {"listing", "open"}) {
    const Unstable driver{"crash", call};
    write_file(driver.folder / "r.json", "earlier");
    const Finished run =
        run_assay({"--benchmark_out=" + driver.folder / "r.json"}, driver.settings());
    EXPECT_EQ(run.status, 2);
    EXPECT_CONTAINS(run.err, "crashed with signal 11");
    EXPECT_EQ(file_of(driver.folder)["context"]["assay_status"], "incomplete");
  }
  for (const int signal : {SIGTERM, SIGKILL}) {
    const Unstable driver{"hang", "listing"};
    write_file(driver.folder / "r.json", "earlier");
    Process process(assay_command({"--benchmark_out=" + driver.folder / "r.json"}),
                    driver.settings());
    ASSERT_TRUE(process.wait_until_it_says("giving way"));
    process.signal(signal);
    process.wait();
    const std::string left = read_file(driver.folder / "r.json");
    EXPECT_TRUE(signal == SIGKILL ? left.empty() : contains(left, "stopped by SIGTERM")) << left;
  }
}

TEST(InterruptedRun, KeepsFinishedRepetitionsAndWhatTheStabilityTestHasChecked) {
  for (const int signal : {SIGINT, SIGKILL}) {
    for (const Words& flags :
         {Words{three_cases, "--benchmark_repetitions=100000",
                "--benchmark_enable_random_interleaving"},
          Words{"--stress=10m", "--stress-memory=0.001", "--benchmark_filter=stability/fft"}}) {
      const ScratchFolder folder;
      Process process(assay_command(flags + Words{"--benchmark_out=" + folder / "r.json"}));
      const std::size_t cases = flags[0] == three_cases ? 3 : 1;
      for (int tick = 0; tick < 3000 && occurrences(read_file(folder / "r.json"),
                                                    "\"repetition_index\": 0") < cases;
           ++tick)
        usleep(20'000);
      process.signal(signal);
      EXPECT_EQ(process.wait().status, 128 + signal);
      const Json file = file_of(folder);
      EXPECT_EQ(file["context"]["assay_status"], "incomplete");
      ASSERT_GE(file["benchmarks"].size(), cases);
      for (const Json& row : file["benchmarks"])
        EXPECT_GT(row[cases == 3 ? "bytes_per_second" : "checked_bytes"], 0) << row;
    }
  }
}

TEST(InterruptedRun, KeepsAFailureThatIsKnownAmongShuffledRepetitions) {
  const ScratchFolder folder;
  Process process(assay_command({"--benchmark_filter=stream/(memcpy|triad)/f32",
                                 "--benchmark_repetitions=100000", "--benchmark_format=json",
                                 "--benchmark_enable_random_interleaving"}),
                  with_fault("drop_last_groups"));
  ASSERT_TRUE(process.wait_until_it_says("wrong answer"));
  process.signal(SIGINT);
  EXPECT_EQ(Json::parse(process.wait().out)["benchmarks"][0]["error_occurred"], true);
}

TEST(Variables, OfGoogleBenchmarkCannotSkipACheck) {
  for (const char* variable : {"BENCHMARK_MIN_TIME=3x", "BENCHMARK_DRY_RUN=true"}) {
    const Words flags{only_triad, "--benchmark_min_time=0.02", "--benchmark_dry_run=false"};
    const Json row = run_for_json(flags, {variable}).rows.at(0);
    EXPECT_GE(row["real_time"].get<double>() * row["iterations"].get<double>(), 0.0199e9)
        << variable;
    EXPECT_CONTAINS(run_assay(flags, with_fault("drop_last_groups") + Words{variable}).out,
                    "wrong answer");
  }
}

}  // namespace assay::test::workers
