// Read-only views of a device's state. What cannot be read is absent, never zero.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "analysis/fields.hpp"
#include "fixtures/device/device_info.hpp"
#include "fixtures/device/queue.hpp"

namespace assay {

/// What changes from moment to moment.
struct Reading {
  std::optional<double> clock_mhz;
  std::optional<double> temperature_c;
  std::optional<double> watts;
  /// A running total.
  std::optional<double> joules;
  /// An idle link drops to a slower generation, so these count only under load.
  std::optional<double> pcie_generation;
  std::optional<double> pcie_width;
  Throttling throttled;
};

/// Who is on the device, assay included. What cannot be read is zero.
struct Occupancy {
  double processes = 0;  ///< that compute, and are no part of a desktop
  bool has_display = false;
  double used_bytes = 0;
  double busy_share = 0;
};

class Sensors : public NonCopyable {
 public:
  /// The energy counter is slow to read, so it is left out unless asked for.
  virtual Reading read(bool with_energy) = 0;
  /// What changes rarely: settings, flags, counters, and the driver's events since the last call.
  /// It takes many queries.
  virtual DeviceState state() = 0;
  virtual Occupancy occupancy() { return {}; }
};

/// What its driver says of a device before it is opened.
DeviceState state_of(const DeviceInfo& device);

/// The evidence of another program, on a device that assay has not opened yet. Empty if none.
std::string others_before_opening(const Occupancy& seen);
/// The same once `own` of assay's processes hold it. Their memory and load then hide the rest.
std::string others_beside(std::size_t own, const Occupancy& seen);

inline constexpr const char* nvml_library = "libnvidia-ml.so.1";
/// 0 if NVML is not installed. Throws if it does not start.
std::size_t count_nvml_cards(const char* library = nvml_library);
/// Only what names the card. Throws, and a Skip for a card that this process may not use.
DeviceInfo describe_nvml_card(std::size_t index, const char* library = nvml_library);

/// Null if NVML is not installed or does not know the device.
std::unique_ptr<Sensors> nvml_sensors(const DeviceInfo& device, const char* library = nvml_library);
/// Linux's view of a PCI device or of the CPU. `root` stands for /sys.
std::unique_ptr<Sensors> sysfs_sensors(const DeviceInfo& device, const std::string& root = "/sys");

/// NVML where it knows the device, else sysfs.
inline std::unique_ptr<Sensors> find_sensors(const DeviceInfo& device) {
  auto sensors = nvml_sensors(device);
  return sensors ? std::move(sensors) : sysfs_sensors(device);
}

}  // namespace assay
