// One case on this rank's device: its requests to its worker, and how they have gone.
#pragma once

#include "harness/cli/cases.hpp"
#include "harness/devices/device_under_test.hpp"
#include "harness/ranks/team.hpp"

namespace assay {

class LocalCase {
 public:
  /// A rank with no `device` keeps step with the others and does nothing.
  LocalCase(const Case& which, DeviceUnderTest* device, Team& team);

  const Case& which() const { return *case_; }
  DeviceUnderTest* device() const { return device_; }
  /// Whether it has a device, on which nothing has gone wrong.
  bool is_active() const { return device_ != nullptr && row.measured(); }
  const TrialTraits& traits() const { return traits_; }

  /// Nothing if the part is not active, or if this request ends that.
  std::optional<Reply> ask(const Request& request);
  void fail(const std::string& message, Cause cause = Cause::driver_error);

  /// Gives the device a fresh worker if it needs one. A rank whose device is lost sits the case
  /// out, unless the case cannot do without it; it is then marked not run.
  void open_device();
  void prepare(std::size_t stress_bytes = 0);
  /// Frees the trial's buffers.
  void release();

  /// The name, the role and this rank's outcome: what holds even if the case is not measured.
  Result row;
  /// What a check had counted when it failed.
  Figures figures_at_failure;
  /// The case was skipped since a device that it needs is lost.
  bool was_not_run = false;

 private:
  std::optional<Reply> note(Reply reply);

  void check_despite_clock();
  void find_peers();

  const Case* case_;
  DeviceUnderTest* device_;
  Team* team_;
  TrialTraits traits_;
  std::map<std::size_t, std::string> peers_;
  bool is_prepared_ = false;
};

}  // namespace assay
