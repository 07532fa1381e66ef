// Are B's times of one case longer than A's? The bar comes from A alone, so that nothing B does can
// raise it: a longer time in B never gives a milder verdict.
#pragma once

#include "analysis/verdicts/baseline.hpp"
#include "analysis/verdicts/diff.hpp"

namespace assay {

struct TimeRules {
  // These three are as in DiffOptions.
  std::optional<double> threshold;
  std::size_t first_look = 0;
  bool rules_out_small = false;
  bool other_machine = false;
  double miss_rate = 0;  ///< of one case's interval

  double threshold_for(std::size_t a_runs, std::size_t b_runs) const;
};

struct TimeChange {
  Verdict verdict = Verdict::same;
  double ratio = 1;
  std::optional<Interval> interval;
};

TimeChange judge_times(const Baseline& a, const std::vector<double>& b, const TimeRules& rules);

}  // namespace assay
