#include "fixtures/device/peaks.hpp"
#include "harness/telemetry/sensors.hpp"

namespace assay {

DeviceState state_of(const DeviceInfo& device) {
  DeviceState state;
  state.set(field::device, device.name);
  state.set(field::device_type, to_string(device.kind));
  state.set(field::architecture, architecture_of(device));
  state.set(field::model, device.model);
  state.set(field::selector, device.selector());
  state.set(field::uuid, device.uuid);
  state.set(field::pci_address, device.pci_address);
  state.set(field::driver, device.driver);
  state.set(field::platform, device.platform);
  state.set(field::platform_version, device.platform_version);
  const auto set_if_known = [&](field::Number& number, auto value) {
    if (value > 0) state.set(number, static_cast<double>(value));
  };
  set_if_known(field::compute_units, device.compute_units);
  set_if_known(field::memory_bytes, device.memory_bytes);
  set_if_known(device.is_cache_known ? field::cache_bytes : field::cache_bytes_at_most,
               device.cache_bytes);
  set_if_known(field::clock_mhz, device.clock_mhz);
  set_if_known(field::memory_clock_mhz, device.memory_clock_mhz);
  set_if_known(field::peak_bytes_per_second, device.peak_bytes_per_second);
  for (const Limit unit : arithmetic_units)
    set_if_known(field::peak_of(unit), specified_flops(device, unit));
  return state;
}

}  // namespace assay
