#include "harness/supervisor/clock_audit.hpp"

#include <algorithm>
#include <cmath>

namespace assay {
namespace {

// A pair of stamps costs about 5 us, which is 0.1% of a batch this long.
constexpr double batch_seconds = 5e-3;
constexpr double max_batch_runs = 1000;

constexpr double shortest_audit = 2e-3;
constexpr double convincing_audit = 20e-3;
constexpr double conclusive_audit = 1;
constexpr double least_device_share = 0.9;

}  // namespace

ClockAudit::Verdict ClockAudit::judge(const Elapsed& elapsed, bool is_device_clock) {
  if (elapsed.host_seconds < shortest_audit) return Verdict::open;
  if (!is_device_clock) return Verdict::sound;
  if (elapsed.seconds >= least_device_share * elapsed.host_seconds) {
    // The host's delay may have matched the error of a fast clock, but not in two batch sizes.
    const int usually_needed = elapsed.host_seconds < convincing_audit ? 2 : 1;
    return ++agreements_ < (patient_ ? usually_needed : 4) ? Verdict::open : Verdict::sound;
  }
  // No delay of the host explains runs that take less than a nanosecond each.
  const bool stands_still = elapsed.seconds < 1e-9 * static_cast<double>(runs_) &&
                            elapsed.host_seconds >= convincing_audit;
  if (!patient_ || stands_still || elapsed.host_seconds >= conclusive_audit) ++contradictions_;
  return contradictions_ == 3 ? Verdict::false_clock : Verdict::open;
}

bool ClockAudit::is_settled_by(const Elapsed& run) const {
  return patient_ && run.host_seconds >= convincing_audit &&
         run.seconds >= least_device_share * run.host_seconds;
}

void ClockAudit::extend(double host_seconds) {
  const double factor = std::clamp(1.5 * shortest_audit / host_seconds, 2.0, 100.0);
  runs_ = static_cast<std::size_t>(static_cast<double>(runs_) * factor);
}

std::size_t ClockAudit::batch_size(double host_seconds) const {
  const double runs = std::ceil(batch_seconds / host_seconds * static_cast<double>(runs_));
  return static_cast<std::size_t>(std::clamp(runs, 1.0, max_batch_runs));
}

}  // namespace assay
