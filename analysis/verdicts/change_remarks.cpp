#include "analysis/verdicts/change_remarks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/statistics.hpp"
#include "analysis/support/wording.hpp"

namespace assay {
namespace {

std::vector<double> recorded(const Evidence& side, std::string_view field) {
  std::vector<double> values;
  for (const Result* row : side.measured) {
    if (const double* value = row->numbers.find(field)) values.push_back(*value);
  }
  return values;
}

struct Move {
  double from = 0;
  double to = 0;
};

// The medians, if all of one side's values are more than `least` times all of the other's.
std::optional<Move> move_of(const Sides& sides, std::string_view field, double least = 1) {
  const std::vector<double> a = recorded(sides.a, field);
  const std::vector<double> b = recorded(sides.b, field);
  if (a.empty() || b.empty()) return std::nullopt;
  const bool apart = std::ranges::min(b) > least * std::ranges::max(a) ||
                     std::ranges::min(a) > least * std::ranges::max(b);
  return apart ? std::optional(Move{median(a), median(b)}) : std::nullopt;
}

// Empty unless all runs agree.
std::string hash_of(const Evidence& side) {
  std::string hash = side.measured.front()->texts["code_hash"];
  const auto agrees = [&](const Result* row) { return row->texts["code_hash"] == hash; };
  return std::ranges::all_of(side.measured, agrees) ? hash : "";
}

std::string compilers_figures(const Sides& sides) {
  std::string text;
  if (const auto move = move_of(sides, "registers")) {
    text = fmt::format("registers {:.0f} → {:.0f}", move->from, move->to);
  }
  if (const auto move = move_of(sides, "spill_bytes")) {
    append(text, ", ",
           move->from == 0 ? fmt::format("{:.0f} bytes spilled", move->to)
                           : fmt::format("spills {:.0f} → {:.0f} bytes", move->from, move->to));
  }
  if (const auto move = move_of(sides, "local_bytes")) {
    append(text, ", ", fmt::format("local memory {:.0f} → {:.0f} bytes", move->from, move->to));
  }
  return text;
}

// The first value of B that A does not have, if A has one and the same in all runs.
template <class Value>
std::optional<std::pair<Value, Value>> departure(const Sides& sides,
                                                 NamedValues<Value> Result::*values,
                                                 std::string_view field) {
  const Value a = (sides.a.measured.front()->*values)[field];
  const auto differs = [&](const Result* row) {
    const Value own = (row->*values)[field];
    return own != Value{} && own != a;
  };
  const auto b = std::ranges::find_if(sides.b.measured, differs);
  if (a == Value{} || b == sides.b.measured.end() || std::ranges::any_of(sides.a.measured, differs))
    return std::nullopt;
  return std::pair(a, ((*b)->*values)[field]);
}

// Other projects' counters may sum over the iterations, whose number follows the speed.
bool is_a_total(const Sides& sides, std::string_view field) {
  const Result& a = *sides.a.measured.front();
  return std::ranges::all_of(sides.b.measured, [&](const Result* b) {
    return !a.role() && a.iterations > 0 &&
           std::abs(a.numbers[field] * b->iterations / (b->numbers[field] * a.iterations) - 1) <
               1e-6;
  });
}

std::string first_warning(std::string_view label, const Evidence& side) {
  for (const Result* row : side.measured) {
    const std::string warning = row->texts["warning"];
    if (!warning.empty()) return fmt::format("{}: {}", label, warning);
  }
  return "";
}

}  // namespace

std::optional<bool> has_other_code(const Sides& sides) {
  if (!compilers_figures(sides).empty()) return true;
  const std::string a = hash_of(sides.a);
  const std::string b = hash_of(sides.b);
  return a.empty() || b.empty() ? std::nullopt : std::optional(a != b);
}

std::string why_it_changed(const Sides& sides) {
  constexpr double notable_clock_ratio = 1.01;
  std::string text = compilers_figures(sides);
  if (const auto other = has_other_code(sides); other && text.empty())
    text = *other ? "other code" : "same code";
  if (const auto move = move_of(sides, "clock_mhz", notable_clock_ratio)) {
    append(text, "; ", fmt::format("clock {:.0f} → {:.0f} MHz", move->from, move->to));
  }
  return text;
}

std::string other_work(const Sides& sides) {
  constexpr double beyond_rounding = 1e-5;  // a file may have been written again with six digits
  std::string text;
  // It does as much as its time allows.
  if (sides.a.measured.front()->role() == Role::stress) return text;
  for (const char* work : {"bytes", "flops", "items"}) {
    const auto move = departure(sides, &Result::numbers, work);
    if (!move || std::abs(move->second / move->first - 1) < beyond_rounding ||
        is_a_total(sides, work)) {
      continue;
    }
    append(text, "; ", fmt::format("{} per run {:.6g} → {:.6g}", work, move->first, move->second));
  }
  if (const auto move = departure(sides, &Result::texts, "input_hash"))
    append(text, "; ", fmt::format("input_hash {} → {}", move->first, move->second));
  return text;
}

std::string cautions(const Sides& sides) {
  const Result& a = *sides.a.measured.back();
  const Result& b = *sides.b.measured.back();
  std::string note;
  if (a.texts["tuning"] != b.texts["tuning"]) {
    append(note, "; ",
           fmt::format("tuning [{}] became [{}]", a.texts["tuning"], b.texts["tuning"]));
  }
  return join_nonempty({note, first_warning("A", sides.a), first_warning("B", sides.b)}, "; ");
}

}  // namespace assay
