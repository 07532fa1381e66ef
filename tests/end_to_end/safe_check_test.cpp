// --health does no harm, always ends, and blames the right party.
#include <gmock/gmock.h>

#include <csignal>
#include <thread>

#include "fixtures/workload/parallel.hpp"
#include "tests/end_to_end/mock_host.hpp"

namespace assay::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const Words brief_check{"--health", "--benchmark_filter=triad", "--timeout=200"};

void expect_verdict(const Finished& finished, int status, const std::string& words) {
  EXPECT_EQ(finished.status, status) << finished.out << finished.err;
  EXPECT_CONTAINS(last_line_of(finished.out), words);
}

// The devices of a real GPU are not the CPU that these tests disguise.
class SafeCheck : public testing::Test {
  void SetUp() override {
    if (std::filesystem::exists("/dev/nvidiactl")) GTEST_SKIP() << "the host has a real card";
  }
};

TEST_F(SafeCheck, ABusyCardIsReadAndNotTouched) {
  const MockHost host(2);
  const Finished finished = host.run(brief_check, "1:processes=1");
  EXPECT_EQ(finished.status, 3);
  EXPECT_CONTAINS(finished.out, "0000:02:00.0)\n    another program");
  EXPECT_THAT(host.touched(), ElementsAre("1"));
  expect_verdict(host.run(brief_check, "processes=1 1:pending=1 rows=1"), 1,
                 "0000:02:00.0: a memory row is waiting");
}

TEST_F(SafeCheck, ACardIsLeftWhenAProgramComes) {
  const Finished finished = MockHost().run({"--health", "--timeout=200"}, "processes=0>2");
  expect_verdict(finished, 3, "another program");
  EXPECT_CONTAINS(finished.out, "1 measured");
}

TEST_F(SafeCheck, ABusyCardInExclusiveModeIsNotAbsent) {
  expect_verdict(MockHost().run(brief_check, "", {"IMPOSTOR=nvidia", "IMPOSTOR_TAKEN=1"}), 3,
                 "another program");
}

TEST_F(SafeCheck, APassiveCheckOnlyReads) {
  const MockHost host(3);
  expect_verdict(host.run({"--health=passive"}, "1:processes=1"), 0, "3 devices (Mock card) read");
  expect_verdict(host.run({"--health=passive"}, "2:field_230=1"), 1,
                 "0000:03:00.0 mock-2: the driver asks for it to be reset");
  expect_verdict(host.run({"--health=passive"}, "uncorrected="), 3, "unknown: ");
  expect_verdict(host.run({"--health=passive", "--expect-devices=4"}), 1, "4 expected, 3 found");
  expect_verdict(host.run({"--health=passive"}, "0:handle=4"), 0, "2 devices");
  EXPECT_THAT(host.touched(), IsEmpty());
}

TEST_F(SafeCheck, StrictMakesAWarningAFault) {
  const MockHost host;
  expect_verdict(host.run({"--health=passive"}, "ecc=0 default_ecc=1"), 0, "1 warning");
  expect_verdict(host.run({"--health=passive", "--strict"}, "ecc=0 default_ecc=1"), 1,
                 "ECC is off");
  expect_verdict(host.run({"--health=passive", "--strict"}, "ecc=0 default_ecc=0"), 0, "no fault");
}

TEST_F(SafeCheck, ACardThatHangsIsNamedAndTheOthersAreJudged) {
  const MockHost host(2);
  const Words two_probes{"--health", "--benchmark_filter=triad|fma/f32"};
  host.run(two_probes + Words{"--timeout=200"});  // fills the driver's cache
  for (const auto& [nvml, driver] :
       {std::pair("1:uncorrected=hang", "IMPOSTOR_HANGS="), {"", "IMPOSTOR_HANGS=2"}}) {
    const Finished finished = host.run(two_probes + Words{"--timeout=16"}, nvml, {driver});
    expect_verdict(finished, 1, "0000:02:00.0: ");
    EXPECT_FALSE(contains(finished.out, "0 measured")) << finished.out;
  }
}

TEST_F(SafeCheck, ADriverThatHangsIsNamed) {
  const MockHost host(2);
  const Words passive{"--health=passive", "--timeout=4"};
  expect_verdict(host.run(passive, "start=hang"), 1, "NVIDIA's driver: it does not answer");
  expect_verdict(host.run(passive, "1:handle=hang"), 1, "NVIDIA's card 1: it does not answer");
}

TEST_F(SafeCheck, ACardThatNoBackEndListsIsUnhealthy) {
  expect_verdict(MockHost().run(brief_check, "cards=2"), 1, "mock-1: no back end can use it");
  const Finished of_a_job = MockHost().run(brief_check, "cards=2", {"CUDA_VISIBLE_DEVICES=0"});
  EXPECT_NE(of_a_job.status, 1) << of_a_job.out;
}

TEST_F(SafeCheck, ACpuStandsInForNoGpu) {
  expect_verdict(Process({ASSAY_PROGRAM, "--health"}).wait(), 3, "no GPU was found");
  expect_verdict(Process({ASSAY_PROGRAM, "--health", "--expect-devices=1"}).wait(), 1, "unhealthy");
  expect_verdict(
      Process({ASSAY_PROGRAM, "--health", "--device=opencl", "--expect-devices=1"}).wait(), 1,
      "unhealthy");
}

TEST_F(SafeCheck, KeepsWhatItCompiledAndDistrustsADamagedFile) {
  if (usable_cores() < 2) GTEST_SKIP() << "nothing is compiled ahead on one core";
  const MockHost host;
  const Words check{"--health", "--timeout=200", "--stress-memory=0.0001"};
  host.run(check);
  const std::filesystem::path kept =
      std::filesystem::directory_iterator(host.folder / "assay")->path();
  const auto contexts_after = [&] {
    std::filesystem::remove(host.folder / "contexts");
    EXPECT_CONTAINS(host.run(check).out, " 0 failed");
    return std::ranges::count(read_file(host.folder / "contexts"), '\n');
  };
  EXPECT_EQ(contexts_after(), 1) << "no builder is started";
  write_file(kept, read_file(kept) + "x");
  EXPECT_GT(contexts_after(), 1);
}

TEST_F(SafeCheck, TheReportOfACardHasItsEvidenceUnlessItIsAnonymous) {
  const MockHost host;
  host.run({"--health=passive", "--benchmark_out=" + host.folder / "card.json"}, "rows=7");
  const Words report{COMPARE_PROGRAM, "report", host.folder / "card.json", "-o",
                     host.folder / "card.html"};
  Process(report).wait();
  for (const char* part : {"1654321000", "96.00.74.00.01", "remapped_rows"})
    EXPECT_TRUE(contains(read_file(host.folder / "card.html"), part)) << part;
  Process(report + Words{"--anonymise"}).wait();
  EXPECT_FALSE(contains(read_file(host.folder / "card.html"), "1654321000"));
}

TEST_F(SafeCheck, TheLinksCarryCheckedTraffic) {
  const Finished finished = MockHost(10).run(
      {"--health", "--benchmark_filter=peer", "--timeout=300", "--benchmark_format=json"});
  const Json rows = Json::parse(finished.out).at("benchmarks");
  ASSERT_EQ(rows.size(), 1U) << finished.err;
  EXPECT_EQ(rows[0].at("label"), "10 devices") << rows[0];
  EXPECT_FALSE(rows[0].contains("error_occurred"));
}

TEST_F(SafeCheck, ALinkThatLosesDataIsNamed) {
  const Finished finished =
      MockHost(2).run({"--health", "--benchmark_filter=peer", "--timeout=300"}, "",
                      {std::string("LD_PRELOAD=") + IMPOSTOR_DRIVER + ":" + FAULTY_DRIVER,
                       "ASSAY_FAULT=shorten_copies"});
  expect_verdict(finished, 1, "unhealthy: ");
  EXPECT_CONTAINS(finished.out, "0000:02:00.0");
}

TEST_F(SafeCheck, ACaseThatIsOnlySlowHasNotHung) {
  const Finished finished = run_assay({"--health", "--timeout=6", "--benchmark_filter=fma/f32",
                                       "--axis=n=8Mi", "--axis=steps=65536"});
  expect_verdict(finished, 3, "raise --timeout");
}

struct Trouble {
  std::string name, shell, words;
};

class HostTrouble : public testing::TestWithParam<Trouble> {};

TEST_P(HostTrouble, IsNeverTheCardsFault) {
  if (std::filesystem::exists("/dev/nvidiactl")) GTEST_SKIP() << "the limits are those of PoCL";
#ifdef __SANITIZE_ADDRESS__
  if (GetParam().name.starts_with("few_")) GTEST_SKIP() << "the sanitizers need more themselves";
#endif
  const std::string command =
      std::string(ASSAY_PROGRAM) +
      " --health --device=opencl:0 --size=tiny --benchmark_filter=triad --timeout=100";
  const Finished finished =
      Process({"bash", "-c", replaced(GetParam().shell, "ASSAY", command)}).wait();
  EXPECT_EQ(finished.status, 3) << finished.out << finished.err;
  EXPECT_CONTAINS(finished.out + finished.err, GetParam().words);
}

INSTANTIATE_TEST_SUITE_P(
    , HostTrouble,
    testing::Values(
        Trouble{"read_only_cache", "POCL_CACHE_DIR=/proc/cache ASSAY",
                "cannot be kept in /proc/cache"},
        Trouble{"no_home", "env -u POCL_CACHE_DIR -u XDG_CACHE_HOME HOME=/proc/nobody ASSAY",
                "cannot be kept in /proc/nobody"},
        Trouble{"full_cache",
                "ulimit -f 1; POCL_CACHE_DIR=$(mktemp -d) ASSAY 2>&1 | cat; exit ${PIPESTATUS[0]}",
                "cannot be kept in"},
        Trouble{"few_addresses", "ulimit -v 1300000; ASSAY --axis=n=96Mi", "ulimit -v"},
        Trouble{"few_files", "ulimit -n 8; ASSAY", "ulimit -n"},
        Trouble{"closed_output", "ASSAY <&- >&-", "cannot write to standard output"},
        Trouble{"full_disk", "ASSAY --benchmark_out=/dev/full", "No space left"}),
    [](const auto& one) { return one.param.name; });

TEST(HostTroubles, AWorkerThatIsKilledForMemory) {
  const Finished finished = run_assay(brief_check, with_fault("killed"));
  expect_verdict(finished, 3, "the host may have run out of memory");
}

TEST(HostTroubles, SuspendedTimeIsNoBurnIn) {
  const ScratchFolder folder;
  const Words flags{"--stress-memory=0.0001", "--benchmark_filter=stability/fft"};
  run_assay(flags + Words{"--stress=1ms"});  // fills the driver's cache
  Process burn_in(assay_command(
      flags + Words{"--stress=4s", "--timeout=7", "--benchmark_out=" + folder / "run.json"}));
  ASSERT_TRUE(burn_in.wait_until_it_says(" of 4 s: "));
  burn_in.signal(SIGSTOP);
  std::this_thread::sleep_for(std::chrono::seconds(10));
  burn_in.signal(SIGCONT);
  expect_verdict(burn_in.wait(), 3, "the run was suspended for ");
  const Json row = Json::parse(read_file(folder / "run.json")).at("benchmarks").at(0);
  EXPECT_FALSE(row.contains("error_occurred")) << row;
  EXPECT_LT(row.at("real_time"), 9.9e9) << row;
}

}  // namespace
}  // namespace assay::test
