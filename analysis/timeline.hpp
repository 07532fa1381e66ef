// Runs in the order of their dates, and each case's readings on each machine.
#pragma once

#include "analysis/devices.hpp"

namespace assay {

/// Runs with one date keep their order. Those with none come first.
void sort_by_date(Runs& runs);

/// By the context's value of `key`, and then by date. Throws unless the values are all dates, or
/// all numbers or versions.
void sort_by_key(Runs& runs, const std::string& key);

/// One case in one run of a series.
struct CaseSample {
  std::size_t source = 0;
  const Result* row = nullptr;
  Outcome outcome = Outcome::measured;
  double time_ns = 0;  ///< 0 where there is none to compare

  /// The device's own reason for a failure or a skip.
  std::string message(const RecordedDevice& in) const;
};

/// The runs of a host's device through one back end, and of the devices that took its place.
struct Machine {
  std::string label;
  std::vector<RecordedDevice> sources;
  std::vector<std::pair<std::string, std::vector<CaseSample>>> cases;
};

/// Points into `runs`, which are sorted. The context's value of `machine_key` tells hosts apart;
/// without one, their names do.
std::vector<Machine> machines_in(const Runs& runs, const std::optional<std::string>& machine_key);

/// The cases that their host has stopped running, by their samples, each with the first run that
/// lacks it.
std::map<const std::vector<CaseSample>*, const Run*> gone_cases(
    const std::vector<Machine>& machines);

}  // namespace assay
