// What a command will run, and on what. Making one is the last chance for a usage error.
#pragma once

#include "harness/cli/cases.hpp"
#include "harness/cli/options.hpp"

namespace assay {

struct Plan {
  SizeSet size = SizeSet::tiny;
  std::vector<Case> cases;
  /// Those that at least one case uses.
  std::vector<DeviceInfo> devices;
  std::vector<std::string> warnings;
  /// What has gone wrong already, and fails the run.
  std::vector<std::string> faults;
};

/// What the devices of all ranks can run.
struct CommonGround {
  /// Those on which at least one rank has a device.
  std::vector<std::string> backends;
  /// Whether every rank's share of its device suits `--size=large`.
  bool suits_large = true;
  bool has_nvidia_card = false;
  /// Whether the ranks of any host have several devices.
  bool has_peers = false;
  /// The memory of the smallest card that a rank has to itself. 0 if any has another kind of
  /// device.
  double least_gpu_bytes = 0;
  bool has_slow_f64 = false;
};

/// The size and the cases follow from `team`, so they are the same on every rank. The cases
/// point into `benchmarks`.
Plan make_plan(const Options& options, const CommonGround& team,
               const std::vector<DeviceInfo>& devices, const std::vector<Benchmark>& benchmarks);

}  // namespace assay
