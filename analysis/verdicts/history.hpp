// On which run did a case change, by how much, and what else changed then?
#pragma once

#include "analysis/change_points.hpp"
#include "analysis/timeline.hpp"
#include "analysis/verdicts/changed_settings.hpp"
#include "analysis/verdicts/policy.hpp"

namespace assay {

/// A case needs this many times on one machine to be judged.
inline constexpr std::size_t shortest_history = 2 * shortest_level;

struct HistoryOptions {
  double threshold = 0.01;
  std::optional<std::string> machine_key;
  std::string order_by;  ///< the key that the runs are sorted by, if it is not their date
  Policy policy;
};

struct LastingChange {
  const RecordedDevice* first = nullptr;  ///< to have it
  /// The change came after the one and no later than the other. They are neighbours unless noise
  /// or an outlier leaves doubt, and `settings` are what differs between them.
  const RecordedDevice* surely_before = nullptr;
  const RecordedDevice* surely_after = nullptr;
  double before_ns = 0;
  double after_ns = 0;
  std::size_t runs = 0;  ///< at the new level
  bool still_slower = false;
  std::string accepted;  ///< the policy's reason
  std::vector<ChangedSetting> settings;

  double ratio() const { return after_ns / before_ns; }
};

/// What the last runs show that is no lasting change of time. In the order they are listed.
enum class Lately {
  failing,
  failed,
  slower,
  skipped,
  gone,
  inconclusive,
  faster,
  too_few_runs,
  steady
};
std::string_view name_of(Lately state);

/// One case on one machine.
struct CaseHistory {
  std::string name;
  const Machine* machine = nullptr;
  const std::vector<CaseSample>* samples = nullptr;
  std::vector<const CaseSample*> timed;
  std::vector<Level> levels;  ///< of the logarithms of `timed`; none if it was not judged
  std::vector<LastingChange> changes;
  Lately lately = Lately::steady;
  const Run* since = nullptr;
  bool regression = false;           ///< `lately` counts against it
  std::string accepted;              ///< the policy's reason that it does not
  std::optional<double> late_ratio;  ///< the last time over its level, if that stands out
  std::string note;

  bool is_still_slower() const;
  /// Now or since a lasting change, and beyond what the policy accepts.
  bool is_worse() const;
};

/// Points into the runs, and into itself.
struct History {
  std::vector<Machine> machines;
  std::vector<CaseHistory> cases;
  std::vector<std::string> breakdowns;  ///< hosts whose last run ended early
  std::vector<std::string> unused_policy;
  std::string order_by;
  double threshold = 0;

  bool is_judged() const;
  bool is_worse() const;
};

/// `runs` are sorted. Throws if that was by date, and one has none.
History trace_history(const Runs& runs, const HistoryOptions& options);

}  // namespace assay
