// assay-mpi --health, and the probes that --stress borrows from it.
#include "tests/mpi/job.hpp"

namespace assay::test::health_job {

TEST(HealthJob, NamesTheRankWithoutADeviceAndTheOneThatIsWrong) {
  const Words rank{ASSAY_MPI_PROGRAM, "--health", "--size=tiny", "--benchmark_filter=triad"};
  const Words good = rank + Words{"--device=opencl"};
  const Job sound = run_job({good, good});
  const bool is_shared = contains(sound.out, "another program");  // the other tests, on a GPU
  EXPECT_EQ(sound.status, is_shared ? 3 : 0) << sound.out;

  const Job job =
      run_job({good, with_fault("drop_last_groups") + good, rank + Words{"--device=no-such-card"}});
  EXPECT_EQ(job.status, 1);
  EXPECT_EQ(job.context().at("assay_health"), "unhealthy");
  EXPECT_CONTAINS(job.out, "failed on " + host_name());
  EXPECT_CONTAINS(job.out, "\nunhealthy: " + host_name() + ": " + on_this_host(2));
}

TEST(BurnInJob, HasProbesOnlyIfEveryRankWouldRunThem) {
  const Words plain{
      ASSAY_MPI_PROGRAM, "--stress=0.1s",          "--size=tiny",
      "--device=opencl", "--stress-memory=0.0001", "--benchmark_filter=stability/fft|triad"};
  const Words probing = plain + Words{"--expect=" SOURCE_ROOT "/results/nvidia-h200.json"};
  const Job alike = run_job({probing, probing});
  EXPECT_EQ(alike.rows().size(), 1U);
  EXPECT_EQ(alike.file.at("probes").at(0).at("rank_times").size(), 2U);
  const Job unlike = run_job({probing, plain});
  EXPECT_EQ(unlike.status, 0) << unlike.err;
  EXPECT_FALSE(unlike.file.contains("probes"));
}

}  // namespace assay::test::health_job
