#include "tools/compare/flag_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "analysis/support/quantities.hpp"
#include "analysis/support/wording.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"

namespace assay::compare {
namespace {

constexpr auto npos = std::string_view::npos;

// The length of NAME where `text` starts with NAME=, or 0.
std::size_t name_length(std::string_view text) {
  const auto end = std::ranges::find_if_not(
      text, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  const bool named = end != text.end() && *end == '=' && (text[0] < '0' || text[0] > '9');
  return named ? end - text.begin() : 0;
}

}  // namespace

double parse_threshold(std::string_view text, std::string_view flag) {
  std::string digits = trimmed(text);
  const bool percent = digits.ends_with('%');
  if (percent) digits = trimmed(digits.substr(0, digits.size() - 1));
  const auto value = parse_number(digits);
  if (!value || *value < 0) {
    throw UsageError(fmt::format("{}={} is not a share; write 5% or 0.05", flag, text));
  }
  if (!percent && *value >= 1) {
    throw UsageError(fmt::format("{1}={0} is ambiguous; write {0}% for a percentage", text, flag));
  }
  return percent ? *value / 100 : *value;
}

int parse_count(std::string_view flag, std::string_view text) {
  const double value = parse_number(trimmed(text)).value_or(0);
  if (value < 1 || value > 1e6 || value != std::floor(value)) {
    throw UsageError(fmt::format("{}={} is not a whole number from 1 to 1000000", flag, text));
  }
  return static_cast<int>(value);
}

double parse_seconds(std::string_view flag, std::string_view text) {
  const double seconds = parse_duration(trimmed(text)).value_or(0);
  if (seconds <= 0) {
    throw UsageError(fmt::format("{}={} is not a duration; write 90s, 10m or 2h", flag, text));
  }
  return seconds;
}

std::vector<Assignment> parse_assignments(std::string_view text) {
  std::vector<Assignment> assignments;
  for (std::string rest = trimmed(text); !rest.empty(); rest = trimmed(rest)) {
    const std::size_t length = name_length(rest);
    if (length == 0) {
      throw UsageError(fmt::format(
          "\"{}\" is not NAME=VALUE; --a and --b set environment variables, and --a-arg and "
          "--b-arg add arguments",
          rest));
    }
    Assignment& assignment = assignments.emplace_back();
    assignment.name = rest.substr(0, length);
    rest.erase(0, length + 1);
    if (rest.starts_with('"') || rest.starts_with('\'')) {
      const auto close = rest.find(rest[0], 1);
      if (close == npos)
        throw UsageError(fmt::format("the quote after {}= never closes", assignment.name));
      assignment.value = rest.substr(1, close - 1);
      rest.erase(0, close + 1);
      continue;
    }
    auto end = rest.find(' ');
    while (end != npos && name_length(rest.substr(end + 1)) == 0) end = rest.find(' ', end + 1);
    assignment.value = trimmed(rest.substr(0, end));
    rest.erase(0, end);
  }
  return assignments;
}

GivenCeiling parse_ceiling(std::string_view text) {
  const auto equals = text.rfind('=');
  std::string rate = trimmed(text.substr(equals + 1));
  for (const std::string_view unit : {"B/s", "FLOP/s", "FLOPS"}) {
    if (rate.ends_with(unit)) rate.resize(rate.size() - unit.size());
  }
  const auto prefix = rate.empty() ? npos : std::string_view("kMGTP").find(rate.back());
  if (prefix != npos) rate.pop_back();
  const double scale = prefix == npos ? 1 : std::pow(1000.0, static_cast<double>(prefix + 1));
  const double value = parse_number(trimmed(rate)).value_or(0) * scale;
  if (value < 1 || !std::isfinite(value)) {
    throw UsageError(fmt::format("\"{}\" is not a rate; write 3.35T, 3352G or H100=3.35e12", text));
  }
  return {equals == npos ? "" : trimmed(text.substr(0, equals)), value};
}

}  // namespace assay::compare
