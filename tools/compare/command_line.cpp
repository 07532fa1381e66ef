#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <iostream>
#include <mutex>

#include "analysis/support/escape.hpp"
#include "analysis/support/name_filter.hpp"
#include "analysis/support/output_file.hpp"
#include "base/errors.hpp"
#include "tools/compare/command_words.hpp"
#include "tools/compare/commands.hpp"
#include "tools/compare/flag_kinds.hpp"
#include "tools/compare/host_list.hpp"
#include "tools/compare/policy_file.hpp"

namespace assay::compare {
namespace {

constexpr const char* overview =
    R"(A PATH is a result file, a folder of them, or - for standard input. Each file is one process's run.

Examples:
  assay-compare diff before/ after/
  assay-compare ab --b='OCL_ICD_VENDORS=/opt/new/vendors' --out=runs -- assay
  assay-compare history nightly/
  assay-compare backends run.json
  assay-compare health run.json
  assay-compare fleet cluster.json --expect-devices=512
  assay-compare portability gpu.json cpu.json
  assay-compare report gpu.json cpu.json -o report.html
  assay-compare export --to=csv runs/a runs/b -o all.csv

Exit status: 0 nothing found; 1 something slower, failed or missing; 2 bad usage or unusable input;
3 nothing could be judged (diff, ab, health). ab --bisect exits as git bisect run needs.
Run assay-compare COMMAND --help for its flags.)";

std::string dated_folder() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  std::array<char, 32> name{};
  return {name.data(),
          std::strftime(name.data(), name.size(), "ab-%Y%m%d-%H%M%S", localtime_r(&now, &local))};
}

// Each flag writes straight into the request.
class CommandLine {
 public:
  explicit CommandLine(const std::string& program) : request_{.typed = {program}} {
    app_.set_version_flag("--version", "assay-compare " ASSAY_VERSION);
    app_.require_subcommand(0, 1);
    add_diff();
    add_ab();
    add_history();
    add_backends();
    add_health();
    add_fleet();
    add_portability();
    add_report();
    add_export();
    add_format(*app_.add_subcommand("fields", "What a result file may say of a device"));
    app_.footer(overview);
  }

  int run(const Words& arguments) {
    try {
      parse(arguments);
    } catch (const CLI::Success& done) {
      return app_.exit(done);
    } catch (const CLI::ParseError& error) {
      throw UsageError(fmt::format("{}; see assay-compare --help", error.what()));
    }
    if (app_.get_subcommands().empty()) {
      std::cerr << app_.help();
      return exit_unusable;
    }
    request_.command = app_.get_subcommands().front()->get_name();
    if (request_.ab.folder.empty()) request_.ab.folder = dated_folder();
    return carry_out(request_, std::cout, std::cerr);
  }

 private:
  void parse(const Words& arguments) {
    const bool runs_a_command = !arguments.empty() && arguments.front() == "ab";
    const auto end = runs_a_command ? std::ranges::find(arguments, "--") : arguments.end();
    if (end != arguments.end()) request_.ab.command.assign(end + 1, arguments.end());
    request_.typed.insert(request_.typed.end(), arguments.begin(), end);
    Words words;
    for (auto word = arguments.begin(); word != end; ++word) {
      // CLI11 would give "--a=" the next word as its value.
      const bool empty_value = word->starts_with("--") && word->find('=') == word->size() - 1;
      words.push_back(empty_value ? word->substr(0, word->size() - 1) : *word);
      if (empty_value) words.emplace_back();
    }
    std::ranges::reverse(words);
    app_.parse(words);
  }

  CLI::App& add_command(const std::string& name, const std::string& question,
                        const std::string& examples) {
    CLI::App& command = *app_.add_subcommand(name, question);
    command.footer("Examples:\n" + examples);
    command.add_option("-o,--output", request_.output, "Write here, not to standard output")
        ->type_name("FILE");
    add_value(command, "--filter", "REGEX",
              "Only the cases that match; a leading - leaves them out",
              [this](const std::string& text) {
                request_.portability.filter = request_.filter = NameFilter(text);
              });
    return command;
  }

  void add_paths(CLI::App& command) {
    command.add_option("PATH", request_.paths, "Result files or folders")
        ->required()
        ->type_name("");
  }

  void add_format(CLI::App& command, const char* own = nullptr) {
    static const Words formats{"table", "markdown", "json",
                               "csv",   "hosts",    "junit"};  // as in Format
    Words choices(formats.begin(), formats.begin() + static_cast<int>(Format::csv) + 1);
    if (own != nullptr) choices.emplace_back(own);
    add_value(command, "--format", "FORMAT", "Default: table", [this](const std::string& name) {
      request_.format = static_cast<Format>(std::ranges::find(formats, name) - formats.begin());
    })->check(CLI::IsMember(choices));
    command.add_flag("--all", request_.all_rows, "Also list the rows that need no attention");
  }

  void add_threshold(CLI::App& command, const std::string& defaults) {
    add_value(command, "--threshold", "SHARE",
              "Smallest change that counts, as 5% or 0.05. Default: " + defaults,
              [this](const std::string& text) {
                request_.diff.threshold = request_.expectations.threshold =
                    request_.history.threshold = parse_threshold(text);
              });
    command.add_flag_callback(
        "--allow-missing",
        [this] { request_.diff.allow_missing = request_.expectations.allow_missing = true; },
        "Cases that were not run are no finding");
  }

  CLI::Option* add_policy(CLI::App& command) {
    return add_value(command, "--policy", "FILE",
                     "Thresholds by case, and regressions that were accepted",
                     [this](const std::string& path) {
                       request_.diff.policy = request_.history.policy = read_policy(path);
                     });
  }

  void add_verdict_flags(CLI::App& command) {
    add_format(command, "junit");
    add_policy(command);
    add_threshold(command, "2% to 10%, by the runs and machines");
    command.add_flag("--strict", request_.diff.strict,
                     "Also exit 1 for inconclusive cases and for failures that A has too");
  }

  void add_ceilings(CLI::App& command) {
    const auto add = [&](const std::string& flag, const std::string& kind,
                         const std::string& what) {
      add_value(command, flag, "[DEVICE=]RATE",
                what + " ceiling in place of the measured one, as 3.35T",
                [this, kind](const std::string& text) {
                  request_.portability.given[kind].push_back(parse_ceiling(text));
                })
          ->take_all();
    };
    add("--bandwidth", "bytes", "Bytes/s");
    for (const Limit unit : arithmetic_units) {
      const std::string name(name_of(unit));
      std::string flag = "--flops-" + name;
      std::ranges::replace(flag, '_', '-');
      add(flag, name, "The " + name);
    }
  }

  CLI::Option* add_anonymise(CLI::App& command) {
    CLI::Option* const flag =
        command.add_flag("--anonymise,--anonymize", request_.anonymise,
                         "Drop host names, paths, UUIDs, PCI addresses and custom context");
    command.add_option("--keep-context", request_.kept_keys, "Keys of the context to keep even so")
        ->type_name("KEY,...")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->needs(flag);
    return flag;
  }

  void add_diff() {
    CLI::App& command =
        add_command("diff", "Did B get slower than A, or break?",
                    "  assay-compare diff before/ after/ --format=markdown\n"
                    "  assay-compare diff known-good.json mine.json --filter=gemm --allow-missing");
    add_list(command, "A", "", "The reference: a result file or a folder", request_.reference_paths)
        ->required();
    add_list(command, "B", "", "What is judged", request_.paths)->required();
    add_verdict_flags(command);
  }

  void add_ab() {
    CLI::App& command =
        add_command("ab", "Run two sides of the command after -- in alternation, then diff them",
                    "  assay-compare ab --a='VAR=x' --b='VAR=y' --out=runs -- assay --size=small\n"
                    "  assay-compare ab --b-program=new/bin/assay --rounds=9 -- old/bin/assay");
    for (const std::string name : {"a", "b"}) {
      AbSide& side = request_.ab.sides[name == "a" ? 0 : 1];
      add_value(command, "--" + name, "VAR=VALUE", "Environment of this side; may be repeated",
                [&side](const std::string& text) {
                  for (Assignment& one : parse_assignments(text))
                    side.environment.push_back(std::move(one));
                })
          ->take_all();
      add_list(command, "--" + name + "-arg", "ARGUMENT",
               "One more argument for this side; may be repeated", side.arguments)
          ->take_all();
      command
          .add_option("--" + name + "-program", side.program,
                      "In place of the command's first word")
          ->type_name("FILE");
    }
    add_count(command, "--rounds", "Runs of each side. Default: 5",
              [this](int count) { request_.ab.rounds = count; });
    CLI::Option* const out = command.add_option(
        "--out", request_.ab.folder, "Keeps every run and its log. Default: ab-DATE-TIME");
    command.add_flag("--append", request_.ab.append, "Add the rounds to those in that folder")
        ->needs(out->type_name("DIR"));
    command
        .add_flag("--bisect", request_.ab.bisect,
                  "For git bisect run: exit 1 if slower, 0 if not, 125 if it cannot be told")
        ->excludes("--append");
    command.add_option("--build", request_.ab.build, "A shell command to run before the rounds")
        ->type_name("COMMAND");
    add_duration(command, "--settle", "Then go on with the inconclusive cases, for this long",
                 request_.ab.settle_seconds);
    add_duration(command, "--timeout", "Stop a run that takes longer, with all that it started",
                 request_.ab.run_seconds);
    add_verdict_flags(command);
  }

  void add_series_keys(CLI::App& command) {
    command
        .add_option("--order-by", request_.history.order_by,
                    "The context key that orders a history's runs: a date, number or version. "
                    "Default: date")
        ->type_name("KEY");
    add_value(command, "--machine-key", "KEY",
              "The context key that names a history's machine; empty for one. Default: host_name",
              [this](const std::string& key) { request_.history.machine_key = key; });
  }

  void add_history() {
    CLI::App& command = add_command(
        "history", "On which run did a case change, by how much, and what else changed then?",
        "  assay-compare history nightly/\n"
        "  assay-compare history nightly/ --filter=gemm --threshold=3% --format=json");
    add_paths(command);
    add_format(command);
    add_value(
        command, "--threshold", "SHARE", "Smallest change that counts, as 5% or 0.05. Default: 1%",
        [this](const std::string& text) { request_.history.threshold = parse_threshold(text); });
    add_series_keys(command);
    add_policy(command);
  }

  void add_backends() {
    CLI::App& command =
        add_command("backends", "CUDA against OpenCL, and each kernel against its library row",
                    "  assay-compare backends run.json\n"
                    "  assay-compare backends cuda.json opencl.json --filter=aqua");
    add_paths(command);
    add_format(command);
  }

  void add_fleet() {
    CLI::App& command =
        add_command("fleet", "Which device or link in this cluster is slow, faulty or absent?",
                    "  assay-compare fleet cluster.json --expect-devices=512\n"
                    "  assay-compare fleet nodes/ --expect=known-good.json\n"
                    "  assay-compare fleet cluster.json --expect-hosts=@hostfile --format=hosts");
    add_paths(command);
    add_format(command, "hosts");
    add_threshold(command, "7.5% for memory and the arithmetic units, and 10% for other cases");
    add_expectations(command);
  }

  void add_health() {
    CLI::App& command =
        add_command("health", "Is each device healthy? The verdict of assay --health, on any run",
                    "  assay-compare health run.json\n"
                    "  assay-compare health nodes/ --expect=known-good.json --format=json");
    add_paths(command);
    add_format(command);
    add_threshold(command, "as for fleet");
    add_expectations(command);
  }

  void add_expectations(CLI::App& command) {
    add_list(command, "--expect", "PATH", "Hold every device against this known-good result",
             request_.reference_paths)
        ->take_all();
    add_count(command, "--expect-devices", "How many devices there should be",
              [this](int count) { request_.expectations.devices = count; });
    add_value(command, "--expect-model", "NAME", "The model that each device must be",
              [this](const std::string& text) { request_.expectations.model = text; });
    command.add_flag("--strict", request_.expectations.is_strict, "Count a warning as unhealthy");
    add_value(command, "--expect-hosts", "LIST|@FILE",
              "The hosts there should be, as a,b or n[01-16]",
              [this](const std::string& text) {
                for (std::string& host : parse_hosts(text))
                  request_.expectations.hosts.push_back(std::move(host));
              })
        ->take_all();
  }

  void add_portability() {
    CLI::App& command = add_command(
        "portability", "Roofline efficiency on each device, and portability across them",
        "  assay-compare portability gpu.json cpu.json --filter=^opencl/\n"
        "  assay-compare portability gpu.json --bandwidth=H100=3.35T");
    add_paths(command);
    add_format(command);
    add_ceilings(command);
    add_value(command, "--efficiency", "KIND",
              "Against the roofline (default), or the best row on the device",
              [this](const std::string& kind) {
                request_.portability.application_efficiency = kind == "application";
              })
        ->check(CLI::IsMember(Words{"roofline", "application"}));
  }

  void add_report() {
    CLI::App& command =
        add_command("report", "All of it as one HTML page with plots",
                    "  assay-compare report gpu.json cpu.json -o report.html\n"
                    "  assay-compare report --baseline=before/ after/ -o report.html");
    add_paths(command);
    command.get_option("--output")->required()->description("The page to write");
    add_list(command, "--baseline", "PATH",
             "Show the changes from these runs; a folder from ab needs no flag",
             request_.reference_paths)
        ->take_all();
    add_threshold(command, "as for diff, fleet and history");
    add_series_keys(command);
    add_policy(command)->excludes(add_anonymise(command));  // its reasons are free text
    add_ceilings(command);
  }

  void add_export() {
    CLI::App& command =
        add_command("export", "A file that a dashboard or notebook takes as it is",
                    "  assay-compare export --to=github runs/b -o dashboard.json\n"
                    "  assay-compare export --to=assay --anonymise runs/ -o reference.json");
    add_paths(command);
    command.add_option("--to", request_.export_to, "The form to write")
        ->required()
        ->type_name("FORM")
        ->check(CLI::IsMember(
            Words{"gbench", "github", "conbench", "csv", "p3", "assay", "prometheus", "junit"}));
    add_expectations(command);
    add_anonymise(command);
    add_ceilings(command);
  }

  CLI::App app_{"Verdicts, tables and plots from assay's and other Google Benchmark result files.",
                "assay-compare"};
  Request request_;
};

// std::bad_alloc cannot be relied on to arrive: the JSON library's destructors allocate, and
// streams swallow it. So any thread that is refused memory ends the program at once.
void exit_when_out_of_memory() {
  std::set_new_handler([] {
    static std::mutex only_one_thread;
    only_one_thread.lock();
    OutputFile::remove_draft();
    std::fputs("assay-compare: out of memory; give it fewer or smaller files, or more memory\n",
               stderr);
    std::_Exit(exit_unusable);
  });
}

}  // namespace

int run_command_line(int argc, char** argv) {
  exit_when_out_of_memory();
  const Words arguments(argv + 1, argv + argc);
  try {
    return CommandLine(argv[0]).run(arguments);
  } catch (const std::exception& error) {
    std::cerr << "assay-compare: " << terminal_text(error.what()) << '\n';
    const bool bisects =
        std::count(arguments.begin(), std::ranges::find(arguments, "--"), "--bisect") > 0;
    return bisects ? exit_stop_bisection : exit_unusable;
  }
}

}  // namespace assay::compare
