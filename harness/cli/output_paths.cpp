#include "harness/cli/output_paths.hpp"

#include <filesystem>

#include "analysis/support/user_files.hpp"

namespace assay {

void protect_inputs(const Options& options) {
  std::vector<std::string> inputs{options.tuning_path};
  for (const Run& run : options.judging.expected) inputs.push_back(run.path);
  for (const auto& [key, values] : options.axes)
    inputs.insert(inputs.end(), values.begin(), values.end());
  if (!options.kernels.edited.empty()) {
    const auto skipping = std::filesystem::directory_options::skip_permission_denied;
    for (const auto& file :
         std::filesystem::recursive_directory_iterator(options.kernels_path, skipping)) {
      if (options.kernels.edited.contains(file.path().filename().string()))
        inputs.push_back(file.path());
    }
  }
  refuse_to_overwrite("--benchmark_out", options.out_path, inputs);
}

}  // namespace assay
