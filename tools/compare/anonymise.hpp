#pragma once

#include "tools/compare/results.hpp"

namespace assay::compare {

// Whether a key of the context says whose machine it was.
bool is_identifying(std::string_view key);

// Removes host names, paths and device identities, also from messages. Hosts that must stay apart
// become host-1, host-2...
void anonymise(const std::vector<Runs*>& sides);

}  // namespace assay::compare
