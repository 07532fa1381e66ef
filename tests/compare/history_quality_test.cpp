// Seeded trials of history: its false alarms and its power.
#include <algorithm>
#include <functional>

#include "analysis/verdicts/history.hpp"
#include "tests/compare/trials.hpp"

namespace assay::compare {
namespace {

// The logarithms of 100 times with 0.3% noise. One in 50 is an outlier, 2% to 50% slower.
std::vector<double> noisy_series(Noise& noise) {
  std::vector<double> values(100);
  for (double& value : values) {
    value = std::log(noise.factor(0.003));
    if (noise.below(50) == 0) value += 0.02 * std::pow(20, noise.uniform());
  }
  return values;
}

TEST(CompareHistoryQuality, FewHistoriesHaveAFalseChange) {
  Noise noise(1);
  int with_false_change = 0;
  for (int trial = 0; trial < trials(100, 20); ++trial) {
    std::vector<std::vector<double>> series(250);
    for (auto& values : series) values = noisy_series(noise);
    const auto levels =
        find_levels(series, std::vector(series.size(), std::log1p(HistoryOptions{}.threshold)));
    with_false_change += std::ranges::any_of(levels, [](auto& one) { return one.size() > 1; });
  }
  expect_few(with_false_change, trials(100, 20));
}

TEST(CompareHistoryQuality, PlacesAStepOfTwoPercentWithinOneRun) {
  Noise noise(2);
  int placed = 0;
  for (int trial = 0; trial < 4; ++trial) {
    std::vector<std::vector<double>> series(250);
    std::vector<std::size_t> steps;
    for (auto& values : series) {
      values = noisy_series(noise);
      steps.push_back(5 + noise.below(91));
      for (std::size_t i = steps.back(); i < values.size(); ++i) values[i] += std::log(1.02);
    }
    const auto levels =
        find_levels(series, std::vector(series.size(), std::log1p(HistoryOptions{}.threshold)));
    for (std::size_t i = 0; i < series.size(); ++i)
      placed += levels[i].size() == 2 && levels[i][1].begin + 1 - steps[i] <= 2;
  }
  RecordProperty("placed_of_1000", placed);
  EXPECT_GE(placed, 950);
}

struct Nights {
  double memory = 0;
  std::function<double(Noise&)> fresh = [](Noise& noise) { return std::log(noise.factor(0.01)); };

  // Ninety nights of a hundred cases. The first is `slowdown` times slower from `first_slow` on.
  Runs drawn(Noise& noise, std::size_t first_slow = 0, double slowdown = 1) const {
    Runs runs;
    std::vector<double> wander(100);
    for (std::size_t night = 0; night < 90; ++night) {
      OneRun& run = runs.emplace_back(nightly(night, {}));
      for (std::size_t i = 0; i < wander.size(); ++i) {
        wander[i] =
            memory * wander[i] + fresh(noise) * std::sqrt(night == 0 ? 1 : 1 - memory * memory);
        run.cases.push_back(
            {.name = fmt::format("cuda/c{}", i),
             .time_ns = std::exp(wander[i]) * (i == 0 && night >= first_slow ? slowdown : 1)});
      }
    }
    return runs;
  }

  // A red gate or a reported change, in either direction, is a false alarm.
  void expect_quiet() const {
    Noise noise(4);
    int alarms = 0;
    for (int trial = 0; trial < trials(400, 20); ++trial) {
      const Runs runs = drawn(noise);
      const History history = trace_history(runs, {});
      const auto has_changed = [](const CaseHistory& one) { return !one.changes.empty(); };
      alarms += history.is_worse() || std::ranges::any_of(history.cases, has_changed) ? 1 : 0;
    }
    expect_few(alarms, trials(400, 20));
  }

  void expect_to_find_five_percent() const {
    Noise noise(5);
    int found = 0;
    for (int trial = 0; trial < trials(400, 10); ++trial) {
      const std::size_t first = 10 + noise.below(71);
      const Runs runs = drawn(noise, first, 1.05);
      const History history = trace_history(runs, {});
      const CaseHistory& one = history.cases.front();
      found +=
          one.is_worse() && one.levels.size() == 2 && one.levels[1].begin + 1 - first <= 2 ? 1 : 0;
    }
    testing::Test::RecordProperty("found", fmt::format("{} of {}", found, trials(400, 10)));
    EXPECT_GE(found, 0.9 * trials(400, 10));
  }
};

TEST(CompareHistoryQuality, NoiseWithSomeMemoryIsNoChange) { Nights{0.5}.expect_quiet(); }
TEST(CompareHistoryQuality, NoiseWithALongMemoryIsNoChange) { Nights{0.8}.expect_quiet(); }
TEST(CompareHistoryQuality, SomeMemoryHidesNoStep) { Nights{0.5}.expect_to_find_five_percent(); }
TEST(CompareHistoryQuality, ALongMemoryHidesNoStep) { Nights{0.8}.expect_to_find_five_percent(); }
TEST(CompareHistoryQuality, OutliersLeaveTheGateGreen) { Nights{0, rare_outliers}.expect_quiet(); }
TEST(CompareHistoryQuality, HeavyTailsLeaveTheGateGreen) { Nights{0, heavy_tails}.expect_quiet(); }

TEST(CompareHistoryQuality, OutliersDoNotExcuseTwiceTheTimeForOneNight) {
  Noise noise(6);
  int red = 0;
  for (int trial = 0; trial < trials(400, 10); ++trial) {
    const Runs runs = Nights{0, rare_outliers}.drawn(noise, 89, 2);
    red += trace_history(runs, {}).cases.front().is_worse() ? 1 : 0;
  }
  RecordProperty("found", fmt::format("{} of {}", red, trials(400, 10)));
  EXPECT_GE(red, 0.9 * trials(400, 10));
}

}  // namespace
}  // namespace assay::compare
