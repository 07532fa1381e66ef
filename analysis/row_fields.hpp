// The numbers of a row that each rank has for itself, and how they combine.
#pragma once

#include "analysis/result.hpp"

namespace assay {

/// The sums of the counts, and the worst of everything else.
NamedValues<double> combine_ranks(const std::vector<NamedValues<double>>& ranks);

/// Gives the row `rank_NAME` for each number that a verdict needs of every rank.
void list_by_rank(const std::vector<NamedValues<double>>& ranks, Result& row);

}  // namespace assay
