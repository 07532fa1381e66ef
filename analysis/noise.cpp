#include "analysis/noise.hpp"

#include <algorithm>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <cmath>

#include "analysis/statistics.hpp"

namespace assay {
namespace {

using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

constexpr double least_variance = 1e-10;  // that of equal times has no logarithm

// The bias and the variance of the logarithm of a variance that was estimated with this freedom.
double log_bias(double freedom) {
  return boost::math::digamma(freedom / 2, InDoubles()) - std::log(freedom / 2);
}
double log_variance(double freedom) { return boost::math::trigamma(freedom / 2, InDoubles()); }

}  // namespace

double Scatter::margin(double tail) const {
  return freedom > 0 ? student_quantile(freedom, tail) * std::sqrt(variance) : 0;
}

Scatter Scatter::helped_by(const Scatter& usual) const {
  const Scatter blend = pooled(*this, usual);
  return {std::max(variance, blend.variance), blend.freedom};
}

Scatter scatter_of(const std::vector<double>& logs) {
  if (logs.size() < 2) return {};
  return {std::pow(sample_deviation(logs), 2), static_cast<double>(logs.size() - 1)};
}

Scatter pooled(const Scatter& a, const Scatter& b) {
  const double freedom = a.freedom + b.freedom;
  if (freedom <= 0) return {};
  return {(a.freedom * a.variance + b.freedom * b.variance) / freedom, freedom};
}

double shared_skewness(const std::vector<std::vector<double>>& logs_of_cases) {
  double sum = 0;
  double values = 0;
  for (const std::vector<double>& logs : logs_of_cases) {
    const Scatter own = scatter_of(logs);
    if (own.freedom < 2 || own.variance <= least_variance) continue;
    const double centre = mean(logs);
    const double count = own.freedom + 1;
    const double weight = count * count / (count - 1) / (count - 2) / std::pow(own.variance, 1.5);
    for (const double value : logs) sum += weight * std::pow(value - centre, 3);
    values += count;
  }
  return values > 0 ? std::max(sum / values - std::sqrt(6 / values), 0.0) : 0;
}

Scatter moderate(const std::vector<Scatter*>& alike) {
  std::vector<double> logs;
  double by_chance = 0;
  for (const Scatter* one : alike) {
    if (one->freedom <= 0) continue;
    logs.push_back(std::log(std::max(one->variance, least_variance)) - log_bias(one->freedom));
    by_chance += log_variance(one->freedom);
  }
  if (logs.size() < 2) return {};
  const Scatter seen = scatter_of(logs);
  by_chance /= static_cast<double>(logs.size());
  // One standard error more, since a few cases may look alike by luck.
  const double unlike =
      std::max(seen.variance - by_chance, 0.0) + by_chance * std::sqrt(2 / seen.freedom);
  const double likeness =
      last_where(0.01, 1000, [&](double freedom) { return log_variance(freedom) > unlike; });
  // Cases of one process share some of their luck, so they are worth less than their number.
  const Scatter usual{std::exp(mean(logs) + log_bias(likeness)), std::min(likeness, 12.0)};
  for (Scatter* one : alike) {
    if (one->freedom > 0) *one = one->helped_by(usual);
  }
  return usual;
}

// Weissman's estimate of a quantile beyond the data. A few runs cannot tell how fast a tail falls,
// so it is taken to fall as Student's t with three degrees of freedom does.
double outlier_reach(std::vector<double> worst_of_runs, double chance) {
  constexpr double tail_index = 3;
  constexpr double largest_extrapolated = 0.25;  // an excuse has a bound
  constexpr std::size_t enough_to_spare_one = 8;
  const std::size_t runs = worst_of_runs.size();
  if (runs == 0) return 0;
  std::ranges::sort(worst_of_runs, std::greater());
  // One bad night must not excuse every later one.
  const std::size_t spared = runs < enough_to_spare_one ? 0 : 1 + runs / 100;
  const double worst = worst_of_runs[spared];
  const double share = static_cast<double>(spared + 1) / static_cast<double>(runs);
  const double growth = std::max(std::pow(share / chance, 1 / tail_index) - 1, 0.0);
  return worst + growth * std::min(worst, largest_extrapolated);
}

double host_allowance(const Result& row) {
  const auto role = row.role();
  const bool on_bus = role == Role::link || role == Role::parallel || role == Role::contention ||
                      row.limit() == Limit::bus;
  const bool on_host_clock = row.texts["clock"] == "host";
  if (role == Role::overhead || (on_bus && on_host_clock)) return 2;
  return on_bus || on_host_clock ? 1.5 : 1;
}

double log_allowance(double allowance, std::size_t others) {
  return std::log(allowance) / std::sqrt(static_cast<double>(std::max<std::size_t>(others, 1)));
}

}  // namespace assay
