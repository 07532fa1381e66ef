// The values that flags take. Each parser throws an Error that shows the right form.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tools/compare/results.hpp"

namespace assay::compare {

// "5%" or "0.05", as a fraction.
double parse_threshold(std::string_view text);

// A whole number from 1 to a million.
int parse_count(std::string_view flag, std::string_view text);

struct Assignment {
  std::string name;
  std::string value;
  bool operator==(const Assignment&) const = default;
};

// "X=1" or "X=1 Y='two words'". A value runs up to the next NAME=, and nothing is expanded.
std::vector<Assignment> parse_assignments(std::string_view text);

struct GivenCeiling {
  std::string device;  // part of a platform's label; empty for every platform
  double per_second = 0;
};

// "3.35T", "3352GB/s" or "H100=3.35e12".
GivenCeiling parse_ceiling(std::string_view text);

// As --benchmark_filter: an extended regular expression, negated by a leading minus.
class Filter {
 public:
  Filter() = default;
  explicit Filter(const std::string& pattern);
  bool selects(const std::string& name) const;
  // Drops the other cases. Returns whether any is left.
  bool apply(Runs& runs) const;
  [[noreturn]] void refuse_as_unmatched() const;

 private:
  struct Compiled;
  std::string pattern_;
  std::shared_ptr<Compiled> compiled_;
};

}  // namespace assay::compare
