#include "harness/telemetry/pci_bus.hpp"

#include <algorithm>
#include <filesystem>

#include "analysis/support/wording.hpp"
#include "fixtures/device/host.hpp"

namespace assay {

std::vector<PciGpu> gpus_on_the_bus(const std::string& root) {
  std::vector<PciGpu> gpus;
  std::error_code unreadable;
  for (const auto& entry :
       std::filesystem::directory_iterator(root + "/bus/pci/devices", unreadable)) {
    const auto read = [&](const char* file) {
      return read_system_file(entry.path() / file).value_or("");
    };
    const std::string vendor = read("vendor");
    // A server's own console may be one of AMD's chips from before any could compute.
    if (vendor != "0x10de" && (vendor != "0x1002" || read("device") < "0x6600")) continue;
    const std::string kind = read("class");
    if (!kind.starts_with("0x03") && !kind.starts_with("0x1200")) continue;
    const std::string driver =
        std::filesystem::read_symlink(entry.path() / "driver", unreadable).filename();
    // A virtual function is there to be passed through.
    if (is_one_of(driver, {"vfio-pci", "pci-stub"}) ||
        std::filesystem::exists(entry.path() / "physfn", unreadable))
      continue;
    gpus.push_back({entry.path().filename(), vendor == "0x10de", driver});
  }
  std::ranges::sort(gpus, {}, &PciGpu::address);
  return gpus;
}

}  // namespace assay
