// The devices that results name, and what was measured on each model.
#pragma once

#include "analysis/fields.hpp"

namespace assay {

/// One device as one back end saw it in one run. Other projects' files have one, with no back end.
struct RecordedDevice {
  const Run* run = nullptr;
  double instant = 0;  ///< the run's, or minus infinity if it has no date
  std::string backend;
  std::string host;
  std::optional<std::size_t> rank;
  bool has_neighbours = false;  ///< other devices of its host ran at the same time
  DeviceState state;

  std::string name() const;
  /// Tells a host's cards apart, and is the same for one card on both back ends where it can be.
  std::string identity() const;
  /// The name, the back end and any sharing: equal for devices whose times can be compared.
  std::string kind() const;
  /// The ranks that use the device at once.
  double sharers() const { return std::max(state[field::shared_by].value_or(1), 1.0); }
  bool is_short_of_cpus() const { return state[field::ranks_per_cpu] > 1; }
  bool is_cpu() const { return state[field::device_type] == "cpu"; }
  /// Its keys as the file has them, with those that this release does not know.
  Facts recorded_facts() const;
};

/// All that was measured on one model of device through one back end and driver.
struct Platform {
  RecordedDevice device;
  std::string card;               ///< equal for the platforms that are one model of device
  std::string label;              ///< unique among the platforms
  std::vector<std::size_t> runs;  ///< their places in the input
  std::vector<Result> cases;      ///< medians over the runs

  /// What the label adds to tell like platforms apart, such as ", 580.65".
  std::string version() const;
};

/// The PCI address and the UUID. A job's cuda:0 may be any card, so only these find it.
std::string whereabouts(const DeviceState& state);

/// Each rank's host. The second host of one name is "NAME #2".
std::vector<std::string> hosts_of(const Run& run);
/// Without that number.
std::string plain_host_name(const std::string& host);

/// They point to the run.
std::vector<RecordedDevice> devices_of(const Run& run);
/// Of a run that is not timed, only the failures count.
std::vector<Platform> platforms_of(const Runs& runs);

}  // namespace assay
