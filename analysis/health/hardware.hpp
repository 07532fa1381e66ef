// What a recorded device is, by its name and by its shape, and so what it should do.
#pragma once

#include "analysis/device_record.hpp"
#include "base/models.hpp"

namespace assay {

/// As shares of a peak.
struct Bound {
  double typical = 0;
  double least = 0;
  /// Otherwise it is wide, since no such card has been measured.
  bool is_measured = false;
};

class Hardware {
 public:
  explicit Hardware(const DeviceState& state);

  /// The one that its name claims, if the table has it.
  const Model* named = nullptr;
  std::string architecture;
  /// It is a part of a card, with an unknown part of its bandwidth.
  bool is_partition = false;

  /// Bytes or operations a second, at its top clock. 0 if that is not known.
  double peak(Limit limit) const;
  /// On the probe's rate, or on its work per cycle. Nothing for a case that is no probe.
  std::optional<Bound> bound_on_rate(const CaseReading& reading) const;
  std::optional<Bound> bound_on_cycles(const CaseReading& reading) const;
  bool has_run() const { return like_ != nullptr && like_->has_run; }

 private:
  double widest_share(const CaseReading& reading) const;

  const DeviceState* state_;
  /// The named model, or else one with its units and memory.
  const Model* like_ = nullptr;
};

/// What the kernel read from the card's own counters.
struct Cycles {
  /// The middle multiprocessor's work per cycle over the architecture's. 0 if that is not known.
  double share = 0;
  /// The slowest one's over the middle one's.
  double slowest_share = 0;
  double slowest = 0;
};
std::optional<Cycles> cycles_of(const CaseReading& reading);

/// These types draw so much that a sound card lowers its clock at once, and NVML does not show it.
constexpr bool is_power_hungry(Limit unit) { return is_tensor(unit) && unit != Limit::tensor_f64; }

}  // namespace assay
