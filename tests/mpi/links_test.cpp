// `network` and `collective` on this host, and whom `network` pairs on more hosts than a test has.
#include <set>

#include "benchmarks/mpi/schedule.hpp"
#include "tests/mpi/job.hpp"

namespace assay::test::mpi_links {

using Ends = std::set<std::pair<int, int>>;

const Words linked{ASSAY_MPI_PROGRAM, "--device=opencl", "--size=tiny", "--benchmark_min_time=1x"};

Ends ends_of(const Json& links) {
  Ends ends;
  for (const Json& link : links) ends.emplace(link.at("from"), link.at("to"));
  return ends;
}

TEST(NetworkAndCollectives, TimeEveryPairAndGiveBusBandwidth) {
  const Job job =
      run_job(std::vector(3, linked + Words{"--benchmark_filter=network|collective",
                                            "--axis=bytes=1,4100", "--axis=messages=3"}));
  EXPECT_EQ(job.status, 0) << job.out << job.err;
  ASSERT_EQ(job.rows().size(), 2U * (2 + 5));
  for (const char* name : {"bandwidth/bytes:4100", "latency/bytes:1"}) {
    const Json& row = job.row(name);
    EXPECT_EQ(ends_of(row.at("links")), (Ends{{0, 1}, {0, 2}, {1, 0}, {1, 2}, {2, 0}, {2, 1}}));
    for (const Json& link : row.at("links")) EXPECT_GT(link.at("time"), 0);
    EXPECT_CONTAINS(row.at("label"), "host buffers; one host");
  }
  // A split array is a whole number of floats for each rank.
  for (const auto& [name, bytes, factor] : {std::tuple("allreduce", 4100, 4.0 / 3),
                                            {"allgather", 4092, 2.0 / 3},
                                            {"reduce_scatter", 4092, 2.0 / 3},
                                            {"alltoall", 4092, 2.0 / 3},
                                            {"broadcast", 4100, 1}}) {
    const Json& row = job.row(std::string("mpi_") + name + "/bytes:4100");
    const double rate = factor * bytes * 1e9 / row.at("real_time").get<double>();
    EXPECT_NEAR(row.at("bus_bytes_per_second"), rate, 1e-6 * rate) << name;
  }
}

TEST(NetworkAndCollectives, NameTheSenderAndReceiverOfAWrongByte) {
  const Words rank = linked + Words{"--benchmark_filter=bandwidth|mpi_all(gather|reduce)"};
  const Job job =
      run_job({rank, Words{"LD_PRELOAD=" GARBLING_NETWORK, "GARBLE_TO=2"} + rank, rank});
  EXPECT_EQ(job.status, 1);
  EXPECT_EQ(ends_of(job.row("bandwidth").at("failed_links")), (Ends{{1, 2}}));
  EXPECT_CONTAINS(job.out, "wrong answer from " + on_this_host(1) + " to " + on_this_host(2) +
                               ": byte 8194 of message 0 is ");
  EXPECT_EQ(ends_of(job.row("allgather").at("failed_links")), (Ends{{1, 0}, {1, 2}}));
  EXPECT_FALSE(job.row("allreduce").contains("failed_links")) << "a sum has no one sender";
  for (const Json& row : job.rows()) {
    EXPECT_EQ(row.at("error_occurred"), true);
    EXPECT_FALSE(row.contains("failed_ranks")) << "the receiver is not at fault";
  }
}

TEST(NetworkAndCollectives, RunThroughNccl) {
  const Words program{ASSAY_MPI_PROGRAM, "--device=cuda", "--size=tiny",
                      "--benchmark_filter=nccl_"};
  if (Process(mpirun({program + Words{"--benchmark_list_tests"}})).wait().status != 0)
    GTEST_SKIP() << "needs an NVIDIA GPU and NCCL";
  const Job job = run_job(std::vector(2, Words{"NCCL_SOCKET_IFNAME=lo", "NCCL_IB_DISABLE=1"} +
                                             program + Words{"--benchmark_min_time=1x"}));
  EXPECT_EQ(job.status, 0) << job.out << job.err;
  ASSERT_EQ(job.rows().size(), 5U);
  for (const Json& row : job.rows()) EXPECT_GT(row.at("bus_bytes_per_second"), 0);
}

mpi::Schedule schedule_of(int hosts, int each) {
  std::vector<mpi::Location> locations(static_cast<std::size_t>(hosts) * each);
  for (int rank = 0; rank < hosts * each; ++rank) locations[rank] = {rank / each * each, rank, 1};
  return {locations, 16};
}

/// Also checks that pairs agree, cross hosts and have both hosts to themselves.
Links links_of(const std::vector<mpi::Pairing>& pairings, std::size_t each) {
  Links links;
  for (const mpi::Pairing& pairing : pairings) {
    std::set<std::size_t> hosts;
    for (std::size_t rank = 0; rank < pairing.size(); ++rank) {
      if (pairing[rank] == mpi::Location::none) continue;
      const std::size_t other = pairing[rank];
      EXPECT_TRUE(std::cmp_equal(pairing[other], rank) && other / each != rank / each &&
                  other % each == rank % each && hosts.insert(rank / each).second);
      links.push_back({rank, other, 100});
    }
  }
  return links;
}

TEST(Schedule, CoversAllPairsOfAFewHostsInTheFewestRounds) {
  for (int hosts = 2; hosts <= 16; ++hosts) {
    const mpi::Schedule schedule = schedule_of(hosts, 2);
    EXPECT_EQ(std::ssize(schedule.pairings()), 2 * (hosts - 1 + hosts % 2));
    Ends ends;
    for (const Link& link : links_of(schedule.pairings(), 2)) ends.emplace(link.from, link.to);
    EXPECT_EQ(std::ssize(ends), 2 * hosts * (hosts - 1));
  }
}

TEST(Schedule, IsBoundedForManyAndTestsASuspectAgainstOthers) {
  const mpi::Schedule schedule = schedule_of(250, 8);
  EXPECT_EQ(schedule.pairings().size(), 16U * 8);
  Links links = links_of(schedule.pairings(), 8);
  EXPECT_TRUE(schedule.retests(links).empty());
  std::set<std::size_t> partners;
  for (Link& link : links) {
    if (link.from == 803) partners.insert(link.to);
    if (link.from == 803 || link.to == 803) link.time_ns = 150;
  }
  for (const std::size_t neighbour : {787, 795, 811, 819})
    EXPECT_TRUE(partners.contains(neighbour));
  std::size_t fresh = 0;
  for (const Link& link : links_of(schedule.retests(links), 8)) {
    EXPECT_TRUE(link.from == 803 || link.to == 803);
    if (link.from == 803 && !partners.contains(link.to)) ++fresh;
  }
  EXPECT_EQ(fresh, 3U);
}

}  // namespace assay::test::mpi_links
