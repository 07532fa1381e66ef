#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/case_name.hpp"
#include "analysis/support/wording.hpp"
#include "base/text.hpp"
#include "tools/compare/documents.hpp"
#include "tools/compare/report/sections.hpp"

namespace assay::compare {
namespace {

// About 7 MB of the page.
constexpr std::size_t most_trend_points = 1'000'000;

// What needs attention now, then by the size of the largest change.
auto urgency_of(const CaseHistory* one) {
  double largest = 0;
  for (const LastingChange& change : one->changes)
    largest = std::max(largest, std::abs(std::log(change.ratio())));
  return std::tuple(one->is_worse(), largest, one->lately < Lately::too_few_runs);
}

Trend trend_of(const CaseHistory& one, std::size_t calendar) {
  const std::vector<RecordedDevice>& sources = one.machine->sources;
  Trend trend{.title = CaseName(one.name).brief() + " on " + one.machine->label,
              .calendar = calendar,
              .times = std::vector<double>(sources.size())};
  for (const CaseSample& sample : *one.samples) {
    trend.times[sample.source] = sample.time_ns;
    if (sample.outcome == Outcome::failed) trend.failures.push_back(sample.source);
  }
  for (const Level& level : one.levels) {
    for (const std::size_t end : {level.begin, level.end - 1})
      trend.levels.push_back({static_cast<double>(one.timed[end]->source), std::exp(level.centre)});
  }
  for (const LastingChange& change : one.changes) {
    trend.changes.push_back({static_cast<double>(change.first - sources.data()), change.after_ns,
                             join_nonempty({change.first->run->path, settings_text(change, false),
                                            settings_text(change, true)},
                                           "\n"),
                             format_change(change.ratio())});
  }
  return trend;
}

}  // namespace

Section history_section(const History& history, const Runs& runs) {
  Section section = section_from("History", describe_history(history, runs), {});
  std::vector<const CaseHistory*> judged;
  for (const CaseHistory& one : history.cases) {
    if (!one.levels.empty()) judged.push_back(&one);
  }
  std::ranges::stable_sort(judged, std::greater(), urgency_of);
  std::map<const Machine*, std::size_t> calendars;
  std::size_t points = 0;
  for (const CaseHistory* one : judged) {
    if (points += one->machine->sources.size(); points > most_trend_points) break;
    const auto [at, is_new] = calendars.try_emplace(one->machine, calendars.size());
    section.trends.push_back(trend_of(*one, at->second));
    if (!is_new) continue;
    Calendar& calendar = section.calendars.emplace_back();
    for (const RecordedDevice& source : one->machine->sources)
      calendar.emplace_back(day_of(*source.run), source.run->path);
  }
  if (const std::size_t rest = judged.size() - section.trends.size(); rest > 0)
    section.notes.push_back(
        fmt::format("The page has no room for the plots of {}; choose some with --filter.",
                    count_of(rest, "more case")));
  return section;
}

}  // namespace assay::compare
