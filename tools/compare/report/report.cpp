// Chooses the report's sections, and the runs that each is given.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/support/wording.hpp"
#include "base/text.hpp"
#include "tools/compare/commands.hpp"
#include "tools/compare/documents.hpp"
#include "tools/compare/report/sections.hpp"

namespace assay::compare {
namespace {

// Runs this close together are repetitions, and those further apart a history.
constexpr double one_sitting_seconds = 12 * 3600;
// More would crowd every chart, and history is the way to follow them.
constexpr std::size_t most_versions = 4;

// Each machine's runs from its last sitting with a time in it.
std::vector<bool> mark_latest(const Runs& runs, const History& history) {
  std::vector<bool> latest(runs.size());
  for (const Machine& machine : history.machines) {
    std::size_t last = 0;
    for (const auto& [name, samples] : machine.cases) {
      for (const CaseSample& sample : samples)
        last = std::max(last, sample.time_ns > 0 ? sample.source : 0);
    }
    const double start = instant_of(*machine.sources[last].run).value_or(0) - one_sitting_seconds;
    for (const RecordedDevice& source : machine.sources) {
      if (instant_of(*source.run) >= start) latest[source.run - runs.data()] = true;
    }
  }
  latest.back() = true;  // even if it found no device
  return latest;
}

// If there is a history, this leaves only the latest runs, which show how things stand.
Section take_history(Runs& runs, const HistoryOptions& options) {
  const History history = trace_history(runs, options);
  if (!history.is_judged()) return {};
  const std::vector<bool> latest = mark_latest(runs, history);
  const auto kept = static_cast<std::size_t>(std::count(latest.begin(), latest.end(), true));
  const auto has_changed = [](const CaseHistory& one) { return !one.changes.empty(); };
  if (kept == runs.size() && std::ranges::none_of(history.cases, has_changed)) return {};
  Section section = history_section(history, runs);
  if (kept == runs.size()) return section;
  section.notes.push_back(fmt::format("The other sections show each machine's last 12 hours: {}.",
                                      count_of(kept, "run")));
  Runs recent;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (latest[i]) recent.push_back(std::move(runs[i]));
  }
  runs = std::move(recent);
  return section;
}

Platforms latest_versions(const Platforms& platforms) {
  std::map<std::pair<std::string, std::string>, std::multimap<std::size_t, const Platform*>>
      versions;
  for (const Platform& one : platforms)
    versions[{one.card, one.device.backend}].emplace(one.runs.back(), &one);
  for (auto& [model, by_last_run] : versions) {
    while (by_last_run.size() > most_versions) by_last_run.erase(by_last_run.begin());
  }
  Platforms latest;
  for (const Platform& one : platforms) {
    if (one.runs.back() >= versions[{one.card, one.device.backend}].begin()->first)
      latest.push_back(one);
  }
  return latest;
}

}  // namespace

void write_report(const Request& request, Runs runs, const Runs& baseline, std::ostream& out) {
  const auto is_dated = [](const Run& run) { return instant_of(run).has_value(); };
  const bool has_order = runs.size() >= shortest_history && std::ranges::all_of(runs, is_dated);
  if (has_order && request.history.order_by.empty()) sort_by_date(runs);
  const std::string first_day = day_of(runs.front());
  const std::string last_day = day_of(runs.back());
  const std::string subtitle =
      join_nonempty({count_of(runs.size() + baseline.size(), "run"),
                     join_nonempty({first_day, last_day == first_day ? "" : last_day}, " to ")},
                    " · ");
  Section changes = changes_section(baseline, runs, request.diff);
  Section history = has_order ? take_history(runs, request.history) : Section{};
  Platforms all = platforms_of(runs);
  // Otherwise a back end that the filter left out would seem to have measured nothing.
  if (!request.filter.pattern().empty())
    std::erase_if(all, [](const Platform& one) { return one.cases.empty(); });
  const Platforms shown = latest_versions(all);
  const Portability roofs = assess_portability(shown, request.portability);
  const Assessment assessment = assess(runs, {}, request.expectations);
  write_page(subtitle,
             {std::move(changes), health_section(assessment), cards_section(assessment),
              std::move(history), devices_section(shown, all), trouble_section(runs, all),
              fleet_section(assessment), links_section(runs, request.expectations),
              roofline_section(roofs), sweeps_section(shown), stream_settings_section(shown),
              backends_section(shown), side_by_side_section(shown), contention_section(shown),
              energy_section(shown), portability_section(roofs), all_cases_section(all)},
             out);
}

}  // namespace assay::compare
