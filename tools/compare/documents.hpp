// Each verdict in words and tables.
#pragma once

#include "analysis/verdicts/backends.hpp"
#include "analysis/verdicts/diff.hpp"
#include "analysis/verdicts/history.hpp"
#include "analysis/verdicts/portability.hpp"
#include "tools/compare/document.hpp"

namespace assay::compare {

// The opening starts with one line for each side.
Document describe_diff(const Diff& diff, const Runs& a, const Runs& b);
// In place of a diff, where there is nothing to compare.
Document describe_breakdown(const std::vector<std::string>& reasons);
Document describe_backends(const BackendComparison& backends);
Document describe_portability(const Portability& portability);

Document describe_history(const History& history, const Runs& runs);
// "KEY BEFORE → AFTER; ..." for the row's own settings, or for those of the whole run.
std::string settings_text(const LastingChange& change, bool of_row);
std::string day_of(const Run& run);

// The table that the P3 Analysis Library reads.
Document p3_table(const Portability& portability);

}  // namespace assay::compare
