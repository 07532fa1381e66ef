// BACKEND/WORKLOAD/VARIANT[/TYPE]/AXIS:VALUE..., taken apart.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/backend_traits.hpp"

namespace assay {

inline const auto backend_names = [] {
  std::vector<std::string_view> names;
  for (const BackendTraits& backend : known_backends()) names.push_back(backend.name);
  return names;
}();

/// Empty for another project's case.
std::string_view backend_of(std::string_view case_name);
/// "CUDA" or "OpenCL"
std::string_view backend_title(std::string_view backend);

struct CaseName {
  std::string backend;
  std::string workload;
  std::string variant;
  std::string type;
  std::vector<std::pair<std::string, std::string>> axes;

  explicit CaseName(std::string_view name);
  /// Removes an axis, and gives its value.
  std::string take_axis(std::string_view key);

  std::string axes_text() const;
  std::string kernel() const;    ///< WORKLOAD/VARIANT/TYPE
  std::string portable() const;  ///< the name without back end and Google Benchmark's suffixes
  std::string brief() const;     ///< the same with the back end
  std::string problem() const;   ///< equal for the rows that differ in back end and variant only
};

}  // namespace assay
