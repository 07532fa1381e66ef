// How a stability test went, second by second.
#pragma once

#include "fixtures/workload/trial.hpp"

namespace assay {

class Timeline {
 public:
  /// A longer test has longer rows.
  static constexpr std::size_t most_rows = 600;

  explicit Timeline(double planned_seconds);

  /// `so_far` has the bytes checked since the start, and what the sensors read now.
  void add(double elapsed_seconds, const std::map<std::string, double>& so_far);
  const Columns& table() const { return table_; }
  /// The median over the last third. Nothing for a test that is too short to warm a card.
  std::optional<double> hot_rate() const;

 private:
  double row_seconds_;
  double last_seconds_ = 0, last_bytes_ = 0;
  Columns table_;
};

}  // namespace assay
