// The file that --autotune writes and --tuning reads.
#pragma once

#include "fixtures/device/kernel_source.hpp"
#include "fixtures/workload/params.hpp"

namespace assay {

/// What one back end's settings were found on.
struct TuningBasis {
  std::string device, driver, kernel_hash;
};

struct TunedSetting {
  Tuning tuning;
  double gain = 1;
  bool is_confirmed = false;
};

/// One that a search has timed.
struct TimedSetting {
  std::string shape;
  KnobValues knobs;
  double time_ns = 0;
  std::string answer;  ///< "right", "wrong" or "unchecked"
  std::string driver, kernel_hash;
};

struct TuningFile {
  std::map<std::string, TuningBasis> devices;  ///< by back end
  std::map<std::string, TunedSetting> cases;   ///< by name
  std::map<std::string, std::vector<TimedSetting>> timed;
};

TuningBasis tuning_basis(const DeviceInfo& device, const KernelFiles& edited);

/// Throws UsageError.
TuningFile read_tuning_file(const std::string& path, std::string_view flag = "--tuning");
void write_tuning_file(const std::string& path, const TuningFile& file);

/// Throws UsageError if the file is for another device. Else returns what has changed since.
std::vector<std::string> changes_since_tuning(const TuningFile& file, const DeviceInfo& device,
                                              const KernelFiles& edited);

}  // namespace assay
