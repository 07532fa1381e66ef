#include "analysis/health/finding.hpp"

#include <array>
#include <tuple>

#include "analysis/case_name.hpp"
#include "analysis/support/wording.hpp"

namespace assay {

std::string_view name_of(Health health) {
  constexpr std::array<std::string_view, 3> names{"healthy", "unknown", "unhealthy"};
  return names.at(static_cast<std::size_t>(health));
}

int exit_status_for(Health health) {
  return health == Health::healthy ? 0 : health == Health::unhealthy ? 1 : 3;
}

std::string_view name_of(Trouble trouble) {
  constexpr std::array<std::string_view, 10> names{"absent",  "failed",     "faulty", "link",
                                                   "host",    "incomplete", "slow",   "skipped",
                                                   "missing", "unjudged"};
  return names.at(static_cast<std::size_t>(trouble));
}

std::string_view name_of(SpeedBasis basis) {
  constexpr std::array<std::string_view, 4> names{"specification", "like devices", "reference",
                                                  "expected"};
  return names.at(static_cast<std::size_t>(basis));
}

std::string Finding::headline() const {
  if (case_name.empty() || names_its_unit) return evidence;
  return CaseName(case_name).brief() + (device ? " " : ": ") + evidence;
}

std::string Finding::in_words() const {
  return join_nonempty({headline(), cause.empty() ? "" : "likely cause: " + cause,
                        action.empty() ? "" : "what to do: " + action},
                       "\n");
}

bool is_graver(const Finding& one, const Finding& other) {
  return std::tuple(other.verdict, one.trouble, other.ratio.value_or(0)) <
         std::tuple(one.verdict, other.trouble, one.ratio.value_or(0));
}

}  // namespace assay
