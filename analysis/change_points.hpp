// Where noisy series moved to another level and stayed there. docs/history.md has the method.
#pragma once

#include <cstddef>
#include <vector>

namespace assay {

/// Fewer values than this are outliers, and no level.
inline constexpr std::size_t shortest_level = 3;

/// The values [begin, end) of a series.
struct Level {
  std::size_t begin = 0;
  std::size_t end = 0;
  double centre = 0;  ///< the mean without outliers
  double spread = 0;  ///< the series' noise, unless this part is plainly noisier
  double memory = 0;  ///< the correlation of the series' noise with that of the value before
  /// The range of values of `begin` that fit about as well.
  std::size_t earliest_begin = 0;
  std::size_t latest_begin = 0;

  std::size_t size() const { return end - begin; }
  bool is_outlier(double value) const;
};

/// The levels of each series of logarithms; none is empty. The series share one chance of a false
/// step, and what they show of how often outliers come and how long noise lasts.
std::vector<std::vector<Level>> find_levels(const std::vector<std::vector<double>>& series,
                                            const std::vector<double>& smallest_steps);

/// Whether noise alone parts two of `levels` this far with a chance below `chance`.
bool are_distinct(const Level& a, const Level& b, const std::vector<Level>& levels, double chance);

}  // namespace assay
