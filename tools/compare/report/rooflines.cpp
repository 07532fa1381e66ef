#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/case_name.hpp"
#include "analysis/support/wording.hpp"
#include "tools/compare/report/featured.hpp"
#include "tools/compare/report/sections.hpp"

namespace assay::compare {
namespace {

constexpr std::size_t most_laggards = 6;

// Each has a colour. Another unit's roof is drawn only over a kernel that uses it.
constexpr std::array drawn_units{Limit::f32,         Limit::f64,         Limit::tensor_f16,
                                 Limit::tensor_bf16, Limit::tensor_tf32, Limit::tensor_f8,
                                 Limit::tensor_i8,   Limit::tensor_f64};

std::size_t colour_of(const std::string& unit) {
  const auto place = std::ranges::find(drawn_units, limit_named(unit));
  return std::min<std::size_t>(place - drawn_units.begin(), grey);
}

double flops_rate(const Result& result) { return result.numbers["flops"] / result.time_ns * 1e9; }

void add_intensity_sweep(const Platform& platform, Chart& chart) {
  for (const Result& result : platform.cases) {
    if (CaseName(result.name).workload != featured::roofline_sweep ||
        result.numbers["bytes"] <= 0 || !result.measured())
      continue;
    chart.add({"intensity sweep", Mark::dot, grey},
              {result.numbers["flops"] / result.numbers["bytes"], flops_rate(result),
               hover_text(result)});
  }
}

struct NamedPlacement {
  std::string kernel;
  KernelPlacement placement;
};

void add_kernels(std::vector<NamedPlacement> placed, Chart& chart) {
  std::ranges::stable_sort(
      placed, {}, [](const NamedPlacement& one) { return one.placement.roofline_efficiency; });
  for (std::size_t i = 0; i < placed.size(); ++i) {
    const auto& [kernel, one] = placed[i];
    const std::string share = format_percent(one.roofline_efficiency.value_or(0));
    chart.add({one.unit, Mark::dot, colour_of(one.unit)},
              {one.intensity.value_or(0), flops_rate(*one.result),
               fmt::format("{}\n{} of the roof", hover_text(*one.result), share),
               i < most_laggards ? fmt::format("{} {}", kernel, share) : ""});
  }
}

void add_roofs(const Roofline& roofline, Chart& chart) {
  Interval span{0.1, 100};
  for (const Series& series : chart.series) {
    for (const Point& point : series.points)
      span = {std::min(span.low, point.x / 2), std::max(span.high, point.x * 2)};
  }
  const double bandwidth = roofline.ceilings.at("bytes").per_second;
  for (const Limit limit : arithmetic_units) {
    const std::string unit(name_of(limit));
    const bool is_wanted = std::ranges::count(drawn_units, limit) > 0 ||
                           std::ranges::count(chart.series, unit, &Series::name) > 0;
    if (!is_wanted || !roofline.ceilings.contains(unit)) continue;
    const double peak = roofline.ceilings.at(unit).per_second;
    const std::string name = fmt::format("{} roof: {}", unit, format_si(peak, "FLOP/s"));
    // Dashes let a roof of nearly the same height show through.
    const bool dashed = colour_of(unit) % 2 == 1;
    for (const double x : {span.low, std::max(peak / bandwidth, span.low),
                           std::max(span.high, 2 * peak / bandwidth)}) {
      chart.add({name, Mark::roof, colour_of(unit), dashed},
                {x, std::min(peak, x * bandwidth), name});
    }
  }
}

Chart roofline_chart(const Portability& portability, std::size_t index) {
  const Roofline& roofline = portability.rooflines[index];
  if (!roofline.ceilings.contains("bytes") || roofline.ceilings.size() < 2) return {};
  Chart chart{fmt::format("{}, memory at {}", roofline.platform->label,
                          format_si(roofline.ceilings.at("bytes").per_second, "B/s")),
              {"FLOPs per compulsory byte", "", true},
              {"Rate", "FLOP/s", true}};
  std::vector<NamedPlacement> placed;
  for (const KernelPortability& kernel : portability.kernels) {
    const KernelPlacement& one = kernel.placements[index];
    if (one.intensity.value_or(0) > 0 && one.roofline_efficiency)
      placed.push_back({kernel.name, one});
  }
  add_intensity_sweep(*roofline.platform, chart);
  add_kernels(std::move(placed), chart);
  add_roofs(roofline, chart);
  return chart;
}

}  // namespace

Section roofline_section(const Portability& portability) {
  Section section{"Rooflines",
                  "Each kernel at its largest size, in the colour of the unit that it uses, under "
                  "the device's own ceilings. Those furthest below their roofs are named."};
  for (std::size_t i = 0; i < portability.rooflines.size(); ++i)
    section.charts.push_back(roofline_chart(portability, i));
  return section;
}

}  // namespace assay::compare
