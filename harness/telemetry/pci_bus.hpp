// The GPUs that the kernel sees on the PCI bus, whatever their drivers say.
#pragma once

#include <string>
#include <vector>

namespace assay {

struct PciGpu {
  std::string address;
  bool is_nvidia = false;  ///< or else AMD's
  std::string driver;      ///< the kernel's; empty if it has none
};

/// Without those that are passed through to a virtual machine. `root` stands for /sys.
std::vector<PciGpu> gpus_on_the_bus(const std::string& root = "/sys");

}  // namespace assay
