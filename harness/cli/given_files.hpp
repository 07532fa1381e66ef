// The files that `--axis` gives. Each is read once, however many workloads take it.
#pragma once

#include "fixtures/workload/axis.hpp"

namespace assay {

class GivenFiles {
 public:
  /// Those of `values` that are not the axis's words. Files that differ get different names. One
  /// that cannot be read is among them, since that is a mistake only if it is selected.
  std::vector<InputFile> named(const Axis& axis, const std::vector<std::string>& values);
  /// Throws UsageError if the file could not be read, or the axis refuses it.
  void vet(const Axis& axis, const InputFile& file);

 private:
  const InputFile& hashed(const std::string& path);

  // By path.
  std::map<std::string, InputFile> files_;
  std::map<std::string, std::string> problems_;
  std::map<std::string, std::vector<void (*)(const InputFile&)>> passed_;
};

}  // namespace assay
