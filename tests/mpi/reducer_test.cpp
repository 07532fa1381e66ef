// What rank 0 works out, for jobs larger than a test could start.
#include "harness/ranks/reducer.hpp"

#include <set>

#include "benchmarks/mpi/pairing.hpp"
#include "benchmarks/mpi/rank_grid.hpp"
#include "harness/report/format.hpp"
#include "tests/mpi/job.hpp"

namespace assay::test {
namespace {

using mpi::Location;

Roster cluster(int hosts, int ranks_per_host, int devices_per_host) {
  std::vector<Rank> members;
  for (int rank = 0; rank < hosts * ranks_per_host; ++rank) {
    const int host = rank / ranks_per_host;
    const auto index = static_cast<std::size_t>(rank % ranks_per_host % devices_per_host);
    members.push_back({"node" + std::to_string(host), host * ranks_per_host,
                       device_keys({{.backend = "cuda", .index = index, .name = "GPU"}})});
  }
  return {members, {"cuda"}};
}

std::string reduced_row(const Roster& roster, const std::vector<RankPart>& outcomes) {
  CaseReport report{
      .common = {.name = "cuda/case", .numbers = {{"bytes", 1e6}}, .texts = {{"clock", "device"}}},
      .rows = {{.time_ns = 1e9, .iterations = 100, .numbers = {{"wall_time", 4e9}}}}};
  report.common.state(Role::algorithm);
  report.common.state(Limit::memory);
  reduce_parts(roster, "cuda", outcomes, report);
  return make_format({Syntax::json})->body(report);
}

TEST(Reducer, GivesKnownStatistics) {
  const Json row = Json::parse(reduced_row(cluster(2, 2, 2), {{.seconds = {0.5}},
                                                              {.seconds = {0.25}},
                                                              {.warning = "hot", .seconds = {1}},
                                                              {.seconds = {0.5}}}));
  EXPECT_EQ(row.at("rank_times"), Json({5e8, 2.5e8, 1e9, 5e8}));
  EXPECT_EQ(row.at("min_time"), 2.5e8);
  EXPECT_EQ(row.at("median_time"), 5e8);
  EXPECT_EQ(row.at("max_time"), 1e9);
  EXPECT_EQ(row.at("spread"), 1.5);
  EXPECT_EQ(row.at("aggregate_bytes_per_second"), 9e6);
  EXPECT_EQ(row.at("slowest_host"), "node1");
  EXPECT_EQ(row.at("warning"), "rank 2 on node1 (GPU, cuda:0): hot");
}

TEST(Reducer, CountsRanksThatTakeTurnsOverTheWholeWait) {
  const auto aggregate = [](const Roster& roster) {
    const std::vector<RankPart> outcomes(roster.ranks().size(), {.seconds = {1}});
    return Json::parse(reduced_row(roster, outcomes)).at("aggregate_bytes_per_second");
  };
  EXPECT_EQ(aggregate(cluster(1, 4, 1)), 1e6);
  EXPECT_EQ(aggregate(cluster(1, 3, 2)), 1.5e6);  // one of the three has a device to itself
}

TEST(Reducer, KeepsTheRowOfTenThousandRanksSmall) {
  const auto roster = cluster(1250, 8, 8);
  std::vector<RankPart> outcomes(10'000);
  for (std::size_t rank = 0; rank < outcomes.size(); ++rank) {
    outcomes[rank].seconds = {1e-3 + 1e-9 * static_cast<double>(rank) / 3};
  }
  outcomes[7777].seconds = {5e-3};
  const std::string measured = reduced_row(roster, outcomes);
  EXPECT_LT(measured.size(), 90'000U);
  EXPECT_CONTAINS(Json::parse(measured).at("warning"), "rank 7777 on node972 (GPU, cuda:1)");

  outcomes.assign(10'000, {Outcome::skipped, "no images"});
  EXPECT_LT(reduced_row(roster, outcomes).size(), 1000U);
  outcomes.assign(10'000, {Outcome::failed, std::string(4000, 'x')});
  outcomes[0] = {};
  EXPECT_LT(reduced_row(roster, outcomes).size(), 2'500'000U);
}

TEST(Pairs, CrossHostsSpareTheDeviceRanksAndChangeWithTheDraw) {
  const auto locations = cluster(5, 5, 1).locations().at("cuda");
  std::set<std::vector<int>> draws;
  for (std::uint64_t draw = 0; draw < 10; ++draw) {
    const auto partners = mpi::random_pairs(locations, draw);
    draws.insert(partners);
    for (int rank = 0; rank < 25; ++rank) {
      ASSERT_EQ(partners[rank] == Location::none, rank % 5 == 0);
      if (partners[rank] == Location::none) continue;
      EXPECT_EQ(partners[partners[rank]], rank);
      EXPECT_NE(partners[rank] / 5, rank / 5);
    }
  }
  EXPECT_EQ(draws.size(), 10U);
}

TEST(Rivals, AreOneRankOnEachDeviceOfAHost) {
  const auto turns = [](const Roster& roster) {
    return mpi::rival_turns(roster.locations().at("cuda"));
  };
  EXPECT_EQ(turns(cluster(2, 4, 3)), (std::vector{0, 1, 2, -1, 0, 1, 2, -1}));
  EXPECT_EQ(turns(cluster(1, 3, 1)), (std::vector{0, 1, -1}));
  EXPECT_EQ(turns(cluster(2, 1, 1)), (std::vector{-1, -1}));
}

TEST(RankGrid, IsNearlySquareAndDoesNotWrap) {
  const mpi::RankGrid twelve(5, 12);
  EXPECT_EQ(std::pair(twelve.rows, twelve.columns), std::pair(4, 3));
  EXPECT_EQ(twelve.neighbour(1, -1), 7);
  EXPECT_EQ(twelve.neighbour(0, 1), std::nullopt);
  EXPECT_EQ(mpi::RankGrid(0, 7).rows, 7);
}

}  // namespace
}  // namespace assay::test
