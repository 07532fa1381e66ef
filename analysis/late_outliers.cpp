#include "analysis/late_outliers.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/noise.hpp"
#include "analysis/statistics.hpp"

namespace assay {
namespace {

// A gate is asked every night, so ordinary noise and each way of standing out get a small share.
constexpr double chance_in_one_night = false_alarm_rate / 10;

// How far each value lies above its level, or 0 where ordinary noise can reach that far.
std::vector<double> excesses_of(const LateSeries& series, const Scatter& noise, double tail) {
  std::vector<double> excesses(series.values.size());
  for (const Level& level : *series.levels) {
    const double error = std::sqrt(1 + 1 / static_cast<double>(level.size()));
    const double bar = std::max(noise.margin(tail) * error, series.least);
    for (std::size_t i = level.begin; i < level.end; ++i) {
      if (series.values[i] - level.centre > bar) excesses[i] = series.values[i] - level.centre;
    }
  }
  return excesses;
}

// What `breadth` of them reach.
double reached_by(std::vector<double> excesses, std::size_t breadth) {
  if (excesses.size() < breadth) return 0;
  const auto at = excesses.begin() + static_cast<std::ptrdiff_t>(breadth - 1);
  std::ranges::nth_element(excesses, at, std::greater());
  return *at;
}

class Outliers {
 public:
  Outliers(const std::vector<LateSeries>& alike, std::size_t all_series) : alike_(&alike) {
    std::vector<Scatter> noises;
    std::vector<Scatter*> pointers;
    noises.reserve(alike.size());
    for (const LateSeries& one : alike) {
      const std::size_t fitted = std::min(one.levels->size() + one.late, one.values.size() - 1);
      pointers.push_back(
          &noises.emplace_back(Scatter{std::pow(one.levels->back().spread, 2),
                                       static_cast<double>(one.values.size() - fitted)}));
    }
    moderate(pointers);
    const double tail = chance_in_one_night / static_cast<double>(all_series);
    for (std::size_t i = 0; i < alike.size(); ++i)
      excesses_.push_back(excesses_of(alike[i], noises[i], tail));
  }

  // What each series has kept up over its last `length` values.
  std::vector<double> latest(std::size_t length) const {
    std::vector<double> sizes(excesses_.size());
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if ((*alike_)[i].late >= length) sizes[i] = kept_up(i, excesses_[i].size() - 1, length);
    }
    return sizes;
  }

  // For each earlier run, what `breadth` series had kept up over `length` values.
  std::map<std::size_t, double> earlier(std::size_t breadth, std::size_t length) const {
    std::map<std::size_t, std::vector<double>> by_run;
    for (std::size_t i = 0; i < excesses_.size(); ++i) {
      for (std::size_t at = length - 1; at < past_of(i); ++at) {
        std::vector<double>& sizes = by_run[(*alike_)[i].runs[at]];
        if (const double size = kept_up(i, at, length); size > 0) sizes.push_back(size);
      }
    }
    std::map<std::size_t, double> reached;
    for (const auto& [run, sizes] : by_run) reached[run] = reached_by(sizes, breadth);
    return reached;
  }

  // A series' largest earlier outlier, apart from the runs in which most series had one.
  double own_worst(std::size_t i, const std::map<std::size_t, double>& of_most) const {
    double worst = 0;
    for (std::size_t at = 0; at < past_of(i); ++at) {
      if (of_most.at((*alike_)[i].runs[at]) == 0) worst = std::max(worst, excesses_[i][at]);
    }
    return worst;
  }

 private:
  std::size_t past_of(std::size_t i) const {
    return excesses_[i].size() - std::max<std::size_t>((*alike_)[i].late, 1);
  }
  double kept_up(std::size_t i, std::size_t last, std::size_t length) const {
    return std::ranges::min(std::span(excesses_[i]).subspan(last + 1 - length, length));
  }

  const std::vector<LateSeries>* alike_;
  std::vector<std::vector<double>> excesses_;
};

}  // namespace

// Outliers that excuse one series for one run may not excuse it for two, or many series at once.
void explain_late_values(std::vector<LateSeries>& alike, std::size_t all_series) {
  if (std::ranges::none_of(alike, &LateSeries::late)) return;
  constexpr std::size_t several = 3;
  const Outliers outliers(alike, all_series);
  const std::size_t most = std::max(alike.size() / 2 + 1, several);
  const std::map<std::size_t, double> of_most = outliers.earlier(most, 1);
  using Shape = std::pair<std::size_t, std::size_t>;
  for (const auto& [breadth, length] :
       {Shape{1, 1}, {1, 2}, {std::max(alike.size() / 10, several), 1}, {most, 1}}) {
    std::vector<double> worst_of_runs;
    for (const auto& [run, size] : outliers.earlier(breadth, length)) worst_of_runs.push_back(size);
    const double reach = outlier_reach(worst_of_runs, chance_in_one_night);
    const std::vector<double> latest = outliers.latest(length);
    if (reached_by(latest, breadth) <= reach) continue;
    for (std::size_t i = 0; i < alike.size(); ++i) {
      const Level& level = alike[i].levels->back();
      const double again = latest[i] - outliers.own_worst(i, of_most);
      const bool is_as_before =
          breadth * length == 1 && (again < 0 || !level.is_outlier(level.centre + again));
      if (latest[i] > reach && !is_as_before) alike[i].is_unexplained = true;
    }
  }
}

}  // namespace assay
