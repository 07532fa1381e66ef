#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/case_name.hpp"
#include "analysis/support/ordered_groups.hpp"
#include "analysis/support/wording.hpp"
#include "base/text.hpp"
#include "tools/compare/report/featured.hpp"
#include "tools/compare/report/sections.hpp"

namespace assay::compare {
namespace {

constexpr std::size_t fewest_points = 3;
constexpr std::size_t colours_per_chart = 6;

bool is_size_axis(std::string_view key) { return is_one_of(key, {"n", "bytes"}); }

// Its axes other than the size are design choices, which have a section of their own.
bool is_bandwidth_ceiling(const Result& row) {
  return row.role() == Role::ceiling && (row.limit() == Limit::memory || row.limit() == Limit::bus);
}

// Cases that are about time show the time of one item, such as one load of a pointer chase.
Rate plotted_value(const Result& result) {
  return result.headline_rate().value_or(
      Rate{result.time_ns * 1e-9 / std::max(result.numbers["items"], 1.0), "s"});
}

struct Curve {
  std::string name;
  const Platform* platform = nullptr;
  std::map<double, const Result*> by_x;
};

struct Sweep {
  std::string title;
  std::string axis;
  std::string unit;
  OrderedGroups<Curve> curves;
};

OrderedGroups<Sweep> find_sweeps(const Platforms& platforms) {
  OrderedGroups<Sweep> sweeps;
  for (const Platform& platform : platforms) {
    for (const Result& result : platform.cases) {
      const CaseName name(result.name);
      for (const auto& [axis, value] : name.axes) {
        const double x = parse_number(value).value_or(0);
        if (!result.measured() || x <= 0 || (!is_size_axis(axis) && is_bandwidth_ceiling(result)))
          continue;
        CaseName rest = name;
        rest.take_axis(axis);
        const std::string title =
            fmt::format("{} on {}", join_nonempty({name.workload, name.type}, " "), platform.card);
        const std::string unit(plotted_value(result).unit);
        Sweep& sweep = sweeps[join_nonempty({title, axis, unit}, "\n")];
        if (sweep.title.empty()) sweep = {title, axis, unit};
        const std::string curve_name = join_nonempty({rest.variant, rest.axes_text()}, " ");
        Curve& curve = sweep.curves[platform.label + "\n" + curve_name];
        curve.name = curve_name.empty() ? name.workload : curve_name;
        curve.platform = &platform;
        curve.by_x[x] = &result;
      }
    }
  }
  return sweeps;
}

bool spans_decades(const Chart& chart) {
  std::vector<double> values;
  for (const Series& series : chart.series) {
    for (const Point& point : series.points) values.push_back(point.y);
  }
  return std::ranges::max(values) > 30 * std::ranges::min(values);
}

// Colour tells the kernels apart, and dashes OpenCL from CUDA on the same card.
std::vector<Chart> charts_of(const Sweep& sweep) {
  std::vector<const Curve*> curves;
  std::set<const Platform*> platforms;
  for (const auto& [key, curve] : sweep.curves) {
    if (curve.by_x.size() < fewest_points) continue;
    curves.push_back(&curve);
    platforms.insert(curve.platform);
  }
  std::vector<Chart> charts;
  std::map<std::string, std::size_t> places;
  for (const Curve* curve : curves) {
    const Platform& platform = *curve->platform;
    const std::string driver = platform.version();
    const std::size_t place = places.try_emplace(curve->name + driver, places.size()).first->second;
    if (place / colours_per_chart == charts.size()) {
      charts.push_back({sweep.title,
                        {sweep.axis, sweep.axis == "bytes" ? "B" : "count", true},
                        {sweep.unit == "s" ? "Time of one run or item" : "Rate", sweep.unit}});
    }
    const bool several = platforms.size() > 1;
    const Series style{
        several ? curve->name + platform.label.substr(platform.card.size()) : curve->name,
        Mark::line, place % colours_per_chart,
        several && !is_one_of(platform.device.backend, {"", backend_names.front()})};
    for (const auto& [x, result] : curve->by_x) {
      charts[place / colours_per_chart].add(style,
                                            {x, plotted_value(*result).value, hover_text(*result)});
    }
  }
  for (Chart& chart : charts) chart.y.log = spans_decades(chart);
  return charts;
}

struct NumbersInOrder {
  bool operator()(const std::string& a, const std::string& b) const {
    return std::pair(parse_number(a), a) < std::pair(parse_number(b), b);
  }
};

// One kernel's results for each value of one axis, all else but the size being equal.
using Settings = std::map<std::string, const Result*, NumbersInOrder>;

// The type, and the loop form in a variant such as triad_flat, are design choices like the axes.
std::string take_setting(CaseName& name, const std::string& axis) {
  if (axis == "type") return std::exchange(name.type, "");
  if (axis == "loop") {
    const auto parts = split(name.variant, '_');
    std::string loop(parts.size() > 1 ? parts.back() : "ndrange");
    name.variant.resize(parts.front().size());
    return loop;
  }
  const std::string value = name.take_axis(axis);
  return value.empty() ? "default" : value;
}

using BySize = std::map<double, Settings>;

// All at the largest size that they share. With none in common, each is at its own largest and
// says so, since the size may then matter more than the setting.
Settings at_one_size(const BySize& by_size) {
  std::map<std::string, std::pair<double, const Result*>> largest;
  for (const auto& [size, settings] : by_size) {
    for (const auto& [value, result] : settings) largest[value] = {size, result};
  }
  const auto shared = std::find_if(by_size.rbegin(), by_size.rend(), [&](const auto& entry) {
    return entry.second.size() == largest.size();
  });
  if (shared != by_size.rend()) return shared->second;
  Settings apart;
  for (const auto& [value, entry] : largest) {
    const auto& [size, result] = entry;
    apart[fmt::format("{}, n:{:.0f}{}", value, size, result->fits_in_cache() ? ", in cache" : "")] =
        result;
  }
  return apart;
}

OrderedGroups<Settings> settings_of(const Platform& platform, const std::string& axis) {
  OrderedGroups<BySize> gathered;
  for (const Result& result : platform.cases) {
    CaseName name(result.name);
    if (!is_bandwidth_ceiling(result) || result.numbers["bytes_per_second"] <= 0) continue;
    const double size = parse_number(name.take_axis("n")).value_or(0);
    if (is_one_of(axis, {"type", "loop"}) && !name.axes.empty()) continue;
    const std::string value = take_setting(name, axis);
    gathered[name.portable()][size][value] = &result;
  }
  OrderedGroups<Settings> by_kernel;
  for (const auto& [kernel, by_size] : gathered) by_kernel[kernel] = at_one_size(by_size);
  return by_kernel;
}

std::set<std::string> stream_axes(const Platforms& platforms) {
  std::set<std::string> axes;
  for (const Platform& platform : platforms) {
    for (const Result& result : platform.cases) {
      const CaseName name(result.name);
      for (const auto& [key, value] : name.axes) {
        if (!is_size_axis(key) && is_bandwidth_ceiling(result)) axes.insert({key, "type", "loop"});
      }
    }
  }
  return axes;
}

double rate_of(const Settings::value_type& setting) {
  return setting.second->numbers["bytes_per_second"];
}

}  // namespace

Section sweeps_section(const Platforms& platforms) {
  Section section{"Sweeps",
                  "Rate or time against each axis that ran with three values or more. Click a name "
                  "in a legend to hide it."};
  for (const auto& [key, sweep] : find_sweeps(platforms)) {
    for (Chart& chart : charts_of(sweep)) section.charts.push_back(std::move(chart));
  }
  return section;
}

Section stream_settings_section(const Platforms& platforms) {
  Section section{
      "MP-STREAM",
      "Each design choice varied alone, at the largest size that its settings share. A star "
      "marks the best setting."};
  Table table{.title = "Best settings",
              .columns = {{"", "Device"},
                          {"", "Axis"},
                          {"", "Kernel"},
                          {"", "Best"},
                          {"", "Rate"},
                          {"", "Worst"},
                          {"", "Best over worst"}}};
  for (const std::string& axis : stream_axes(platforms)) {
    OrderedGroups<Chart> by_card;
    for (const Platform& platform : platforms) {
      const auto by_kernel = settings_of(platform, axis);
      const std::pair<std::string, Settings>* shown = nullptr;
      const auto merit = [](const auto& entry) {
        return std::pair(entry.second.size(),
                         std::ranges::count(featured::stream_kernel, entry.first));
      };
      for (const auto& entry : by_kernel) {
        const auto& [kernel, settings] = entry;
        if (settings.size() < 2) continue;
        keep_best(shown, entry, merit);
        const auto [worst, best] = std::ranges::minmax_element(settings, {}, rate_of);
        table.add({platform.label, axis, kernel, best->first, Cell::rate(rate_of(*best), "B/s"),
                   worst->first, Cell::number(rate_of(*best) / rate_of(*worst), format_factor)});
      }
      if (!shown) continue;
      Chart& chart = by_card[fmt::format("{}: {} on {}", axis, shown->first, platform.card)];
      const auto best = std::ranges::max_element(shown->second, {}, rate_of);
      for (const auto& setting : shown->second) {
        chart.add(series_for(platform, platforms, Mark::bar),
                  {rate_of(setting), chart.row(setting.first), hover_text(*setting.second),
                   &setting == &*best ? "★" : ""});
      }
    }
    for (auto& [title, chart] : by_card) {
      chart.title = title;
      chart.x = {"Rate", "B/s"};
      section.charts.push_back(std::move(chart));
    }
  }
  section.tables = {table};
  return section;
}

}  // namespace assay::compare
