// What else differs between two runs of a history.
#pragma once

#include "analysis/devices.hpp"

namespace assay {

struct ChangedSetting {
  std::string key;
  std::string before;  ///< empty where it was not recorded
  std::string after;
  bool of_row = false;  ///< and not of the whole run
};

std::vector<ChangedSetting> changed_settings(const RecordedDevice& before, const Result& row_before,
                                             const RecordedDevice& after, const Result& row_after);

}  // namespace assay
