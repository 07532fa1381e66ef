// Whether the last values of some series are higher than their earlier outliers can explain.
#pragma once

#include <span>

#include "analysis/change_points.hpp"

namespace assay {

struct LateSeries {
  std::span<const double> values;
  std::vector<std::size_t> runs;  ///< of each value; series that were measured together share them
  const std::vector<Level>* levels = nullptr;
  double least = 0;      ///< no smaller excess counts
  std::size_t late = 0;  ///< how many of the last values stand out upwards

  bool is_unexplained = false;  ///< the answer
};

/// Takes the series of one kind on one machine, out of `all_series` that share a chance of a false
/// alarm.
void explain_late_values(std::vector<LateSeries>& alike, std::size_t all_series);

}  // namespace assay
