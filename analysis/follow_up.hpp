// A run that repeats only the cases that were inconclusive. It lacks the others on purpose.
#pragma once

#include "analysis/result.hpp"

namespace assay {

inline constexpr std::string_view follow_up_key = "follow_up";

inline bool is_follow_up(const Run& run) { return run.context.contains(follow_up_key); }

}  // namespace assay
