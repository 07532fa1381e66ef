// What an output should hold, as the file that runtime/replay.h reads.
#pragma once

#include <string>
#include <vector>

#include "fixtures/workload/checks.hpp"

namespace assay::reproducer {

/// Up to this many elements, every value is stored.
inline constexpr std::size_t most_stored_values = std::size_t{256} << 10;

enum class Coverage { all, samples };

/// A larger array has values only for its first and last blocks and those of `suspects`, which are
/// indices. With Coverage::all, each other block has a hash if it is exact and else a sum, so that
/// a gigabyte costs 3 MB.
std::string expected_values_file(const Expectation& expectation, Coverage coverage,
                                 const std::vector<std::size_t>& suspects);

}  // namespace assay::reproducer
