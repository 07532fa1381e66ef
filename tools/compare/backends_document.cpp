// Puts a BackendComparison into words and tables.
#include "tools/compare/documents.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/case_name.hpp"
#include "analysis/statistics.hpp"
#include "analysis/support/wording.hpp"
#include "base/text.hpp"

namespace assay::compare {
namespace {

std::string why_untimed(std::string_view backend, const Result* result) {
  if (!result) return fmt::format("not run on {}", backend);
  if (result->measured()) return "";
  return fmt::format("{} on {}: {}", name_of(result->outcome), backend, result->message);
}

Cell time_cell(const Result* result) {
  return result && result->measured() ? Cell::number(result->time_ns, format_time) : Cell{};
}

Cell rate_cell(const Result* result) {
  const auto rate = result ? result->headline_rate() : std::nullopt;
  return rate ? Cell::rate(rate->value, rate->unit) : Cell{};
}

std::string format_difference(double difference) { return format_change(1 + difference); }

// (other − base) / base, of times.
Cell difference_cell(double base, double other) {
  return base > 0 && other > 0 ? Cell::number((other - base) / base, format_difference) : Cell{};
}

/// What two back ends have to be compared by.
struct Matched {
  BackendNames names;
  std::vector<BackendPair> pairs;
  std::string key_suffix;  ///< empty for the first two
};

Table pairs_table(const Matched& matched) {
  const std::string base = matched.names.base_title();
  const std::string other = matched.names.other_title();
  Table table{"cases" + matched.key_suffix,
              base + " against " + other,
              {{"device", "Device"},
               {"name", "Case"},
               {matched.names.base + "_time_ns", base},
               {matched.names.other + "_time_ns", other},
               {matched.names.base + "_rate", base + " rate"},
               {matched.names.other + "_rate", other + " rate"},
               {"ratio", ""},
               {"relative_difference", other + "'s time"},
               {"note", "Note"}}};
  for (const BackendPair& pair : matched.pairs) {
    table.add(
        {pair.device, pair.name, time_cell(pair.base), time_cell(pair.other), rate_cell(pair.base),
         rate_cell(pair.other), pair.timed() ? Cell::number(pair.ratio(), nullptr) : Cell{},
         pair.timed() ? difference_cell(pair.base->time_ns, pair.other->time_ns) : Cell{},
         join_nonempty({why_untimed(base, pair.base), why_untimed(other, pair.other)}, "; ")},
        pair.base && pair.other);
  }
  return table;
}

Table phases_table(const Matched& matched) {
  Table table{"phases" + matched.key_suffix,
              fmt::format("{0}'s time against {1}'s by phase: ({0} − {1}) / {1}",
                          matched.names.other_title(), matched.names.base_title()),
              {{"device", "Device"},
               {"name", "Case"},
               {"kernel_difference", "Kernel"},
               {"transfer_difference", "Transfer"},
               {"kernel_and_transfer_difference", "Kernel + transfer"},
               {"end_to_end_difference", "End to end"}}};
  for (const BackendPair& pair : matched.pairs) {
    if (!pair.timed() || !pair.base->numbers.find("end_to_end_time")) continue;
    const auto field = [&](const char* name) {
      return difference_cell(pair.base->numbers[name], pair.other->numbers[name]);
    };
    const auto sum = [](const Result& one) {
      const double transfer = one.numbers["transfer_time"];
      return transfer > 0 ? one.time_ns + transfer : 0;
    };
    table.add({pair.device, pair.name, difference_cell(pair.base->time_ns, pair.other->time_ns),
               field("transfer_time"), difference_cell(sum(*pair.base), sum(*pair.other)),
               field("end_to_end_time")});
  }
  return table;
}

Table libraries_table(const BackendComparison& backends) {
  Table table{"libraries",
              "Kernels against libraries",
              {{"device", "Device"},
               {"name", "Kernel"},
               {"library", "Library"},
               {"time_ns", ""},
               {"library_time_ns", ""},
               {"rate", "Rate"},
               {"library_rate", "Library's rate"},
               {"speed", "Speed"}}};
  for (const LibraryPair& pair : backends.libraries) {
    const CaseName library(pair.library->name);
    table.add({pair.platform->card + pair.platform->version(), CaseName(pair.kernel->name).brief(),
               library.backend + "/" + library.variant, time_cell(pair.kernel),
               time_cell(pair.library), rate_cell(pair.kernel), rate_cell(pair.library),
               Cell::number(pair.speed, format_factor)});
  }
  return table;
}

// One device is said once, in the title, and not in every row.
void lift_only_device(Table& table) {
  std::set<std::string> devices;
  for (const Row& row : table.rows) devices.insert(row.cells[0].text);
  if (devices.size() != 1) return;
  table.title += ", on " + *devices.begin();
  table.columns[0].heading.clear();
}

std::string conclude(const Matched& matched, Document& document) {
  const std::string base = matched.names.base_title();
  const std::string other = matched.names.other_title();
  std::vector<double> ratios;
  for (const BackendPair& pair : matched.pairs) {
    if (pair.timed()) ratios.push_back(pair.ratio());
  }
  if (ratios.empty()) return fmt::format("No case was timed on both {} and {}.", base, other);
  if (const std::size_t others = matched.pairs.size() - ratios.size(); others > 0) {
    document.notes.push_back(fmt::format("Left out of the mean: {} not timed on both {} and {}.",
                                         count_of(others, "case"), base, other));
  }
  const double mean = geometric_mean(ratios);
  document.summary.emplace_back("geometric_mean_ratio" + matched.key_suffix,
                                Cell::number(mean, nullptr));
  return fmt::format(
      "{}'s time against {}'s over {}: {} in geometric mean, {} in the median, from {} to {}.",
      other, base, count_of(ratios.size(), "case"), format_change(mean),
      format_change(median(ratios)), format_change(std::ranges::min(ratios)),
      format_change(std::ranges::max(ratios)));
}

}  // namespace

Document describe_backends(const BackendComparison& backends) {
  Document document{.notes = backends.notes, .found = backends.any_failed};
  for (const BackendNames& names : backends.compared) {
    Matched matched{names, backends.pairs};
    std::erase_if(matched.pairs, [&](const BackendPair& pair) { return pair.backends != names; });
    if (!document.tables.empty()) matched.key_suffix = "_" + names.base + "_" + names.other;
    document.tables.insert(document.tables.end(), {pairs_table(matched), phases_table(matched)});
    append(document.conclusion, " ", conclude(matched, document));
  }
  document.tables.push_back(libraries_table(backends));
  for (Table& table : document.tables) lift_only_device(table);
  return document;
}

}  // namespace assay::compare
