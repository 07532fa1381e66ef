// What side A's runs show of each case, and of the noise that cases of one kind have in common.
#pragma once

#include <array>

#include "analysis/noise.hpp"

namespace assay {

/// A run that is slower than all of A's by this share, and by this many deviations, stands out.
inline constexpr double large_change = 0.10;
inline constexpr double telling_deviations = 5;
/// With less, a deviation is not known, and the share alone counts.
inline constexpr double freedom_for_a_spread = 2;
inline constexpr std::size_t runs_for_a_spread = 3;

struct Baseline {
  std::vector<double> times;     ///< without the odd bad run
  std::vector<double> all_logs;  ///< of every run, in order
  Scatter scatter;
  double allowance = 1;         ///< see host_allowance
  double repetition_error = 0;  ///< see Result
  /// How far above its usual time outliers can lift a case in each of one, two, ... runs.
  std::array<double, 8> outliers{};

  Baseline() = default;
  Baseline(std::vector<double> all_times, double host_allowance, double error);

  /// With a sign of -1: how far a slow run of A can make B look faster.
  double reach_of_outliers(std::size_t b_runs, double sign) const;
};

/// Refines the scatter of each of these cases, which are of one kind, and gives it their outliers.
void learn_from_each_other(const std::vector<Baseline*>& alike);

/// One or two runs of A show little of its outliers. The cases whose code is unchanged do: if many
/// of them moved, this is how far noise reaches. It takes the logarithms of their ratios.
double reach_among_unchanged(const std::vector<double>& shifts, bool on_cpu);

}  // namespace assay
