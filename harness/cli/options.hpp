// The command line, parsed and validated.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/cli/cases.hpp"
#include "harness/cli/kernel_folder.hpp"
#include "harness/cli/tuning_file.hpp"
#include "harness/report/format.hpp"
#include "harness/report/run_verdict.hpp"

namespace assay {

/// How long each case is timed.
struct Effort {
  std::optional<double> min_seconds;
  std::size_t runs = 0;  ///< if not 0, exactly this many, whatever the time
  double warmup_seconds = 0;
  int repetitions = 1;
  bool interleave = false;
  std::string perf_counters;
  int verbosity = 0;
};

/// Without --timeout, a case may go this long without finishing a batch of runs.
inline constexpr double usual_timeout = 300;
/// And --health may take this long in all, beside its DURATION.
inline constexpr double usual_health_timeout = 30;

enum class Command {
  run,
  reply,
  list_devices,
  list_workloads,
  list_knobs,
  list_cases,
  export_kernels,
  compile,
  autotune
};

struct Options {
  Command command = Command::run;
  std::string program;
  std::string command_line;
  /// What --help or --version asks to be printed in place of a run.
  std::string reply;

  std::vector<std::string> devices;
  bool wants_all_devices = false;
  bool in_process = false;
  bool uses_host_clock = false;
  bool check_only = false;
  bool is_cache_cold = false;
  std::string filter;
  std::optional<SizeSet> size;
  /// Values stay text here: what a word means depends on the benchmark.
  std::map<std::string, std::vector<std::string>> axes;

  std::vector<std::string> build_options;
  /// From --tune, and from the file of --tuning.
  Tuning tuning;
  TuningFile tuned;
  std::string tuning_path, tuning_out;
  std::optional<double> autotune_seconds;
  std::string export_kernels;
  std::vector<std::string> compile_targets;
  std::string kernel_binaries;
  std::string kernels_path;
  KernelFolder kernels;
  std::string keep_code;
  std::string reproducer;

  Effort effort;
  std::optional<double> timeout;
  double started_at = 0;
  std::optional<double> stress_seconds;
  std::optional<double> stress_memory_share;
  bool health = false;
  bool is_passive = false;
  std::optional<double> health_seconds;
  Judging judging;
  std::size_t expected_devices = 0;
  bool energy = false;
  std::optional<double> rated_watts;

  Style display;
  Style file;
  std::string out_path;
  std::vector<std::pair<std::string, std::string>> context;

  /// What --tuning has for the case, and over it what --tune says.
  Tuning tuning_for(const std::string& case_name) const;
  /// With no other kernels, knobs or compiler options than assay's own, and a warm cache.
  bool runs_as_shipped(const Case& which) const;
  /// When both back ends run, an option in one compiler's own style goes to that compiler alone.
  std::vector<std::string> build_options_for(const std::string& backend, bool both_run) const;
  /// Whether any timed cases are the brief probes of --health.
  bool has_probes() const { return health || stress_seconds; }
  bool is_quick_check() const { return health && !health_seconds; }
  /// Of all the stability tests. Each makes its first round whole, however short the time.
  double stability_seconds() const {
    return stress_seconds.value_or(health_seconds.value_or(0.01));
  }
  Check check() const;
  /// What is left of --health's limit.
  double seconds_left() const;
  /// The limit for what is no case's, such as listing or opening devices. In --health it is every
  /// request's, and leaves time to judge the other devices after one has hung.
  double housekeeping_seconds() const;
  double case_seconds() const {
    return health ? housekeeping_seconds() : timeout.value_or(usual_timeout);
  }
};

/// Also reads Google Benchmark's BENCHMARK_* variables. Throws UsageError. Without `may_colour`,
/// only a flag turns colour on.
Options parse_options(const std::vector<std::string>& arguments, bool may_colour = true);

}  // namespace assay
