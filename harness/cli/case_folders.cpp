#include "harness/cli/case_folders.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cctype>
#include <cerrno>
#include <filesystem>

#include "analysis/support/user_files.hpp"
#include "base/errors.hpp"

namespace assay {

void claim_case_folders(const Options& options) {
  const auto claim = [](const char* flag, const std::string& path) {
    if (path.empty()) return;
    std::error_code error;
    std::filesystem::create_directories(path, error);
    if (!error && access(path.c_str(), W_OK | X_OK) != 0) error = {errno, std::generic_category()};
    if (error) throw UsageError(fmt::format("{}={}: {}", flag, path, error.message()));
  };
  claim("--keep-code", options.keep_code);
  claim("--reproducer", options.reproducer);
}

std::string case_folder(const std::string& root, const std::string& case_name,
                        std::optional<std::size_t> rank) {
  if (root.empty()) return "";
  std::string path = root.ends_with('/') ? root : root + "/";
  // Without ':', which would make tar and scp take the folder for a host.
  for (const char c : case_name.substr(0, case_name.rfind("/manual_time"))) {
    if (c != ':') path += std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' ? c : '-';
  }
  return rank ? fmt::format("{}-rank{}", path, *rank) : path;
}

std::string reproducer_folder(const Options& options, const std::string& case_name,
                              std::optional<std::size_t> rank) {
  return free_path(case_folder(options.reproducer, case_name, rank));
}

}  // namespace assay
