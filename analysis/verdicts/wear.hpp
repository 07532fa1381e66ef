// A card that gets worse over the months, though each run passes.
#pragma once

#include "analysis/timeline.hpp"

namespace assay {

/// A sentence for each sign, of the card that the machine has now.
std::vector<std::string> signs_of_wear(const Machine& machine);

}  // namespace assay
