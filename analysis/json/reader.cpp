#include "analysis/json/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "analysis/json/mending.hpp"
#include "analysis/statistics.hpp"
#include "analysis/support/ordered_groups.hpp"
#include "analysis/support/wording.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

using Json = nlohmann::json;

constexpr int newest_schema = 1;
// Outside these bounds a time is no measurement, and ratios of times could overflow.
constexpr double shortest_time_ns = 1e-9;
constexpr double longest_time_ns = 1e21;

const Json& member(const Json& object, const char* key) {
  static const Json absent;
  const auto at = object.find(key);
  return at == object.end() ? absent : *at;
}

std::string text_of(const Json& value) {
  if (value.is_null()) return "";
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::optional<double> number_of(const Json& value) {
  if (value.is_number()) return value.get<double>();
  return value.is_string() ? parse_number(trimmed(text_of(value))) : std::nullopt;
}

bool is_set(const Json& flag) {
  return !flag.is_null() && is_one_of(lower_case(text_of(flag)), {"true", "1", "1.0"});
}

double usable_time(double ns) { return ns >= shortest_time_ns && ns <= longest_time_ns ? ns : 0; }

double nanoseconds_per_unit(const Json& row, const std::string& name) {
  const std::string unit = text_of(member(row, "time_unit"));
  if (unit.empty()) return 1;  // the first releases knew no other unit
  if (const double nanoseconds = nanoseconds_in(unit); nanoseconds > 0) return nanoseconds;
  throw UsageError(
      fmt::format("gives {} the time_unit \"{}\"; it must be ns, us, ms or s", name, unit));
}

// Keys that Result has a member for, or that describe the row and not the measurement.
bool is_structural(std::string_view key) {
  return is_one_of(
      key, {"name", "run_name", "run_type", "aggregate_name", "aggregate_unit", "family_index",
            "per_family_instance_index", "repetitions", "repetition_index", "threads", "iterations",
            "real_time", "cpu_time", "time_unit", "error_occurred", "error_message", "skipped",
            "skip_message"});
}

// Some tools put every number in quotes. A hash or a host's name may be all digits, and stays text.
bool names_a_number(std::string_view key) {
  const std::string_view last_word = key.substr(key.rfind('_') + 1);
  return key.find("_per_") != std::string_view::npos ||
         is_one_of(last_word,
                   {"time", "bytes", "flops", "items", "errors", "share", "covered", "mhz", "c",
                    "watts", "joules", "registers", "rank", "spread", "parity", "penalty"});
}

std::optional<std::size_t> rank_of(const Json& entry, const char* key) {
  const double rank = number_of(member(entry, key)).value_or(-1);
  return rank < 0 || rank > 1e9 ? std::nullopt : std::optional(static_cast<std::size_t>(rank));
}

void read_links(const Json& row, Result& result) {
  for (const Json& entry : member(row, result.measured() ? "links" : "failed_links")) {
    const auto from = rank_of(entry, "from");
    const auto to = rank_of(entry, "to");
    if (!from || !to || from == to) continue;
    const auto time = [&](const char* key) {
      return usable_time(number_of(member(entry, key)).value_or(0));
    };
    if (!result.measured()) {
      result.failed_links.push_back({*from, *to, text_of(member(entry, "message"))});
    } else if (time("time") > 0) {
      result.links.push_back(
          {*from, *to, time("time"), time("cpu_wait_time"), text_of(member(entry, "path"))});
    }
  }
}

Columns read_table(const Json& rows) {
  Columns table;
  for (const Json& row : rows) {
    std::map<std::string, double> cells;
    for (const char* name : {"rank", "id", "cycle_share", "clock_mhz", "second", "bytes_per_second",
                             "watts", "temperature_c"}) {
      if (const auto number = number_of(member(row, name))) cells[name] = *number;
    }
    add_row(table, cells);
  }
  return table;
}

void read_ranks(const Json& row, Result& result) {
  if (const Json& times = member(row, "rank_times"); times.is_array()) {
    for (const Json& time : times) {
      result.rank_times.push_back(usable_time(number_of(time).value_or(0)));
    }
  }
  if (result.measured()) return;
  const bool failed = result.outcome == Outcome::failed;
  for (const Json& entry : member(row, failed ? "failed_ranks" : "skipped_ranks")) {
    const auto rank = rank_of(entry, "rank");
    if (!rank) continue;
    result.rank_messages[*rank] = text_of(member(entry, "message"));
    if (const auto cause = cause_named(text_of(member(entry, "cause"))))
      result.rank_causes[*rank] = *cause;
  }
}

// Release 1.0 warned of a card that works at its power limit, which is no fault.
void drop_power_warning(Result& result) {
  const std::string* warning = result.texts.find("warning");
  if (warning == nullptr) return;
  std::vector<std::string> each = split(replaced(*warning, "; ", "\n"), '\n');
  const auto is_of_power = [](const std::string& one) {
    return one.ends_with("throttled (power)");
  };
  if (std::erase_if(each, is_of_power) == 0) return;
  result.texts.set("warning", join(each, "; "));
  if (each.empty()) result.texts.erase("warning");
}

Result read_case(const Json& row, const std::string& name) {
  Result result{.name = name};
  const std::string skip_message = text_of(member(row, "skip_message"));
  if (is_set(member(row, "error_occurred"))) {
    result.outcome = Outcome::failed;
    result.message = text_of(member(row, "error_message"));
  } else if (is_set(member(row, "skipped"))) {
    result.outcome = Outcome::skipped;
    result.message = skip_message;
  } else {
    const Json& time = member(row, "real_time");
    if (!row.contains("real_time") || (time.is_string() && !number_of(time))) {
      throw UsageError(fmt::format("gives {} no number as its real_time", name));
    }
    const double unit = nanoseconds_per_unit(row, name);
    result.time_ns = usable_time(number_of(time).value_or(0) * unit);
    result.cpu_time_ns = usable_time(number_of(member(row, "cpu_time")).value_or(0) * unit);
    result.iterations = std::clamp(number_of(member(row, "iterations")).value_or(1), 1.0, 1e18);
    if (result.time_ns == 0) {
      result.outcome = Outcome::failed;
      result.message =
          "no usable time: real_time is " + (time.is_null() ? "not finite" : time.dump());
    }
  }
  for (const auto& [key, value] : row.get_ref<const Json::object_t&>()) {
    if (is_structural(key)) continue;
    const bool is_rate = key.find("_per_") != std::string::npos;
    if (value.is_number() || (value.is_string() && names_a_number(key) && number_of(value))) {
      if (result.measured() || !is_rate) result.numbers.set(key, number_of(value).value_or(0));
    } else if (value.is_string()) {
      result.texts.set(key, text_of(value));
    } else if (value.is_array() && key.starts_with("rank_") && key != "rank_times") {
      std::vector<double>& list = result.rank_numbers[key];
      for (const Json& entry : value) list.push_back(number_of(entry).value_or(NAN));
    } else if (value.is_array() && is_one_of(key, {"multiprocessors", "timeline"})) {
      result.tables[key] = read_table(value);
    }
  }
  read_ranks(row, result);
  read_links(row, result);
  drop_power_warning(result);
  return result;
}

struct RowName {
  std::string case_name;
  std::string aggregate;  // empty for a measurement
};

// Before 2018 nothing but a suffix marked an aggregate. A standard deviation always came with it,
// which tells the mean of BM_x from a benchmark that is called BM_x_mean.
RowName name_from_suffix(const std::string& name, const std::unordered_set<std::string>& names) {
  const auto underscore = name.rfind('_');
  if (underscore == std::string::npos || names.contains(name + "_stddev")) return {name, ""};
  RowName parts{name.substr(0, underscore), name.substr(underscore + 1)};
  const bool is_aggregate =
      is_one_of(parts.aggregate, {"BigO", "RMS"}) || names.contains(parts.case_name + "_stddev") ||
      (is_one_of(parts.aggregate, {"mean", "median"}) && names.contains(parts.case_name));
  return is_aggregate ? parts : RowName{name, ""};
}

RowName row_name_of(const Json& row, const std::unordered_set<std::string>& unmarked_names) {
  const std::string name = text_of(member(row, "name"));
  const std::string run_type = text_of(member(row, "run_type"));
  if (run_type.empty()) return name_from_suffix(name, unmarked_names);
  if (run_type != "aggregate") return {name, ""};
  std::string aggregate = text_of(member(row, "aggregate_name"));
  if (aggregate.empty()) aggregate = name.substr(name.rfind('_') + 1);
  std::string run_name = text_of(member(row, "run_name"));
  if (run_name.empty()) run_name = name.substr(0, name.rfind("_" + aggregate));
  return {run_name, aggregate.empty() ? "unnamed" : aggregate};
}

struct CaseRows {
  std::vector<Result> repetitions;
  const Json* summary = nullptr;  // the median, or else the mean
};
// The benchmarks that were registered under one name, by family and instance.
using Namesakes = std::map<std::pair<double, double>, CaseRows>;

CaseRows& rows_for(const Json& row, bool is_repetition, Namesakes& namesakes) {
  if (const auto family = number_of(member(row, "family_index"))) {
    return namesakes[{*family, number_of(member(row, "per_family_instance_index")).value_or(0)}];
  }
  // Before there were families, only repetitions that count from 0 again show another benchmark.
  if (namesakes.empty()) return namesakes[{}];
  auto& [place, last] = *namesakes.rbegin();
  const bool starts_over = is_repetition && number_of(member(row, "repetition_index")) == 0;
  return starts_over ? namesakes[{place.first + 1, 0}] : last;
}

Result merge_repetitions(const std::vector<Result>& repetitions) {
  std::vector<const Result*> rows;
  std::vector<double> times;
  for (const Result& one : repetitions) {
    rows.push_back(&one);
    times.push_back(one.time_ns);
  }
  Result merged = merge(rows);
  if (merged.measured() && times.size() > 1) {
    merged.repetition_error = sample_deviation(logarithms(times)) / std::sqrt(times.size());
  } else {
    merged.repetition_error =
        merged.numbers["noise"] / std::sqrt(std::max(merged.numbers["batches"], 1.0));
  }
  return merged;
}

std::vector<Result> read_cases(const Json& rows) {
  std::unordered_set<std::string> unmarked_names;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Json& name = member(rows[i], "name");
    if (!name.is_string()) throw UsageError(fmt::format("has no \"name\" in benchmark {}", i + 1));
    if (text_of(member(rows[i], "run_type")).empty()) unmarked_names.insert(text_of(name));
  }
  OrderedGroups<Namesakes> by_name;
  for (const Json& row : rows) {
    const auto [name, aggregate] = row_name_of(row, unmarked_names);
    if (!is_one_of(aggregate, {"", "median", "mean"})) continue;
    CaseRows& found = rows_for(row, aggregate.empty(), by_name[name]);
    if (aggregate.empty()) {
      found.repetitions.push_back(read_case(row, name));
    } else if (aggregate == "median" || !found.summary) {
      found.summary = &row;
    }
  }
  std::vector<Result> cases;
  cases.reserve(by_name.size());
  for (auto& [name, namesakes] : by_name) {
    int count = 0;
    for (auto& [place, found] : namesakes) {
      if (found.repetitions.empty()) found.repetitions.push_back(read_case(*found.summary, name));
      cases.push_back(merge_repetitions(found.repetitions));
      if (++count > 1) cases.back().name += fmt::format(" #{}", count);
    }
  }
  if (cases.empty() && !rows.empty()) {
    throw UsageError("has no times: only aggregates such as _stddev, without a mean or a median");
  }
  return cases;
}

void read_context(const Json& context, Run& run) {
  if (!context.is_object()) return;
  if (const Json& schema = member(context, "assay_schema");
      !schema.is_null() && number_of(schema) != newest_schema) {
    throw UsageError(fmt::format(
        "has assay_schema {}, and this release reads schema {}; use a newer assay-compare",
        text_of(schema), newest_schema));
  }
  for (const auto& [key, value] : context.get_ref<const Json::object_t&>()) {
    if (key != "ranks" || !value.is_array()) {
      if (value.is_primitive()) run.context[key] = text_of(value);
      if (!value.is_string()) run.context_json[key] = value.dump();
      continue;
    }
    for (const Json& rank : value) {
      Facts& facts = run.ranks.emplace_back();
      if (!rank.is_object()) continue;
      for (const auto& [name, one] : rank.get_ref<const Json::object_t&>())
        facts[name] = text_of(one);
    }
  }
}

Json parse_json(const JsonText& json) {
  try {
    return Json::parse(json.text, nullptr, true, /*ignore_comments=*/true);
  } catch (const Json::parse_error& error) {
    const auto before = std::string_view(json.text).substr(0, error.byte - 1);
    const auto line = std::string_view(json.text).substr(before.rfind('\n') + 1, 80);
    throw UsageError(fmt::format("is not valid JSON at line {}: {}",
                                 json.first_line + std::ranges::count(before, '\n'),
                                 trimmed(line.substr(0, line.find('\n')))));
  } catch (const Json::out_of_range&) {
    throw UsageError("holds a number too large for a double");
  }
}

}  // namespace

Runs parse_results(std::string bytes, const std::string& path) {
  try {
    Runs runs;
    for (const JsonText& text : find_json(std::move(bytes))) {
      const Json document = parse_json(text);
      const Json& rows = member(document, "benchmarks");
      Run run{.path = path};
      read_context(member(document, "context"), run);
      if (!rows.is_array()) {
        throw UsageError(
            "is JSON but not a Google Benchmark result: it has no list of \"benchmarks\"");
      }
      run.cases = read_cases(rows);
      // Release 1.1 kept the probes of a burn-in in a list of their own.
      if (const Json& probes = member(document, "probes");
          probes.is_array() && run.context.contains("assay_schema")) {
        const std::vector<Result> earlier = read_cases(probes);
        run.cases.insert(run.cases.begin(), earlier.begin(), earlier.end());
      }
      if (run.cases.empty() && run.why_incomplete().empty() && run.check() == Check::none) {
        throw UsageError("has no benchmarks; did the filter of that run match nothing?");
      }
      runs.push_back(std::move(run));
    }
    return runs;
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{} {}", path, error.what()));
  }
}

}  // namespace assay
