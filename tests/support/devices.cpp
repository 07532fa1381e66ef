#include "tests/support/devices.hpp"

#include "fixtures/errors.hpp"
#include "fixtures/harness/device_selection.hpp"
#include "programs/backends.hpp"

namespace assay::test {

Device* default_device(const std::string& backend) {
  // Never freed: at exit a driver may already be gone.
  static auto& opened = *new std::map<std::string, std::unique_ptr<Device>>;
  if (opened.contains(backend)) return opened[backend].get();
  auto& device = opened[backend];
  const Backends backends = built_backends();
  const Discovery found = discover_devices(backends);
  for (const auto& candidate : backends) {
    if (candidate->name() != backend) continue;
    try {
      device = candidate->open(select_devices(found, {backend}).front(), {});
    } catch (const UsageError&) {
      return nullptr;
    }
  }
  return device.get();
}

Tuning natural_tuning(const Device& device) {
  return {.for_cpu = device.info().kind == DeviceKind::cpu};
}

Trial prepare_case(Device& device, const std::string& filter,
                   const std::map<std::string, std::vector<std::string>>& axes) {
  const Case selected =
      select_cases(registry(),
                   {.backends = {device.info().backend}, .axes = axes, .filter = filter})
          .front();
  return selected.benchmark->prepare(device, Params(selected.point, natural_tuning(device)));
}

}  // namespace assay::test
