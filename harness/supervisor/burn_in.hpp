// The measurement of a stability test: its one run lasts a set time, and goes on wherever it can,
// whatever fails on another rank.
//
// Its benchmark has Role::stress, and its trial fills `Setup::stress_bytes`. The trial's `run` is a
// fraction of a second of work, `report` may be called at any time and gives `errors`,
// `checked_bytes` and `covered_bytes` so far, and `check` examines whatever is still unchecked.
// Once there are errors, the text `evidence` may say where.
#pragma once

#include "harness/report/report.hpp"
#include "harness/supervisor/measurement.hpp"
#include "harness/supervisor/timeline.hpp"

namespace assay {

/// The ranks confer this often.
inline constexpr double burn_in_stretch_seconds = 1;

class BurnIn final : public Measurement {
 public:
  BurnIn(const Case& which, DevicesUnderTest& devices, Team& team, const Options& options,
         double seconds, Report& progress);

  void prepare() override;
  void begin_series() override;
  double time_runs(std::size_t runs, const std::function<void()>& progressed) override;
  std::optional<Result> conclude_series() override;

 private:
  void reduce(CaseReport& report) override;
  double find_room() const;
  double share_to_fill() const;
  void record(const Figures& figures);
  void tell_progress(const std::vector<Result>& all, double elapsed);
  std::string sum_up(const std::vector<Result>& all, CaseReport& report) const;
  std::string name_of_rank(std::size_t rank) const;

  DevicesUnderTest* devices_;
  const Options* options_;
  double planned_seconds_;
  Report* progress_;
  double seconds_ = 0;
  Timeline timeline_{planned_seconds_};
  std::set<std::size_t> told_of_;
};

}  // namespace assay
