// Tunes one case: times where it starts, searches, and holds the winner against the start.
#pragma once

#include "harness/tuner/worker_pool.hpp"

namespace assay {

struct TunedCase {
  /// Why there was no search. Nothing else is set then, but for `failures`.
  std::string obstacle;
  KnobValues start, best;
  double start_seconds = 0;
  double best_seconds = 0;
  /// Whether `best` beat `start` again when they took turns.
  bool is_confirmed = false;
  /// The other settings that gave a time, in their order. Only those that won were checked.
  std::vector<std::pair<KnobValues, double>> tried;
  /// Of each that was checked, whether it passed.
  std::map<KnobValues, bool> checked;
  /// Settings that crashed, did not build or were wrong, and those that gave no answer in time.
  std::vector<std::string> failures, timeouts;
};

struct TuningTime {
  /// On the host's clock: when this case should end, and when the whole command must.
  double share_ends, budget_ends;
  std::optional<double> timeout;
};

/// `progressed` is called after each round, with a `best` whose answer has been checked.
TunedCase tune_case(const Case& which, const DeviceInfo& device, const Tuning& start,
                    WorkerPool& pool, const TuningTime& time,
                    const std::function<void(const TunedCase&)>& progressed);

/// "--tune=KEY=N,KEY=N"
std::string tune_flag(const KnobValues& knobs);

}  // namespace assay
