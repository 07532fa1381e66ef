// What the runs of two sides say of each case.
#pragma once

#include "analysis/follow_up.hpp"
#include "analysis/support/ordered_groups.hpp"

namespace assay {

/// One side's rows of one case, in the order of the runs.
struct Evidence {
  std::vector<const Result*> measured;
  std::vector<const Result*> failed;
  std::vector<const Result*> skipped;
  std::vector<const Result*> checked;  ///< right, but by --check-only, whose times mean nothing
  /// The runs that could have had it: those of its program, where a folder holds several.
  std::size_t due = 0;

  std::size_t runs() const {
    return measured.size() + failed.size() + skipped.size() + checked.size();
  }
  std::size_t absent() const { return due - runs(); }
  std::vector<double> times() const;
};

struct Sides {
  Evidence a;
  Evidence b;

  bool timed() const { return !a.measured.empty() && !b.measured.empty(); }
};

struct CaseEvidence {
  OrderedGroups<Sides> cases;
  bool a_cut_short = false;  ///< no run of some program of A reached its end

  CaseEvidence(const Runs& a, const Runs& b);
};

}  // namespace assay
