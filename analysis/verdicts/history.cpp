#include "analysis/verdicts/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/follow_up.hpp"
#include "analysis/late_outliers.hpp"
#include "analysis/noise.hpp"
#include "analysis/statistics.hpp"
#include "analysis/support/wording.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

LastingChange change_between(const Level& before, const Level& after, const CaseHistory& history) {
  const std::vector<RecordedDevice>& sources = history.machine->sources;
  const CaseSample& earlier = *history.timed[after.earliest_begin - 1];
  const CaseSample& later = *history.timed[after.latest_begin];
  LastingChange change{.first = &sources[history.timed[after.begin]->source],
                       .surely_before = &sources[earlier.source],
                       .surely_after = &sources[later.source],
                       .before_ns = std::exp(before.centre),
                       .after_ns = std::exp(after.centre),
                       .runs = after.size()};
  change.settings =
      changed_settings(*change.surely_before, *earlier.row, *change.surely_after, *later.row);
  return change;
}

// Failures and skips at the end. A run that ended early skips what it did not reach.
void note_outcomes(CaseHistory& history) {
  const std::vector<CaseSample>& samples = *history.samples;
  const std::vector<RecordedDevice>& sources = history.machine->sources;
  const CaseSample* last = nullptr;
  std::size_t failures = 0;
  auto at = samples.rbegin();
  for (; at != samples.rend() && at->outcome != Outcome::measured; ++at) {
    const RecordedDevice& source = sources[at->source];
    if (at->outcome == Outcome::skipped && !source.run->why_incomplete().empty()) continue;
    if (!last) last = &*at;
    if (at->outcome == Outcome::failed) ++failures;
    history.since = source.run;
  }
  if (!last) return;
  const bool once_passed = at != samples.rend();
  history.note = last->message(sources[last->source]);
  if (last->outcome == Outcome::skipped) {
    history.lately = once_passed || failures > 0 ? Lately::skipped : Lately::steady;
    return;
  }
  history.lately = once_passed && failures >= shortest_level ? Lately::failing : Lately::failed;
  history.note = join_nonempty(
      {once_passed ? "in " + count_of(failures, "run") : "it never passed", history.note}, ": ");
}

// Outliers at the end may be the start of a change. Returns how many are slower.
std::size_t note_late_times(CaseHistory& history, double smallest_step) {
  const Level& level = history.levels.back();
  const double last = std::log(history.timed.back()->time_ns) - level.centre;
  std::size_t runs = 0;
  for (auto at = history.timed.rbegin(); runs < level.size(); ++at, ++runs) {
    const double value = std::log((*at)->time_ns);
    if (!level.is_outlier(value) || std::copysign(1, last) * (value - level.centre) < smallest_step)
      break;
    history.since = history.machine->sources[(*at)->source].run;
  }
  if (runs == 0) return 0;
  history.lately = last > 0 ? Lately::inconclusive : Lately::faster;
  history.late_ratio = std::exp(last);
  history.note = fmt::format("in {}, {}", count_of(runs, "run"),
                             last > 0 ? "which noise can explain" : "too few to call it a change");
  return last > 0 ? runs : 0;
}

void judge_levels(CaseHistory& history, double smallest_step, double chance) {
  const std::vector<Level>& levels = history.levels;
  const Level& last = levels.back();
  const double last_time = std::log(history.timed.back()->time_ns);
  for (std::size_t i = 1; i < levels.size(); ++i) {
    const Level& before = levels[i - 1];
    LastingChange& change =
        history.changes.emplace_back(change_between(before, levels[i], history));
    const auto stays_slower = [&](const Level& later) {
      return later.centre - before.centre >= smallest_step &&
             (&later == &levels[i] || are_distinct(before, later, levels, chance));
    };
    const bool is_back = last.is_outlier(last_time) &&
                         last_time - before.centre < std::max(smallest_step, before.spread);
    change.still_slower = history.lately != Lately::gone && !is_back &&
                          std::all_of(&levels[i], &last + 1, stays_slower);
  }
}

CaseHistory history_of(const std::string& name, const std::vector<CaseSample>& samples,
                       const Machine& machine, const Run* gone_since) {
  CaseHistory history{.name = name, .machine = &machine, .samples = &samples};
  const auto role = samples.back().row->role();
  const bool is_compared = role != Role::contention && role != Role::stress;
  for (const CaseSample& sample : samples) {
    if (is_compared && sample.time_ns > 0) history.timed.push_back(&sample);
  }
  const auto was_skipped = [](const CaseSample& one) { return one.outcome == Outcome::skipped; };
  if (gone_since && !std::ranges::all_of(samples, was_skipped)) {
    history.lately = Lately::gone;
    history.since = gone_since;
    return history;
  }
  note_outcomes(history);
  if (history.lately == Lately::steady && is_compared && history.timed.size() < shortest_history &&
      samples.back().outcome != Outcome::skipped) {
    history.lately = Lately::too_few_runs;
    history.since = machine.sources[samples.front().source].run;
    history.note = "timed in " + count_of(history.timed.size(), "run");
  }
  return history;
}

// Finds the levels of the cases that have enough times, and what stands out at their ends.
void judge_series(std::vector<CaseHistory>& cases, double threshold, PolicyUse& policy) {
  std::vector<CaseHistory*> judged;
  std::vector<std::vector<double>> series;
  std::vector<double> smallest_steps;
  for (CaseHistory& one : cases) {
    const double own_threshold = policy.threshold_of(one.name).value_or(threshold);
    if (one.timed.size() < shortest_history) continue;
    judged.push_back(&one);
    smallest_steps.push_back(std::log1p(own_threshold));
    std::vector<double>& values = series.emplace_back();
    for (const CaseSample* sample : one.timed) values.push_back(std::log(sample->time_ns));
  }
  auto levels = find_levels(series, smallest_steps);
  struct Alike {
    std::vector<CaseHistory*> cases;
    std::vector<LateSeries> series;
  };
  std::map<std::pair<const Machine*, bool>, Alike> by_kind;
  for (std::size_t i = 0; i < judged.size(); ++i) {
    CaseHistory& one = *judged[i];
    one.levels = std::move(levels[i]);
    const double allowance = host_allowance(*one.timed.back()->row);
    LateSeries late{
        .values = series[i],
        .levels = &one.levels,
        .least = std::max(smallest_steps[i], log_allowance(allowance, one.timed.size() - 1)),
        .late = one.lately == Lately::steady ? note_late_times(one, smallest_steps[i]) : 0};
    for (const CaseSample* sample : one.timed) late.runs.push_back(sample->source);
    Alike& alike = by_kind[{one.machine, allowance > 1}];
    alike.cases.push_back(&one);
    alike.series.push_back(std::move(late));
    judge_levels(one, smallest_steps[i], false_alarm_rate / static_cast<double>(judged.size()));
  }
  for (auto& [kind, alike] : by_kind) {
    explain_late_values(alike.series, judged.size());
    for (std::size_t i = 0; i < alike.cases.size(); ++i) {
      if (!alike.series[i].is_unexplained) continue;
      alike.cases[i]->lately = Lately::slower;
      alike.cases[i]->note = fmt::format("in {}, beyond the history's outliers",
                                         count_of(alike.series[i].late, "run"));
    }
  }
}

// An entry's allowance is for all of a case's slowdowns together, so that it cannot creep.
void apply_policy(CaseHistory& one, PolicyUse& policy) {
  const std::string& host = one.machine->sources.back().host;
  double accepted_ratio = 1;
  const auto reason_for = [&](std::string_view verdict, const Run& first, double ratio) {
    const double together = verdict == "slower" ? ratio * accepted_ratio : 1;
    const auto* entry =
        policy.accept({one.name, verdict, host, fact(first.context, "date"), together});
    if (entry) accepted_ratio *= ratio;
    return entry ? entry->reason : "";
  };
  for (LastingChange& change : one.changes) {
    if (!change.still_slower) continue;
    const double now_ns = std::min(change.after_ns, std::exp(one.levels.back().centre));
    change.accepted = reason_for("slower", *change.first->run, now_ns / change.before_ns);
  }
  if (one.lately > Lately::gone) return;
  const char* const verdict = one.lately == Lately::slower  ? "slower"
                              : one.lately < Lately::slower ? "failed"
                                                            : "missing";
  one.accepted = reason_for(verdict, *one.since, one.late_ratio.value_or(1));
  one.regression = one.accepted.empty();
}

std::vector<std::string> last_breakdowns(const Runs& runs, const std::string& machine_key,
                                         PolicyUse& policy) {
  std::map<std::string, std::vector<const Run*>> streaks;
  for (const Run& run : runs) {
    if (is_follow_up(run)) continue;
    std::vector<const Run*>& streak = streaks[fact(run.context, machine_key)];
    streak.push_back(&run);
    if (run.why_incomplete().empty()) streak.clear();
  }
  std::vector<std::string> breakdowns;
  for (const auto& [host, streak] : streaks) {
    if (streak.empty() ||
        policy.accept({"", "missing", host, fact(streak.front()->context, "date")}))
      continue;
    breakdowns.push_back(fmt::format("The last {}{} ended early, from {} on: {}",
                                     streak.size() == 1 ? "run" : count_of(streak.size(), "run"),
                                     host.empty() ? "" : " on " + host, streak.front()->path,
                                     streak.back()->why_incomplete()));
  }
  return breakdowns;
}

void check_history_input(const Runs& runs, const HistoryOptions& options) {
  for (const Run& run : runs) {
    if (instant_of(run) || !options.order_by.empty()) continue;
    const std::string date = fact(run.context, "date");
    throw UsageError(fmt::format(
        "{} has {}; history orders runs by a context.date such as 2026-03-01T02:00:00+00:00",
        run.path, date.empty() ? "no date" : fmt::format("the date \"{}\"", date)));
  }
  const std::string key = options.machine_key.value_or("");
  const auto has_key = [&](const Run& run) { return run.context.contains(key); };
  if (!key.empty() && std::ranges::none_of(runs, has_key))
    throw UsageError(fmt::format("--machine-key={} is in no run's context", key));
}

}  // namespace

std::string_view name_of(Lately state) {
  constexpr std::array<std::string_view, 9> names{"failing", "failed",       "slower",
                                                  "skipped", "gone",         "inconclusive",
                                                  "faster",  "too few runs", "steady"};
  return names.at(static_cast<std::size_t>(state));
}

bool CaseHistory::is_still_slower() const {
  return std::ranges::any_of(changes, &LastingChange::still_slower);
}

bool History::is_judged() const {
  return std::ranges::any_of(cases, [](const CaseHistory& one) { return !one.levels.empty(); });
}

bool CaseHistory::is_worse() const {
  return regression || std::ranges::any_of(changes, [](const LastingChange& change) {
           return change.still_slower && change.accepted.empty();
         });
}

bool History::is_worse() const {
  return !breakdowns.empty() || std::ranges::any_of(cases, &CaseHistory::is_worse);
}

History trace_history(const Runs& runs, const HistoryOptions& options) {
  check_history_input(runs, options);
  PolicyUse policy(options.policy);
  History history{
      .machines = machines_in(runs, options.machine_key),
      .breakdowns = last_breakdowns(runs, options.machine_key.value_or("host_name"), policy),
      .order_by = options.order_by,
      .threshold = options.threshold};
  auto gone = gone_cases(history.machines);
  std::vector<std::string> names;
  for (const Machine& machine : history.machines) {
    for (const auto& [name, samples] : machine.cases) {
      history.cases.push_back(history_of(name, samples, machine, gone[&samples]));
      names.push_back(name);
    }
  }
  judge_series(history.cases, options.threshold, policy);
  for (CaseHistory& one : history.cases) apply_policy(one, policy);
  history.unused_policy = policy.unused_entries(names);
  return history;
}

}  // namespace assay
