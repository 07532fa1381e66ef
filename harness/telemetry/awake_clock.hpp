// Time that leaves out a suspension, which is no hang and no burn-in.
#pragma once

namespace assay {

/// Seconds on a clock that stands still while this process is suspended. It takes a longer gap
/// between two readings for that, so the watchdog reads it all the time.
double awake_seconds();
/// In all, and the longest at once.
double suspended_seconds();
double longest_suspension();

}  // namespace assay
