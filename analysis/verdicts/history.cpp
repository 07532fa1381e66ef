#include "analysis/verdicts/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/case_name.hpp"
#include "analysis/statistics.hpp"
#include "analysis/support/wording.hpp"
#include "analysis/unrecorded.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

// These differ from night to night when nothing was changed.
bool varies_nightly(std::string_view key) {
  return is_one_of(
      key, {"date", "mhz_per_cpu", "assay_command_line", "assay_status", "assay_incomplete_reason",
            "assay_health", "peak_temperature_c", "ecc_corrected", "watched_seconds"});
}

Facts run_settings(const RecordedDevice& source) {
  Facts settings;
  for (const auto& [key, value] : source.run->context) {
    const auto is_of = [&key = key](std::string_view backend) {
      return key.starts_with(fmt::format("{}_", backend));
    };
    const bool is_of_a_device =
        !source.backend.empty() && std::ranges::any_of(backend_names, is_of);
    if (is_of_a_device || varies_nightly(key)) continue;
    // A tool that rewrites JSON may turn the number 4 into 4.0.
    const bool is_whole = value.ends_with(".0") && source.run->context_json.contains(key);
    settings[key] = value.substr(0, value.size() - (is_whole ? 2 : 0));
  }
  for (const auto& [key, value] : source.recorded_facts()) {
    if (!varies_nightly(key.substr(source.backend.size() + 1))) settings[key] = value;
  }
  return settings;
}

Facts row_settings(const Result& row) {
  Facts settings;
  for (const char* key : {"code_hash", "tuning", "clock", "residence", "throttled", "registers",
                          "spill_bytes", "local_bytes", "clock_mhz", "bytes", "flops", "items"}) {
    const double* number = row.numbers.find(key);
    settings[key] = number ? fmt::format("{}", *number) : row.texts[key];
  }
  return settings;
}

void add_differences(const Facts& before, Facts after, bool of_row, LastingChange& change) {
  for (const auto& [key, value] : before) after.try_emplace(key);
  for (const auto& [key, value] : after) {
    const std::string earlier = fact(before, key);
    if (may_go_unrecorded(key) && (earlier.empty() || value.empty())) continue;
    // A clock that is sampled under load wanders a little.
    const bool wandered =
        key.ends_with(of_row ? "clock_mhz" : "loaded_clock_mhz") &&
        std::abs(parse_number(value).value_or(0) / parse_number(earlier).value_or(1) - 1) < 0.01;
    if (earlier != value && !wandered) change.settings.push_back({key, earlier, value, of_row});
  }
}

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
  add_differences(run_settings(*change.surely_before), run_settings(*change.surely_after), false,
                  change);
  add_differences(row_settings(*earlier.row), row_settings(*later.row), true, change);
  return change;
}

// A case that runs only now and then has not gone until it is later than it ever was.
bool has_gone(const CaseHistory& history) {
  const std::vector<CaseSample>& samples = *history.samples;
  const std::vector<RecordedDevice>& sources = history.machine->sources;
  std::size_t longest_gap = shortest_level;
  for (std::size_t i = 1; i < samples.size(); ++i)
    longest_gap = std::max(longest_gap, samples[i].source - samples[i - 1].source);
  std::size_t absences = 0;
  for (std::size_t i = samples.back().source + 1; i < sources.size() && absences < longest_gap;
       ++i) {
    if (sources[i].run->why_incomplete().empty()) ++absences;
  }
  return absences == longest_gap;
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
    history.since = &source;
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

// Outliers at the end may be the start of a change.
void note_late_times(CaseHistory& history, double smallest_step) {
  const Level& level = history.levels.back();
  const double last = std::log(history.timed.back()->time_ns) - level.centre;
  std::size_t runs = 0;
  for (auto at = history.timed.rbegin(); runs < level.size(); ++at, ++runs) {
    const double value = std::log((*at)->time_ns);
    if (!level.is_outlier(value) || std::copysign(1, last) * (value - level.centre) < smallest_step)
      break;
    history.since = &history.machine->sources[(*at)->source];
  }
  if (runs == 0) return;
  history.lately = last > 0 ? Lately::slower : Lately::faster;
  history.late_ratio = std::exp(last);
  history.note = fmt::format("in {}, too few to call it a change", count_of(runs, "run"));
}

void judge_levels(CaseHistory& history, double smallest_step, double chance) {
  if (history.lately == Lately::steady) note_late_times(history, smallest_step);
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
                       const Machine& machine) {
  CaseHistory history{.name = name, .machine = &machine, .samples = &samples};
  const auto role = samples.back().row->role();
  const bool is_compared = role != Role::contention && role != Role::stress;
  for (const CaseSample& sample : samples) {
    if (is_compared && sample.time_ns > 0) history.timed.push_back(&sample);
  }
  if (has_gone(history)) {
    history.lately = Lately::gone;
    history.since = &machine.sources[samples.back().source + 1];
    return history;
  }
  note_outcomes(history);
  if (history.lately == Lately::steady && is_compared && history.timed.size() < shortest_history &&
      samples.back().outcome != Outcome::skipped) {
    history.lately = Lately::too_few_runs;
    history.since = &machine.sources[samples.front().source];
    history.note = "timed in " + count_of(history.timed.size(), "run");
  }
  return history;
}

std::vector<std::string> lasting_breakdowns(const Runs& runs, const std::string& machine_key) {
  std::map<std::string, std::vector<const Run*>> streaks;
  for (const Run& run : runs) {
    std::vector<const Run*>& streak = streaks[fact(run.context, machine_key)];
    streak.push_back(&run);
    if (run.why_incomplete().empty()) streak.clear();
  }
  std::vector<std::string> breakdowns;
  for (const auto& [host, streak] : streaks) {
    if (streak.size() < shortest_level) continue;
    breakdowns.push_back(fmt::format("The last {} runs{} ended early, from {} on: {}",
                                     streak.size(), host.empty() ? "" : " on " + host,
                                     streak.front()->path, streak.back()->why_incomplete()));
  }
  return breakdowns;
}

void check_history_input(const Runs& runs, const HistoryOptions& options) {
  for (const Run& run : runs) {
    if (instant_of(run)) continue;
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
  constexpr std::array<std::string_view, 8> names{"failing", "failed", "slower",       "faster",
                                                  "skipped", "gone",   "too few runs", "steady"};
  return names.at(static_cast<std::size_t>(state));
}

bool CaseHistory::is_still_slower() const {
  return std::ranges::any_of(changes, &LastingChange::still_slower);
}

bool History::is_judged() const {
  return std::ranges::any_of(cases, [](const CaseHistory& one) { return !one.levels.empty(); });
}

bool History::is_worse() const {
  return !breakdowns.empty() || std::ranges::any_of(cases, [](const CaseHistory& one) {
    return one.is_still_slower() || one.lately == Lately::failing;
  });
}

History trace_history(const Runs& runs, const HistoryOptions& options) {
  check_history_input(runs, options);
  History history{.machines = machines_in(runs, options.machine_key),
                  .breakdowns = lasting_breakdowns(runs, options.machine_key.value_or("host_name")),
                  .threshold = options.threshold};
  std::vector<std::vector<double>> series;
  for (const Machine& machine : history.machines) {
    for (const auto& [name, samples] : machine.cases) {
      const CaseHistory& one = history.cases.emplace_back(history_of(name, samples, machine));
      if (one.timed.size() < shortest_history) continue;
      std::vector<double>& values = series.emplace_back();
      for (const CaseSample* sample : one.timed) values.push_back(std::log(sample->time_ns));
    }
  }
  const double smallest_step = std::log1p(options.threshold);
  auto levels = find_levels(series, smallest_step);
  auto next = levels.begin();
  for (CaseHistory& one : history.cases) {
    if (one.timed.size() < shortest_history) continue;
    one.levels = std::move(*next++);
    judge_levels(one, smallest_step, false_alarm_rate / static_cast<double>(series.size()));
  }
  return history;
}

}  // namespace assay
