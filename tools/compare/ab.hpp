// Runs two sides of a command in alternation, and keeps every result.
#pragma once

#include <array>
#include <iosfwd>
#include <string>
#include <vector>

#include "analysis/support/name_filter.hpp"
#include "analysis/verdicts/diff.hpp"
#include "tools/compare/document.hpp"
#include "tools/compare/flag_values.hpp"

namespace assay::compare {

struct AbSide {
  std::vector<Assignment> environment;
  std::vector<std::string> arguments;  // after the command's own
  std::string program;                 // in place of the command's first word

  std::string description() const;
};

struct AbPlan {
  std::array<AbSide, 2> sides;
  std::vector<std::string> command;
  int rounds = 5;
  std::string folder;
  bool append = false;
  bool bisect = false;
  std::string build;                     // for a shell, before the first round
  std::optional<double> run_seconds;     // the limit for one run
  std::optional<double> settle_seconds;  // for further rounds of the inconclusive cases
};

struct AbResults {
  std::array<Runs, 2> runs;
  std::vector<std::string> crashes;
  std::size_t first_look = 0;  // see DiffOptions
  int settling_rounds = 0;
};

inline bool is_filter_flag(const std::string& word) {
  return word.starts_with("--benchmark_filter=");
}

// Stops at the first run that leaves no readable result, or passes its time limit. Throws if the
// command cannot run at all, unless it bisects. `filter` and `options` say which cases are
// inconclusive.
AbResults run_sides(AbPlan plan, const NameFilter& filter, const DiffOptions& options,
                    std::ostream& progress);

// Adds to the sides' diff how they were run.
void describe_sides(const AbPlan& plan, int settling_rounds, const Runs& a, const Runs& b,
                    Document& document);

}  // namespace assay::compare
