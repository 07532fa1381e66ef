// Runs a command so that nothing it starts outlives it, its time limit, or this process.
#pragma once

#include <optional>

#include "analysis/support/child_process.hpp"

namespace assay::compare {

struct BoundedEnd : ProcessEnd {
  bool timed_out = false;
};

// While one exists, SIGINT, SIGTERM, SIGHUP and SIGQUIT end the running command, not this process.
class BoundedRunner {
 public:
  BoundedRunner();
  BoundedRunner(const BoundedRunner&) = delete;
  BoundedRunner& operator=(const BoundedRunner&) = delete;
  ~BoundedRunner();

  BoundedEnd run(ProcessPlan plan, std::optional<double> seconds) const;
  static bool is_interrupted();

 private:
  std::vector<int> caught_;
};

}  // namespace assay::compare
