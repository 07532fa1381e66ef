// What a finished run comes to: its verdict in words, and its exit status.
#pragma once

#include "analysis/health/finding.hpp"
#include "harness/report/case_report.hpp"

namespace assay {

struct Judging {
  /// The run was made for its verdict, which then gives the exit status.
  bool is_check = false;
  /// Known-good runs, from --expect.
  Runs expected;
  Expectations expectations;
};

/// Puts the verdict into the tally and into the run's context.
void sum_up(Run& run, const Judging& judging, Tally& tally);

int exit_status_for(const Tally& tally, const Judging& judging);

}  // namespace assay
