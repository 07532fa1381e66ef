// Writes Google Benchmark's JSON. Its own reporter writes NaN and raw control characters, differs
// between releases, and leaves a file that is whole only at the very end.
#pragma once

#include "analysis/result.hpp"

namespace assay {

/// A file is the head, each case's rows, then the tail, and is whole after any number of cases.
/// It is strict JSON in ASCII: bad UTF-8 is replaced, a time that is not finite is 0, and another
/// such number is null. Whole numbers have no fraction.
class ResultWriter {
 public:
  explicit ResultWriter(std::string time_unit = "ns") : time_unit_(std::move(time_unit)) {}

  /// Takes the context and the ranks.
  static std::string head(const Run& run);
  /// Called once for each case, in order. `repetitions` ran, whether or not their rows are given.
  std::string rows(const std::vector<Result>& rows, std::size_t repetitions = 1);
  static std::string tail() { return "\n  ]\n}\n"; }

 private:
  std::string time_unit_;
  std::size_t cases_ = 0;
  bool has_rows_ = false;
};

/// One value as the writer spells it.
std::string to_json_text(std::string_view text);
std::string to_json_text(double number);

}  // namespace assay
