// The search of --autotune, on landscapes whose best point is known.
#include <gtest/gtest.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <random>
#include <utility>

#include "harness/tuner/knob_search.hpp"
#include "tests/support/process.hpp"

namespace assay::test::knob_search {

const std::vector<Knob> knobs{
    {"a", "", powers_of_two(1, 512)}, {"b", "", powers_of_two(1, 512)}, {"c", "", between(1, 8)}};

using Landscape = std::function<double(const KnobValues&)>;

/// Settings timed until one takes at most `goal`, with so many workers.
std::size_t points_to_reach(double goal, const Landscape& time, const std::vector<Knob>& space,
                            const KnobValues& start, std::size_t workers) {
  KnobSearch search(
      space, [&](const KnobValues& at) { return time(at) > 0 ? std::optional(at) : std::nullopt; });
  std::size_t points = 0;
  for (std::vector round{start}; !round.empty();) {
    for (const KnobValues& setting : std::exchange(round, {})) {
      ++points;
      if (time(setting) <= goal) return points;
      search.record(setting, time(setting));
    }
    while (round.size() < workers) {
      const auto next = search.next();
      if (!next) break;
      round.push_back(*next);
    }
  }
  return SIZE_MAX;
}

/// From each of its settings, the share of a recorded space that eight workers time before they
/// are within 5% of its best; in rising order.
std::vector<double> shares_searched(const std::string& name) {
  const auto table =
      nlohmann::json::parse(read_file(SOURCE_ROOT "/tests/harness/landscapes/" + name + ".json"))
          .get<std::vector<Values>>();
  Values groups;
  std::map<KnobValues, double> times;
  for (std::size_t row = 1; row < table.size(); ++row) {
    groups.push_back(table[row][0]);
    for (std::size_t column = 1; column < table[0].size(); ++column) {
      if (table[row][column] == 0) continue;
      times[{{"a", groups.back()}, {"b", table[0][column]}}] =
          static_cast<double>(table[row][column]);
    }
  }
  const std::vector<Knob> space{{"a", "", one_of(groups)},
                                {"b", "", one_of({table[0].begin() + 1, table[0].end()})}};
  double best = INFINITY;
  for (const auto& [setting, time] : times) best = std::min(best, time);
  const auto time_of = [&](const KnobValues& at) { return times.contains(at) ? times.at(at) : 0; };
  std::vector<double> shares;
  shares.reserve(times.size());
  for (const auto& [start, time] : times) {
    shares.push_back(static_cast<double>(points_to_reach(1.05 * best, time_of, space, start, 8)) /
                     static_cast<double>(times.size()));
  }
  std::ranges::sort(shares);
  return shares;
}

TEST(KnobSearch, NeedsLittleOfTheSpacesOfRealKernels) {
  EXPECT_LE(shares_searched("scan").back(), 0.1);
  EXPECT_LE(shares_searched("backprop").at(170), 0.1);  // of 180 starts
  // A tenth of its 91 settings is the start and one round.
  EXPECT_LE(shares_searched("sort").back(), 1 / 3.0);
}

TEST(KnobSearch, ComesWithinFivePercentAfterATenthOfThePoints) {
  std::size_t late_with_eight_workers = 0;
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 draw(seed);
    const auto exponent = [&] { return static_cast<double>(draw() % 10); };
    const double best_a = exponent();
    const double best_b = exponent();
    const auto best_c = static_cast<double>(1 + draw() % 8);
    // The product of a and b matters more than either, as a group's size does.
    const auto time = [&](const KnobValues& at) {
      const double a = std::log2(at.at("a")) - best_a;
      const double b = std::log2(at.at("b")) - best_b;
      const double c = std::log2(static_cast<double>(at.at("c")) / best_c);
      return 1 + 0.3 * std::abs(a + b) + 0.05 * std::abs(a - b) + 0.1 * c * c;
    };
    const auto points_with = [&](std::size_t workers) {
      return points_to_reach(1.05, time, knobs, {{"a", 1}, {"b", 1}, {"c", 1}}, workers);
    };
    EXPECT_LE(points_with(1), 80U) << "seed " << seed;
    if (points_with(8) > 80) ++late_with_eight_workers;
  }
  // A round is chosen before any of it is timed.
  EXPECT_LE(late_with_eight_workers, 1U);
}

TEST(KnobSearch, GivesEachAllowedSettingOnceAndThenEnds) {
  const std::vector<Knob> two(knobs.begin(), knobs.begin() + 2);
  KnobSearch search(two, [](const KnobValues& at) {
    return at.at("a") * at.at("b") == 64 ? std::optional(at) : std::nullopt;
  });
  std::vector<std::uint64_t> given;
  for (std::optional at = KnobValues{{"a", 8}, {"b", 8}}; at; at = search.next()) {
    given.push_back(at->at("a"));
    search.record(*at, 1);
  }
  std::ranges::sort(given);
  EXPECT_EQ(given, geometric(1, 64));
}

}  // namespace assay::test::knob_search
