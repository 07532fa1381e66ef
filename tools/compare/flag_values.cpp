#include "tools/compare/flag_values.hpp"

#include <fmt/format.h>
#include <regex.h>

#include <array>
#include <cctype>
#include <cmath>

#include "tools/compare/error.hpp"
#include "tools/compare/text.hpp"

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

double parse_threshold(std::string_view text) {
  std::string_view digits = trim(text);
  const bool percent = digits.ends_with('%');
  if (percent) digits = trim(digits.substr(0, digits.size() - 1));
  const auto value = parse_number(digits);
  if (!value || *value < 0) {
    throw Error(fmt::format("--threshold={} is not a share; write 5% or 0.05", text));
  }
  if (!percent && *value >= 1) {
    throw Error(fmt::format("--threshold={0} is ambiguous; write {0}% for a percentage", text));
  }
  return percent ? *value / 100 : *value;
}

int parse_count(std::string_view flag, std::string_view text) {
  const double value = parse_number(trim(text)).value_or(0);
  if (value < 1 || value > 1e6 || value != std::floor(value)) {
    throw Error(fmt::format("{}={} is not a whole number from 1 to 1000000", flag, text));
  }
  return static_cast<int>(value);
}

std::vector<Assignment> parse_assignments(std::string_view text) {
  std::vector<Assignment> assignments;
  for (std::string_view rest = trim(text); !rest.empty(); rest = trim(rest)) {
    const std::size_t length = name_length(rest);
    if (length == 0) {
      throw Error(fmt::format(
          "\"{}\" is not NAME=VALUE; --a and --b set environment variables, and --a-arg and "
          "--b-arg add arguments",
          rest));
    }
    Assignment& assignment = assignments.emplace_back();
    assignment.name = rest.substr(0, length);
    rest.remove_prefix(length + 1);
    if (rest.starts_with('"') || rest.starts_with('\'')) {
      const auto close = rest.find(rest[0], 1);
      if (close == npos)
        throw Error(fmt::format("the quote after {}= never closes", assignment.name));
      assignment.value = rest.substr(1, close - 1);
      rest.remove_prefix(close + 1);
      continue;
    }
    auto end = rest.find(' ');
    while (end != npos && name_length(rest.substr(end + 1)) == 0) end = rest.find(' ', end + 1);
    assignment.value = trim(rest.substr(0, end));
    rest.remove_prefix(std::min(end, rest.size()));
  }
  return assignments;
}

GivenCeiling parse_ceiling(std::string_view text) {
  const auto equals = text.rfind('=');
  std::string_view rate = trim(text.substr(equals + 1));
  for (const std::string_view unit : {"B/s", "FLOP/s", "FLOPS"}) {
    if (rate.ends_with(unit)) rate.remove_suffix(unit.size());
  }
  const auto prefix = rate.empty() ? npos : std::string_view("kMGTP").find(rate.back());
  if (prefix != npos) rate.remove_suffix(1);
  const double scale = prefix == npos ? 1 : std::pow(1000.0, static_cast<double>(prefix + 1));
  const double value = parse_number(trim(rate)).value_or(0) * scale;
  if (value < 1 || !std::isfinite(value)) {
    throw Error(fmt::format("\"{}\" is not a rate; write 3.35T, 3352G or H100=3.35e12", text));
  }
  return {std::string(equals == npos ? "" : trim(text.substr(0, equals))), value};
}

// POSIX's matcher, because std::regex overflows the stack on a long name.
struct Filter::Compiled {
  explicit Compiled(const std::string& pattern) {
    if (const int code = regcomp(&regex, pattern.c_str(), REG_EXTENDED | REG_NOSUB); code != 0) {
      std::array<char, 200> reason{};
      regerror(code, &regex, reason.data(), reason.size());
      throw Error(
          fmt::format("--filter={} is not a regular expression: {}", pattern, reason.data()));
    }
  }
  Compiled(const Compiled&) = delete;
  Compiled& operator=(const Compiled&) = delete;
  ~Compiled() { regfree(&regex); }

  regex_t regex{};
};

Filter::Filter(const std::string& pattern) : pattern_(pattern) {
  if (pattern.empty()) return;
  compiled_ = std::make_shared<Compiled>(pattern.substr(pattern.starts_with('-') ? 1 : 0));
}

bool Filter::selects(const std::string& name) const {
  if (!compiled_) return true;
  const bool matches = regexec(&compiled_->regex, name.c_str(), 0, nullptr, 0) == 0;
  return matches != pattern_.starts_with('-');
}

bool Filter::apply(Runs& runs) const {
  bool any_left = !compiled_;
  for (Run& run : runs) {
    std::erase_if(run.cases, [&](const Case& result) { return !selects(result.name); });
    any_left = any_left || !run.cases.empty();
  }
  return any_left;
}

void Filter::refuse_as_unmatched() const {
  throw Error(fmt::format("--filter={} matches no case", pattern_));
}

}  // namespace assay::compare
