#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "analysis/case_name.hpp"
#include "analysis/statistics.hpp"
#include "analysis/support/ordered_groups.hpp"
#include "analysis/support/wording.hpp"
#include "tools/compare/documents.hpp"
#include "tools/compare/report/most_unequal.hpp"
#include "tools/compare/report/sections.hpp"

namespace assay::compare {
namespace {

Chart changes_chart(const Diff& diff) {
  std::vector<CaseChange> timed = diff.cases;
  std::erase_if(timed, [](const CaseChange& change) { return !change.ratio; });
  Chart chart{.title = title_for("Changes with their 95% intervals", timed.size()),
              .x = {"B's time over A's", "×", true},
              .reference = 1};
  const auto ratio = [](const CaseChange& change) { return change.ratio.value_or(1); };
  for (const CaseChange& change : most_unequal(timed, ratio)) {
    const std::size_t colour = change.verdict == Verdict::slower   ? vermilion
                               : change.verdict == Verdict::faster ? blue
                               : change.verdict == Verdict::same   ? grey
                                                                   : orange;
    chart.add(
        {std::string(name_of(change.verdict)), Mark::dot, colour},
        {ratio(change), chart.row(CaseName(change.name).brief()),
         fmt::format("{}\n{}", change.name, format_change(ratio(change))), "", change.interval});
  }
  return chart;
}

Chart pairs_chart(const std::vector<BackendPair>& all) {
  const std::string base = all.front().backends.base_title();
  const std::string other = all.front().backends.other_title();
  // A sweep has a kernel at dozens of sizes: its longest-running one stands for it.
  OrderedGroups<const BackendPair*> longest;
  for (const BackendPair& pair : all) {
    CaseName name(pair.base->name);
    for (const char* size : {"n", "bytes"}) name.take_axis(size);
    keep_best(longest[name.brief()], pair, [](const auto& one) { return one.base->time_ns; });
  }
  std::vector<BackendPair> pairs;
  for (const auto& [name, pair] : longest) pairs.push_back(*pair);
  Chart chart{
      .title = title_for(other + " against " + base + " on " + all.front().device, pairs.size()),
      .x = {other + "'s time over " + base + "'s", "×", true},
      .reference = 1};
  for (const BackendPair& pair : most_unequal(pairs, std::mem_fn(&BackendPair::ratio))) {
    const Series style = pair.ratio() > 1.02       ? Series{base + " is faster", Mark::dot, blue}
                         : pair.ratio() < 1 / 1.02 ? Series{other + " is faster", Mark::dot, orange}
                                                   : Series{"within 2%", Mark::dot, grey};
    chart.add(style,
              {pair.ratio(), chart.row(pair.name),
               fmt::format("{}\n{} {} · {} {}", pair.name, base, format_time(pair.base->time_ns),
                           other, format_time(pair.other->time_ns))});
  }
  return chart;
}

// Of each workload's kernels, the one that comes closest to the library at the largest size.
Chart libraries_chart(const BackendComparison& backends, const Platforms& platforms) {
  OrderedGroups<std::map<const Platform*, const LibraryPair*>> rows;
  const auto merit = [](const LibraryPair& pair) {
    return std::pair(pair.library->numbers["bytes"], pair.speed);
  };
  for (const LibraryPair& pair : backends.libraries) {
    const CaseName name(pair.library->name);
    const std::string problem = join_nonempty({name.workload, name.type}, " ");
    keep_best(rows[problem + " against " + name.variant][pair.platform], pair, merit);
  }
  Chart chart{.title = "The best kernel against each library",
              .x = {"The kernel's rate over the library's", "×"},
              .reference = 1};
  for (const auto& [row, by_platform] : rows) {
    for (const auto& [platform, pair] : by_platform) {
      chart.add(series_for(*platform, platforms, Mark::dot),
                {pair->speed, chart.row(row),
                 hover_text(*pair->kernel) + "\n" + hover_text(*pair->library)});
      chart.x.log = chart.x.log || pair->speed > 3;
    }
  }
  return chart;
}

}  // namespace

Section section_from(const std::string& title, Document document, std::vector<Chart> charts) {
  document.notes.insert(document.notes.begin(), document.opening.begin(), document.opening.end());
  return {.title = title,
          .lead = document.conclusion,
          .alarming = document.found,
          .charts = std::move(charts),
          .tables = std::move(document.tables),
          .notes = std::move(document.notes)};
}

Section changes_section(const Runs& a, const Runs& b, const DiffOptions& options) {
  if (a.empty()) return {};
  const Diff diff = diff_runs(a, b, options);
  Section section = section_from("A against B", describe_diff(diff, a, b), {changes_chart(diff)});
  section.notes.emplace_back("The other sections show side B.");
  return section;
}

Section backends_section(const Platforms& platforms) {
  const BackendComparison backends = compare_backends(platforms);
  OrderedGroups<std::vector<BackendPair>> by_device;
  for (const BackendPair& pair : backends.pairs) {
    if (pair.timed())
      by_device[pair.backends.base + pair.backends.other + pair.device].push_back(pair);
  }
  std::vector<Chart> charts;
  for (const auto& [device, pairs] : by_device) charts.push_back(pairs_chart(pairs));
  charts.push_back(libraries_chart(backends, platforms));
  Section section = section_from("Back ends and libraries", describe_backends(backends), charts);
  section.alarming = false;  // failures have a section of their own
  if (by_device.size() == 0) section.lead.clear();
  return section;
}

Section portability_section(const Portability& portability) {
  const auto is_known = [](const KernelPortability& kernel) { return kernel.metric.has_value(); };
  if (portability.rooflines.size() < 2 || std::ranges::none_of(portability.kernels, is_known))
    return {};
  std::vector<Chart> charts;
  for (const KernelPortability& kernel : portability.kernels) {
    if (!kernel.metric) continue;
    if (charts.empty() || charts.back().rows.size() == most_rows) {
      charts.push_back({.title = "Efficiency on each device, and portability",
                        .x = {"Share of the roofline", "%"},
                        .reference = 1});
    }
    Chart& chart = charts.back();
    chart.add({"portability (harmonic mean)", Mark::bar, grey},
              {kernel.metric->harmonic_mean, chart.row(kernel.name),
               join_nonempty({kernel.name, kernel.note}, "\n")});
    for (std::size_t i = 0; i < kernel.placements.size(); ++i) {
      const KernelPlacement& one = kernel.placements[i];
      if (!one.roofline_efficiency) continue;
      chart.add({portability.rooflines[i].platform->label, Mark::dot, i},
                {*one.roofline_efficiency, chart.row(kernel.name), hover_text(*one.result)});
    }
  }
  Document document = describe_portability(portability);
  std::ranges::reverse(document.tables);
  return section_from("Portability", std::move(document), charts);
}

}  // namespace assay::compare
