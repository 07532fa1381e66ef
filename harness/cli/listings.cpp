#include "harness/cli/listings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/support/wording.hpp"

namespace assay {
namespace {

/// "-" where the case has no such knob.
std::string default_of(const Case& selected, const DeviceInfo& device, bool for_cpu,
                       const Knob& knob) {
  try {
    const std::size_t value = selected.params(device, {for_cpu}).knob_or(knob.key.c_str(), 0);
    return value == 0 ? "-" : std::to_string(value);
  } catch (const Skip&) {
    return "-";
  }
}

std::string knobs_of(const Case& selected, const DeviceInfo& device) {
  std::string text;
  for (const Knob& knob : selected.benchmark->knobs) {
    text += fmt::format("  {:<14} {:>7} {:>7}  {}: {}\n", knob.key,
                        default_of(selected, device, false, knob),
                        default_of(selected, device, true, knob), knob.meaning, knob.rule.text());
  }
  for (const Constraint& constraint : selected.benchmark->constraints)
    text += "  also: " + constraint.text + "\n";
  return text;
}

}  // namespace

std::string workload_list(const std::vector<Benchmark>& benchmarks, const std::string& filter) {
  const NameFilter names = benchmark_filter(filter);
  std::vector<std::pair<const Benchmark*, std::string>> variants;  // each with its types
  for (const Benchmark& one : benchmarks) {
    const auto is_selected_on = [&](const BackendTraits& backend) {
      return (one.backend.empty() || one.backend == backend.name) &&
             names.selects(fmt::format("{}/{}/", backend.name, one.family()));
    };
    if (std::ranges::none_of(known_backends(), is_selected_on)) continue;
    auto same = std::find_if(variants.begin(), variants.end(), [&](const auto& variant) {
      return variant.first->workload == one.workload && variant.first->variant == one.variant &&
             variant.first->backend == one.backend && variant.first->description == one.description;
    });
    if (same == variants.end()) same = variants.emplace(same, &one, "");
    append(same->second, " ", one.type);
  }
  if (variants.empty()) throw UsageError("--benchmark_filter=" + filter + " matches no workload");

  std::string text;
  for (const auto& [one, types] : variants) {
    std::string axes;
    for (const Axis& axis : one->axes) append(axes, " ", axis.key + (axis.files ? "=FILE" : ""));
    text += fmt::format(
        "{}/{}  ({})\n    {}\n", one->workload, one->variant,
        join_nonempty({name_of(one->role), one->backend.empty() ? "" : one->backend + " only",
                       types, axes.empty() ? "" : "axes " + axes},
                      "; "),
        one->description.empty() ? "No description." : one->description);
  }
  return printable(text);
}

std::string knob_list(const Plan& plan) {
  if (plan.devices.empty()) return {};
  // Benchmarks whose knobs read alike share one table.
  std::vector<std::pair<std::string, std::vector<std::string>>> tables;
  std::set<std::string> listed;
  for (const Case& selected : plan.cases) {
    const auto device =
        std::find_if(plan.devices.begin(), plan.devices.end(),
                     [&](const DeviceInfo& one) { return one.backend == selected.backend; });
    const std::string family = selected.benchmark->family();
    if (device == plan.devices.end() || selected.benchmark->knobs.empty() ||
        !listed.insert(family).second)
      continue;
    const std::string table = knobs_of(selected, *device);
    if (tables.empty() || tables.back().first != table) tables.push_back({table, {}});
    tables.back().second.push_back(family);
  }
  if (tables.empty()) return "The selected cases have no knobs.\n";

  std::string text = fmt::format(
      "Defaults on {}, for each --tune=shape.\n  {:<14} {:>7} {:>7}  Meaning and values\n",
      plan.devices.front().name, "Knob", "gpu", "cpu");
  for (const auto& [table, families] : tables) text += "\n" + join(families, "\n") + "\n" + table;
  return printable(text);
}

std::string case_list(const std::vector<Case>& cases) {
  std::string names;
  for (const Case& selected : cases) names += selected.name() + "\n";
  return names;
}

}  // namespace assay
