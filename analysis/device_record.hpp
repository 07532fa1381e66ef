// The one record of a physical device, which every verdict on health reads.
#pragma once

#include "analysis/devices.hpp"

namespace assay {

/// How one case last went on one device. It points into the runs.
struct CaseReading {
  const Result* row = nullptr;
  const RecordedDevice* source = nullptr;
  Outcome outcome = Outcome::measured;
  Cause cause = Cause::driver_error;  ///< of a failure
  std::string_view message;
  bool as_shipped = true;  ///< with no other kernels, knobs or compiler options
  /// 0 where there is none that tells of the device. Of ranks that share it, their median.
  double time_ns = 0;
  double fastest_rank_ns = 0, slowest_rank_ns = 0;

  /// Another rank's failure leaves this one's answer unchecked, but for the stability test.
  bool has_passed() const {
    return outcome == Outcome::measured && (row->measured() || row->role() == Role::stress);
  }
  /// The device's own value of a number that a job lists by rank. 0 if it has none.
  double own(std::string_view key) const;
  /// During the case, or else during the run. 0 if it is not known.
  double clock_mhz() const;
  /// Memory or the arithmetic unit whose speed it measures, with the device to itself.
  std::optional<Limit> probed() const;
  /// Bytes or operations a second.
  double rate() const;
};

struct DeviceRecord {
  std::string host;
  /// The device in each run, through each back end and in each rank, oldest first.
  std::vector<RecordedDevice> sources;
  /// Those of the runs that still count. The others are history.
  std::vector<const RecordedDevice*> current;
  DeviceState state;  ///< from those
  /// In the order of their names. A case that ran both as shipped and otherwise has two.
  std::vector<CaseReading> readings;

  DeviceRecord() = default;
  DeviceRecord(DeviceRecord&&) = default;
  DeviceRecord& operator=(DeviceRecord&&) = default;

  const RecordedDevice& first() const { return *current.front(); }
  std::string name() const { return first().name(); }
  /// "DEVICE (SELECTOR, ADDRESS, UUID)"
  std::string label() const;
  bool is_cpu() const { return first().is_cpu(); }
  bool uses(std::string_view backend) const;
  bool has_run(std::string_view case_name) const;
};

struct Records {
  std::vector<DeviceRecord> devices;
  std::vector<RecordedDevice> ranks_without_device;
  /// Those that still count.
  std::vector<const Run*> runs;
};

/// Points into `runs`. Each case counts as it went when it last ran. A run is history once later
/// ones have tested its device as hard.
Records records_of(const Runs& runs);

}  // namespace assay
