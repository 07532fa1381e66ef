#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "analysis/case_name.hpp"
#include "analysis/support/ordered_groups.hpp"
#include "analysis/support/wording.hpp"
#include "base/text.hpp"
#include "tools/compare/report/featured.hpp"
#include "tools/compare/report/sections.hpp"

namespace assay::compare {
namespace {

// A figure from device memory beats any figure from a cache.
auto merit_of(const Result& result, double value) {
  return std::pair(!result.fits_in_cache(), value);
}

const Result* fastest_of(const Platform& platform,
                         const std::function<bool(const Result&)>& matches) {
  const Result* best = nullptr;
  const auto merit = [](const Result& one) {
    return merit_of(one, one.headline_rate().value_or(Rate{}).value);
  };
  for (const Result& result : platform.cases) {
    if (result.measured() && matches(result)) keep_best(best, result, merit);
  }
  return best;
}

// The rows behind a device's headline figures; null for one that it lacks.
std::vector<std::pair<std::string_view, const Result*>> headline_rows(const Platform& platform) {
  std::vector<std::pair<std::string_view, const Result*>> rows{
      {"Memory", memory_ceiling(platform)}};
  for (const auto& [title, unit] : featured::units) {
    const Limit limit = unit;
    const auto is_ceiling = [&](const Result& row) {
      return row.role() == Role::ceiling && row.limit() == limit;
    };
    rows.emplace_back(title, fastest_of(platform, is_ceiling));
  }
  for (const featured::Figure& figure : featured::figures) {
    const auto is_featured = [&](const Result& row) {
      const CaseName name(row.name);
      return name.type == figure.type && name.portable().starts_with(figure.prefix) &&
             row.role() != Role::library;
    };
    rows.emplace_back(figure.title, fastest_of(platform, is_featured));
  }
  return rows;
}

std::string summary_of(const Platform& platform) {
  const DeviceState& state = platform.device.state;
  const auto memory = state[field::memory_bytes];
  const auto units = state[field::compute_units];
  return join_nonempty(
      {state.has(field::driver) ? "driver " + state[field::driver] : "",
       memory ? format_number(*memory / 0x1p30) + " GiB" : "",
       units ? fmt::format("{:g} compute units", *units) : "",
       count_of(std::ranges::count_if(platform.cases, &Result::measured), "case") + " measured"},
      " · ");
}

Tile tile_of(const Platform& platform) {
  Tile tile{platform.label, summary_of(platform)};
  for (const auto& [name, best] : headline_rows(platform)) {
    const auto rate = best ? best->headline_rate() : std::nullopt;
    if (!rate) continue;
    const double share = best->numbers["peak_share"];
    const bool no_bus = best->residence() == Residence::unified;
    tile.figures.push_back({std::string(name), format_si(rate->value, rate->unit),
                            join_nonempty({share > 0 ? format_percent(share) + " of peak" : "",
                                           best->fits_in_cache() ? "fits in cache" : "",
                                           no_bus ? "no bus is crossed" : ""},
                                          ", ")});
  }
  return tile;
}

struct FieldColumn {
  const char* field;
  const char* heading;
  std::string (*format)(double);
};

// The cases that have the first of these fields.
Table fields_table(const std::string& title, const Platforms& platforms,
                   const std::vector<FieldColumn>& columns) {
  Table table{.title = title, .columns = {{"", "Device"}, {"", "Case"}}};
  for (const FieldColumn& column : columns) table.columns.push_back({"", column.heading});
  for (const Platform& platform : platforms) {
    for (const Result& result : platform.cases) {
      if (!result.numbers.find(columns.front().field)) continue;
      std::vector<Cell> cells{platform.label, CaseName(result.name).portable()};
      for (const auto& [field, heading, format] : columns) {
        const double* value = result.numbers.find(field);
        cells.push_back(value ? Cell::number(*value, format) : Cell{});
      }
      table.add(std::move(cells));
    }
  }
  return table;
}

std::string row_of(const CaseName& name) {
  const bool by_variant = std::ranges::count(featured::workloads_by_variant, name.workload) > 0;
  return join_nonempty({name.workload, by_variant ? name.variant : "", name.type}, " ");
}

// One bar per workload and type: its best value of the field.
Chart best_of_workloads(Chart chart, const Platforms& platforms, std::string_view field,
                        std::string_view rate_unit) {
  for (const Platform& platform : platforms) {
    OrderedGroups<const Result*> best;
    for (const Result& result : platform.cases) {
      const CaseName name(result.name);
      if (result.role() == Role::library || name.backend.empty() || result.numbers[field] <= 0 ||
          result.headline_rate().value_or(Rate{}).unit != rate_unit)
        continue;
      const auto merit = [&](const Result& one) { return merit_of(one, one.numbers[field]); };
      keep_best(best[row_of(name)], result, merit);
    }
    for (const auto& [row, result] : best) {
      chart.add(series_for(platform, platforms, chart.x.log ? Mark::dot : Mark::bar),
                {result->numbers[field], chart.row(row), hover_text(*result)});
    }
  }
  return chart;
}

std::string format_si_bytes(double bytes) { return format_si(bytes, "B"); }

}  // namespace

std::string hover_text(const Result& result) {
  const auto rate = result.headline_rate();
  return fmt::format("{}\n{}", CaseName(result.name).portable(),
                     join_nonempty({rate ? format_si(rate->value, rate->unit) : "",
                                    format_time(result.time_ns), result.texts["label"]},
                                   " · "));
}

Section devices_section(const Platforms& shown, const Platforms& all) {
  constexpr std::size_t most_tiles = 6;
  Section section{
      "Devices",
      "The best checked figure of each kind. Bytes are compulsory bytes, and GB is 10⁹."};
  if (shown.size() < all.size()) {
    section.notes.push_back(
        fmt::format("Charts show each device's latest drivers and builds, and leave out {}.",
                    count_of(all.size() - shown.size(), "earlier one")));
  }
  if (all.size() <= most_tiles) {
    for (const Platform& platform : all) section.tiles.push_back(tile_of(platform));
    return section;
  }
  Table table{.title = "Every device and driver", .columns = {{"", "Device"}}};
  for (const Platform& platform : all) {
    std::vector<Cell> cells{platform.label};
    for (const auto& [name, best] : headline_rows(platform)) {
      if (table.rows.empty()) table.columns.push_back({"", std::string(name)});
      const auto rate = best ? best->headline_rate() : std::nullopt;
      cells.push_back(rate ? Cell::rate(rate->value, rate->unit) : Cell{});
      if (rate && best->fits_in_cache()) cells.back().text += ", in cache";
    }
    cells.emplace_back(summary_of(platform));
    table.add(std::move(cells));
  }
  table.columns.push_back({"", "About"});
  section.tables = {table};
  return section;
}

Section trouble_section(const Runs& runs, const Platforms& platforms) {
  Table table{.title = "What needs care",
              .columns = {{"", "Kind"}, {"", "Where"}, {"", "Case"}, {"", "Message"}}};
  for (const Run& run : runs) {
    if (const std::string reason = run.why_incomplete(); !reason.empty())
      table.add({"ended early", run.path, "", reason});
  }
  for (const Platform& platform : platforms) {
    for (const Result& result : platform.cases) {
      if (result.outcome == Outcome::failed)
        table.add({"failed", platform.label, CaseName(result.name).portable(), result.message});
    }
  }
  const bool broken = !table.rows.empty();
  for (const Run& run : runs) {
    if (!run.is_timed())
      table.add({"not timed", run.path, "", "--check-only: only its failures are shown"});
  }
  for (const Platform& platform : platforms) {
    OrderedGroups<std::vector<std::string>> warned;
    for (const Result& result : platform.cases) {
      const std::string warning = result.texts["warning"];
      if (!warning.empty()) warned[warning].push_back(CaseName(result.name).portable());
    }
    for (const auto& [warning, names] : warned) {
      const std::string others = names.size() > 1 ? count_of(names.size() - 1, "other case") : "";
      table.add(
          {"warning", platform.label, join_nonempty({names.front(), others}, " and "), warning});
    }
  }
  return {.title = "Failures and warnings",
          .lead = broken ? "Some cases failed or did not finish, and have no figure below." : "",
          .alarming = broken,
          .tables = {table}};
}

Section side_by_side_section(const Platforms& platforms) {
  Section section{"Side by side",
                  "Each workload's best kernel on each device, at whatever size it ran. Libraries "
                  "are left out."};
  if (platforms.size() < 2) return section;
  for (const auto& [title, field, unit] :
       std::array<std::array<const char*, 3>, 3>{{{"Bandwidth", "bytes_per_second", "B/s"},
                                                  {"Arithmetic", "flops_per_second", "FLOP/s"},
                                                  {"Items", "items_per_second", "items/s"}}}) {
    section.charts.push_back(
        best_of_workloads({title, {"Rate", unit, true}}, platforms, field, unit));
  }
  return section;
}

Section contention_section(const Platforms& platforms) {
  Chart chart{.title = "Penalty for running together",
              .x = {"1 − time alone / time together", "%"},
              .reference = 0};
  for (const Platform& platform : platforms) {
    for (const Result& result : platform.cases) {
      if (const double* penalty = result.numbers.find("penalty")) {
        chart.add(series_for(platform, platforms, Mark::bar),
                  {*penalty, chart.row(CaseName(result.name).portable()), hover_text(result)});
      }
    }
  }
  return {.title = "Contention",
          .charts = {chart},
          .tables = {fields_table("Alone and together", platforms,
                                  {{"penalty", "Penalty", format_percent},
                                   {"alone_time", "Alone", format_time},
                                   {"together_time", "Together", format_time}})}};
}

Section energy_section(const Platforms& platforms) {
  return {
      .title = "Energy",
      .lead = "Work per joule is rate per watt. Each bar is the workload's most efficient kernel.",
      .charts = {best_of_workloads({"Arithmetic per watt", {"FLOP/s per watt", "FLOP/J"}},
                                   platforms, "flops_per_joule", "FLOP/s"),
                 best_of_workloads({"Bandwidth per watt", {"Bytes/s per watt", "B/J"}}, platforms,
                                   "bytes_per_joule", "B/s")},
      .tables = {fields_table(
          "Energy of each case", platforms,
          {{"watts", "Power", [](double watts) { return format_si(watts, "W"); }},
           {"joules", "Joules per run", format_number},
           {"flops_per_joule", "Arithmetic", [](double rate) { return format_si(rate, "FLOP/J"); }},
           {"bytes_per_joule", "Bandwidth", [](double rate) { return format_si(rate, "B/J"); }}})}};
}

Section all_cases_section(const Platforms& platforms) {
  Table table{.title = "Every case",
              .columns = {{"", "Device"},
                          {"", "Case"},
                          {"", "Time"},
                          {"", "Rate"},
                          {"", "Of peak"},
                          {"", "Time with transfer"},
                          {"", "Remark"}}};
  for (const Platform& platform : platforms) {
    for (const Result& result : platform.cases) {
      const auto positive = [](double value, auto format) {
        return value > 0 ? Cell::number(value, format) : Cell{};
      };
      const auto rate = result.headline_rate();
      table.add(
          {platform.label, CaseName(result.name).portable(), positive(result.time_ns, format_time),
           rate ? Cell::rate(rate->value, rate->unit) : Cell{},
           positive(std::max(result.numbers["roofline_share"], result.numbers["peak_share"]),
                    format_percent),
           positive(result.numbers["inclusive_time"], format_time),
           result.measured() ? join_nonempty({result.texts["label"], result.texts["warning"]}, "; ")
                             : fmt::format("{}: {}", name_of(result.outcome), result.message)});
    }
  }
  return {.title = "All results",
          .tables = {table,
                     fields_table("Truly parallel cases, by phase", platforms,
                                  {{"mpi_time", "MPI", format_time},
                                   {"kernel_time", "Kernel", format_time},
                                   {"transfer_time", "Transfer", format_time}}),
                     fields_table("Stability test", platforms,
                                  {{"checked_bytes", "Checked", format_si_bytes},
                                   {"errors", "Errors", format_number},
                                   {"covered_bytes", "Memory covered", format_si_bytes},
                                   {"covered_share", "Share", format_percent}})}};
}

}  // namespace assay::compare
