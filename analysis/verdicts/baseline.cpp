#include "analysis/verdicts/baseline.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/statistics.hpp"

namespace assay {
namespace {

// The share of the false alarms that is left to outliers.
constexpr double chance_of_an_outlier = 0.4 * false_alarm_rate;

// One bad night in a long baseline would otherwise hide every change that is smaller than it.
std::vector<double> without_bad_runs(std::vector<double> times) {
  constexpr std::size_t long_baseline = 8;
  constexpr double deviations = 6;
  constexpr double least_excess = 0.02;
  if (times.size() < long_baseline) return times;
  std::vector<double> usual = logarithms(times);
  std::ranges::sort(usual);
  usual.resize(usual.size() - std::max<std::size_t>(usual.size() / 10, 1));
  const double most =
      std::max(usual.back(), mean(usual) + deviations * sample_deviation(usual)) + least_excess;
  std::erase_if(times, [&](double time) { return std::log(time) > most; });
  return times;
}

// Holds each `length` runs in a row against the case's other runs, as if they were side B. Nothing
// was changed between them, so what stands out is an outlier. Returns their sizes, or 0.
std::vector<double> held_out(const Baseline& a, std::size_t length, const Scatter& usual,
                             double tail) {
  const std::vector<double>& logs = a.all_logs;
  if (a.times.size() <= length) return {};
  const std::vector<double> kept = logarithms(a.times);
  const double centre = mean(kept);
  const double slowest = std::ranges::max(kept);
  const Scatter whole = scatter_of(kept);
  std::vector<double> sizes(logs.size());
  for (std::size_t first = 0; first < logs.size(); ++first) {
    double count = whole.freedom + 1;
    double sum = 0;
    double squares = whole.variance * whole.freedom;
    double fastest = INFINITY;
    for (std::size_t i = first; i < first + length; ++i) {
      const double value = logs[i % logs.size()];
      fastest = std::min(fastest, value - centre);
      if (value > slowest) continue;
      --count;
      sum -= value - centre;
      squares -= (value - centre) * (value - centre);
    }
    const double excess = fastest - sum / count;
    const double variance = std::max(squares - sum * sum / count, 0.0) / std::max(count - 1, 1.0);
    // A case that is plainly noisier than the rest would seem to have outliers that it has not.
    const bool is_noisier = variance > 9 * usual.variance;
    const Scatter others = Scatter{variance, count - 1}.helped_by(is_noisier ? Scatter{} : usual);
    const double error = std::sqrt(1 / count + 1 / static_cast<double>(length));
    const double bar = others.freedom < freedom_for_a_spread
                           ? std::log1p(large_change)
                           : std::min(others.margin(tail) * error,
                                      std::max(std::log1p(large_change),
                                               telling_deviations * std::sqrt(others.variance)));
    if (excess > bar) sizes[first] = excess;
  }
  return sizes;
}

}  // namespace

Baseline::Baseline(std::vector<double> all_times, double host_allowance, double error)
    : times(host_allowance > 1 ? all_times : without_bad_runs(all_times)),
      all_logs(logarithms(std::move(all_times))),
      scatter(scatter_of(logarithms(times))),
      allowance(host_allowance),
      repetition_error(error) {}

double Baseline::reach_of_outliers(std::size_t b_runs, double sign) const {
  const std::size_t in_a_row = sign > 0 ? b_runs : times.size();
  return in_a_row <= outliers.size() ? outliers[in_a_row - 1] : 0;
}

void learn_from_each_other(const std::vector<Baseline*>& alike) {
  // A case with two speeds can stay at the slow one. Longer stays than this are rare.
  constexpr std::size_t longest_stay = 3;
  std::vector<Scatter*> scatters;
  std::vector<std::vector<double>> logs;
  double values = 0;
  for (Baseline* one : alike) {
    scatters.push_back(&one->scatter);
    logs.push_back(logarithms(one->times));
    values += static_cast<double>(one->all_logs.size());
  }
  const Scatter usual = moderate(scatters);
  const double skewness = shared_skewness(logs);
  for (Scatter* scatter : scatters) scatter->skewness = skewness;

  decltype(Baseline::outliers) reach{};
  for (std::size_t length = 1; length <= longest_stay; ++length) {
    std::vector<double> worst_of_runs;
    for (const Baseline* one : alike) {
      // Under the normal law, most baselines then have no outlier at all.
      const std::vector<double> sizes = held_out(*one, length, usual, std::min(0.5 / values, 1e-3));
      worst_of_runs.resize(std::max(worst_of_runs.size(), sizes.size()));
      for (std::size_t i = 0; i < sizes.size(); ++i)
        worst_of_runs[i] = std::max(worst_of_runs[i], sizes[i]);
    }
    reach[length - 1] = outlier_reach(worst_of_runs, chance_of_an_outlier);
  }
  for (std::size_t i = reach.size() - 1; i > 0; --i)
    reach[i - 1] = std::max(reach[i - 1], reach[i]);
  // Outliers that are frequent also come in a row by chance.
  constexpr double uncommon = 0.02;
  std::vector<double> singles;
  for (const Baseline* one : alike)
    std::ranges::copy(held_out(*one, 1, usual, uncommon), std::back_inserter(singles));
  std::ranges::sort(singles, std::greater());
  for (std::size_t runs = 2; runs <= reach.size() && !singles.empty(); ++runs) {
    const double share = std::pow(chance_of_an_outlier / static_cast<double>(alike.size()),
                                  1 / static_cast<double>(runs));
    const auto rank = static_cast<std::size_t>(share * static_cast<double>(singles.size()));
    reach[runs - 1] = std::clamp(singles[rank], reach[runs - 1], reach[runs - 2]);
  }
  for (Baseline* one : alike) one->outliers = reach;
}

// Noise is as likely to make a case faster as slower, so the gains stand for another run of A.
double reach_among_unchanged(const std::vector<double>& shifts, bool on_cpu) {
  // Other programs can take most of a CPU for all of a run, and then move every case one way.
  constexpr double busy_cpu = 3;
  const auto many = static_cast<std::ptrdiff_t>(std::max<std::size_t>(shifts.size() / 20, 3));
  const double large = std::log1p(large_change);
  const auto slower = std::ranges::count_if(shifts, [=](double shift) { return shift > large; });
  const auto faster = std::ranges::count_if(shifts, [=](double shift) { return shift < -large; });
  if ((on_cpu ? slower + faster : std::min(slower, faster)) < many) return 0;
  const double gain = std::max(-std::ranges::min(shifts), 0.0);
  return on_cpu ? gain + std::log(busy_cpu) : outlier_reach({gain}, chance_of_an_outlier);
}

}  // namespace assay
