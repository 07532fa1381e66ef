// What the formats are given: analysis's rows and context, with what only the console shows.
#pragma once

#include "analysis/health/finding.hpp"
#include "fixtures/device/device_info.hpp"

namespace assay {

inline constexpr const char* timed_out = "timed out; the device may hang, or raise --timeout";

struct CaseReport {
  /// The name, the outcome, and the fields that hold for every row.
  Result common;
  /// The repetitions, then their statistics.
  std::vector<Result> rows;

  /// Equal for cases that do the same work, on any back end.
  std::string task;
  /// Remarks in the row, and lines below it.
  std::vector<std::string> notes;
  std::vector<std::string> details;
  /// What is wrong with a device, though its answers were right. It fails the run.
  std::string fault;
  /// It was skipped since its device is lost.
  bool was_not_run = false;

  /// Adds to the field "warning", once.
  void warn(const std::string& warning);
  /// As they are written. A failed or skipped case has one.
  std::vector<Result> whole_rows(bool aggregates_only) const;
};

struct Context {
  Run run;
  std::vector<DeviceInfo> devices;
  std::vector<std::string> case_names;
  std::vector<std::string> banner;
};

struct Tally {
  std::size_t measured = 0;
  std::size_t skipped = 0;
  std::size_t failed = 0;
  std::size_t not_run = 0;
  bool is_check_only = false;
  double seconds = 0;
  /// The first that made the run fail without failing a case, and how many there were.
  std::string first_fault;
  std::size_t faults = 0;
  /// Empty if the run is complete.
  std::string incomplete_reason;

  /// Once the run has ended: the lines that sum it up, and the verdict on its devices.
  std::string overview;
  std::string verdict;
  Health health = Health::healthy;
  bool has_findings = false;
  /// Standard output or the result file has refused some of the results.
  bool is_unwritten = false;

  /// "12 measured, 1 skipped, 0 failed in 3.2 s", and why the run is incomplete if it is.
  std::string summary() const;
};

}  // namespace assay
