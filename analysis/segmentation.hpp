// Cuts a series into levels, in spite of its outliers.
#pragma once

#include <set>
#include <span>

namespace assay {

/// In deviations. Every value beyond it costs the same, so no outlier can pay for a level.
inline constexpr double outlier_bound = 3.5;
inline constexpr double outlier_cost = outlier_bound * outlier_bound;

/// The starts of the levels with the least biweight loss plus penalties, by functional pruning
/// (R-FPOP: Fearnhead and Rigaill, "Changepoint Detection in the Presence of Outliers").
std::set<std::size_t> cheapest_starts(std::span<const double> values, double noise,
                                      double step_penalty);

}  // namespace assay
