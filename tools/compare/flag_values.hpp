// The values that flags take. Each parser throws a UsageError that shows the right form.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/verdicts/roofline.hpp"

namespace assay::compare {

// "5%" or "0.05", as a fraction.
double parse_threshold(std::string_view text, std::string_view flag = "--threshold");

// A whole number from 1 to a million.
int parse_count(std::string_view flag, std::string_view text);

// "90s", "10m" or "2h"; more than zero.
double parse_seconds(std::string_view flag, std::string_view text);

struct Assignment {
  std::string name;
  std::string value;
  bool operator==(const Assignment&) const = default;
};

// "X=1" or "X=1 Y='two words'". A value runs up to the next NAME=, and nothing is expanded.
std::vector<Assignment> parse_assignments(std::string_view text);

// "3.35T", "3352GB/s" or "H100=3.35e12".
GivenCeiling parse_ceiling(std::string_view text);

}  // namespace assay::compare
