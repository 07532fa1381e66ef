#include "analysis/row_fields.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace assay {
namespace {

enum class Combine { most, least, sum };

struct RowField {
  std::string_view name;
  Combine over_ranks = Combine::most;
  bool is_listed_by_rank = false;
};

// Of any other, such as a temperature or a kernel's registers, the highest counts.
constexpr std::array<RowField, 12> row_fields{{
    {"errors", Combine::sum, true},
    {"checked_bytes", Combine::sum, true},
    {"covered_bytes", Combine::sum, true},
    {"free_bytes", Combine::sum},
    {"clock_mhz", Combine::least, true},
    {"units_covered", Combine::least},
    {"multiprocessors_covered", Combine::least, true},
    {"cycle_share", Combine::least, true},
    {"slowest_multiprocessor", Combine::most, true},
    {"slowest_multiprocessor_share", Combine::least, true},
    {"hot_bytes_per_second", Combine::least, true},
    {"pattern_bytes_per_second", Combine::least},
}};

}  // namespace

NamedValues<double> combine_ranks(const std::vector<NamedValues<double>>& ranks) {
  NamedValues<double> total;
  for (const auto& numbers : ranks) {
    for (const auto& [name, value] : numbers) {
      const auto* field = std::ranges::find(row_fields, name, &RowField::name);
      const Combine how = field == row_fields.end() ? Combine::most : field->over_ranks;
      const double* held = total.find(name);
      total.set(name, held == nullptr         ? value
                      : how == Combine::sum   ? *held + value
                      : how == Combine::least ? std::min(*held, value)
                                              : std::max(*held, value));
    }
  }
  return total;
}

void list_by_rank(const std::vector<NamedValues<double>>& ranks, Result& row) {
  for (const RowField& field : row_fields) {
    const auto has_it = [&](const auto& numbers) { return numbers.find(field.name) != nullptr; };
    if (!field.is_listed_by_rank || std::ranges::none_of(ranks, has_it)) continue;
    std::vector<double>& list = row.rank_numbers["rank_" + std::string(field.name)] = {};
    for (const auto& numbers : ranks) list.push_back(has_it(numbers) ? numbers[field.name] : NAN);
  }
}

}  // namespace assay
