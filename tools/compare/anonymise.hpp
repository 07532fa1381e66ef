#pragma once

#include "tools/compare/results.hpp"

namespace assay::compare {

// Removes host names, paths and device identities, also from messages. Hosts that must stay apart
// become host-1, host-2...
void anonymise(const std::vector<Runs*>& sides);

}  // namespace assay::compare
