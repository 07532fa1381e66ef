#include "harness/cli/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "fixtures/device/offline_kernels.hpp"
#include "harness/cli/health_plan.hpp"

namespace assay {
namespace {

std::vector<Case> cases_for(const Options& options, Selection selection,
                            const std::vector<Benchmark>& benchmarks) {
  if (options.command != Command::list_knobs)
    selection.is_stress = options.stress_seconds.has_value();
  try {
    return select_cases(benchmarks, selection);
  } catch (const NoCaseSelected& error) {
    // Some cases are left out before the filter is applied, and its message cannot know why.
    const std::string message = error.what();
    if (options.stress_seconds)
      throw UsageError(message + "; --stress runs only the stability test");
    const bool has_sibling = split(options.program, '/').back() == "assay";
    throw UsageError(message + "; --stress=DURATION runs the stability test" +
                     (has_sibling ? "; assay-mpi has more cases" : ""));
  }
}

void refuse_unknown_knobs(const Tuning& tuning, const std::vector<Benchmark>& benchmarks) {
  std::set<std::string> keys{"shape"};
  for (const Benchmark& benchmark : benchmarks) {
    for (const Knob& knob : benchmark.knobs) keys.insert(knob.key);
  }
  for (const auto& [key, value] : tuning.overrides) {
    if (keys.contains(key)) continue;
    throw UsageError(fmt::format(
        "--tune: no workload has the knob '{}'; there are: {}; --list-knobs explains them", key,
        join({keys.begin(), keys.end()}, ", ")));
  }
}

/// Throws if a case cannot take the tuning, and warns of each key that no case uses.
void check_tuning(const Options& options, Plan& plan) {
  KnobValues unused = options.tuning.overrides;
  for (const DeviceInfo& device : plan.devices) {
    for (const Case& selected : plan.cases) {
      if (selected.backend != device.backend) continue;
      try {
        for (const Params params = selected.params(device, options.tuning_for(selected.name()));
             const auto& knob : params.knobs())
          unused.erase(knob.first);
      } catch (const Skip&) {
        continue;  // the case will say why
      } catch (const UsageError& error) {
        if (!options.tuned.cases.contains(selected.name())) throw;
        throw UsageError(fmt::format("with --tuning={}, {}", options.tuning_path,
                                     replaced(error.what(), "--tune: ", "")));
      }
    }
  }
  for (const auto& [key, value] : unused) {
    if (plan.devices.empty()) break;
    plan.warnings.push_back(fmt::format(
        "--tune={}={} has no effect: no selected case has that knob on this device", key, value));
  }
}

void check_tuning_file(const Options& options, Plan& plan) {
  if (options.tuning_path.empty() || plan.devices.empty()) return;
  for (const DeviceInfo& device : plan.devices) {
    for (const auto& change : changes_since_tuning(options.tuned, device, options.kernels.edited)) {
      if (std::ranges::count(plan.warnings, change) == 0) plan.warnings.push_back(change);
    }
  }
  const auto is_tuned = [&](const Case& one) { return options.tuned.cases.contains(one.name()); };
  if (options.command == Command::run && std::ranges::none_of(plan.cases, is_tuned)) {
    plan.warnings.emplace_back(
        "--tuning has no effect: it has none of the selected cases, at their sizes");
  }
}

/// Those of one back end come together, since they share their workers.
void keep_tunable_cases(Plan& plan) {
  std::erase_if(plan.cases, [](const Case& one) {
    const Benchmark& b = *one.benchmark;
    return b.knobs.empty() || b.is_across_ranks || b.is_among_peers || b.is_on_two_devices;
  });
  if (plan.cases.empty())
    throw UsageError("--autotune: no selected case has a knob and runs on one device");
  std::ranges::stable_sort(plan.cases, {}, &Case::backend);
}

}  // namespace

Plan make_plan(const Options& options, const CommonGround& team,
               const std::vector<DeviceInfo>& devices, const std::vector<Benchmark>& benchmarks) {
  refuse_unknown_knobs(options.tuning, benchmarks);
  if (options.command == Command::run && !options.kernel_binaries.empty())
    require_binaries_folder(options.kernel_binaries);
  // Smaller probes would say nothing of a card's speed.
  const bool is_large = team.suits_large || (options.has_probes() && team.least_gpu_bytes > 1.9e9);
  const SizeSet size = options.size.value_or(is_large ? SizeSet::large : SizeSet::small);
  const Selection selection{team.backends,  size, options.axes,
                            options.filter, {},   options.is_cache_cold};
  Plan plan{.size = size,
            .cases = options.health ? health_cases(benchmarks, selection, options, team)
                                    : cases_for(options, selection, benchmarks),
            .devices = devices};
  if (options.stress_seconds && options.command != Command::list_knobs) {
    const std::vector<Case> probes = probes_beside_stress(benchmarks, selection, team);
    plan.cases.insert(plan.cases.begin(), probes.begin(), probes.end());
  }
  if (options.command == Command::autotune) keep_tunable_cases(plan);
  std::erase_if(plan.devices, [&](const DeviceInfo& device) {
    return std::ranges::count(plan.cases, device.backend, &Case::backend) == 0;
  });
  check_tuning_file(options, plan);
  check_tuning(options, plan);
  for (const std::string& warning : options.kernels.warnings) plan.warnings.push_back(warning);
  return plan;
}

}  // namespace assay
