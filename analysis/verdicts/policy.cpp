#include "analysis/verdicts/policy.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace assay {

std::optional<double> PolicyUse::threshold_of(const std::string& name) {
  for (const Policy::Threshold& entry : policy_->thresholds) {
    if (!entry.cases.selects(name)) continue;
    used_.insert(&entry);
    return entry.share;
  }
  return std::nullopt;
}

const Policy::Acceptance* PolicyUse::accept(const Regression& regression) {
  constexpr double rounding = 1e-9;
  for (const Policy::Acceptance& entry : policy_->accepted) {
    const bool is_in_time =
        entry.until.empty() ||
        (!regression.date.empty() && regression.date.substr(0, entry.until.size()) <= entry.until);
    if (entry.verdict != regression.verdict || regression.ratio > 1 + entry.up_to + rounding ||
        !is_in_time || !entry.cases.selects(regression.name) ||
        !entry.hosts.selects(regression.host)) {
      continue;
    }
    used_.insert(&entry);
    return &entry;
  }
  return nullptr;
}

std::vector<std::string> PolicyUse::unused_entries(const std::vector<std::string>& names) const {
  std::vector<std::string> remarks;
  const auto check = [&](const auto& entries, const char* list, const char* otherwise) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (used_.contains(&entries[i])) continue;
      const NameFilter& cases = entries[i].cases;
      const auto matches = [&](const std::string& name) { return cases.selects(name); };
      remarks.push_back(fmt::format(
          "Unused in {}: entry {} of \"{}\", for \"{}\", {}.", policy_->path, i + 1, list,
          cases.pattern(), std::ranges::any_of(names, matches) ? otherwise : "matches no case"));
    }
  };
  check(policy_->thresholds, "thresholds", "matches only cases that an earlier entry takes");
  check(policy_->accepted, "accepted", "covers no regression");
  return remarks;
}

}  // namespace assay
