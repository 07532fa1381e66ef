#include "analysis/verdicts/time_change.hpp"

#include <algorithm>
#include <cmath>

namespace assay {
namespace {

constexpr double tail_of_one_case = false_alarm_rate / 2;

// Half the width of the 95% interval of the mean.
double own_margin(const std::vector<double>& logs) {
  return scatter_of(logs).margin(tail_of_one_case) / std::sqrt(logs.size());
}

// The largest mean whose interval lies above `floor` when the largest values are cut down to some
// cap, or zero. Without the cap, one very slow run would widen the spread and hide the others.
double evident_mean(const std::vector<double>& values, double floor) {
  const auto capped = [&](double cap) {
    std::vector<double> cut = values;
    for (double& value : cut) value = std::min(value, cap);
    return cut;
  };
  const auto lower_bound = [&](double cap) {
    const std::vector<double> cut = capped(cap);
    return mean(cut) - own_margin(cut) - floor;
  };
  // The bound rises with the cap and then falls, so it is positive over one range of caps at most.
  constexpr double step = 1e-7;
  const auto [least, most] = std::ranges::minmax(values);
  const double cap = last_where(least, most, [&](double one) {
    const double bound = lower_bound(one);
    return bound > 0 || lower_bound(one + step) > bound;
  });
  return lower_bound(cap) > 0 ? mean(capped(cap)) : 0;
}

// In deviations of one run.
double error_of_difference(std::size_t a_runs, std::size_t b_runs) {
  return std::hypot(1 / std::sqrt(a_runs), 1 / std::sqrt(b_runs));
}

// How far above A's mean all of B's interval must lie, for a false alarm to have the chance `tail`.
double noise_of_baseline(const Baseline& a, std::size_t b_runs, double tail) {
  const std::size_t a_runs = a.times.size();
  // A long slow tail reaches much further than the normal law's, and more runs average it out.
  // Short samples show about half of the skewness that there is.
  const double scale =
      error_of_difference(a_runs, b_runs) * (1 + 2 * a.scatter.skewness / std::sqrt(b_runs));
  if (b_runs == 1) {
    // One run has little power to spare, so all of the chance of a false alarm goes to one side.
    return std::max(scale * a.scatter.margin(2 * tail), log_allowance(a.allowance, a_runs));
  }
  // Taking the low end of B's interval makes a false alarm about this many times rarer.
  const double rarer = std::min(std::pow(std::min(a_runs, b_runs), 1.5), 10.0);
  return scale * a.scatter.margin(std::min(tail * rarer, 0.25));
}

// What every run of B must exceed every run of A by, to count whatever the interval says.
double telling_gap(const Baseline& a, std::size_t b_runs, const TimeRules& rules) {
  constexpr std::size_t runs_for_a_sure_gap = 4;
  const double sure_gap = std::log(1.5);
  const double least = std::max(std::log1p(rules.threshold.value_or(large_change)),
                                log_allowance(a.allowance, a.times.size()));
  if (a.scatter.freedom < freedom_for_a_spread)
    return std::max(least, telling_deviations * a.repetition_error);
  double noise = telling_deviations * std::sqrt(a.scatter.variance);
  if (std::min(a.times.size(), b_runs) >= runs_for_a_sure_gap) noise = std::min(noise, sure_gap);
  return std::max({least, std::log1p(large_change), noise});
}

// Each later look has half the share of the one before, and together they add half of the first.
double share_of_look(std::size_t runs, std::size_t first_look) {
  double share = 1;
  for (std::size_t seen = first_look; seen > 0 && seen < runs; seen *= 2) share /= 2;
  return share < 1 ? share / 2 : 1;
}

// Logarithms of the times over A's typical one; with a sign of -1, faster counts as more.
std::vector<double> excesses(const std::vector<double>& times, double typical, double sign) {
  std::vector<double> logs = times;
  for (double& value : logs) value = sign * std::log(value / typical);
  std::ranges::sort(logs);
  return logs;
}

}  // namespace

double TimeRules::threshold_for(std::size_t a_runs, std::size_t b_runs) const {
  if (threshold) return *threshold;
  if (a_runs == 1 || (b_runs == 1 && a_runs < runs_for_a_spread)) return large_change;
  // Cards of one model differ by a few percent, and more runs on each do not average that out.
  if (other_machine) return 0.05;
  return b_runs == 1 ? 0.03 : 0.02;
}

TimeChange judge_times(const Baseline& a, const std::vector<double>& b, const TimeRules& rules) {
  const std::size_t a_runs = a.times.size();
  const double typical = geometric_mean(a.times);
  TimeChange change{.ratio = geometric_mean(b) / typical};
  const double shift = std::log(change.ratio);
  const double threshold = std::log1p(rules.threshold_for(a_runs, b.size()));
  const double scale = error_of_difference(a_runs, b.size());
  const double tail = rules.miss_rate / 2 * share_of_look(a_runs, rules.first_look);
  const double noise = noise_of_baseline(a, b.size(), tail);
  const std::vector<double> b_logs = excesses(b, typical, 1);
  if (const Scatter both = pooled(a.scatter, scatter_of(b_logs)); both.freedom > 0) {
    constexpr double widest = 50;  // keeps the bounds finite when there is one degree of freedom
    const double factor = std::exp(std::min(scale * both.margin(tail), widest));
    change.interval = Interval{change.ratio / factor, change.ratio * factor};
  }

  const auto has_moved = [&](double sign) {
    if (sign * shift <= threshold) return false;
    const std::vector<double> logs = excesses(b, typical, sign);
    // Where B has runs at A's speed too, the case may only have two speeds.
    const std::size_t in_a_row =
        logs.front() > threshold ? b.size() : std::min<std::size_t>(b.size(), 2);
    if (logs[(b.size() - 1) / 2] <= a.reach_of_outliers(in_a_row, sign)) return false;
    const double gap = logs.front() - excesses(a.times, typical, sign).back();
    if (gap > telling_gap(a, b.size(), rules)) return true;
    return a_runs > 1 && sign * shift > noise && evident_mean(logs, noise) > threshold;
  };
  const double hidden = std::max(threshold, std::log1p(large_change));
  const double may_hide = rules.rules_out_small ? std::min(hidden, 2 * threshold) : hidden;
  const double slow_run = b_logs[b.size() - 1 - b.size() / 10];
  const double unseen =
      a.scatter.freedom > 0 ? a.scatter.margin(tail_of_one_case) : 2 * a.repetition_error;
  if (has_moved(1)) {
    change.verdict = Verdict::slower;
  } else if (has_moved(-1)) {
    change.verdict = Verdict::faster;
  } else if (shift > threshold || shift + scale * unseen > may_hide ||
             slow_run > std::log(std::ranges::max(a.times) / typical) + hidden) {
    change.verdict = Verdict::inconclusive;
  }
  return change;
}

}  // namespace assay
