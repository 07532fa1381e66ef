// The truly parallel workloads, contention and the stability test, on the OpenCL device.
#include <csignal>

#include "tests/mpi/job.hpp"

namespace assay::test::mpi_workloads {

const Words assay_mpi{ASSAY_MPI_PROGRAM, "--device=opencl", "--size=tiny"};
const Words short_stress{"--stress=0.3", "--stress-memory=0.02%",
                         "--benchmark_filter=stability/fft"};

Words harmed(const char* driver, const std::string& fault) {
  return {std::string("LD_PRELOAD=") + driver, "ASSAY_FAULT=" + fault};
}

/// Three ranks, of which the middle one has these settings.
Job run_with_bad_rank(const Words& settings, const Words& flags) {
  return run_job({assay_mpi + flags, settings + assay_mpi + flags, assay_mpi + flags});
}

TEST(Job, ReadsAFileOnEveryRankAndRefusesOneThatDiffers) {
  const ScratchFolder folder;
  const auto rank_with = [&](const std::string& place, const std::string& entry) {
    write_file(folder / place + "/m.mtx",
               "%%MatrixMarket matrix coordinate pattern general\n2 2 1\n" + entry);
    return assay_mpi + Words{"--benchmark_filter=spmv/csr/f32|bfs/hybrid",
                             "--axis=matrix=" + folder / place + "/m.mtx"};
  };
  const Job alike = run_job({rank_with("a", "1 2"), rank_with("b", "1 2")});
  EXPECT_EQ(alike.status, 0) << alike.out << alike.err;
  EXPECT_EQ(alike.row("bfs/hybrid/matrix:m/").at("input_hash"), alike.row("spmv").at("input_hash"));
  const Job unlike = run_job({rank_with("a", "1 2"), rank_with("b", "2 1")});
  EXPECT_EQ(unlike.status, 2);
  EXPECT_CONTAINS(unlike.err, on_this_host(1));
  EXPECT_CONTAINS(unlike.err, "b/m.mtx: it differs from rank 0's file");
}

TEST(ClusterCases, KeepTheirNames) {
  const Finished listed = Process(mpirun({{ASSAY_MPI_PROGRAM, "--device=opencl", "--size=large",
                                           "--benchmark_list_tests"}}))
                              .wait();
  for (const char* name :
       {"mpi_stencil2d/overlapped/f32/n:16384", "mpi_stencil2d/overlapped/f64/n:16384",
        "mpi_reduction/allreduce/f32/n:268435456", "mpi_reduction/allreduce/f64/n:134217728",
        "mpi_scan/exscan/f32/n:268435456", "mpi_scan/exscan/f64/n:134217728",
        "contention/download/bytes:268435456/message:8",
        "contention/download/bytes:268435456/message:1024",
        "contention/download/bytes:268435456/message:16384",
        "contention/latency/bytes:268435456/message:8",
        "contention/latency/bytes:268435456/message:1024",
        "contention/latency/bytes:268435456/message:16384",
        "contention/devices_flops/f32/n:8388608/steps:2048",
        "contention/devices_memory/f32/n:268435456", "contention/devices_download/bytes:268435456",
        "contention/devices_readback/bytes:268435456"}) {
    EXPECT_CONTAINS(listed.out, std::string("opencl/") + name + "/manual_time\n");
  }
}

// No --device, so that on a GPU both back ends run, as in a user's first job.
TEST(EveryCase, RunsOnAllRanks) {
  const Job job =
      run_job(std::vector(2, Words{ASSAY_MPI_PROGRAM, "--size=tiny", "--benchmark_dry_run"}));
  EXPECT_EQ(job.status, 0) << job.out << job.err;
  EXPECT_EQ(job.context().at("assay_status"), "complete");
  EXPECT_CONTAINS(job.out, " x memcpy");
  for (const Json& row : job.rows()) {
    if (row.contains("skipped")) continue;
    EXPECT_EQ(row.at("rank_times").size(), 2U) << row;
    if (!contains(row.at("name"), "/stream/triad/")) continue;
    EXPECT_GE(row.at("wall_time"), 0.9 * row.at("max_time").get<double>() - 20e3) << row;
    if (!contains(row.value("label", ""), "ranks share a device")) continue;
    const double both = 2e9 * row.at("bytes").get<double>() / row.at("wall_time").get<double>();
    EXPECT_NEAR(row.at("aggregate_bytes_per_second"), both, 1e-9 * both) << row;
  }
}

class TrulyParallel : public testing::TestWithParam<int> {};

// Each rank holds its part against the answer that one process computes from the whole input.
TEST_P(TrulyParallel, IsRightAtAwkwardSizes) {
  const Job job = run_job(std::vector(
      GetParam(), assay_mpi + Words{"--benchmark_filter=^opencl/mpi_", "--axis=n=1,3,67",
                                    "--axis=steps=1,4", "--benchmark_min_time=2x"}));
  EXPECT_EQ(job.status, 0) << job.out << job.err;
  ASSERT_EQ(job.rows().size(), 2U * 3 * (2 + 1 + 1));
  for (const Json& row : job.rows()) {
    SCOPED_TRACE(row.dump());
    EXPECT_EQ(row.at("rank_times").size(), static_cast<std::size_t>(GetParam()));
    EXPECT_GT(row.at("kernel_time"), 0);
    const bool is_local = GetParam() == 1 && contains(row.at("name"), "stencil");
    EXPECT_EQ(row.at("transfer_time") == 0, is_local);
    EXPECT_EQ(row.at("mpi_time") == 0, is_local);
  }
}

INSTANTIATE_TEST_SUITE_P(Mpi, TrulyParallel, testing::Values(1, 3, 6),
                         testing::PrintToStringParamName());

TEST(TrulyParallelFault, OfOneDeviceIsBlamedOnItsRankAlone) {
  const Job job = run_with_bad_rank(harmed(FAULTY_DRIVER, "drop_last_groups"),
                                    {"--benchmark_filter=/mpi_.*f32", "--benchmark_dry_run"});
  EXPECT_EQ(job.status, 1);
  ASSERT_EQ(job.rows().size(), 3U);
  for (const Json& row : job.rows()) {
    EXPECT_EQ(ranks_in(row.at("failed_ranks")), std::vector{1}) << row;
    EXPECT_CONTAINS(row.at("error_message"), "wrong answer");
  }
}

TEST(TrulyParallelFault, InTheHaloIsNoticed) {
  const Job job = run_with_bad_rank(harmed(AILING_DRIVER, "skip_unpack_border"),
                                    {"--benchmark_filter=mpi_stencil.*f32", "--benchmark_dry_run"});
  EXPECT_EQ(ranks_in(job.row("stencil").at("failed_ranks")), std::vector{1});
  EXPECT_CONTAINS(job.out, "near its edge");
}

TEST(TrulyParallelFault, BetweenMessagesLosesOnlyThatCase) {
  const Job job = run_with_bad_rank(harmed(AILING_DRIVER, "fail_pack_edges"),
                                    {"--benchmark_filter=/mpi_.*f32"});
  EXPECT_EQ(job.status, 1);
  EXPECT_EQ(ranks_in(job.row("stencil").at("failed_ranks")), std::vector{1});
  EXPECT_GT(job.row("mpi_scan").at("real_time"), 0);
}

TEST(Contention, GivesEachActivitysPenalty) {
  const Job job = run_job(
      std::vector(4, assay_mpi + Words{"--benchmark_filter=contention", "--axis=message=0,1000",
                                       "--benchmark_min_time=2x"}));
  EXPECT_EQ(job.status, 0) << job.out << job.err;
  ASSERT_EQ(job.rows().size(), 8U);
  for (const Json& row : job.rows()) {
    const double alone = row.at("alone_time");
    const double together = row.at("together_time");
    EXPECT_GT(alone, 0);
    EXPECT_NEAR(row.at("penalty"), 1 - alone / together, 1e-9);
  }
  const Json& downloads = job.row("/download/").at("rank_times");
  EXPECT_EQ(std::count(downloads.begin(), downloads.end(), nullptr), 3);
  const Json& pair = job.row("/latency/");
  const Json time = pair.at("max_time");
  EXPECT_EQ(pair.at("rank_times"), Json({nullptr, time, time, nullptr}));
  EXPECT_NEAR(time, pair.at("together_time"), 1);
}

TEST(Contention, SaysHowManyRanksItNeeds) {
  const Job job = run_job({assay_mpi + Words{"--benchmark_filter=contention"}});
  EXPECT_EQ(job.status, 0);
  EXPECT_CONTAINS(job.row("/latency/").at("skip_message"), "needs 3 ranks");
  EXPECT_CONTAINS(job.row("/devices_flops/").at("skip_message"), "needs 2 ranks");
}

TEST(Stability, ReportsOneFlippedBitAgainstItsRank) {
  const Job job = run_with_bad_rank(harmed(AILING_DRIVER, "flip_one_bit"), short_stress);
  EXPECT_EQ(job.status, 1);
  const Json& row = job.row("stability");
  EXPECT_EQ(row.at("rank_errors"), Json({0, 1, 0}));
  EXPECT_EQ(row.at("errors"), 1);
  EXPECT_EQ(ranks_in(row.at("failed_ranks")), std::vector{1});
  EXPECT_CONTAINS(row.at("error_message"), on_this_host(1) + " (");
  for (const Json& bytes : row.at("rank_checked_bytes")) EXPECT_GT(bytes, 0);
}

TEST(Stability, NamesTheBadRankEvenIfItIsInterrupted) {
  const ScratchFolder folder;
  const Words rank =
      assay_mpi + Words{"--stress=3m", "--benchmark_filter=stability/fft", "--stress-memory=0.02%",
                        "--benchmark_out=" + folder / "out"};
  Process process(mpirun({rank, harmed(AILING_DRIVER, "flip_one_bit") + rank}));
  ASSERT_TRUE(process.wait_until_it_says("1 error, "));
  while (!contains(read_file(folder / "out"), "error_occurred")) usleep(10'000);
  process.signal(SIGTERM);
  const Job job = finish_job(process, folder / "out");
  EXPECT_EQ(ranks_in(job.row("stability").at("failed_ranks")), std::vector{1});
}

TEST(Stability, GoesOnWithoutADeviceThatCannotAllocate) {
  const Job job = run_with_bad_rank(harmed(FAULTY_DRIVER, "fail_allocation"), short_stress);
  EXPECT_EQ(job.status, 1);
  const Json& row = job.row("stability");
  EXPECT_EQ(ranks_in(row.at("failed_ranks")), std::vector{1});
  EXPECT_EQ(row.at("rank_checked_bytes")[1], 0);
  EXPECT_GT(row.at("rank_checked_bytes")[2], 0);
}

Job stress_alone(const Words& settings, const Words& flags = {}) {
  const ScratchFolder folder;
  Process process(Words{ASSAY_PROGRAM, "--device=opencl", "--benchmark_out=" + folder / "out"} +
                      short_stress + flags,
                  settings);
  return finish_job(process, folder / "out");
}

TEST(Stability, CoversTheShareOfMemoryThatItIsGiven) {
  const Job job = stress_alone({}, {"--tune=block_kib=1024"});
  EXPECT_EQ(job.status, 0) << job.out;
  ASSERT_EQ(job.rows().size(), 1U);
  const Json& row = job.row("opencl/stability/fft/f32");
  EXPECT_EQ(row.at("errors"), 0);
  EXPECT_GE(row.at("real_time"), 0.3e9);
  EXPECT_GE(row.at("checked_bytes"), 2 * row.at("covered_bytes").get<double>());
  if (!row.contains("warning")) {  // a busy machine may not get round in the time
    EXPECT_NEAR(row.at("covered_share"), 2e-4, 2e-5);
  }
  EXPECT_CONTAINS(job.err, "0 errors");
}

TEST(Stability, CatchesWhatLeavesTheHalvesEqual) {
  for (const char* fault : {"flip_in_both_halves", "skip_fft", "skip_compare_halves", "fail_fft"}) {
    const Job job = stress_alone(harmed(AILING_DRIVER, fault));
    EXPECT_EQ(job.status, 1) << fault;
    EXPECT_EQ(job.row("stability").at("error_occurred"), true) << fault;
  }
}

TEST(Stability, FailsWhenItChecksNothing) {
  const Job job = stress_alone({}, {"--stress-memory=0.00000001"});
  EXPECT_EQ(job.status, 3);
  EXPECT_EQ(job.row("stability").at("checked_bytes"), 0);
}

TEST(Stability, RunsOnlyUnderItsFlag) {
  const Finished finished = Process({ASSAY_PROGRAM, "--benchmark_filter=stability"}).wait();
  EXPECT_EQ(finished.status, 2);
  EXPECT_CONTAINS(finished.err, "--stress=DURATION");
}

}  // namespace assay::test::mpi_workloads
