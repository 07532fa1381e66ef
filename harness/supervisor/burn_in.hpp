// The stability test: one case that runs on every member for a set time, whatever fails.
//
// Its benchmark has Role::stress, and its trial fills `Setup::stress_bytes`. A run is a fraction of
// a second of work, `report` may be called at any time and gives `errors`, `checked_bytes` and
// `covered_bytes` so far, and `check` examines whatever is still unchecked. Once there are errors,
// the text `evidence` may say where.
#pragma once

#include "harness/report/report.hpp"
#include "harness/supervisor/own_part.hpp"

namespace assay {

struct StressSettings {
  double seconds = 0;
  /// Of free memory.
  std::optional<double> memory_share;
  /// Takes less memory unless told a share, and none to speak of beside another program.
  bool is_quick = false;
  double progress_interval = 0;
  /// Called before each stretch of about this many seconds.
  std::function<void(double seconds)> continuing;
};

/// The lead's report is the team's.
CaseReport run_stress(const Case& which, DevicesUnderTest& devices, Team& team,
                      const StressSettings& settings, Report& report);

}  // namespace assay
