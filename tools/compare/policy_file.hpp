#pragma once

#include "analysis/verdicts/policy.hpp"

namespace assay::compare {

// Throws a UsageError that names the entry and what is wrong with it.
Policy read_policy(const std::string& path);

}  // namespace assay::compare
