// From a probe's stamps to the work per cycle, and from a burn-in's counts to its timeline.
#include "benchmarks/common/cycles.hpp"

#include <gtest/gtest.h>

#include "harness/supervisor/timeline.hpp"

namespace assay::test::stamps {

using cycles::Stamp;

/// Each multiprocessor has a counter of its own, and runs so many groups one after another at 2
/// GHz.
std::vector<Stamp> stamps_of(
    const std::vector<std::pair<std::uint64_t, std::uint64_t>>& groups_and_cycles) {
  std::vector<Stamp> stamps;
  std::uint64_t id = 0;
  for (const auto& [groups, cycles] : groups_and_cycles) {
    ++id;
    for (std::uint64_t end = 0; end < 2 * groups; ++end) {
      const std::uint64_t elapsed = (end + 1) / 2 * cycles;
      stamps.push_back({id, (id << 40U) + elapsed, 5000 + elapsed / 2});
    }
  }
  return stamps;
}

Figures figures_of(const std::vector<Stamp>& stamps, double peak = 1e-5) {
  Figures figures{.seconds = 1};
  cycles::describe(cycles::spans_of(stamps), peak, figures);
  return figures;
}

TEST(Cycles, NameTheSlowMultiprocessorThoughItRanFewerGroups) {
  Figures figures = figures_of(stamps_of({{100, 100'000}, {96, 104'000}, {101, 100'000}}));
  EXPECT_EQ(figures.numbers["clock_mhz"], 2000);
  EXPECT_EQ(figures.numbers["slowest_multiprocessor"], 1);
  EXPECT_NEAR(figures.numbers["cycle_share"], 1 / 1.04, 1e-4);
  EXPECT_EQ(figures.tables["multiprocessors"]["cycle_share"][2], 1);
}

TEST(Cycles, CompareMultiprocessorsWithoutKnowingTheArchitecture) {
  Figures figures = figures_of(stamps_of({{1, 400'000}, {1, 400'000}, {1, 500'000}}), 0);
  EXPECT_EQ(figures.numbers["slowest_multiprocessor_share"], 0.8);
  EXPECT_FALSE(figures.numbers.contains("cycle_share"));
}

TEST(Cycles, GiveOnlyTheClockOfAHalfEmptyCard) {
  const Figures figures = figures_of(stamps_of({{2, 100'000}, {1, 150'000}, {2, 100'000}}));
  EXPECT_EQ(figures.numbers, (std::map<std::string, double>{{"clock_mhz", 2000}}));
}

TEST(Cycles, LeaveOutAGroupThatMovedOrLeftNoStamp) {
  EXPECT_TRUE(cycles::spans_of(std::vector<Stamp>{{1, 5, 5}, {2, 900'000, 9}, {}, {}}).empty());
}

TEST(BurnInTimeline, HasTheRateOfEachSecondAndOfTheHotEnd) {
  Timeline timeline(12);
  double bytes = 0;
  for (int second = 1; second <= 12; ++second) {
    EXPECT_EQ(timeline.hot_rate().has_value(), second > 9);
    timeline.add(second, {{"checked_bytes", bytes += second < 7 ? 100 : 70}, {"watts", 699.6}});
  }
  EXPECT_EQ(
      row_of(timeline.table(), 0),
      (std::map<std::string, double>{{"bytes_per_second", 100}, {"second", 1}, {"watts", 700}}));
  EXPECT_EQ(timeline.hot_rate(), 70);
}

TEST(BurnInTimeline, OfADayStaysShort) {
  Timeline timeline(86'400);
  for (int second = 1; second <= 86'400; ++second)
    timeline.add(second, {{"checked_bytes", 10.0 * second}});
  EXPECT_EQ(rows_in(timeline.table()), Timeline::most_rows);
  EXPECT_EQ(timeline.hot_rate(), 10);
}

}  // namespace assay::test::stamps
