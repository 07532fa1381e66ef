// Seeded trials of diff: its false alarms and power, and the rules that always hold.
#include <algorithm>
#include <array>
#include <functional>

#include "analysis/verdicts/diff.hpp"
#include "tests/compare/trials.hpp"

namespace assay::compare {
namespace {

struct Scene {
  int a_runs = 5;
  int b_runs = 5;
  double noise = 0.01;
  double one_slower = 1;  // the case called "0"
  double all_slower = 1;
  // As on a GPU: most cases vary by a tenth of `noise` up to all of it, and one in nine by 4 to
  // 14%.
  bool has_host_rows = false;
  bool is_skewed = false;  // exponential, where it is otherwise normal
};

Runs runs_of_scene(const Scene& scene, bool is_b, Noise& noise) {
  Runs runs(is_b ? scene.b_runs : scene.a_runs);
  for (Run& run : runs) {
    for (int i = 0; i < 200; ++i) {
      Result& row = run.cases.emplace_back(timed(std::to_string(i), 1000.0 * (i + 1)));
      double deviation = scene.noise;
      if (scene.has_host_rows && i % 9 == 8) {
        row.state(i < 100 ? Role::link : Role::overhead);
        deviation = i < 100 ? 0.04 + 0.0002 * i : 0.0007 * i;
      } else if (scene.has_host_rows) {
        deviation *= std::pow(0.1, i / 200.0);
      }
      row.time_ns *=
          scene.is_skewed ? std::pow(noise.uniform(), -deviation) : noise.factor(deviation);
      if (is_b) row.time_ns *= scene.all_slower * (i == 0 ? scene.one_slower : 1);
    }
  }
  return runs;
}

// In how many of 200 trials the findings are exactly the true ones.
int right_answers(const Scene& scene) {
  int right = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    Noise noise(seed);
    const Runs before = runs_of_scene(scene, false, noise);
    const Diff diff = diff_runs(before, runs_of_scene(scene, true, noise), {});
    const auto is_right = [&](const CaseChange& change) {
      return scene.all_slower > 1 ||
             change.regression == (change.name == "0" && scene.one_slower > 1);
    };
    const bool is_worse = scene.one_slower * scene.all_slower > 1;
    right += diff.is_b_worse() == is_worse && std::ranges::all_of(diff.cases, is_right) ? 1 : 0;
  }
  testing::Test::RecordProperty("right_of_200", right);
  return right;
}

constexpr double noisiest_gpu_kernel = 0.0036;

TEST(CompareDiffQuality, UnchangedSidesPass) { EXPECT_GE(right_answers({}), 200); }
TEST(CompareDiffQuality, UnchangedNoisySidesPass) { EXPECT_GE(right_answers({5, 5, 0.2}), 195); }
TEST(CompareDiffQuality, UnchangedSidesPassWithTwoRuns) { EXPECT_GE(right_answers({2, 2}), 190); }
TEST(CompareDiffQuality, NamesTenPercent) { EXPECT_GE(right_answers({5, 5, 0.01, 1.10}), 200); }
TEST(CompareDiffQuality, NamesThreePercentOnAQuietDevice) {
  EXPECT_GE(right_answers({5, 5, 0.005, 1.03}), 198);
}
TEST(CompareDiffQuality, FindsASuiteThatIsSlowerByItsNoise) {
  EXPECT_GE(right_answers({5, 5, 0.05, 1, 1.05}), 190);
}
TEST(CompareDiffQuality, OneGpuRunPassesAgainstAnother) {
  EXPECT_GE(right_answers({1, 1, noisiest_gpu_kernel, 1, 1, true}), 190);
}
TEST(CompareDiffQuality, OneGpuRunShowsFifteenPercent) {
  EXPECT_GE(right_answers({1, 1, noisiest_gpu_kernel, 1.15, 1, true}), 190);
}
TEST(CompareDiffQuality, OneRunWithSkewedNoisePassesAgainstFive) {
  EXPECT_GE(right_answers({5, 1, 0.01, 1, 1, false, true}), 190);
}
TEST(CompareDiffQuality, OneGpuRunPassesAgainstFive) {
  EXPECT_GE(right_answers({5, 1, noisiest_gpu_kernel, 1, 1, true}), 190);
}
TEST(CompareDiffQuality, OneGpuRunAgainstFiveShowsFivePercent) {
  EXPECT_GE(right_answers({5, 1, noisiest_gpu_kernel, 1.05, 1, true}), 190);
}

// Five runs of 200 cases against one, with nothing changed.
void expect_one_run_to_pass(const std::function<double(Noise&, int)>& noise_of_case) {
  Noise noise(7);
  int alarms = 0;
  for (int trial = 0; trial < trials(1000, 100); ++trial) {
    Runs runs(6);
    for (Run& run : runs) {
      for (int i = 0; i < 200; ++i)
        run.cases.push_back(timed(std::to_string(i), std::exp(noise_of_case(noise, i))));
    }
    const Runs b{runs.back()};
    runs.pop_back();
    alarms += diff_runs(runs, b, {}).is_b_worse() ? 1 : 0;
  }
  expect_few(alarms, trials(1000, 100));
}

TEST(CompareDiffQuality, OneRunWithOutliersPassesAgainstFive) {
  expect_one_run_to_pass([](Noise& noise, int) { return rare_outliers(noise); });
}
TEST(CompareDiffQuality, OneRunWithHeavyTailsPassesAgainstFive) {
  expect_one_run_to_pass([](Noise& noise, int) { return heavy_tails(noise); });
}
TEST(CompareDiffQuality, OneRunWithTwoSpeedsPassesAgainstFive) {
  expect_one_run_to_pass([](Noise& noise, int i) {
    return std::log(noise.factor(0.003) * (i % 10 == 0 && noise.uniform() < 0.3 ? 1.12 : 1));
  });
}

TEST(CompareDiffQuality, LookingAgainAddsFewFalseAlarms) {
  std::map<std::size_t, int> alarms;  // by the runs at the first look, where 0 allows for none
  for (unsigned seed = 0; seed < 300; ++seed) {
    for (const std::size_t first_look : {0, 5}) {
      Noise noise(seed);
      std::array<Runs, 2> sides;
      for (std::size_t runs = 5; runs <= 80; runs *= 2) {
        for (Runs& side : sides) {
          while (side.size() < runs) side.push_back(run_of({timed("x", 100 * noise.factor(0.3))}));
        }
        const Verdict verdict =
            diff_runs(sides[0], sides[1], {.first_look = first_look}).cases.at(0).verdict;
        if (verdict == Verdict::slower) ++alarms[first_look];
        if (verdict != Verdict::inconclusive) break;
      }
    }
  }
  RecordProperty("alarms_of_300", alarms[5]);
  RecordProperty("alarms_without_allowance", alarms[0]);
  EXPECT_LE(alarms[5], 300 * false_alarm_rate);
  EXPECT_LT(alarms[5], alarms[0]);
}

// Two small sides with any run counts, noise, skew, slowdown, failures and gaps.
struct DrawnSides {
  Noise noise;
  Runs a;
  Runs b;
  DiffOptions options;

  explicit DrawnSides(unsigned seed) : noise(seed), a(1 + noise.below(9)), b(1 + noise.below(7)) {
    options = {.allow_missing = noise.below(2) == 0, .strict = noise.below(4) == 0};
    if (noise.below(4) == 0) options.threshold = 0.2 * noise.uniform();
    const double gaps = noise.below(3) == 0 ? 0.08 : 0;
    for (std::size_t i = 0, cases = 1 + noise.below(5); i < cases; ++i) {
      const double deviation = 0.001 * std::pow(200, noise.uniform());
      const double skew = noise.below(2) == 0 ? 0 : 0.2;
      const double slowdown = 0.95 + 0.6 * std::pow(noise.uniform(), 4);
      const Role role = noise.below(4) == 0 ? Role::link : Role::algorithm;
      for (Runs* side : {&a, &b}) {
        for (Run& run : *side) {
          double time = 100 * noise.factor(deviation) * (side == &b ? slowdown : 1);
          if (noise.uniform() < skew) time *= 1 + noise.uniform();
          const std::string name = std::to_string(i);
          const double luck = i == 0 ? 1 : noise.uniform();
          if (luck < gaps) continue;
          run.cases.push_back(luck < 2 * gaps   ? failed(name)
                              : luck < 3 * gaps ? skipped(name)
                                                : timed(name, time));
          run.cases.back().state(role);
        }
      }
    }
  }

  Diff judged() const { return diff_runs(a, b, options); }
};

int gravity_of(const Diff& diff, const std::string& name) {
  const CaseChange& change = *std::ranges::find(diff.cases, name, &CaseChange::name);
  const std::map<Verdict, int> ranks{
      {Verdict::faster, -1}, {Verdict::inconclusive, 1}, {Verdict::slower, 2}};
  const int rank = ranks.contains(change.verdict) ? ranks.at(change.verdict) : 0;
  return rank + (change.regression ? 10 : 0);
}

TEST(CompareDiffRules, LongerTimesInBNeverGiveAMilderVerdict) {
  int graver = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    DrawnSides sides(seed);
    const Diff before = sides.judged();
    const double share = sides.noise.uniform();
    for (OneRun& run : sides.b) {
      for (Result& row : run.cases) {
        if (sides.noise.uniform() < share)
          row.time_ns *= 1 + 9 * std::pow(sides.noise.uniform(), 8);
      }
    }
    const Diff after = sides.judged();
    ASSERT_GE(after.is_b_worse(), before.is_b_worse()) << "seed " << seed;
    for (const CaseChange& change : before.cases) {
      ASSERT_GE(gravity_of(after, change.name), gravity_of(before, change.name)) << "seed " << seed;
    }
    graver += after.is_b_worse() && !before.is_b_worse() ? 1 : 0;
  }
  EXPECT_GT(graver, 30);
}

TEST(CompareDiffRules, AnotherRunAsSlowAsTheSlowestKeepsACaseSlower) {
  int slower = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    DrawnSides sides(seed);
    const Diff before = sides.judged();
    std::vector<Result> rows;
    for (const CaseChange& change : before.cases) {
      if (change.b_times.empty()) continue;
      const double excess = 9 * std::pow(sides.noise.uniform(), 8);
      rows.push_back(timed(change.name, std::ranges::max(change.b_times) * (1 + excess)));
    }
    sides.b.push_back(run_of(rows));
    const Diff after = sides.judged();
    for (const CaseChange& change : before.cases) {
      if (change.verdict != Verdict::slower) continue;
      ++slower;
      ASSERT_GE(gravity_of(after, change.name), 10) << "seed " << seed;
    }
  }
  EXPECT_GT(slower, 200);
}

TEST(CompareDiffRules, AGapInBThatADoesNotHaveAlwaysCounts) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    DrawnSides sides(seed);
    sides.options.allow_missing = false;
    for (Runs* side : {&sides.a, &sides.b}) {
      for (OneRun& run : *side) run.cases.push_back(timed("whole", 100));
    }
    std::vector<Result>& rows = sides.b[sides.noise.below(sides.b.size())].cases;
    rows.pop_back();
    if (seed % 3 > 0) rows.push_back(seed % 3 == 1 ? failed("whole") : skipped("whole"));
    ASSERT_GE(gravity_of(sides.judged(), "whole"), 10) << "seed " << seed;
  }
}

}  // namespace
}  // namespace assay::compare
