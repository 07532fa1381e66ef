// Keeps what a check has compiled, in $XDG_CACHE_HOME/assay or ~/.cache/assay. Compiling would
// otherwise be half of its time. No run depends on that folder.
#pragma once

#include "harness/devices/device_under_test.hpp"

namespace assay {

class KeptBuilds {
 public:
  /// The device must be open, since its compiler is part of the file's name.
  KeptBuilds(DeviceUnderTest& device, const std::vector<Case>& cases);

  /// Fills the device's `early_builds`, if there is a whole file.
  bool load() const;
  void save() const;

 private:
  DeviceUnderTest* device_;
  std::string path_;  ///< empty if nothing is kept
};

}  // namespace assay
