// Google Benchmark's flags are parsed here too. Its releases disagree about them, and it ends the
// process, or truncates the output file, on input that deserves a message.
#include "harness/cli/flags.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <CLI/CLI.hpp>

#include <cstdlib>

#include "analysis/support/escape.hpp"
#include "analysis/support/quantities.hpp"
#include "analysis/support/user_files.hpp"
#include "base/errors.hpp"
#include "base/models.hpp"
#include "base/text.hpp"
#include "harness/report/host_context.hpp"

namespace assay {
namespace {

using Text = const std::string&;
using Handler = std::function<void(Text)>;

constexpr const char* examples = R"(Examples:
  assay                                         every case, on the best device
  assay --benchmark_filter='gemm.*f32'          some of them
  assay --size=sweep --benchmark_filter=/bus/   curves over each axis
  assay --benchmark_filter=stream/triad --axis=n=1Mi,64Mi
  assay --device=cuda:1 --benchmark_out=run.json
  assay --device=all --benchmark_out=host.json  every GPU of the host at once
  assay --health                                is each GPU healthy?
  assay --stress=10m                            the stability test
  assay --autotune=5m --tuning-out=tuned.json   find this device's best shapes
  mpirun -n 16 assay-mpi --benchmark_out=cluster.json

Exit status: 0 all that ran was correct; 1 a case failed or timed out, a rank was absent or far
slower, or the results could not be written; 2 bad usage, no usable device, or a filter that matches
nothing. With --health or --stress: 0 no fault; 1 unhealthy or missing; 2 bad usage; 3 not judged.)";

/// What a value should have been. The flag's name is added on the way out.
struct Expects {
  std::string what;
};

template <class T>
T or_expect(std::optional<T> value, Text what) {
  if (!value) throw Expects{what};
  return *value;
}

double positive_duration(Text text) {
  const auto seconds = parse_duration(text);
  if (!seconds || *seconds <= 0) throw Expects{"a duration above zero, such as 90, 90s or 10m"};
  return *seconds;
}

std::uint64_t count_between(Text text, std::uint64_t least, std::uint64_t most) {
  const auto count = parse_count(text);
  if (!count || *count < least || *count > most) throw Expects{between(least, most).text()};
  return *count;
}

std::size_t position_in(const std::vector<std::string>& words, Text text) {
  const auto found = std::find(words.begin(), words.end(), text);
  if (found == words.end()) throw Expects{"one of " + join(words, ", ")};
  return found - words.begin();
}

bool truth(Text text) {
  const std::vector<std::string> words{"true", "false", "yes", "no", "1", "0",
                                       "on",   "off",   "t",   "f",  "y", "n"};
  return text.empty() || position_in(words, lower_case(text)) % 2 == 0;
}

std::string folder_name(Text text) {
  if (text.empty()) throw Expects{"a folder"};
  return text;
}

std::string file_name(Text text) {
  if (text.empty()) throw Expects{"a file"};
  return text;
}

Syntax syntax(Text text) {
  return static_cast<Syntax>(position_in({"console", "json", "csv"}, text));
}

std::pair<std::string, std::string> key_and_value(Text text, Text example) {
  const auto equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) throw Expects{"KEY=VALUE, as in " + example};
  return {trimmed(text.substr(0, equals)), trimmed(text.substr(equals + 1))};
}

void set_min_time(Effort& effort, Text text) {
  effort.runs = 0;
  if (text.ends_with('x')) {
    effort.runs = count_between(text.substr(0, text.size() - 1), 1, 1'000'000'000);
  } else {
    effort.min_seconds =
        or_expect(parse_duration(text), "a duration such as 0.1s, or runs such as 3x");
    if (*effort.min_seconds < 1e-9) effort.runs = 1;
  }
}

void add_axis(Options& options, Text text) {
  const auto [key, list] = key_and_value(text, "n=4096,64Mi");
  // A file's name may have commas.
  for (const auto& value : has_content(list) ? std::vector{list} : split(list, ',')) {
    if (trimmed(value).empty()) throw Expects{"KEY=V1,V2 with no empty value"};
    options.axes[key].push_back(trimmed(value));
  }
}

void add_tuning(Options& options, Text text) {
  for (const auto& setting : split(text, ',')) {
    const auto [key, value] = key_and_value(setting, "tile_k=16 or shape=gpu");
    if (key == "shape") {
      options.tuning.for_cpu = position_in({"gpu", "cpu"}, value) == 1;
    } else {
      options.tuning.overrides[key] = count_between(value, 1, 1 << 20);
    }
  }
}

void add_context(Options& options, Text text) {
  for (const auto& setting : split(text, ',')) {
    if (setting.empty()) continue;
    const auto entry = key_and_value(setting, "commit=1a2b3c");
    if (is_own_context_key(entry.first)) {
      throw Expects{"keys of your own; '" + entry.first + "' is one that assay writes"};
    }
    std::erase_if(options.context, [&](const auto& old) { return old.first == entry.first; });
    options.context.push_back(entry);
  }
}

bool terminal_has_colour() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr && terminal != nullptr &&
         std::string_view(terminal) != "dumb";
}

/// Declares flags whose handlers see each value given, in order.
class Flags {
 public:
  explicit Flags(CLI::App& app) : app_(&app) {}

  void group(Text name) { group_ = name; }

  void value(Text name, Text placeholder, Text help, const Handler& handle) {
    configure(app_->add_option(name)->description(help)->type_name(placeholder), name, handle);
  }
  /// Given alone, its handler sees "true".
  void optional_value(Text name, Text help, const Handler& handle) {
    configure(app_->add_flag(name)->description(help), name, handle);
  }
  void toggle(Text name, Text help, bool& target) {
    configure(app_->add_flag(name)->description(help), name,
              [&target](Text text) { target = truth(text); });
  }

 private:
  void configure(CLI::Option* option, Text name, const Handler& handle) {
    option->group(group_)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (name.starts_with("--benchmark_")) {
      std::string variable = name.substr(2);
      for (char& c : variable) c = static_cast<char>(std::toupper(c));
      option->envname(variable);
    }
    option->each([=](Text text) {
      try {
        handle(text);
      } catch (const Expects& expects) {
        throw UsageError(fmt::format("{} takes {}, not '{}'", name, expects.what, text));
      }
    });
  }

  CLI::App* app_;
  std::string group_;
};

void declare_own_flags(Flags& flags, Options& o, Switches& switches) {
  flags.group("Devices and cases");
  flags.toggle("--list-devices", "List every device of every back end", switches.list_devices);
  flags.toggle("--list-workloads", "Say what each workload measures", switches.list_workloads);
  flags.value("--device", "SPEC", "opencl:1, cuda:0, a PCI address, part of a name, or all",
              [&](Text t) {
                if (trimmed(t).empty()) throw Expects{"a selector, a PCI address or a name"};
                if (lower_case(trimmed(t)) == "all") {
                  o.wants_all_devices = true;
                } else {
                  o.devices.push_back(trimmed(t));
                }
              });
  flags.value("--size", "SET", "tiny, small, large or sweep (default: by device)", [&](Text t) {
    o.size = static_cast<SizeSet>(position_in({"tiny", "small", "large", "sweep"}, t));
  });
  flags.value("--axis", "KEY=V1,V2",
              "Replace an axis's values; takes 4096, 64Mi, 1e6, words, files",
              [&](Text t) { add_axis(o, t); });
  flags.value("--cache", "warm|cold",
              "With cold, each timed run starts with its data out of the caches", [&](Text t) {
                o.is_cache_cold = position_in({"warm", "cold"}, t) == 1;
              });
  flags.value("--timeout", "DURATION", "Limit for one case (default: 5m beyond its timed runs)",
              [&](Text t) { o.timeout = positive_duration(t); });
  flags.value("--stress", "DURATION", "Run the stability test in place of the other cases",
              [&](Text t) { o.stress_seconds = positive_duration(t); });
  flags.value("--stress-memory", "SHARE", "Share of free memory that --stress fills", [&](Text t) {
    o.stress_memory_share = or_expect(parse_share(t), "a share such as 0.5 or 50%");
  });
  flags.toggle("--energy", "Also measure energy, over windows long enough for the sensor",
               o.energy);
  flags.value("--rated-power", "WATTS", "For FLOPS per rated watt (default: the power limit)",
              [&](Text t) { o.rated_watts = static_cast<double>(count_between(t, 1, 100'000)); });

  flags.group("Health");
  flags.optional_value("--health", "Judge every GPU; =DURATION adds load, and =passive only reads",
                       [&](Text t) {
                         o.health = true;
                         o.is_passive = t == "passive";
                         if (t != "true" && !o.is_passive) o.health_seconds = positive_duration(t);
                       });
  flags.toggle("--strict", "Count a warning as unhealthy", o.judging.expectations.is_strict);
  flags.value("--expect", "PATH", "A known-good result to hold each device against", [&](Text t) {
    if (t.empty()) throw Expects{"a result file, or a folder of them"};
    switches.expected_paths.push_back(t);
  });
  flags.value("--expect-model", "NAME", "The model that each device must be", [&](Text t) {
    if (!has_words(t, t)) throw Expects{"a model's name, such as H100 or 'RTX 4090'"};
    o.judging.expectations.model = t;
  });
  flags.value("--expect-devices", "N", "How many devices there should be",
              [&](Text t) { o.expected_devices = count_between(t, 1, 1'000'000); });

  flags.group("Drivers under development");
  flags.value("--clock", "device|host", "The clock that times every case", [&](Text t) {
    o.uses_host_clock = position_in({"device", "host"}, t) == 1;
  });
  flags.toggle("--check-only", "Run and check each case once, and give no rate", o.check_only);
  flags.toggle("--in-process", "No worker processes: for debuggers and profilers", o.in_process);
  flags.value("--kernels", "DIR", "Files there replace the built-in kernel files of the same name",
              [&](Text t) { o.kernels_path = folder_name(t); });
  flags.value("--keep-code", "DIR", "Keep each case's compiled code and build log there",
              [&](Text t) { o.keep_code = folder_name(t); });
  flags.value("--reproducer", "DIR", "Write a standalone program there for each failed case",
              [&](Text t) { o.reproducer = folder_name(t); });

  flags.group("Kernels");
  flags.value("--build-options", "TEXT", "Extra options for the kernel compiler", [&](Text t) {
    for (const auto& word : split(t, ' ')) {
      if (!word.empty()) o.build_options.push_back(word);
    }
  });
  flags.toggle("--list-knobs", "List the selected cases' knobs, with values and defaults",
               switches.list_knobs);
  flags.value("--tune", "KEY=N,...", "Set knobs; shape=gpu or cpu picks a whole set",
              [&](Text t) { add_tuning(o, t); });
  flags.value("--autotune", "DURATION", "Search the selected cases' knobs for that long",
              [&](Text t) { o.autotune_seconds = positive_duration(t); });
  flags.value("--tuning-out", "FILE", "Write the settings that --autotune finds there",
              [&](Text t) { o.tuning_out = file_name(t); });
  flags.value("--tuning", "FILE", "Use the settings of such a file",
              [&](Text t) { o.tuning_path = file_name(t); });
  flags.value("--compile-for", "sm_80,...", "Compile the selected cases for those cards, and stop",
              [&](Text t) {
                if (trimmed(t).empty()) throw Expects{"targets such as sm_80,sm_120"};
                for (const auto& name : split(t, ',')) o.compile_targets.push_back(trimmed(name));
              });
  flags.value("--export-kernels", "DIR", "Write each case's source and flags there, and stop",
              [&](Text t) { o.export_kernels = t; });
  flags.value("--kernel-binaries", "DIR", "Run kernels that were compiled offline into DIR",
              [&](Text t) { o.kernel_binaries = t; });
}

void declare_google_flags(Flags& flags, Options& o, Switches& switches) {
  flags.group("Google Benchmark");
  flags.toggle("--benchmark_list_tests", "List the selected cases", switches.list_cases);
  flags.value("--benchmark_filter", "REGEX", "Cases to run; with '-' in front, to leave out",
              [&](Text t) { o.filter = t; });
  flags.value("--benchmark_min_time", "0.1s|3x", "Time, or runs, for each case",
              [&](Text t) { set_min_time(o.effort, t); });
  flags.value("--benchmark_min_warmup_time", "DURATION", "Untimed runs first", [&](Text t) {
    o.effort.warmup_seconds = or_expect(parse_duration(t), "a duration such as 0.5 or 2s");
  });
  flags.value("--benchmark_repetitions", "N", "Time each case N times", [&](Text t) {
    o.effort.repetitions = static_cast<int>(count_between(t, 1, 1'000'000));
  });
  flags.toggle("--benchmark_dry_run", "One run of each case", switches.dry_run);
  flags.toggle("--benchmark_enable_random_interleaving", "Shuffle the repetitions of all cases",
               o.effort.interleave);
  flags.toggle("--benchmark_report_aggregates_only", "Statistics only, everywhere",
               switches.report_aggregates_only);
  flags.toggle("--benchmark_display_aggregates_only", "Statistics only, on standard output",
               switches.display_aggregates_only);
  flags.value("--benchmark_format", "console|json|csv", "Format of standard output",
              [&](Text t) { o.display.syntax = syntax(t); });
  flags.value("--benchmark_out", "FILE", "Also write the results there",
              [&](Text t) { o.out_path = t; });
  flags.value("--benchmark_out_format", "json|console|csv", "Format of that file",
              [&](Text t) { o.file.syntax = syntax(t); });
  flags.value("--benchmark_color", "auto|true|false", "Colour on the console",
              [&](Text t) { o.display.colour = t == "auto" ? terminal_has_colour() : truth(t); });
  flags.toggle("--benchmark_counters_tabular", "Show every number of a row on the console",
               o.display.all_fields);
  flags.value("--benchmark_time_unit", "ns|us|ms|s", "Unit of times", [&](Text t) {
    if (!t.empty()) position_in({"ns", "us", "ms", "s"}, t);
    o.display.time_unit = o.file.time_unit = t;
  });
  flags.value("--benchmark_context", "KEY=VALUE,...", "Extra context for the results",
              [&](Text t) { add_context(o, t); });
  flags.value("--benchmark_perf_counters", "LIST", "Host counters, if it was built with libpfm",
              [&](Text t) { o.effort.perf_counters = t; });
  flags.value("--v", "LEVEL", "Google Benchmark's logging; lists what --autotune timed",
              [&](Text t) { o.effort.verbosity = static_cast<int>(count_between(t, 0, 100)); });
}

// CLI11 wants the arguments reversed, and would take the one after "--flag=" as that flag's value.
std::vector<std::string> for_parser(const CLI::App& app,
                                    const std::vector<std::string>& arguments) {
  std::vector<std::string> words;
  for (std::size_t i = arguments.size(); i-- > 1;) {
    std::string word = arguments[i];
    if (word.starts_with("--") && word.find('=') == word.size() - 1) {
      word.pop_back();
      const auto* option = app.get_option_no_throw(word);
      if (option != nullptr && option->get_items_expected_max() > 0) words.emplace_back();
    }
    words.push_back(word);
  }
  return words;
}

}  // namespace

Switches read_flags(const std::vector<std::string>& arguments, bool may_colour, Options& options) {
  options.display.colour = may_colour && terminal_has_colour();
  std::vector<std::string> quoted;
  quoted.reserve(arguments.size());
  for (const auto& word : arguments) quoted.push_back(shell_word(word));
  options.command_line = join(quoted, " ");

  const std::string name = split(options.program, '/').back();
  CLI::App app("Measures OpenCL and CUDA devices, and checks every answer.", name);
  app.footer(examples);
  app.set_version_flag("--version", name + " " ASSAY_VERSION "\n");
  Flags flags(app);
  Switches switches;
  declare_own_flags(flags, options, switches);
  declare_google_flags(flags, options, switches);
  try {
    app.parse(for_parser(app, arguments));
  } catch (const CLI::CallForHelp&) {
    options.reply = app.help();
  } catch (const CLI::CallForVersion& version) {
    options.reply = version.what();
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; see {} --help", error.what(), name));
  }
  return switches;
}

}  // namespace assay
