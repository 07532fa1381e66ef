// One rank's run, from opening its devices to the exit status. It owns the results, and completes
// them on a signal or when time is up.
#pragma once

#include <cmath>

#include "fixtures/device/host.hpp"
#include "harness/cli/plan.hpp"
#include "harness/devices/card_survey.hpp"
#include "harness/devices/device_under_test.hpp"
#include "harness/ranks/team.hpp"
#include "harness/report/report.hpp"
#include "harness/supervisor/watchdog.hpp"

namespace assay {

class Supervisor {
 public:
  Supervisor(const Options& options, const Suite& suite, Team& team);
  ~Supervisor() { report_.withdraw(); }

  Team& team() const { return *team_.load(); }
  Workers& workers() { return workers_; }
  /// Is the lead of another team while `action` lasts.
  int with_team(Team& other, const std::function<int()>& action);

  /// Comes before any driver is loaded. An earlier result file is then kept only after a usage
  /// error.
  void claim_output();
  /// What a check is to know of the host's cards. It must outlast the run.
  void know(const Survey& survey) { survey_ = &survey; }
  /// Ends a check that the host does not let go on, and returns the exit status.
  int give_up(const std::string& trouble);
  /// As `Team::enrol`. If no rank has a device because a driver has failed, that is the result.
  TeamDevices enrol(const std::vector<DeviceInfo>& devices, const std::string& problem,
                    bool has_driver_failed);

  /// `problem` says why this rank has no device. Returns the team's exit status.
  int run(Plan plan, const std::string& problem);
  /// On the lead, in place of a run, when the ranks cannot reach each other.
  void report_failed_meeting(const mpi::RollAnswers& answers);
  /// Prints a listing in place of a run, and returns the exit status.
  int print(const std::string& text);
  void note(const std::string& text, const char* kind = "note") { report_.note(text, kind); }
  /// But for the limit of --health.
  void allow_any_time() { allow(INFINITY); }
  void allow_for_housekeeping();

 private:
  void allow(double seconds);
  void allow_case(double seconds, const Case& which);
  void interrupted(int signal);
  int expired();

  void record_trouble(const std::string& absentees);
  void open(std::string problem);
  void leave_alone_if_need_be(DeviceUnderTest& device) const;
  void begin_report();
  void note_sensors();
  void compile_ahead();
  void measure(const std::vector<Case>& cases, const Effort& effort);
  void look_for_others(const Case& which);
  void add(const Case& which, CaseReport report);
  void write_reproducers(const Case& which);
  void tell_news();
  int finish();
  int team_status();

  const Options* options_;
  std::atomic<Team*> team_;
  double started_ = host_seconds();
  const Survey* survey_ = nullptr;
  Plan plan_;
  TeamDevices team_devices_;
  Report report_;
  Watchdog watchdog_;
  Workers workers_;
  DevicesUnderTest devices_;
  std::set<std::string> told_;
  Facts placement_;
  std::atomic<bool> is_timing_links_ = false;
  std::atomic<bool> has_worker_ = true;
};

/// What UsageError `action` threw, if it did. One rank's lack of a device does not stop the
/// others.
std::string usage_error_of(const std::function<void()>& action);

}  // namespace assay
