// How much a case's time varies when nothing is wrong.
#pragma once

#include <cstddef>
#include <vector>

#include "analysis/result.hpp"

namespace assay {

/// An estimate of the variance of a time's logarithm. With no freedom there is none.
struct Scatter {
  double variance = 0;
  double freedom = 0;
  double skewness = 0;  ///< towards slow runs, as far as many cases together show it

  /// What one logarithm exceeds its mean by with probability `tail`.
  double margin(double tail) const;
  /// With the freedom that like cases lend. It is never made quieter than it showed itself.
  Scatter helped_by(const Scatter& usual) const;
};

Scatter scatter_of(const std::vector<double>& logs);
Scatter pooled(const Scatter& a, const Scatter& b);

/// What the cases of one kind show together, less its standard error; 0 or more.
double shared_skewness(const std::vector<std::vector<double>>& logs_of_cases);

/// Lets cases of one kind lend each other degrees of freedom, as far as they prove to be equally
/// noisy: Smyth's moderated variance (2004). Returns what they lent.
Scatter moderate(const std::vector<Scatter*>& alike);

/// What the worst outlier of one more run exceeds with about this chance, from the worst of each
/// run so far. All are logarithms of a time over its usual value, and 0 for a run with none.
double outlier_reach(std::vector<double> worst_of_runs, double chance);

/// The ratio that two healthy runs of this row can reach because the host or its bus has a part in
/// the time. It is 1 for a row that stays on the device, or does not say.
double host_allowance(const Result& row);

/// The logarithm of that allowance for one run against several others.
double log_allowance(double allowance, std::size_t others);

}  // namespace assay
