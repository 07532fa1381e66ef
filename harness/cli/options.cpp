// What flags mean together.
#include "harness/cli/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/result_files.hpp"
#include "analysis/support/output_file.hpp"
#include "base/backend_traits.hpp"
#include "base/errors.hpp"
#include "harness/cli/flags.hpp"
#include "harness/cli/output_paths.hpp"
#include "harness/telemetry/awake_clock.hpp"

namespace assay {
namespace {

Command command_of(const Switches& switches, const Options& o) {
  if (!o.reply.empty()) return Command::reply;
  if (switches.list_devices) return Command::list_devices;
  if (switches.list_workloads) return Command::list_workloads;
  if (switches.list_knobs) return Command::list_knobs;
  if (switches.list_cases) return Command::list_cases;
  if (!o.export_kernels.empty()) return Command::export_kernels;
  if (!o.compile_targets.empty()) return Command::compile;
  return o.autotune_seconds ? Command::autotune : Command::run;
}

void apply_health(const Switches& switches, Options& o) {
  if (!o.has_probes() &&
      (!switches.expected_paths.empty() || o.expected_devices > 0 ||
       o.judging.expectations.is_strict || !o.judging.expectations.model.empty()))
    throw UsageError(
        "--expect, --expect-devices, --expect-model and --strict need --health or --stress");
  if (o.health && (o.stress_seconds || o.check_only)) {
    throw UsageError(
        "--health goes with neither --stress nor --check-only; --health=DURATION tests for "
        "longer");
  }
  if (o.health && o.command == Command::run && o.devices.empty()) o.wants_all_devices = true;
  if (o.reply.empty()) o.judging.expected = read_runs(switches.expected_paths);
  o.judging.is_check = o.has_probes();
}

void apply_tuning(Options& o) {
  if (!o.tuning_out.empty() && !o.autotune_seconds)
    throw UsageError("--tuning-out needs --autotune");
  if (!o.tuning_path.empty() && o.reply.empty()) o.tuned = read_tuning_file(o.tuning_path);
  if (!o.autotune_seconds) return;
  const std::array<std::pair<bool, const char*>, 8> others{
      {{o.health, "--health"},
       {o.stress_seconds.has_value(), "--stress"},
       {o.check_only, "--check-only"},
       {o.in_process, "--in-process"},
       {!o.export_kernels.empty(), "--export-kernels"},
       {!o.kernel_binaries.empty(), "--kernel-binaries"},
       {!o.out_path.empty(), "--benchmark_out; its file is --tuning-out"},
       {o.display.syntax != Syntax::console, "--benchmark_format; its file is --tuning-out"}}};
  for (const auto& [is_given, flag] : others) {
    if (is_given) throw UsageError(fmt::format("--autotune does not go with {}", flag));
  }
  if (!o.tuning_out.empty()) const OutputFile must_be_writable(o.tuning_out);
}

void apply(const Switches& switches, Options& o) {
  o.command = command_of(switches, o);
  apply_tuning(o);
  apply_health(switches, o);
  if (o.wants_all_devices && !o.devices.empty())
    throw UsageError(
        "--device=all leaves no device for another --device; use a filter to choose a back end");
  if (o.check_only && (o.stress_seconds || o.energy))
    throw UsageError(
        "--check-only runs each case once, so it goes with neither --stress nor --energy");
  if (o.is_cache_cold && (o.has_probes() || o.energy || !o.kernel_binaries.empty()))
    throw UsageError(
        "--cache=cold goes with none of --health, --stress, --energy and --kernel-binaries");
  if (o.check_only) o.uses_host_clock = true;
  // The counters are those of the thread that Google Benchmark runs on.
  if (!o.effort.perf_counters.empty()) o.in_process = true;
  if (switches.dry_run || o.check_only) {
    o.effort.runs = 1;
    o.effort.repetitions = 1;
    o.effort.warmup_seconds = 0;
  }
  o.file.aggregates_only = switches.report_aggregates_only;
  o.display.aggregates_only = switches.report_aggregates_only || switches.display_aggregates_only;
  o.file.all_fields = o.display.all_fields;
  if (o.stress_memory_share && !o.has_probes())
    throw UsageError("--stress-memory needs --stress or --health");
  if (!o.export_kernels.empty() && !o.kernel_binaries.empty()) {
    throw UsageError("--export-kernels and --kernel-binaries are separate steps; give one");
  }
  if (!o.compile_targets.empty() && (o.health || o.autotune_seconds || !o.out_path.empty() ||
                                     !o.export_kernels.empty() || !o.kernel_binaries.empty())) {
    throw UsageError(
        "--compile-for runs nothing, so it goes with none of --health, --autotune, "
        "--benchmark_out, --export-kernels and --kernel-binaries");
  }
  if (!o.kernels_path.empty() && o.reply.empty()) o.kernels = read_kernel_folder(o.kernels_path);
  protect_inputs(o);
}

}  // namespace

Check Options::check() const {
  if (health) return is_passive ? Check::passive : Check::health;
  return stress_seconds ? Check::burn_in : Check::none;
}

double Options::seconds_left() const {
  return started_at + timeout.value_or(usual_health_timeout) + health_seconds.value_or(0) -
         awake_seconds();
}

double Options::housekeeping_seconds() const {
  if (!health) return std::max(timeout.value_or(usual_timeout), 30.0);
  return std::max(std::min(seconds_left(), timeout.value_or(usual_health_timeout)) / 2, 0.1);
}

Tuning Options::tuning_for(const std::string& case_name) const {
  const auto found = tuned.cases.find(case_name);
  if (found == tuned.cases.end()) return tuning;
  Tuning both = found->second.tuning;
  // The knobs of one shape mean nothing in the other.
  if (tuning.for_cpu && tuning.for_cpu != both.for_cpu) return tuning;
  for (const auto& [key, value] : tuning.overrides) both.overrides[key] = value;
  return both;
}

bool Options::runs_as_shipped(const Case& which) const {
  const Tuning given = tuning_for(which.name());
  const auto is_set = [&](const Knob& knob) { return given.overrides.contains(knob.key); };
  return !given.for_cpu && std::ranges::none_of(which.benchmark->knobs, is_set) &&
         build_options.empty() && kernels.edited.empty() && kernel_binaries.empty() &&
         !is_cache_cold;
}

std::vector<std::string> Options::build_options_for(const std::string& backend,
                                                    bool both_run) const {
  std::vector<std::string> words = build_options;
  for (const BackendTraits& other : known_backends()) {
    if (!both_run || other.name == backend) continue;
    for (const std::string_view start : other.own_options)
      std::erase_if(words,
                    [&](const auto& word) { return !start.empty() && word.starts_with(start); });
  }
  return words;
}

Options parse_options(const std::vector<std::string>& arguments, bool may_colour) {
  Options options{
      .program = arguments.at(0), .started_at = awake_seconds(), .file = {.syntax = Syntax::json}};
  apply(read_flags(arguments, may_colour, options), options);
  return options;
}

}  // namespace assay
