// The one judgement of devices, hosts and links. The end of a run, `health`, `fleet`, the report
// and the exports show it, and judge nothing themselves.
#pragma once

#include "analysis/health/peers.hpp"

namespace assay {

/// The speed of a device's memory or of one arithmetic unit, in its slowest case.
struct SpeedCheck {
  Limit limit = Limit::memory;
  SpeedBasis basis = SpeedBasis::specification;
  const CaseReading* reading = nullptr;
  double share = 0;  ///< of the basis's rate
};

struct DeviceHealth {
  const DeviceRecord* record = nullptr;
  Health verdict = Health::healthy;
  Findings findings;  ///< worst first
  std::vector<SpeedCheck> speeds;
  std::size_t cases_passed = 0;
  bool has_unjudged_units = false;

  /// "HOST: DEVICE (SELECTOR, ADDRESS)"
  std::string title() const;
  /// Of both its memory and its arithmetic. Only then is it called healthy.
  bool is_speed_judged() const;
};

/// Points into the runs, and into itself.
struct Assessment {
  Records records, known_good;
  std::vector<DeviceHealth> devices;
  /// Those that belong to no device that is there: of hosts, links and jobs.
  Findings other_findings;
  std::vector<Spread> spreads;
  std::vector<std::string> notes;
  std::size_t device_count = 0;  ///< without the CPUs that stand in for GPUs
  std::size_t host_count = 0;
  std::size_t times_compared = 0;
  std::size_t links_compared = 0;
  bool has_known_good_device = false;  ///< one of the devices is like a known-good one
  bool fully_judged = true;            ///< otherwise the notes say what was not

  /// All of them, worst first.
  std::vector<const Finding*> findings() const;
  Health verdict() const;
  /// The verdict and its chief reason, in at most 200 bytes.
  std::string line() const;
  /// Those that are shown to be at fault. A link between two of them shows that of neither.
  std::set<std::string> hosts_to_drain() const;
  void note_gap(std::string text);
};

/// `expected` holds known-good runs, or is empty.
Assessment assess(const Runs& runs, const Runs& expected = {}, const Expectations& wanted = {});

// The rules that read more than one device. inventory.cpp and network.cpp have them.

/// Counts the devices and hosts, and finds what is absent. Times play no part in this.
void take_inventory(const Expectations& wanted, Assessment& assessment);
/// Finds slow and broken links, hosts that fell silent, and slow jobs.
void examine_links(const Runs& expected, const Expectations& wanted, Assessment& assessment);
/// The threshold, raised for a run whose ranks had less than a CPU each.
double link_threshold_in(const Run& run, double threshold);

}  // namespace assay
