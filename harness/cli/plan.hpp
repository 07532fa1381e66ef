// What a command will run, and on what. Making one is the last chance for a usage error.
#pragma once

#include "harness/cli/cases.hpp"
#include "harness/cli/options.hpp"
#include "harness/ranks/team.hpp"

namespace assay {

struct Plan {
  SizeSet size = SizeSet::tiny;
  std::vector<Case> cases;
  /// Of speed, before the cases of --stress. They get no rows, where scripts expect `errors`.
  std::vector<Case> probes;
  /// Those that at least one case uses.
  std::vector<DeviceInfo> devices;
  std::vector<std::string> warnings;
  /// What has gone wrong already, and fails the run.
  std::vector<std::string> faults;
  /// For --health: why this member runs on its CPU in place of a GPU.
  std::string missing_gpu;

  /// The probes, and then the cases.
  std::vector<Case> all_cases() const;
};

/// The size and the cases follow from `team`, so they are the same on every member. The cases
/// point into `benchmarks`. `has_nvidia_card` is about any member.
Plan make_plan(const Options& options, const TeamDevices& team,
               const std::vector<DeviceInfo>& devices, const std::vector<Benchmark>& benchmarks,
               bool has_nvidia_card = false);

}  // namespace assay
