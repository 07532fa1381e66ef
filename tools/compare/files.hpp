// Reading result files and folders, and writing output without losing anything.
#pragma once

#include <cstddef>
#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "tools/compare/results.hpp"

namespace assay::compare {

inline constexpr std::size_t largest_file_bytes = std::size_t{256} << 20U;

// Each path is a file, a folder of *.json files, or "-" for standard input.
Runs read_runs(const std::vector<std::string>& paths);

// Whether `path` is a folder that `ab` filled.
bool holds_two_sides(const std::string& path);

void refuse_to_overwrite(const std::string& path, const Runs& inputs);

// Replaces `path` only once `write` has succeeded.
void write_file(const std::string& path, const std::function<void(std::ostream&)>& write);

}  // namespace assay::compare
