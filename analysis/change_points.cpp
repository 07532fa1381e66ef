#include "analysis/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <span>

#include "analysis/segmentation.hpp"
#include "analysis/statistics.hpp"

namespace assay {
namespace {

using Values = std::span<const double>;

constexpr double cost_of_a_step = (shortest_level - 0.9) * outlier_cost;
// A coarse timer can give the same time in most runs.
constexpr double least_noise = 1e-3;
// Noise that lasts longer cannot be told from a change.
constexpr double longest_memory = 0.9;
// Noise and runs of outliers can each feign a step, and each gets this much of the allowance.
constexpr double chance_of_each_kind = false_alarm_rate / 4;

double as_real(std::size_t count) { return static_cast<double>(count); }

// From the differences of values `lag` apart, which steps and outliers leave mostly alone. Their
// median would miss the noise of a case that flips between two speeds.
double noise_of(Values values, std::size_t lag = 1, double drift = 0) {
  std::vector<double> gaps;
  for (std::size_t i = lag; i < values.size(); ++i)
    gaps.push_back(std::abs(values[i] - values[i - lag] - drift * as_real(lag)));
  if (gaps.empty()) return least_noise;
  const auto tercile = gaps.begin() + static_cast<std::ptrdiff_t>(gaps.size() * 2 / 3);
  std::nth_element(gaps.begin(), tercile, gaps.end());
  constexpr double normal_tercile = 1.368;
  return std::max(*tercile / normal_tercile, least_noise);
}

// The noise is taken to be autoregressive: each value keeps this share of the last one's. Then
// differences over two runs have 1 + memory times the variance of those over one. This estimate is
// rough, but needs no levels.
double memory_in_differences(Values values) {
  std::vector<double> steps;
  for (std::size_t i = 1; i < values.size(); ++i) steps.push_back(values[i] - values[i - 1]);
  const double drift = median(steps);
  return std::pow(noise_of(values, 2, drift) / noise_of(values, 1, drift), 2) - 1;
}

// The correlation of neighbouring residuals, less a creep within the levels.
double memory_of(std::vector<double> residuals, const std::vector<Level>& levels) {
  std::vector<double> places;
  for (const Level& level : levels) {
    const auto own = std::span(residuals).subspan(level.begin, level.size());
    const double centre = mean({own.begin(), own.end()});
    for (std::size_t i = 0; i < own.size(); ++i) {
      own[i] -= centre;
      places.push_back(as_real(i) - as_real(own.size() - 1) / 2);
    }
  }
  const auto product = [](Values a, Values b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  const double creep = product(places, residuals) / product(places, places);
  for (std::size_t i = 0; i < residuals.size(); ++i) residuals[i] -= creep * places[i];
  const double count = as_real(residuals.size());
  const double seen = product(Values(residuals).subspan(1), residuals) /
                      std::max(product(residuals, residuals), count * least_noise * least_noise);
  // Each fitted figure takes some of the slow part of the noise with it.
  const double fitted = as_real(levels.size() + 1);
  return seen + (fitted * (1 + seen) + 3 * seen) / count;
}

// Hampel's filter: one or two odd values give way to the median around them, and steps stay.
std::vector<double> without_spikes(Values values) {
  const std::size_t width = std::min(2 * shortest_level - 1, values.size());
  const double bound = outlier_bound * noise_of(values);
  std::vector<double> smooth(values.begin(), values.end());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Values around =
        values.subspan(std::min(i - std::min(i, width / 2), values.size() - width), width);
    const double usual = median({around.begin(), around.end()});
    if (std::abs(values[i] - usual) > bound) smooth[i] = usual;
  }
  return smooth;
}

// What a step must pass to be reported.
struct StepRules {
  double smallest = 0;
  double chance = 0;  // for one series
  double outlier_share = 0;
};

// The longer level knows its spread better, and an uneven slowdown cannot hide in its own.
double spread_of_longer(const Level& a, const Level& b) {
  return (a.size() < b.size() ? b : a).spread;
}

double critical_value(const std::vector<Level>& levels, double chance) {
  const double freedom = std::max(as_real(levels.back().end) - as_real(levels.size()), 1.0);
  return student_quantile(freedom, chance / 2);
}

class LevelSearch {
 public:
  LevelSearch(Values values, Values smooth, double memory)
      : values_(values),
        smooth_(smooth),
        memory_(memory),
        noise_(noise_of(values) / std::sqrt(1 - memory)) {
    std::set<std::size_t> starts = cheapest_starts(values, noise_, cost_of_a_step);
    set_levels(starts);
    // A low estimate of the noise, which is what feigns steps, shows in the residuals.
    noise_ = std::max(noise_, residual_noise());
    for (const Level& level : levels_) add_streaks(level, starts);
    set_levels(starts);
    fresh_share_ = fresh_noise() / noise_;
  }

  double outliers() const {
    double count = 0;
    for (const Level& level : levels_) {
      for (const double value : values_of(level))
        count += level.size() < shortest_level || level.is_outlier(value) ? 1 : 0;
    }
    return count;
  }

  // Joins neighbours, the closest first, until every step that is left passes the rules.
  void confirm(StepRules rules) {
    rules.outlier_share = std::max(rules.outlier_share, outliers() / as_real(values_.size()));
    std::vector<double> doubts(levels_.size(), INFINITY);
    const auto weigh = [&](std::size_t i) {
      if (i == 0 || i >= levels_.size()) return;
      const Level& before = levels_[i - 1];
      const Level& after = levels_[i];
      doubts[i] = is_step(before, after, rules) ? INFINITY : std::abs(after.centre - before.centre);
    };
    for (std::size_t i = 1; i < levels_.size(); ++i) weigh(i);
    while (std::isfinite(std::ranges::min(doubts))) {
      const auto at = std::ranges::min_element(doubts) - doubts.begin();
      levels_[at - 1] = level_of(levels_[at - 1].begin, levels_[at].end);
      levels_.erase(levels_.begin() + at);
      doubts.erase(doubts.begin() + at);
      weigh(at - 1);
      weigh(at);
    }
    for (std::size_t i = 1; i < levels_.size(); ++i) place_step(levels_[i - 1], levels_[i]);
  }

  const std::vector<Level>& levels() const { return levels_; }

 private:
  // The deviation of what each value adds to the noise that it kept from the last.
  double fresh_noise() const {
    double squares = 0;
    double count = 0;
    for (const Level& level : levels_) {
      for (std::size_t i = level.begin + 1; i < level.end && level.spread <= noise_; ++i, ++count)
        squares +=
            std::pow(smooth_[i] - level.centre - memory_ * (smooth_[i - 1] - level.centre), 2);
    }
    return count < shortest_level ? noise_ : std::max(std::sqrt(squares / count), least_noise);
  }

  // The step over its standard error, by generalised least squares, where between the two levels
  // it fits best. A sudden step stands out from noise that wanders by its suddenness.
  double evidence_of_step(const Level& before, const Level& after) const {
    const Values both = smooth_.subspan(before.begin, after.end - before.begin);
    std::vector<double> fresh(both.begin(), both.end());
    const double step = after.centre - before.centre;
    // Prais and Winsten's transform leaves what is new in each value.
    for (std::size_t i = fresh.size() - 1; i > 0; --i) fresh[i] -= memory_ * fresh[i - 1];
    const double lasting = 1 - memory_;
    const double new_share = 1 - memory_ * memory_;
    double later = std::accumulate(fresh.begin() + 1, fresh.end(), 0.0);
    const double weight = new_share + lasting * lasting * as_real(fresh.size() - 1);
    const double centre = (new_share * fresh[0] + lasting * later) / weight;
    double best = 0;
    for (std::size_t at = 1; at < fresh.size(); ++at) {
      later -= fresh[at];
      if (at < shortest_level || at + shortest_level > fresh.size()) continue;
      const double rest = lasting * lasting * as_real(fresh.size() - at - 1);
      const double shared = lasting + rest;
      const double score = fresh[at] + lasting * later - shared * centre;
      best = std::max(
          best, std::copysign(1, step) * score / std::sqrt(1 + rest - shared * shared / weight));
    }
    return best / (spread_of_longer(before, after) * fresh_share_);
  }

  Values values_of(const Level& level) const { return values_.subspan(level.begin, level.size()); }

  Level level_of(std::size_t begin, std::size_t end) const {
    Level level{.begin = begin, .end = end, .memory = memory_};
    std::vector<double> sample(values_of(level).begin(), values_of(level).end());
    level.centre = median(sample);
    for (double& value : sample) value = std::abs(value - level.centre);
    const double own_noise = 1.4826 * median(sample);
    level.spread = own_noise > 2 * noise_ ? own_noise : noise_;
    double shift = 0;
    double count = 0;
    for (const double value : values_of(level)) {
      if (!level.is_outlier(value)) shift += (value - level.centre - shift) / ++count;
    }
    level.centre += shift;
    return level;
  }

  void set_levels(const std::set<std::size_t>& starts) {
    levels_.clear();
    for (auto at = starts.begin(); at != starts.end();) {
      const std::size_t begin = *at++;
      levels_.push_back(level_of(begin, at == starts.end() ? values_.size() : *at));
    }
  }

  double residual_noise() const {
    double squares = 0;
    double freedom = -as_real(levels_.size());
    for (const Level& level : levels_) {
      for (const double value : values_of(level)) {
        if (std::abs(value - level.centre) > outlier_bound * noise_) continue;
        squares += (value - level.centre) * (value - level.centre);
        ++freedom;
      }
    }
    return std::sqrt(squares / std::max(freedom, 1.0));
  }

  // Times that are all far too long but unlike each other fit no level, and are a change even so.
  void add_streaks(const Level& level, std::set<std::size_t>& starts) const {
    const auto side = [&](std::size_t i) {
      return !level.is_outlier(values_[i]) ? 0 : values_[i] > level.centre ? 1 : -1;
    };
    for (std::size_t begin = level.begin, end = begin; begin < level.end; begin = end) {
      while (end < level.end && side(end) == side(begin)) ++end;
      if (side(begin) == 0 || end - begin < shortest_level) continue;
      starts.insert(begin);
      if (end < level.end) starts.insert(end);
    }
  }

  bool is_step(const Level& before, const Level& after, const StepRules& rules) const {
    const Level& brief = before.size() < after.size() ? before : after;
    const Level& other = &brief == &before ? after : before;
    const double step = brief.centre - other.centre;
    if (std::abs(step) < rules.smallest || step == 0) return false;
    double nearer = 0;
    bool all_moved = true;
    for (const double value : values_of(brief)) {
      nearer += (value - other.centre) / step > 0.5 ? 1 : 0;
      all_moved = all_moved && (value - other.centre) / step > 0;
    }
    const double size = as_real(brief.size());
    const bool is_only_noisier = !all_moved && std::abs(step) < 4 * brief.spread / std::sqrt(size);
    if (nearer < shortest_level || is_only_noisier) return false;

    // A bound on the chance that so many of these values are outliers, wherever they could lie.
    const double length = as_real(values_.size());
    const double places = brief.begin == 0 || brief.end == values_.size() ? 2 : length;
    double log_chance = std::log(places) + nearer * std::log(rules.outlier_share);
    for (int i = 0; i < nearer; ++i) log_chance += std::log((size - i) / (i + 1));
    return log_chance < std::log(rules.chance) &&
           evidence_of_step(before, after) > critical_value(levels_, rules.chance / length);
  }

  void place_step(Level& before, Level& after) const {
    constexpr double about_as_good = 6;
    const double spread = std::min(before.spread, after.spread) * std::sqrt(1 - memory_ * memory_);
    const auto misfit = [&](std::size_t i, const Level& last, const Level& own) {
      const double earlier = values_[i - 1] - last.centre;
      const bool was_outlier =
          before.is_outlier(values_[i - 1]) && after.is_outlier(values_[i - 1]);
      return std::pow((values_[i] - own.centre - (was_outlier ? 0 : memory_ * earlier)) / spread,
                      2);
    };
    // What one misfit costs more than another. An outlier by both leans to the nearer.
    const auto cost_of = [&](double a, double b) {
      if (std::min(a, b) > outlier_cost && a != b) return std::copysign(0.4 * about_as_good, a - b);
      return std::min(a, outlier_cost) - std::min(b, outlier_cost);
    };
    const std::size_t first = before.begin + shortest_level;
    std::vector<double> costs;
    double so_far = 0;
    for (std::size_t i = first; i == first || i + shortest_level <= after.end; ++i) {
      const double as_after = misfit(i, after, after);
      costs.push_back(so_far + cost_of(misfit(i, before, after), as_after));
      so_far += cost_of(misfit(i, before, before), as_after);
    }
    const auto best = std::ranges::min_element(costs);
    const auto fits = [&](double cost) { return cost < *best + about_as_good; };
    before.end = after.begin = first + (best - costs.begin());
    after.earliest_begin = first + (std::ranges::find_if(costs, fits) - costs.begin());
    after.latest_begin =
        first + (costs.rend() - std::find_if(costs.rbegin(), costs.rend(), fits)) - 1;
  }

  Values values_;
  Values smooth_;
  double memory_;
  double noise_;
  double fresh_share_ = 1;
  std::vector<Level> levels_;
};

// One series tells its memory only roughly. Each gets the median of those that it cannot be told
// from.
std::vector<double> among_like(std::vector<double> memories,
                               const std::vector<std::vector<double>>& series) {
  std::vector<double> sorted = memories;
  std::ranges::sort(sorted);
  for (std::size_t i = 0; i < memories.size(); ++i) {
    const double doubt = 3 / std::sqrt(as_real(series[i].size()));
    const auto first = std::ranges::lower_bound(sorted, memories[i] - doubt);
    memories[i] = first[(std::ranges::upper_bound(sorted, memories[i] + doubt) - first) / 2];
  }
  return memories;
}

void confirm_all(std::vector<LevelSearch>& searches, const std::vector<double>& smallest_steps) {
  double outliers = 0;
  double count = 0;
  for (const LevelSearch& search : searches) {
    outliers += search.outliers();
    count += as_real(search.levels().back().end);
  }
  for (std::size_t i = 0; i < searches.size(); ++i)
    searches[i].confirm(
        {smallest_steps[i], chance_of_each_kind / as_real(searches.size()), outliers / count});
}

}  // namespace

bool Level::is_outlier(double value) const {
  return std::abs(value - centre) > outlier_bound * spread;
}

bool are_distinct(const Level& a, const Level& b, const std::vector<Level>& levels, double chance) {
  const auto variance_of_mean = [](const Level& level) {
    return std::min((1 + level.memory) / (1 - level.memory) / as_real(level.size()), 1.0);
  };
  const double error =
      spread_of_longer(a, b) * std::sqrt(variance_of_mean(a) + variance_of_mean(b));
  return std::abs(a.centre - b.centre) > error * critical_value(levels, chance);
}

// Levels and memory are estimated in turns, as Cochrane and Orcutt do for a regression.
std::vector<std::vector<Level>> find_levels(const std::vector<std::vector<double>>& series,
                                            const std::vector<double>& smallest_steps) {
  constexpr int turns = 3;
  constexpr double doubt_of_differences = 0.25;
  if (series.empty()) return {};
  std::vector<double> own(series.size());
  std::ranges::transform(series, own.begin(), memory_in_differences);
  // Steps pass for memory and memory for steps, so the first turn is between the two mistakes.
  const double usual = median(own);
  std::vector<std::vector<double>> smooth(series.size());
  for (std::size_t i = 0; i < series.size(); ++i) {
    smooth[i] = without_spikes(series[i]);
    own[i] = std::min(memory_of(smooth[i], {{.end = series[i].size()}}),
                      std::max(own[i], usual) + doubt_of_differences);
  }
  std::vector<LevelSearch> searches;
  for (int turn = 0; turn < turns; ++turn) {
    const std::vector<double> memories = among_like(own, series);
    searches.clear();
    for (std::size_t i = 0; i < series.size(); ++i)
      searches.emplace_back(series[i], smooth[i], std::clamp(memories[i], 0.0, longest_memory));
    confirm_all(searches, smallest_steps);
    for (std::size_t i = 0; i < series.size(); ++i)
      own[i] = memory_of(smooth[i], searches[i].levels());
  }
  std::vector<std::vector<Level>> levels(series.size());
  std::ranges::transform(searches, levels.begin(), &LevelSearch::levels);
  return levels;
}

}  // namespace assay
