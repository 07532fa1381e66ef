// The assessment of the devices, and how their times spread.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/case_name.hpp"
#include "analysis/support/ordered_groups.hpp"
#include "analysis/support/wording.hpp"
#include "tools/compare/health_documents.hpp"
#include "tools/compare/report/most_unequal.hpp"
#include "tools/compare/report/sections.hpp"

namespace assay::compare {
namespace {

Chart spread_chart(const std::string& kind, const std::vector<const Spread*>& spreads,
                   const std::vector<const Finding*>& findings) {
  constexpr std::size_t most_outliers = 20;
  Chart chart{.title = title_for(kind, spreads.size()),
              .x = {"Time over the healthy devices' time", "×", true},
              .reference = 1};
  for (const Spread* spread :
       most_unequal(spreads, [](const Spread* one) { return one->times.back() / one->typical; })) {
    const std::vector<double>& times = spread->times;
    const double row = chart.row(CaseName(spread->case_name).portable());
    chart.add(
        {"healthy devices: median and range", Mark::dot, blue},
        {1, row,
         fmt::format("{}\n{} times from {} to {}", spread->case_name, times.size(),
                     format_time(times.front()), format_time(times.back())),
         "",
         Interval{times.front() / spread->typical,
                  *std::prev(std::ranges::upper_bound(times, spread->limit)) / spread->typical}});
    std::size_t outliers = 0;
    for (const Finding* finding : findings) {
      if (!finding->ratio || finding->case_name != spread->case_name || !finding->device ||
          !kind.starts_with(finding->device->name()))
        continue;
      const std::string who =
          finding->host + (finding->rank ? fmt::format(", rank {}", *finding->rank) : "");
      chart.add(
          {"outlier", Mark::dot, vermilion},
          {*finding->ratio, row,
           join_nonempty({who, finding->device->label(), finding->evidence, finding->cause}, "\n"),
           outliers == 0 ? who : ""});
      if (++outliers == most_outliers) break;
    }
  }
  return chart;
}

}  // namespace

Section health_section(const Assessment& assessment) {
  const auto is_ours = [](const DeviceRecord& one) { return !one.first().backend.empty(); };
  const std::vector<DeviceRecord>& devices = assessment.records.devices;
  if (!devices.empty() && std::ranges::none_of(devices, is_ours)) return {};
  Document document = describe_health(assessment);
  // A terminal is read from its last line, and a page from the top.
  std::stable_partition(document.tables.begin(), document.tables.end(), [](const Table& table) {
    return table.key == "findings" || table.key == "warnings";
  });
  return section_from("Health", std::move(document), {});
}

Section fleet_section(const Assessment& assessment) {
  const auto is_job = [](const Run* run) { return run->ranks.size() > 1; };
  if (assessment.spreads.empty() && std::ranges::none_of(assessment.records.runs, is_job))
    return {};
  OrderedGroups<std::vector<const Spread*>> by_kind;
  for (const Spread& spread : assessment.spreads) by_kind[spread.kind].push_back(&spread);
  const std::vector<const Finding*> findings = assessment.findings();
  std::vector<Chart> charts;
  for (const auto& [kind, spreads] : by_kind)
    charts.push_back(spread_chart(kind, spreads, findings));
  return section_from("Across the fleet", describe_fleet(assessment), charts);
}

}  // namespace assay::compare
