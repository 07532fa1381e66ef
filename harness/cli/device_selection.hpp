// Finding the devices, and choosing those that `--device` asks for.
#pragma once

#include <string>
#include <vector>

#include "fixtures/device/device.hpp"

namespace assay {

struct Discovery {
  std::vector<DeviceInfo> devices;
  /// "BACKEND: why it has no device"
  std::vector<std::string> problems;
  /// Those of the problems in which a driver crashed or hung.
  std::vector<std::string> crashes;
  /// One of them for which the host is to blame.
  std::string host_trouble;
  /// Set when a card is present but a back end does not see it.
  std::string advice;
  /// Cards that a driver lists, and that its back end cannot use for want of the host's software.
  std::vector<DeviceInfo> unusable;
};

/// By back end.
using Inventories = std::vector<std::pair<std::string, Backend::Inventory>>;

/// What the back end of the highest priority knows of a card is lent to the others.
Discovery combine_inventories(const Inventories& inventories);

/// At most one device per back end. Where several fit, as all GPUs do by default, processes take
/// them by `turn`. Throws UsageError.
std::vector<DeviceInfo> select_devices(const Discovery& found,
                                       const std::vector<std::string>& specs, std::size_t turn = 0);

// These give the devices card by card, for a process that runs them all at once.

/// Specs that pick at most one device per back end count as one card.
std::vector<std::vector<DeviceInfo>> select_cards(const Discovery& found,
                                                  const std::vector<std::string>& specs);
/// Every GPU, or else every OpenCL device.
std::vector<std::vector<DeviceInfo>> all_cards(const Discovery& found);

/// The table of `--list-devices`.
std::string device_table(const Discovery& found);

}  // namespace assay
