// What the rows of a case that both sides timed record, beside their times.
#pragma once

#include "analysis/verdicts/case_evidence.hpp"

namespace assay {

/// How the compiled code and the clock differ, as in "same code; clock 1980 → 1410 MHz". It leaves
/// out what a side does not record, and what varies as much within the sides as between them.
std::string why_it_changed(const Sides& sides);

/// Whether the compiled code differs; nothing if the sides do not record enough to tell.
std::optional<bool> has_other_code(const Sides& sides);

/// How the work or the input differs, as in "bytes per run 1e+09 → 1e+08". Empty if neither does.
std::string other_work(const Sides& sides);

/// What makes the times less comparable: other tuning, warnings.
std::string cautions(const Sides& sides);

}  // namespace assay
