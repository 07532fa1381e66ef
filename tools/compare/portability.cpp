#include "tools/compare/portability.hpp"

#include <fmt/format.h>

#include <set>
#include <tuple>

#include "tools/compare/error.hpp"
#include "tools/compare/ordered_groups.hpp"
#include "tools/compare/text.hpp"

namespace assay::compare {
namespace {

// The other workloads are the ceilings, or are bound by something that a roofline does not show.
bool belongs_on_a_roofline(const CaseName& name) {
  return !name.backend.empty() && !name.is_library() && !name.workload.starts_with("mpi_") &&
         !is_one_of(name.workload, {"bus", "memory", "flops", "intensity", "launch", "compile",
                                    "stream", "square", "triad", "contention", "stability"});
}

// Numeric axes are sizes, which may differ between devices. Words say what is computed.
std::string kernel_key(CaseName name) {
  std::erase_if(name.axes, [](const auto& axis) { return parse_number(axis.second).has_value(); });
  return name.portable();
}

double work_of(const Case& result) {
  for (const char* kind : {"flops", "items", "bytes"}) {
    if (result.numbers[kind] > 0) return result.numbers[kind];
  }
  return 0;
}

// A failure at any size stands for the kernel; otherwise its largest size does.
auto precedence(const Case& result) {
  return std::tuple(result.outcome == Outcome::failed, result.measured(), work_of(result),
                    -result.time_ns);
}

Roofline roofline_of(const Platform& platform, const PortabilityOptions& options) {
  Roofline roofline{&platform};
  for (const Case& result : platform.cases) {
    const CaseName name(result.name);
    const double rate = result.numbers["flops_per_second"];
    if (name.workload != "flops" || rate <= 0) continue;
    Ceiling& ceiling = roofline.ceilings[name.type];
    if (rate > ceiling.per_second) ceiling = {rate, name.portable()};
  }
  if (const Case* stream = memory_ceiling(platform)) {
    roofline.ceilings["bytes"] = {stream->numbers["bytes_per_second"],
                                  join({CaseName(stream->name).portable(),
                                        stream->fits_in_cache() ? "which fits in cache" : ""},
                                       ", ")};
  }
  for (const bool named : {false, true}) {  // a ceiling for one device wins over one for all
    for (const auto& [kind, ceilings] : options.given) {
      for (const auto& [device, rate] : ceilings) {
        const bool matches =
            lower_case(platform.label).find(lower_case(device)) != std::string::npos;
        if (matches && device.empty() != named) roofline.ceilings[kind] = {rate, "given"};
      }
    }
  }
  return roofline;
}

void check_given_devices(const std::vector<Platform>& platforms,
                         const PortabilityOptions& options) {
  std::string labels;
  for (const Platform& platform : platforms) append(labels, "; ", platform.label);
  for (const auto& [kind, ceilings] : options.given) {
    for (const GivenCeiling& ceiling : ceilings) {
      if (lower_case(labels).find(lower_case(ceiling.device)) != std::string::npos) continue;
      throw Error(fmt::format("a ceiling is given for \"{}\", but the devices are: {}",
                              ceiling.device, labels));
    }
  }
}

// P / min(F, B·I) is the larger of the two shares, which also holds where there are no FLOPs.
void place_under_roofline(const Case& result, const Roofline& roofline, Placement& placement) {
  const CaseName name(result.name);
  const double bytes = result.numbers["bytes"];
  const double flops = result.numbers["flops"];
  if (bytes <= 0 && flops <= 0) {
    placement.note = "counts neither bytes nor FLOPs";
    return;
  }
  if (bytes > 0) placement.intensity = flops / bytes;
  const std::string type = name.type.empty() ? "f32" : name.type;
  std::string lacking;
  const auto share = [&](double work, const std::string& kind, const std::string& case_to_run) {
    const auto at = roofline.ceilings.find(kind);
    if (work > 0 && at == roofline.ceilings.end())
      append(lacking, " and ", name.backend + case_to_run);
    return at == roofline.ceilings.end() ? 0
                                         : work / (result.time_ns * 1e-9) / at->second.per_second;
  };
  const double memory = share(bytes, "bytes", "/stream/triad");
  const double compute = share(flops, type, "/flops/fma/" + type);
  if (!lacking.empty()) {
    placement.note = fmt::format("no ceiling: run {}, or give it by flag", lacking);
    return;
  }
  placement.roofline_efficiency = std::max(memory, compute);
  placement.bound = memory > compute ? "memory" : "compute";
}

using BestRows = std::map<std::string, const Case*>;

std::string work_key(const Platform& platform, const Case& result) {
  return fmt::format("{}\n{}\n{}", platform.card, CaseName(result.name).problem(), work_of(result));
}

// The fastest row that does each piece of work on each card, through any back end or library.
BestRows best_rows(const std::vector<Platform>& platforms) {
  BestRows best;
  for (const Platform& platform : platforms) {
    for (const Case& result : platform.cases) {
      if (!result.measured()) continue;
      const Case*& fastest = best[work_key(platform, result)];
      if (!fastest || result.time_ns < fastest->time_ns) fastest = &result;
    }
  }
  return best;
}

Placement place(const Case* result, const Roofline& roofline, const BestRows& best,
                bool application) {
  Placement placement{result};
  if (!result) return placement;
  if (!result->measured()) {
    placement.note = result->message;
    return placement;
  }
  place_under_roofline(*result, roofline, placement);
  const Case& fastest = *best.at(work_key(*roofline.platform, *result));
  placement.application_efficiency = fastest.time_ns / result->time_ns;
  if (application) {
    const CaseName name(fastest.name);
    placement.note =
        &fastest == result ? "" : fmt::format("best: {}/{}", name.backend, name.variant);
  } else if (placement.roofline_efficiency > 1.0) {
    placement.note = result->fits_in_cache() ? "above 1: fits in cache"
                                             : "above 1: cache reuse, or a low ceiling";
  }
  return placement;
}

std::string_view status_of(const Placement& placement, bool application) {
  if (!placement.result) return "not run";
  if (placement.result->outcome == Outcome::skipped) return "unsupported";
  if (placement.result->outcome == Outcome::failed) return "failed";
  return application || placement.roofline_efficiency ? "measured" : "no ceiling";
}

std::optional<double> efficiency_of(const Placement& placement, bool application) {
  if (status_of(placement, application) == "unsupported") return 0;
  return application ? placement.application_efficiency : placement.roofline_efficiency;
}

void score(KernelPortability& kernel, const Portability& portability) {
  std::vector<double> efficiencies;
  std::set<std::string> sizes;
  for (std::size_t i = 0; i < kernel.placements.size(); ++i) {
    const Placement& placement = kernel.placements[i];
    const std::string_view status = status_of(placement, portability.application_efficiency);
    if (const auto efficiency = efficiency_of(placement, portability.application_efficiency)) {
      efficiencies.push_back(*efficiency);
    }
    if (status == "measured") {
      sizes.insert(CaseName(placement.result->name).axes_text());
    } else {
      append(kernel.note, "; ",
             fmt::format("{} on {}", status, portability.rooflines[i].platform->label));
    }
  }
  if (sizes.size() > 1) append(kernel.note, "; ", "sizes differ");
  if (std::ranges::any_of(efficiencies, [](double one) { return one > 1; }))
    append(kernel.note, "; ", "an efficiency is above 1");
  if (efficiencies.size() == kernel.placements.size()) {
    kernel.metric = portability_metric(efficiencies);
  } else if (std::ranges::count(efficiencies, 0.0) > 0) {
    kernel.metric = PortabilityMetric{};  // 0 whatever the unknown efficiencies are
  }
}

Table ceilings_table(const Portability& portability) {
  Table table{"ceilings",
              portability.application_efficiency ? "" : "Ceilings",
              {{"device", "Device"}, {"kind", "Of"}, {"per_second", "Rate"}, {"source", "From"}},
              {},
              false};
  for (const Roofline& roofline : portability.rooflines) {
    for (const auto& [kind, ceiling] : roofline.ceilings) {
      table.add({roofline.platform->label, kind,
                 Cell::rate(ceiling.per_second, kind == "bytes" ? "B/s" : "FLOP/s"),
                 ceiling.source});
    }
  }
  return table;
}

Table efficiencies_table(const Portability& portability) {
  const bool application = portability.application_efficiency;
  Table table{"efficiencies",
              application ? "Application efficiency" : "Roofline efficiency",
              {{"workload", "Workload"},
               {"device", "Device"},
               {"size", "Size"},
               {"status", "Status"},
               {"intensity", "FLOP/byte"},
               {"bound", application ? "" : "Bound"},
               {"efficiency", "Efficiency"},
               {"note", "Note"}}};
  for (const KernelPortability& kernel : portability.kernels) {
    for (std::size_t i = 0; i < kernel.placements.size(); ++i) {
      const Placement& one = kernel.placements[i];
      table.add({kernel.name, portability.rooflines[i].platform->label,
                 one.result ? CaseName(one.result->name).axes_text() : "",
                 status_of(one, application), Cell::number(one.intensity, format_number), one.bound,
                 Cell::number(efficiency_of(one, application), format_percent), one.note});
    }
  }
  return table;
}

Table metrics_table(const Portability& portability) {
  Table table{"portability",
              "Performance portability: the harmonic mean of the efficiencies",
              {{"workload", "Workload"},
               {"portability", "Portability"},
               {"sample_deviation", "Sample SD"},
               {"harmonic_deviation", "Harmonic SD"},
               {"note", "Note"}}};
  for (const KernelPortability& kernel : portability.kernels) {
    const PortabilityMetric metric = kernel.metric.value_or(PortabilityMetric{});
    table.add({kernel.name,
               kernel.metric ? Cell::number(metric.harmonic_mean, format_percent) : Cell{},
               Cell::number(metric.sample_deviation, format_percent),
               Cell::number(metric.harmonic_deviation, format_percent), kernel.note});
  }
  return table;
}

}  // namespace

const Case* memory_ceiling(const Platform& platform) {
  std::vector<const Case*> rows;
  double largest = 0;
  for (const Case& result : platform.cases) {
    if (CaseName(result.name).workload != "stream" || result.numbers["bytes_per_second"] <= 0)
      continue;
    rows.push_back(&result);
    largest = std::max(largest, result.numbers["bytes"]);
  }
  // In a sweep, a size that only just overflows the cache is still helped by it.
  const auto merit = [&](const Case* row) {
    return std::tuple(!row->fits_in_cache(), 4 * row->numbers["bytes"] >= largest,
                      row->numbers["bytes_per_second"]);
  };
  return rows.empty() ? nullptr : std::ranges::max(rows, {}, merit);
}

Portability assess_portability(const std::vector<Platform>& platforms,
                               const PortabilityOptions& options) {
  check_given_devices(platforms, options);
  Portability portability{options.application_efficiency};
  OrderedGroups<std::map<const Platform*, const Case*>> chosen;
  for (const Platform& platform : platforms) {
    bool selected = false;
    for (const Case& result : platform.cases) {
      if (platform.device.backend.empty() || !options.filter.selects(result.name)) continue;
      selected = true;
      const CaseName name(result.name);
      if (!belongs_on_a_roofline(name)) continue;
      const Case*& standing = chosen[kernel_key(name)][&platform];
      if (!standing || precedence(result) > precedence(*standing)) standing = &result;
    }
    if (selected) portability.rooflines.push_back(roofline_of(platform, options));
  }
  const BestRows best = best_rows(platforms);
  for (auto& [name, by_platform] : chosen) {
    KernelPortability& kernel = portability.kernels.emplace_back(KernelPortability{name});
    for (const Roofline& roofline : portability.rooflines) {
      kernel.placements.push_back(
          place(by_platform[roofline.platform], roofline, best, options.application_efficiency));
    }
    score(kernel, portability);
  }
  return portability;
}

Document describe_portability(const Portability& portability) {
  Document document{.tables = {ceilings_table(portability), efficiencies_table(portability),
                               metrics_table(portability)}};
  std::size_t scored = 0;
  for (const KernelPortability& kernel : portability.kernels) {
    if (kernel.metric) ++scored;
    for (const Placement& placement : kernel.placements) {
      document.found = document.found || status_of(placement, true) == "failed";
    }
  }
  const std::size_t platforms = portability.rooflines.size();
  if (platforms == 1)
    document.notes.emplace_back("With one platform, portability is only its efficiency.");
  document.summary = {
      {"efficiency", portability.application_efficiency ? "application" : "roofline"},
      {"platforms", Cell::count(platforms)}};
  document.conclusion =
      fmt::format("Portability over {} is known for {} of {}{}.", count_of(platforms, "platform"),
                  scored, count_of(portability.kernels.size(), "workload"),
                  document.found ? "; some cases failed" : "");
  return document;
}

Document p3_table(const Portability& portability) {
  Table table{
      "p3",
      "",
      {{"problem"}, {"application"}, {"platform"}, {"fom"}, {"arch eff"}, {"app eff"}, {"size"}}};
  Document document;
  for (const KernelPortability& kernel : portability.kernels) {
    // The library takes an absent row as unsupported, so an unknown must take its workload along.
    const auto is_known = [](const Placement& one) {
      return efficiency_of(one, false).has_value();
    };
    if (!std::ranges::all_of(kernel.placements, is_known)) {
      document.notes.push_back(fmt::format("Left out {}: {}.", kernel.name, kernel.note));
      continue;
    }
    for (std::size_t i = 0; i < kernel.placements.size(); ++i) {
      const Placement& one = kernel.placements[i];
      const Case& result = *one.result;
      const std::string& platform = portability.rooflines[i].platform->label;
      const double efficiency = one.roofline_efficiency.value_or(0);
      if (efficiency > 1) {
        document.notes.push_back(
            fmt::format("Wrote 1 for the {} of {} on {}: the library takes no more.",
                        format_percent(efficiency), kernel.name, platform));
      }
      // One problem for all, since the library scores every application on every problem.
      table.add(
          {"assay", kernel.name, platform,
           Cell::number(result.measured() ? work_of(result) / result.time_ns * 1e9 : 0, nullptr),
           Cell::number(std::min(efficiency, 1.0), nullptr),
           Cell::number(efficiency_of(one, true), nullptr), CaseName(result.name).axes_text()});
    }
  }
  document.tables.push_back(std::move(table));
  return document;
}

}  // namespace assay::compare
