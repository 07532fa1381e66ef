// From benchmarks, a size set, `--axis` and a filter to the list of cases that run.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/support/name_filter.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "fixtures/workload/params.hpp"

namespace assay {

struct Case {
  const Benchmark* benchmark;
  std::string backend;
  Values point;
  InputFiles files;
  bool is_cache_cold = false;

  /// "/AXIS:VALUE...", without the optional axes that have their default, and those whose place a
  /// file takes.
  std::string axes_text() const;
  /// BACKEND/WORKLOAD/VARIANT/TYPE/AXIS:VALUE.../manual_time
  std::string name() const;
  Params params(const DeviceInfo& device, const Tuning& tuning = {}) const {
    return {*benchmark, point, device, tuning, files};
  }
};

struct Selection {
  std::vector<std::string> backends;
  SizeSet size = SizeSet::tiny;
  std::map<std::string, std::vector<std::string>> axes;
  /// As `--benchmark_filter`.
  std::string filter;
  /// Whether only stress tests are wanted, or none. If not set, both kinds are.
  std::optional<bool> is_stress;
  bool is_cache_cold = false;
};

inline NameFilter benchmark_filter(const std::string& text) {
  return NameFilter(text == "all" ? "" : text, "--benchmark_filter");
}

class NoCaseSelected : public UsageError {
  using UsageError::UsageError;
};

/// The cases point into `benchmarks`. Throws UsageError if nothing is selected, or if an axis or
/// one of its values does not suit what is.
std::vector<Case> select_cases(const std::vector<Benchmark>& benchmarks,
                               const Selection& selection);

}  // namespace assay
