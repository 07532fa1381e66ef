// What a device is held against: the devices that are like it, and the known-good ones.
#pragma once

#include "analysis/health/finding.hpp"

namespace assay {

/// What one case should take.
struct Standard {
  SpeedBasis basis = SpeedBasis::specification;
  double time_ns = 0;
  double limit_ns = 0;                 ///< a longer time is slow
  double clock_mhz = 0;                ///< at which that time is reached, if known
  const DeviceState* state = nullptr;  ///< of a device that reaches it, if there is one
};

/// How the like devices' times lie in one case.
struct Spread {
  std::string kind;
  std::string case_name;
  double typical = 0;
  double limit = 0;           ///< slower devices are outliers
  std::vector<double> times;  ///< ascending
  /// With under a quarter of the devices healthy, or very noisy ones, the limit means nothing.
  bool is_too_uneven = false;
};

/// Whether the reading's time says something of its device, however it compares.
bool is_comparable(const CaseReading& reading);
/// A shorter run of a probe is mostly its launch, which is the host's work.
bool is_too_short(const CaseReading& reading);

/// Of a stability test's last third. 0 where there is none that tells of the device.
double hot_rate(const CaseReading& reading);
/// What that should be.
struct HotStandard {
  double rate = 0;
  bool is_expected = false;  ///< or else that of like devices
};

/// Devices with the same name, units and memory.
class Peers {
 public:
  /// Each group points into the records.
  static std::vector<Peers> of(const Records& records, const Records& known_good,
                               const Expectations& expectations);

  std::vector<const DeviceRecord*> devices, known_good;
  /// The median of each number over the devices, and the least over the known-good ones.
  DeviceState usual, expected;
  const Expectations* expectations = nullptr;
  bool has_expected_results = false;  ///< of any model
  std::vector<Spread> spreads;
  std::map<std::string_view, HotStandard> hot_standards;  ///< by case

  /// How many of the devices ran a case, and whether a known-good one did.
  struct Attendance {
    std::size_t ran = 0;
    bool is_expected = false;
    bool is_due = false;  ///< from every device of its back end
  };
  std::map<std::string_view, Attendance> cases;
  /// The devices that were reached through each back end, and those on each host.
  std::map<std::string, std::size_t, std::less<>> on_backend, on_host;

  /// The strongest first.
  std::vector<Standard> standards_for(const CaseReading& reading) const;
  std::optional<Standard> expected_for(const CaseReading& reading) const;

 private:
  /// A case, the ranks on each device, and the knobs if it did not run as shipped.
  using Key = std::tuple<std::string, double, std::string>;
  using Readings = std::map<Key, std::vector<const CaseReading*>>;

  void take_attendance();
  void find_standards(double miss_rate);
  void find_hot_standards();
  void compare_like(const Readings& readings, double miss_rate);
  double threshold_for(const CaseReading& reading, std::size_t others) const;

  std::map<Key, Standard> like_standards_, expected_standards_;
};

}  // namespace assay
