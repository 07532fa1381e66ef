// What the readings taken during one series of runs add up to.
#pragma once

#include <optional>
#include <vector>

#include "harness/telemetry/sensors.hpp"

namespace assay {

struct Sample {
  double seconds;
  Reading reading;
};

struct WindowSummary {
  std::optional<double> median_clock_mhz;
  std::optional<double> peak_temperature_c;
  std::optional<double> peak_watts;
  /// Absent if the window was too short for the sensor.
  std::optional<double> mean_watts;
  std::optional<double> pcie_generation;
  std::optional<double> pcie_width;
  Throttling throttled;
};

/// Power sensors average over up to a second, and a device needs a moment to reach its load. So
/// mean power leaves out the start of a window, and needs this much of it in all.
inline constexpr double energy_window_seconds = 2;

/// A card goes on reporting its power limit for a while after the load that reached it. `until` is
/// when an earlier window was last at the limit, and is moved on if this one is.
void forget_earlier_power_limit(std::vector<Sample>& samples, double& until);

WindowSummary summarise(const std::vector<Sample>& samples);

std::optional<double> median_of(std::vector<double> values);
/// Raises `peak` to `value`, where either may be absent.
void raise_to(std::optional<double>& peak, std::optional<double> value);

}  // namespace assay
