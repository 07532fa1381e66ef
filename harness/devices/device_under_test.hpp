// One device through one back end: the worker that holds it, its sensors, and what the supervisor
// has learned of it. It outlasts any number of workers.
#pragma once

#include <set>

#include "harness/cli/cases.hpp"
#include "harness/devices/workers.hpp"
#include "harness/telemetry/monitor.hpp"

namespace assay {

class DeviceUnderTest {
 public:
  DeviceUnderTest(Workers& workers, const DeviceInfo& device, DeviceSettings settings);

  /// Gives it a worker, unless it has one of that kind. Returns why it cannot.
  std::optional<Failure> open(bool is_across_ranks = false);
  void close() { worker_.reset(); }
  /// Before `close`, so that several workers end at once.
  void dismiss_worker() {
    if (worker_) worker_->dismiss();
  }
  bool is_open() const { return worker_ != nullptr; }

  /// From now on it gets no context, memory or kernel, and is only read. Its state keeps the
  /// reason.
  void leave_alone(Failure why = {});
  bool is_left_alone() const { return is_left_alone_; }

  /// The time that the requests from now on may take in all.
  void allow(double seconds) { seconds_left_ = seconds; }
  /// It must be open. After an error that may have spoilt the context, it no longer is.
  Reply ask(const Request& request, std::shared_ptr<mpi::Channel> channel = {});

  /// For a worker that prepares the case without the device.
  DryCase dry_case(const Case& which) const;
  /// Writes a reproducer if the case has failed here, and returns what to tell the user. It takes a
  /// worker of its own, which loads no driver.
  std::string write_reproducer(const Case& which, const std::string& folder);

  const Options& options() const { return workers_->options(); }
  const DeviceSettings& settings() const { return settings_; }
  const std::vector<std::string>& build_options() const { return opened_.build_options; }
  /// Its `<backend>_*` keys, with its state as seen so far.
  Facts context() const;

  const DeviceInfo info;
  Monitor monitor;
  /// The ranks of the team that use the device, this one included.
  std::size_t sharers = 1;
  /// The same card through the other back end, if it admits only one of them at a time.
  DeviceUnderTest* exclusive_twin = nullptr;
  /// The last audit of its clock failed.
  bool clock_was_false = false;
  /// What the user is told once, when it is first set: that its clock is false, and that it could
  /// not be opened again.
  std::string clock_diagnosis, loss;
  /// Each case that has failed here, but for a false clock, which no reproducer
  /// would show.
  std::map<std::string, Failure> failures;
  /// Of each case whose defaults did not fit.
  std::map<std::string, KnobValues> fitted_knobs;
  /// By case.
  std::map<std::string, EarlyBuilds> early_builds;

 private:
  Workers* workers_;
  DeviceSettings settings_;
  std::string kernel_hash_;
  std::unique_ptr<WorkerLink> worker_;
  bool is_local_ = false;
  bool is_left_alone_ = false;
  DeviceState why_left_alone_;
  Opened opened_;
  /// Of all its workers, since a driver loads some only when it needs them.
  std::set<std::string> libraries_;
  double seconds_left_ = 0;
};

/// One rank's devices, by back end.
using DevicesUnderTest = std::map<std::string, DeviceUnderTest>;

/// Null if there is none.
DeviceUnderTest* device_of(DevicesUnderTest& devices, const std::string& backend);

/// Reads their state, and opens none.
DevicesUnderTest watch_devices(Workers& workers, const std::vector<DeviceInfo>& devices);
/// Those that are not left alone. If one cannot be opened, a check leaves it alone, and any other
/// run throws UsageError.
void open_devices(DevicesUnderTest& devices);

}  // namespace assay
