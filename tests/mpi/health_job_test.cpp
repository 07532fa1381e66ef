// assay-mpi --health, and the probes that --stress borrows from it.
#include "tests/mpi/job.hpp"

namespace assay::test::health_job {

TEST(HealthJob, NamesTheRankWithoutADeviceAndTheOneThatIsWrong) {
  const Words rank{ASSAY_MPI_PROGRAM, "--health", "--timeout=300", "--size=tiny",
                   "--benchmark_filter=triad"};
  const Words good = rank + Words{"--device=opencl"};
  const Job sound = run_job({good, good});
  EXPECT_EQ(sound.status, 3) << "a tiny case is no basis for speed\n" << sound.out;

  const Job job =
      run_job({good, with_fault("drop_last_groups") + good, rank + Words{"--device=no-such-card"}});
  EXPECT_EQ(job.status, 1);
  EXPECT_EQ(job.context().at("assay_health"), "unhealthy");
  EXPECT_CONTAINS(job.out, "failed on " + host_name());
  EXPECT_CONTAINS(job.out, "\nunhealthy: " + host_name() + ": " + on_this_host(2));
}

TEST(BurnInJob, ProbesEveryRankFirst) {
  const Words rank{
      ASSAY_MPI_PROGRAM, "--stress=0.1s",          "--size=tiny",
      "--device=opencl", "--stress-memory=0.0001", "--benchmark_filter=stability/fft|triad"};
  const Job job = run_job({rank, rank});
  ASSERT_EQ(job.rows().size(), 2U);
  EXPECT_EQ(job.rows()[0].at("role"), "ceiling");
  EXPECT_EQ(job.rows()[0].at("rank_times").size(), 2U);
  EXPECT_EQ(job.rows()[1].at("rank_errors"), Json::array({0, 0}));
}

}  // namespace assay::test::health_job
