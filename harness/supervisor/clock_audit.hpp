// Finds the batch size, and catches a device clock that runs at the wrong rate. One short reading
// proves nothing, since the host may have been busy. But such a delay is a fixed cost, which a
// longer batch outgrows, and a false clock's error is not.
#pragma once

#include "harness/worker/protocol.hpp"

namespace assay {

class ClockAudit {
 public:
  enum class Verdict { open, sound, false_clock };

  /// An impatient audit, for a clock that has been caught before, fails without the long batches
  /// and is harder to convince.
  explicit ClockAudit(bool patient) : patient_(patient) {}

  std::size_t runs() const { return runs_; }
  /// Whether a run that was made anyway leaves no need for an audit.
  bool is_settled_by(const Elapsed& run) const;
  /// Of a batch of `runs()`.
  Verdict judge(const Elapsed& elapsed, bool is_device_clock = true);
  /// Lengthens the batch, given how long the last one took.
  void extend(double host_seconds);
  /// Runs to time between one pair of stamps, given how long the last batch took.
  std::size_t batch_size(double host_seconds) const;

 private:
  bool patient_;
  std::size_t runs_ = 1;
  int agreements_ = 0;
  int contradictions_ = 0;
};

}  // namespace assay
