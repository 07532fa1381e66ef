// `--reproducer`: a standalone program that replays one case's commands.
#pragma once

#include "fixtures/workload/setup.hpp"

namespace assay {

struct FailedCase {
  std::string name;
  std::string message;
  std::vector<std::size_t> wrong_indices;
  /// With every option of the build, the back end's own too.
  DeviceSettings compile;
};

/// Writes it into `folder` without calling a driver, and returns the command that builds it there.
/// Throws, with the reason, for a case that has none; the folder is then not touched.
std::string write_reproducer(const std::string& folder, const Params& params,
                             const FailedCase& failed);

}  // namespace assay
