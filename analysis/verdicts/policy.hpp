// A team's thresholds, and the regressions that it has accepted. docs/policy.md has the file.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/support/name_filter.hpp"

namespace assay {

struct Policy {
  struct Threshold {
    NameFilter cases;
    double share = 0;
  };
  struct Acceptance {
    NameFilter cases;
    std::string verdict;  ///< "slower", "failed", "missing" or "incomparable"
    double up_to = 0;     ///< the largest slowdown, as a share
    NameFilter hosts;
    std::string until;  ///< the last day on which it may have begun, or empty
    std::string reason;
  };

  std::string path;
  std::vector<Threshold> thresholds;
  std::vector<Acceptance> accepted;
};

/// Something that counts against a case, unless it is accepted.
struct Regression {
  std::string name;
  std::string_view verdict;
  std::string host;
  std::string date;  ///< of the first run that has it
  double ratio = 1;
};

/// Applies a policy to one comparison, and keeps track of the entries that it needed.
class PolicyUse {
 public:
  explicit PolicyUse(const Policy& policy) : policy_(&policy) {}

  /// That of the first entry that matches.
  std::optional<double> threshold_of(const std::string& name);
  /// The first entry that covers it, or null.
  const Policy::Acceptance* accept(const Regression& regression);
  /// A sentence for each entry that was of no use among these cases.
  std::vector<std::string> unused_entries(const std::vector<std::string>& names) const;

 private:
  const Policy* policy_;
  std::set<const void*> used_;
};

}  // namespace assay
