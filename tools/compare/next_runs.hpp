// The commands for the runs that would settle inconclusive cases. `asked` is the command line of
// assay-compare that left them so. Nothing is given for runs that do not record their program.
#pragma once

#include "analysis/verdicts/diff.hpp"
#include "analysis/verdicts/history.hpp"
#include "tools/compare/command_words.hpp"

namespace assay::compare {

struct GivenSide {
  std::string path;
  const Runs* runs;
};

std::vector<std::string> next_runs(const Diff& diff, const GivenSide& a, const GivenSide& b,
                                   Words asked);
std::vector<std::string> next_runs(const History& history);

// The cases that more runs could decide.
std::vector<std::string> inconclusive_cases(const Diff& diff);

}  // namespace assay::compare
