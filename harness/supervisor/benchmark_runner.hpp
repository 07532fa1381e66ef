// Runs the measurements as Google Benchmark cases. It chooses the number of runs, orders the
// repetitions and computes their statistics.
#pragma once

#include "harness/supervisor/measurement.hpp"

namespace assay {

struct Job {
  std::unique_ptr<Measurement> measurement;
  /// If not 0, the number of runs, whatever they take.
  std::size_t runs = 0;
  double min_seconds = 0;
  /// If not 0, `runs` is only the least, and up to so many fill `min_seconds`.
  std::size_t most_runs = 0;
  bool is_finished = false;
};

struct JobEvents {
  /// Before a job's device is opened again if it must be, and then before its buffers are
  /// allocated. With interleaving these can happen more than once.
  std::function<void(const Job&)> opening, started;
  /// After each batch of runs.
  std::function<void()> progressed;
  /// On the lead, after each repetition of a job that has several.
  std::function<void(const Job&, const Result& row)> repeated;
  /// As soon as a job has failed or been skipped, or else after its last repetition.
  std::function<void(const Job&, CaseReport)> finished;
};

/// Only the team's lead runs Google Benchmark. The other ranks do what it did, so that
/// calibration and random interleaving cannot put them out of step.
void run_jobs(std::vector<Job>& jobs, const Effort& effort, Team& team, const JobEvents& events);

}  // namespace assay
