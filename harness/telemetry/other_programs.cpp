// Whether another program is using a device.
#include <fmt/format.h>

#include "base/text.hpp"
#include "harness/telemetry/sensors.hpp"

namespace assay {

// Processes are counted, not matched by number, because a container has numbers of its own.
std::string others_beside(std::size_t own, const Occupancy& seen) {
  const double others = seen.processes - static_cast<double>(own);
  if (others <= 0) return "";
  return fmt::format("{:.0f} other process{}", others, others > 1 ? "es" : "");
}

// A container may be shown no process from outside it, but it is shown their memory. The load alone
// proves nothing: it is a mean that still has the program that ran before.
std::string others_before_opening(const Occupancy& seen) {
  constexpr double smallest_context_bytes = 128 << 20;
  constexpr double busiest_desktop = 0.5;
  const bool holds_memory = seen.used_bytes >= smallest_context_bytes &&
                            (!seen.has_display || seen.busy_share > busiest_desktop);
  if (seen.processes <= 0 && !holds_memory) return "";
  return fmt::format("{}, {} in use, {:.0f}% busy",
                     seen.processes > 0 ? others_beside(0, seen) : "a process that is not listed",
                     format_bytes(seen.used_bytes), 100 * seen.busy_share);
}

}  // namespace assay
