#include "harness/report/case_report.hpp"

#include <fmt/format.h>

#include "analysis/support/wording.hpp"

namespace assay {

void CaseReport::warn(const std::string& warning) {
  const std::string earlier = common.texts["warning"];
  if (earlier.find(warning) == std::string::npos)
    common.texts.set("warning", join_nonempty({earlier, warning}, "; "));
}

std::vector<Result> CaseReport::whole_rows(bool aggregates_only) const {
  if (!common.measured()) return {common};
  const bool has_aggregates = !rows.empty() && !rows.back().aggregate.empty();
  std::vector<Result> whole;
  for (const Result& own : rows) {
    if (aggregates_only && has_aggregates && own.aggregate.empty()) continue;
    Result& row = whole.emplace_back(own);
    row.name = common.name;
    if (row.is_spread()) continue;
    row.numbers.update(common.numbers);
    row.texts.update(common.texts);
    row.rank_numbers = common.rank_numbers;
    row.tables = common.tables;
  }
  return whole;
}

std::string Tally::summary() const {
  std::string line = fmt::format("{} {}, {} skipped, {} failed in {:.1f} s", measured,
                                 is_check_only ? "checked" : "measured", skipped, failed, seconds);
  if (faults > 0)
    line += fmt::format("; {} fault{}: {}", faults, faults > 1 ? "s, the first" : "", first_fault);
  if (!incomplete_reason.empty())
    line += fmt::format("; incomplete, {} not run: {}", not_run, incomplete_reason);
  return line;
}

}  // namespace assay
