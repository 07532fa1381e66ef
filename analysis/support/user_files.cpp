#include "analysis/support/user_files.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/errors.hpp"

namespace assay {

void refuse_to_overwrite(std::string_view flag, const std::string& output,
                         const std::vector<std::string>& inputs) {
  std::error_code ignored;
  for (const std::string& input : inputs) {
    if (!std::filesystem::equivalent(input, output, ignored)) continue;
    throw UsageError(fmt::format("{}={} is one of the inputs; choose another name for the output",
                                 flag, output));
  }
}

bool has_content(const std::string& path) {
  std::error_code error;
  const auto bytes = std::filesystem::file_size(path, error);
  return !error && bytes > 0;
}

std::string free_path(const std::string& stem, std::string_view extension) {
  std::string path = stem + std::string(extension);
  std::error_code ignored;
  for (int number = 2; exists(std::filesystem::symlink_status(path, ignored)); ++number)
    path = fmt::format("{}-{}{}", stem, number, extension);
  return path;
}

}  // namespace assay
