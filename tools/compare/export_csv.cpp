// One row for each case and run.
#include "tools/compare/export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <set>

#include "analysis/case_name.hpp"
#include "analysis/support/escape.hpp"
#include "analysis/support/wording.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"

namespace assay::compare {
namespace {

// What neither assay nor Google Benchmark wrote, such as a commit from --benchmark_context.
bool is_custom_context(std::string_view key, const Facts& context) {
  if (key.starts_with("assay_")) return false;
  if (!backend_fact_name(key).empty())
    return !context.contains(fmt::format("{}_device", key.substr(0, key.find('_'))));
  return !is_one_of(
      key, {"date", "host_name", "executable", "num_cpus", "mhz_per_cpu", "cpu_scaling_enabled",
            "aslr_enabled", "library_version", "library_build_type", "json_schema_version"});
}

void add_text(std::string& line, std::string_view text) { line.append(",").append(csv_text(text)); }
void add_number(std::string& line, double number) { line += fmt::format(",{}", number); }

// The columns that depend on the data, in groups, each named apart from all before it.
struct CsvColumns {
  std::set<std::string> axes;
  std::set<std::string_view> fields;
  std::set<std::string> context;

  explicit CsvColumns(const Runs& runs) {
    for (const Run& run : runs) {
      for (const auto& [key, value] : run.context) {
        if (is_custom_context(key, run.context)) context.insert(key);
      }
      for (const Result& result : run.cases) {
        for (const auto& [key, value] : CaseName(result.name).axes) axes.insert(key);
        for (const auto& [key, value] : result.numbers) fields.insert(key);
        for (const auto& [key, value] : result.texts) fields.insert(key);
      }
    }
    constexpr std::size_t most_columns = 1000;
    if (axes.size() + fields.size() > most_columns) {
      throw UsageError(fmt::format(
          "the cases have more than {} different axes and counters; narrow them with --filter",
          most_columns));
    }
    if (context.size() > most_columns)
      throw UsageError(
          fmt::format("the runs have more than {} different keys of custom context", most_columns));
  }

  std::string header() const {
    std::string line =
        "file,run,date,host,device,driver,name,backend,workload,variant,type,status,message,time_"
        "ns,iterations";
    std::set<std::string> taken;
    for (const std::string& name : split(line, ',')) taken.insert(name);
    for (const std::string& axis : axes) add_text(line, *taken.insert("axis_" + axis).first);
    for (const std::string& key : context) taken.insert("context_" + key);
    for (const std::string_view field : fields) {
      std::string name(field);
      while (!taken.insert(name).second) name.insert(0, "counter_");
      add_text(line, name);
    }
    for (const std::string& key : context) add_text(line, "context_" + key);
    return line;
  }

  void add_values(std::string& line, const Result& result, const CaseName& name) const {
    for (const std::string& axis : axes) {
      const auto at =
          std::ranges::find_if(name.axes, [&](const auto& one) { return one.first == axis; });
      const std::string value = at == name.axes.end() ? "" : at->second;
      const auto negative = value.starts_with('-') ? parse_number(value) : std::nullopt;
      negative ? add_number(line, *negative) : add_text(line, value);
    }
    for (const std::string_view field : fields) {
      const double* number = result.numbers.find(field);
      number ? add_number(line, *number) : add_text(line, result.texts[field]);
    }
  }
};

}  // namespace

std::vector<std::string> export_csv(const Runs& runs, std::ostream& out) {
  const CsvColumns columns(runs);
  out << columns.header() << '\n';
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const Facts& context = runs[i].context;
    const bool is_timed = runs[i].is_timed();
    std::string custom;
    for (const std::string& key : columns.context) add_text(custom, fact(context, key));
    for (const Result& result : runs[i].cases) {
      const bool only_checked = result.measured() && !is_timed;
      const CaseName name(result.name);
      std::string line = fmt::format("{},{}", csv_text(runs[i].path), i + 1);
      for (const std::string& text :
           {fact(context, "date"), fact(context, "host_name"),
            fact(context, name.backend + "_device"), fact(context, name.backend + "_driver"),
            result.name, name.backend, name.workload, name.variant, name.type,
            std::string(only_checked ? "checked" : name_of(result.outcome)), result.message}) {
        add_text(line, text);
      }
      line += result.measured() && is_timed
                  ? fmt::format(",{},{}", result.time_ns, result.iterations)
                  : ",,";
      columns.add_values(line, result, name);
      out << line << custom << '\n';
    }
  }
  return {};
}

}  // namespace assay::compare
