#include "tools/compare/export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ostream>

#include "analysis/case_name.hpp"
#include "analysis/json/writer.hpp"
#include "analysis/statistics.hpp"
#include "analysis/support/ordered_groups.hpp"
#include "analysis/support/wording.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "tools/compare/document.hpp"

namespace assay::compare {
namespace {

using Json = nlohmann::ordered_json;

using Measurements = OrderedGroups<std::vector<const Result*>>;

// Case names hold no device, so a median across devices would pass for one device's figure.
void refuse_unlike_runs(const Runs& runs) {
  std::map<std::string, const Run*> first_with;
  std::vector<std::string> keys;
  for (const auto backend : backend_names)
    keys.insert(keys.end(), {fmt::format("{}_device", backend), fmt::format("{}_driver", backend)});
  keys.insert(keys.end(), {"assay_ranks", "assay_clock"});
  for (const Run& run : runs) {
    for (const std::string& key : keys) {
      const bool counts = key == "assay_clock" ? run.is_timed() : run.context.contains(key);
      if (!counts) continue;
      const Run& first = *first_with.try_emplace(key, &run).first->second;
      if (fact(first.context, key) == fact(run.context, key)) continue;
      const auto value = [&](const Run& one) {
        return one.context.contains(key) ? fact(one.context, key) : "none given";
      };
      throw UsageError(fmt::format(
          "{} and {} differ in {} ({} and {}); export them one at a time, or use --to=csv",
          first.path, run.path, key, value(first), value(run)));
    }
  }
}

Measurements measurements_of(const Runs& runs, std::vector<std::string>& notes) {
  refuse_unlike_runs(runs);
  const bool any_timed = std::ranges::any_of(runs, &Run::is_timed);
  Measurements measurements;
  for (const Run& run : runs) {
    if (const std::string note = shortcoming_of(run); !note.empty()) notes.push_back(note);
    const bool only_failures = any_timed && !run.is_timed();
    for (const Result& result : run.cases) {
      if (!only_failures || result.outcome == Outcome::failed)
        measurements[result.name].push_back(&result);
    }
  }
  return measurements;
}

// Only the cases that every run measured: a dashboard reads a time of 0 as a record.
Measurements good_measurements(const Runs& runs, std::vector<std::string>& notes) {
  if (std::ranges::none_of(runs, &Run::is_timed))
    throw UsageError("--check-only measures no time, so there is nothing to export");
  Measurements good;
  std::size_t skipped = 0;
  for (const auto& [name, all] : measurements_of(runs, notes)) {
    const Result& worst = *std::ranges::max(all, {}, &Result::outcome);
    if (worst.outcome == Outcome::failed)
      notes.push_back(fmt::format("Left out {}, which failed: {}", name, worst.message));
    if (worst.outcome == Outcome::skipped) ++skipped;
    if (worst.measured()) good[name] = all;
  }
  if (good.size() == 0)
    throw UsageError("every case failed or was skipped, so there is nothing to export");
  if (skipped > 0) notes.push_back(fmt::format("Left out {}.", count_of(skipped, "skipped case")));
  return good;
}

// A run with no cases, and each key of the context from the first run that has it.
Run merged_context(const Runs& runs) {
  Run merged;
  for (const Run& run : runs) {
    for (const auto& entry : run.context_json) {
      if (!merged.context.contains(entry.first)) merged.context_json.insert(entry);
    }
    merged.context.insert(run.context.begin(), run.context.end());
    if (const std::string reason = run.why_incomplete(); !reason.empty())
      merged.set_why_incomplete(reason);
  }
  if (const auto timed = std::ranges::find_if(runs, &Run::is_timed); timed != runs.end()) {
    merged.context["assay_clock"] = fact(timed->context, "assay_clock");
    if (!timed->context.contains("assay_clock")) merged.context.erase("assay_clock");
  }
  if (!fact(merged.context_json, "caches").starts_with('[')) merged.context_json["caches"] = "[]";
  return merged;
}

// The medians stand for all the runs, so the counters and events of each must too.
void keep_worst_state(const Runs& runs, Run& merged) {
  std::map<std::pair<std::optional<std::size_t>, std::string>, DeviceState> states;
  for (const Run& run : runs) {
    for (const RecordedDevice& one : devices_of(run))
      states[{one.rank, one.backend}].merge(one.state, /*is_later=*/false);
  }
  for (const auto& [place, state] : states) {
    const auto& [rank, backend] = place;
    if (rank && *rank >= merged.ranks.size()) continue;
    DeviceState worst;
    for (const auto& [field, value] : state) {
      const bool is_counted =
          std::holds_alternative<Count>(value) || std::holds_alternative<bool>(value);
      if (is_counted || field->lifetime == Lifetime::of_run) worst.put(*field, value);
    }
    for (const auto& [key, text] : worst.facts(backend + "_"))
      (rank ? merged.ranks[*rank] : merged.context)[key] = text;
  }
}

void write_results(Run run, std::ostream& out) {
  ResultWriter writer;
  out << ResultWriter::head(run);
  for (Result& result : run.cases) {
    result.cpu_time_ns = result.time_ns;  // some dashboards plot this one
    out << writer.rows({result});
  }
  out << ResultWriter::tail();
}

// The unit never depends on the value, or a series would jump when it crossed 1000.
Json github_entry(const Result& result, const std::vector<const Result*>& all,
                  const std::string& extra) {
  const auto rate = result.headline_rate();
  const double value = rate ? rate->value / 1e9 : 1e9 / result.time_ns;
  Json entry = {{"name", result.name},
                {"unit", rate ? fmt::format("G{}", rate->unit) : "runs/s"},
                {"value", value}};
  std::vector<double> values;
  values.reserve(all.size());
  for (const Result* one : all) values.push_back(value * result.time_ns / one->time_ns);
  entry["range"] = fmt::format("± {:.3g}", values.size() > 1 ? sample_deviation(values) : 0);
  entry["extra"] = join_nonempty(
      {fmt::format("{}, median of {}", format_time(result.time_ns), count_of(all.size(), "run")),
       extra},
      "\n");
  return entry;
}

// Conbench's adapter takes the first part of a name as the benchmark, and the rest as its case.
std::string conbench_name(const std::string& name, bool counts_flops) {
  const std::string backend(backend_of(name));
  if (backend.empty()) return name;
  std::vector<std::string> parts = split(name.substr(backend.size() + 1), '/');
  parts.insert(parts.begin() + 1, backend);
  if (parts.back() == "manual_time") parts.pop_back();
  if (counts_flops) parts.emplace_back("items:flops");
  return join(parts, "/");
}

// The adapter prefers bytes to items and items to time, so a row has one rate at most. Conbench
// knows no FLOP/s, and takes them as items.
Result conbench_row(const Result& result, std::string_view unit) {
  Result row{.name = conbench_name(result.name, unit == "FLOP/s"),
             .time_ns = result.time_ns,
             .cpu_time_ns = result.time_ns,
             .iterations = result.iterations};
  if (!unit.empty()) {
    row.numbers.set(unit == "B/s" ? "bytes_per_second" : "items_per_second",
                    result.headline_rate().value_or(Rate{}).value);
  }
  return row;
}

}  // namespace

std::vector<std::string> export_gbench(const Runs& runs, std::ostream& out) {
  Run medians = merged_context(runs);
  std::vector<std::string> notes;
  for (const auto& [name, all] : good_measurements(runs, notes)) {
    Result& result = medians.cases.emplace_back(merge(all));
    result.rank_times.clear();
    result.rank_numbers.clear();
  }
  write_results(std::move(medians), out);
  return notes;
}

std::vector<std::string> export_github(const Runs& runs, std::ostream& out) {
  const Facts context = merged_context(runs).context;
  Json entries = Json::array();
  std::vector<std::string> notes;
  for (const auto& [name, all] : good_measurements(runs, notes)) {
    const std::string backend(backend_of(name));
    const std::string device = join_nonempty(
        {fact(context, backend + "_device"), fact(context, backend + "_driver")}, ", driver ");
    entries.push_back(github_entry(merge(all), all, device));
  }
  out << json_text(entries, 2) << '\n';
  return notes;
}

// A row for each run, so that Conbench sees the spread.
std::vector<std::string> export_conbench(const Runs& runs, std::ostream& out) {
  std::vector<std::string> notes;
  const Measurements measurements = good_measurements(runs, notes);
  ResultWriter writer;
  out << ResultWriter::head(merged_context(runs));
  for (const auto& [name, all] : measurements) {
    const auto unit_of = [](const Result* one) {
      return one->headline_rate().value_or(Rate{}).unit;
    };
    const std::string_view unit = unit_of(all.front());
    const bool agree = std::ranges::all_of(all, [&](auto* one) { return unit_of(one) == unit; });
    std::vector<Result> rows;
    for (const Result* one : all) {
      rows.push_back(conbench_row(*one, agree ? unit : ""));
      rows.back().repetition = std::ssize(rows) - 1;
    }
    out << writer.rows(rows, rows.size());
  }
  out << ResultWriter::tail();
  return notes;
}

std::vector<std::string> export_assay(const Runs& runs, std::ostream& out) {
  std::vector<std::string> notes;
  Run medians = merged_context(runs);
  medians.ranks = runs.front().ranks;
  if (runs.size() > 1) keep_worst_state(runs, medians);
  for (const auto& [name, all] : measurements_of(runs, notes)) medians.cases.push_back(merge(all));
  write_results(std::move(medians), out);
  return notes;
}

}  // namespace assay::compare
