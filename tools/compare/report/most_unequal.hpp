// Choosing the rows of a chart of ratios.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace assay::compare {

// The tables under a chart hold the rest.
inline constexpr std::size_t most_rows = 30;

// The entries that lie furthest from a ratio of 1, largest ratio first.
template <class Entry, class Ratio>
std::vector<Entry> most_unequal(std::vector<Entry> entries, const Ratio& ratio) {
  std::ranges::stable_sort(entries, {},
                           [&](const Entry& one) { return -std::abs(std::log(ratio(one))); });
  entries.resize(std::min(entries.size(), most_rows));
  std::ranges::stable_sort(entries, {}, [&](const Entry& one) { return -ratio(one); });
  return entries;
}

inline std::string title_for(std::string_view what, std::size_t count) {
  return count > most_rows ? fmt::format("{}: the {} most unequal of {}", what, most_rows, count)
                           : std::string(what);
}

}  // namespace assay::compare
