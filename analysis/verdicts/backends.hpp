// Each back end against the others, and each kernel against its library row.
#pragma once

#include <string>
#include <vector>

#include "analysis/case_name.hpp"
#include "analysis/devices.hpp"

namespace assay {

/// The names of two back ends. The one of the lower priority is held against the other.
struct BackendNames {
  std::string base, other;

  auto operator<=>(const BackendNames&) const = default;
  std::string base_title() const;
  std::string other_title() const;
};

/// These point into the platforms that they were made from.
struct BackendPair {
  BackendNames backends;
  std::string device;
  std::string name;              ///< the case's, without its back end
  const Result* base = nullptr;  ///< either may be absent
  const Result* other = nullptr;

  bool timed() const { return base && other && base->measured() && other->measured(); }
  double ratio() const { return other->time_ns / base->time_ns; }
};

struct LibraryPair {
  const Platform* platform = nullptr;
  const Result* kernel = nullptr;
  const Result* library = nullptr;
  double speed = 0;  ///< the kernel's rate over the library's
};

struct BackendComparison {
  /// Each two that ran. With fewer, the first two that this release has.
  std::vector<BackendNames> compared;
  std::vector<BackendPair> pairs;
  std::vector<LibraryPair> libraries;
  std::vector<std::string> notes;
  bool any_failed = false;
};

BackendComparison compare_backends(const std::vector<Platform>& platforms);

}  // namespace assay
