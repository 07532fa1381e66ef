// What healthy devices reach, so that speed can be judged with no set-up.
#pragma once

#include "analysis/result.hpp"

namespace assay {

/// The top clock of the devices that have a reference.
inline constexpr double reference_clock_mhz = 1980;

/// Bytes or operations a second in a case, named without its back end. 0 if there is no reference.
double reference_rate(std::string_view model, std::string_view portable_name);

/// Whether the case comes near the specified peak on any card.
bool reaches_specification(std::string_view portable_name);

}  // namespace assay
