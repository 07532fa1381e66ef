// Sends results to standard output and the result file, and progress and notes to standard error.
// The watchdog's thread may call it too.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "harness/report/console.hpp"
#include "harness/report/format.hpp"
#include "harness/report/result_file.hpp"
#include "harness/report/run_verdict.hpp"

namespace assay {

class Report {
 public:
  /// A report that is not `audible` only keeps count.
  /// `judging` must outlast it.
  Report(const Style& display, const Style& file, std::string path, const Judging& judging,
         bool audible);

  /// Prints a listing in place of a run, and returns the exit status.
  int print(const std::string& text);
  void note(const std::string& text, const char* kind = "note");
  /// From now on, a run that ends early leaves a result with this context. Throws UsageError if
  /// the result file could not be written.
  void claim_output(const Run& run);
  /// After a usage error: puts an earlier result file back, and says that it is not this run's.
  void withdraw();
  /// Throws if the result file cannot be started.
  void begin(const Context& context);
  void starting(const Result& row);
  /// Its name, or nothing between cases.
  std::string running_case() const;
  /// Tells how long work is going: always on a terminal, else once in `interval` seconds.
  void status(const std::string& line, double interval);
  /// The same for a case. What `so_far` has found is reported even if the case is cut short.
  void progress(const CaseReport& so_far, const std::string& line, double interval);
  /// One more repetition, which is reported even if its case is cut short.
  void keep(const CaseReport& so_far, const Result& row);
  void add(const CaseReport& report);
  /// Fails the run for a reason that is no one case's. If cases are lost by it, the run is
  /// incomplete.
  void fault(const std::string& text, bool costs_cases = false);
  /// Adds to the context or replaces part of it.
  void update(const Run& devices);

  void finish();
  /// Ends the report, marked incomplete.
  void abandon(const std::string& reason);
  /// The same, after failing the case that is running. `blame` says who hangs, if that is known.
  void time_out(const Result& blame);

  int exit_status() const;

 private:
  void count_fault(const std::string& text);
  void save(const std::string& text);
  void save_now_and_then();
  void keep_for_summary(const CaseReport& report);
  void end(const std::string& incomplete_reason);
  template <class Action>
  void write_file(const Action& action);

  mutable std::recursive_mutex mutex_;
  Console console_;
  const Judging* judging_;
  std::unique_ptr<Format> display_;
  std::unique_ptr<Format> file_format_;
  std::string path_;
  std::unique_ptr<ResultFile> file_;

  enum class Phase { waiting, claimed, running, ended } phase_ = Phase::waiting;
  /// Its run has one row for each case so far.
  Context context_;
  Tally tally_;
  std::size_t added_ = 0;
  double start_ = 0;
  double first_case_at_ = 0;
  /// The case that is running; it has no name between cases.
  Result running_;
  /// What unfinished cases have found so far, by name.
  std::map<std::string, CaseReport> unfinished_;
  double next_save_ = 0;
  std::string lost_cases_;
  /// JSON goes to standard output in one piece, because its head says how the run ended.
  std::string held_display_;
  std::string write_error_;
};

}  // namespace assay
