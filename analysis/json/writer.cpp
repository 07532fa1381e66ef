// nlohmann/json spells every value. The lines are laid out here, so that a list by rank takes one.
#include "analysis/json/writer.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace assay {
namespace {

// An object's keys, each with its value as JSON text.
using ObjectMembers = std::vector<std::pair<std::string, std::string>>;

// An empty indent gives one line.
std::string object_text(const ObjectMembers& members, const std::string& indent = "") {
  const std::string line = indent.empty() ? "" : "\n  " + indent;
  std::string text = "{";
  for (const auto& [key, value] : members) {
    text.append(text.size() > 1 ? "," : "").append(line).append(to_json_text(key));
    text.append(indent.empty() ? ":" : ": ").append(value);
  }
  return text.append(indent.empty() ? "" : "\n").append(indent).append("}");
}

std::string list_text(const std::vector<double>& numbers, double absent) {
  std::vector<std::string> items;
  items.reserve(numbers.size());
  for (const double number : numbers)
    items.push_back(to_json_text(number == absent ? NAN : number));
  return "[" + join(items, ",") + "]";
}

std::string count_text(std::size_t count) { return to_json_text(static_cast<double>(count)); }

template <class AnyLink, class Describe>
std::string links_text(const std::vector<AnyLink>& links, const Describe& describe) {
  std::vector<std::string> items;
  items.reserve(links.size());
  for (const AnyLink& link : links) {
    ObjectMembers members{{"from", count_text(link.from)}, {"to", count_text(link.to)}};
    describe(link, members);
    items.push_back(object_text(members));
  }
  return "[" + join(items, ",") + "]";
}

void add_links(const Result& row, Facts& fields) {
  const auto timed = [](const Link& link, ObjectMembers& members) {
    const double steps =
        link.time_ns >= 1e4 ? 1 : 100;  // five digits keep a large job's file small
    members.emplace_back("time", to_json_text(std::ceil(link.time_ns * steps) / steps));
    if (link.cpu_wait_ns >= 1)
      members.emplace_back("cpu_wait_time", to_json_text(std::round(link.cpu_wait_ns)));
    if (!link.path.empty()) members.emplace_back("path", to_json_text(link.path));
  };
  const auto failed = [](const FailedLink& link, ObjectMembers& members) {
    members.emplace_back("message", to_json_text(link.message));
  };
  if (!row.links.empty()) fields["links"] = links_text(row.links, timed);
  if (!row.failed_links.empty()) fields["failed_links"] = links_text(row.failed_links, failed);
}

std::string table_text(const Columns& table) {
  std::vector<std::string> rows;
  for (std::size_t i = 0; i < rows_in(table); ++i) {
    ObjectMembers members;
    for (const auto& [name, value] : row_of(table, i))
      members.emplace_back(name, to_json_text(value));
    rows.push_back(object_text(members));
  }
  return "[" + join(rows, ",") + "]";
}

Facts fields_of(const Result& row) {
  Facts fields;
  for (const auto& [key, number] : row.numbers) fields[std::string(key)] = to_json_text(number);
  for (const auto& [key, text] : row.texts) fields[std::string(key)] = to_json_text(text);
  for (const auto& [key, list] : row.rank_numbers) fields[key] = list_text(list, NAN);
  if (!row.rank_times.empty()) fields["rank_times"] = list_text(row.rank_times, 0);
  for (const auto& [key, table] : row.tables) fields[key] = table_text(table);
  add_links(row, fields);
  if (row.measured()) return fields;

  const bool failed = row.outcome == Outcome::failed;
  fields[failed ? "error_occurred" : "skipped"] = "true";
  fields[failed ? "error_message" : "skip_message"] = to_json_text(row.message);
  std::vector<std::string> ranks;
  ranks.reserve(row.rank_messages.size());
  for (const auto& [rank, message] : row.rank_messages) {
    ObjectMembers members{{"rank", count_text(rank)}, {"message", to_json_text(message)}};
    if (row.rank_causes.contains(rank))
      members.emplace_back("cause", to_json_text(name_of(row.rank_causes.at(rank))));
    ranks.push_back(object_text(members));
  }
  if (!ranks.empty())
    fields[failed ? "failed_ranks" : "skipped_ranks"] = "[" + join(ranks, ",") + "]";
  return fields;
}

}  // namespace

std::string to_json_text(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/true,
                                   nlohmann::json::error_handler_t::replace);
}

std::string to_json_text(double number) {
  const bool is_whole = std::abs(number) < 0x1p63 && number == std::trunc(number);
  return is_whole ? std::to_string(std::llround(number)) : nlohmann::json(number).dump();
}

std::string ResultWriter::head(const Run& run) {
  Facts context = run.context_json;
  for (const auto& [key, text] : run.context) context.emplace(key, to_json_text(text));
  std::vector<std::string> ranks;
  for (const Facts& facts : run.ranks) {
    ObjectMembers members{{"rank", count_text(ranks.size())}};
    for (const auto& [key, text] : facts) {
      if (key == "rank") continue;
      members.emplace(key == "host" ? members.begin() + 1 : members.end(), key, to_json_text(text));
    }
    ranks.push_back(object_text(members));
  }
  if (!ranks.empty()) context["ranks"] = "[\n      " + join(ranks, ",\n      ") + "\n    ]";
  return "{\n  \"context\": " + object_text({context.begin(), context.end()}, "  ") +
         ",\n  \"benchmarks\": [";
}

std::string ResultWriter::rows(const std::vector<Result>& rows, std::size_t repetitions) {
  std::string text;
  for (const Result& row : rows) {
    ObjectMembers members;
    const auto add = [&](const char* key, const auto& value) {
      members.emplace_back(key, to_json_text(value));
    };
    const bool is_fraction = row.aggregate == "cv";
    const double unit = is_fraction ? 1 : nanoseconds_in(time_unit_);
    add("name", row.row_name());
    add("family_index", static_cast<double>(cases_));
    add("per_family_instance_index", 0.0);
    add("run_name", row.name);
    add("run_type", std::string(row.aggregate.empty() ? "iteration" : "aggregate"));
    add("repetitions", static_cast<double>(repetitions));
    add("threads", 1.0);
    if (row.aggregate.empty()) {
      add("repetition_index", static_cast<double>(row.repetition));
    } else {
      add("aggregate_name", row.aggregate);
      add("aggregate_unit", std::string(is_fraction ? "percentage" : "time"));
    }
    add("iterations", std::round(row.iterations));
    add("real_time", std::isfinite(row.time_ns) ? row.time_ns / unit : 0);
    add("cpu_time", std::isfinite(row.cpu_time_ns) ? row.cpu_time_ns / unit : 0);
    add("time_unit", time_unit_);
    for (const auto& [key, value] : fields_of(row)) members.emplace_back(key, value);
    text.append(std::exchange(has_rows_, true) ? ",\n    " : "\n    ");
    text.append(object_text(members, "    "));
  }
  ++cases_;
  return text;
}

}  // namespace assay
