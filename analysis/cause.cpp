#include "analysis/cause.hpp"

#include <algorithm>
#include <array>

namespace assay {
namespace {

constexpr std::array<std::string_view, 11> cause_names{
    "driver_error", "build_error", "wrong_answer", "false_clock", "crash", "hang",
    "too_slow",     "busy",        "host",         "workload",    "input"};

}  // namespace

std::string_view name_of(Cause cause) { return cause_names.at(static_cast<std::size_t>(cause)); }

std::optional<Cause> cause_named(std::string_view name) {
  const auto* found = std::ranges::find(cause_names, name);
  if (found == cause_names.end()) return std::nullopt;
  return static_cast<Cause>(found - cause_names.begin());
}

}  // namespace assay
