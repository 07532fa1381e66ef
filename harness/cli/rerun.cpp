#include "harness/cli/rerun.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/support/escape.hpp"
#include "analysis/support/wording.hpp"

namespace assay {
namespace {

std::string pattern_for(const std::string& name) {
  std::string pattern = "^";
  for (const char c : name) {
    if (std::string_view(".[]()*+?{}|^$\\").find(c) != std::string_view::npos) pattern += '\\';
    pattern += c;
  }
  return pattern + "$";
}

std::string tuning_of(const Case& which, const Tuning& tuning) {
  std::string settings = !tuning.for_cpu ? "" : *tuning.for_cpu ? "shape=cpu" : "shape=gpu";
  for (const Knob& knob : which.benchmark->knobs) {
    const auto given = tuning.overrides.find(knob.key);
    if (given != tuning.overrides.end())
      append(settings, ",", fmt::format("{}={}", knob.key, given->second));
  }
  return settings;
}

}  // namespace

std::string rerun_command(const Options& options, const Plan& plan, const Case& which,
                          const std::string& selector, std::size_t ranks) {
  const bool is_across_ranks = which.benchmark->is_across_ranks;
  std::string command =
      (is_across_ranks ? fmt::format("mpirun -n {} ", ranks) : "") + shell_word(options.program);
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) command += fmt::format(" --{}={}", flag, shell_word(value));
  };
  add("device", is_across_ranks ? "" : which.benchmark->is_among_peers ? "all" : selector);
  add("size", to_string(plan.size));
  for (std::size_t i = 0; i < which.point.size(); ++i) {
    const Axis& axis = which.benchmark->axes[i];
    if (which.files.contains(axis.key)) {
      // With its namesakes, for whose sake its name has a hash.
      const std::string stem = name_in_cases(which.files.at(axis.key).path);
      for (const std::string& path : options.axes.at(axis.key)) {
        if (name_in_cases(path) == stem) add("axis", axis.key + "=" + path);
      }
    } else if (options.axes.contains(axis.key) ||
               (options.health && std::ranges::count(axis.values(plan.size), which.point[i]) == 0 &&
                !axis.optional)) {
      add("axis", axis.key + "=" + axis.spell(which.point[i]));
    }
  }
  add("tune", tuning_of(which, options.tuning_for(which.name())));
  add("build-options",
      join(options.build_options_for(which.backend, plan.devices.size() > 1), " "));
  add("kernels", options.kernels_path);
  add("kernel-binaries", options.kernel_binaries);
  if (which.benchmark->role == Role::stress) {
    add("stress", fmt::format("{}", options.stability_seconds()));
    if (options.stress_memory_share)
      add("stress-memory", fmt::format("{}", *options.stress_memory_share));
  }
  if (which.is_cache_cold) add("cache", "cold");
  if (options.check_only) command += " --check-only";
  if (options.uses_host_clock && !options.check_only) add("clock", "host");
  add("benchmark_filter", pattern_for(which.name()));
  return command;
}

}  // namespace assay
