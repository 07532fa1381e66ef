// One case from set-up to result. Every step is agreed with the team, so that all its ranks take
// the same path, and a failure on one is a failure for all.
#pragma once

#include "harness/report/case_report.hpp"
#include "harness/supervisor/local_case.hpp"

namespace assay {

class Measurement : public NonCopyable {
 public:
  Measurement(const Case& which, DeviceUnderTest* device, Team& team, bool check_only)
      : part_(which, device, team), team_(&team), check_only_(check_only) {}

  /// The name, the role and the tuning.
  const Result& row() const { return part_.row; }
  const Case& which() const { return part_.which(); }
  /// False once the case has failed or been skipped. The steps below then do nothing.
  bool is_sound() const { return agreed_ == Outcome::measured; }

  void open_device();
  /// Builds the trial, warms it up, audits the clock and sizes the batches.
  virtual void prepare();
  /// Frees the trial's buffers.
  void release();

  /// As the audit suggests, and enough for several batches. 1 for no time.
  std::size_t runs_to_fill(double seconds) const;
  /// Starts a series of runs, after the case's rest and from poisoned outputs.
  virtual void begin_series();
  /// Seconds that the slowest rank took. `progressed` is called after each batch.
  virtual double time_runs(std::size_t runs, const std::function<void()>& progressed);
  /// Checks what the series computed and, if it is right, counts it as a repetition. The result
  /// is its row.
  virtual std::optional<Result> conclude_series();

  /// What holds for the repetitions so far, without their rows.
  CaseReport so_far() const;
  /// Ends the case. On the lead, which gives Google Benchmark's rows, the report is the team's.
  CaseReport finish(std::vector<Result> rows, std::size_t repetitions);

 protected:
  void gather_tables(const NamedColumns& own, Result& row) const;
  /// Ends a step, and gives each of `values` its maximum over the team.
  bool agree(std::span<double> values = {});
  /// Gives the lead's report what the ranks have found.
  virtual void reduce(CaseReport& report);

  LocalCase part_;
  Team* team_;
  /// This rank's own time for one run, in each concluded series.
  std::vector<double> own_seconds_;
  std::vector<Links> own_links_;
  /// What holds if the case is measured.
  CaseReport report_;

 private:
  struct Batch {
    Elapsed own;
    std::array<double, 2> slowest;  ///< of the team, on the trial's clock and on the host's
  };

  Batch time_batch(std::size_t runs);
  void audit_clock(const Elapsed& first_run);
  Figures own_figures();
  void borrow_if_idle(Result& repetition);

  struct Series {
    std::size_t runs = 0;
    double own_seconds = 0;
    double team_seconds = 0;
    double wall_seconds = 0;
    double cpu_seconds = 0;
    std::vector<double> batch_means;  ///< the team's time for one run, in each batch
  };

  bool check_only_;
  Outcome agreed_ = Outcome::measured;
  std::size_t batch_size_ = 1;
  double run_seconds_ = 0;
  double margin_ = 1;
  std::optional<Batch> audited_run_;
  Series series_;
  Figures own_figures_;  ///< of the last repetition
};

}  // namespace assay
