// Did side B get slower than side A, or break?
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/result.hpp"
#include "analysis/statistics.hpp"
#include "analysis/verdicts/policy.hpp"

namespace assay {

struct DiffOptions {
  std::optional<double> threshold;
  bool allow_missing = false;
  bool strict = false;  ///< inconclusive cases, and failures that A has too, count against B
  /// Where undecided cases got more runs, with a look at each doubling: the runs at the first look.
  std::size_t first_look = 0;
  /// A case is `same` only if the noise could not hide twice the threshold.
  bool rules_out_small = false;
  Policy policy;
};

/// In the order they are listed.
enum class Verdict { failed, missing, incomparable, slower, inconclusive, faster, added, same };
std::string_view name_of(Verdict verdict);

struct CaseChange {
  std::string name;
  Verdict verdict = Verdict::same;
  bool regression = false;  ///< counts against B
  bool accepted = false;    ///< by the policy, so that it does not
  bool code_changed = false;
  std::optional<double> ratio;
  std::optional<Interval> interval;
  std::vector<double> a_times;  ///< one per run that counts
  std::vector<double> b_times;
  std::string note;
};

/// The geometric mean of many cases, judged as if it were one.
struct SuiteChange {
  bool host_bound = false;  ///< of the cases that the host or its bus has a part in, or the others
  std::size_t cases = 0;
  Verdict verdict = Verdict::same;
  double ratio = 1;
};

struct Diff {
  std::vector<CaseChange> cases;  ///< worst first
  std::vector<SuiteChange> suites;
  std::size_t a_runs = 0;  ///< the median over the timed cases
  std::size_t b_runs = 0;
  double threshold = 0;  ///< for that many runs
  bool other_machine = false;
  /// How far the outliers of a case reach in as many runs as B has, as a ratio; 1 if there are
  /// none.
  double outlier_ratio = 1;
  std::vector<std::string> breakdowns;  ///< runs that crashed or ended early, and count against B
  std::vector<std::string> unused_policy;

  /// Whether any case was shown to be slower, faster or the same.
  bool is_judged() const;
  bool is_suite_slower() const;
  /// In a case or as a whole, beyond what the policy accepts.
  bool is_slower() const;
  bool is_b_worse() const;
};

/// Throws if the sides have no case in common.
Diff diff_runs(const Runs& a, const Runs& b, const DiffOptions& options);

}  // namespace assay
