// The reporter's reduction across ranks: from each rank's part in a case to the fields of its rows.
#pragma once

#include "harness/ranks/team.hpp"
#include "harness/report/case_report.hpp"

namespace assay {

/// A device or a link this many times slower than its like fails the run.
inline constexpr double much_slower = 3;

/// How one case went on one rank.
struct RankPart {
  Outcome outcome = Outcome::measured;
  std::string message;
  std::string warning;
  /// Of one run, in each repetition. 0 or absent where the rank had no part.
  std::vector<double> seconds;
  /// Those that it timed, in each repetition.
  std::vector<Links> links;
  FailedLinks failed_links;
  Cause cause = Cause::driver_error;
};

/// Makes the lead's report the job's. Every rank calls it, with its own report and times.
void reduce_over_ranks(Team& team, const std::string& backend,
                       const std::vector<double>& own_seconds, CaseReport& report,
                       const std::vector<Links>& own_links = {});
/// The same, once the parts have been gathered.
void reduce_parts(const Roster& roster, const std::string& backend,
                  const std::vector<RankPart>& parts, CaseReport& report);

}  // namespace assay
