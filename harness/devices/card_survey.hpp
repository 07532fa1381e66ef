// Which GPUs a host has, by what its kernel and NVML say. A health check needs this, since a GPU
// that no back end lists would otherwise not be missed.
#pragma once

#include "harness/devices/workers.hpp"
#include "harness/telemetry/pci_bus.hpp"

namespace assay {

struct Survey {
  /// What the back ends list, and the cards whose state can be read though none lists them.
  Discovery found;
  /// Why GPUs that are there cannot be tested, by whose fault it is. A line for each.
  std::string absent, host_trouble;
  /// By address: why no back end lists the card. There is no message if the card is not to blame.
  std::map<std::string, Failure> unlisted;
};

/// A passive check loads no back end.
Survey survey_cards(Workers& workers, const std::vector<PciGpu>& on_the_bus = gpus_on_the_bus());

}  // namespace assay
