#include "tools/compare/commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "analysis/result_files.hpp"
#include "analysis/support/escape.hpp"
#include "analysis/support/output_file.hpp"
#include "analysis/support/user_files.hpp"
#include "analysis/support/wording.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "tools/compare/anonymise.hpp"
#include "tools/compare/documents.hpp"
#include "tools/compare/export.hpp"
#include "tools/compare/health_documents.hpp"
#include "tools/compare/next_runs.hpp"

namespace assay::compare {
namespace {

struct Inputs {
  Runs runs;
  Runs reference;
};

void select(const NameFilter& filter, Inputs& inputs) {
  if (filter.pattern().empty()) return;
  std::size_t left = 0;
  for (Runs* runs : {&inputs.runs, &inputs.reference}) {
    for (Run& run : *runs) {
      const auto is_left_out = [&](const Result& row) { return !filter.selects(row.name); };
      std::erase_if(run.cases, is_left_out);
      left += run.cases.size();
    }
  }
  if (left == 0) throw UsageError(fmt::format("--filter={} matches no case", filter.pattern()));
}

void protect_inputs(const Request& request, const Inputs& inputs) {
  std::vector<std::string> paths{request.diff.policy.path};
  for (const Runs* runs : {&inputs.runs, &inputs.reference})
    std::ranges::transform(*runs, std::back_inserter(paths), &Run::path);
  refuse_to_overwrite("--output", request.output, paths);
}

void note_incomplete_runs(const Runs& runs, Document& document) {
  for (const Run& run : runs) {
    if (const std::string note = shortcoming_of(run); !note.empty()) document.notes.push_back(note);
  }
}

void refuse_untimed(const Runs& runs) {
  const auto tells_something = [](const Run& run) {
    return run.is_timed() || std::ranges::count(run.cases, Outcome::failed, &Result::outcome) > 0;
  };
  if (std::ranges::none_of(runs, tells_something)) throw UsageError(shortcoming_of(runs.front()));
}

Document diff(const Request& request, const Inputs& inputs) {
  const Diff result = diff_runs(inputs.reference, inputs.runs, request.diff);
  Document document = describe_diff(result, inputs.reference, inputs.runs);
  document.next_commands = next_runs(result, {request.reference_paths.front(), &inputs.reference},
                                     {request.paths.front(), &inputs.runs}, request.typed);
  return document;
}

std::string command_to_go_on(const Request& request) {
  Words words = request.typed;
  for (const char* flag : {"--out", "--rounds", "--settle", "--build"}) take_flag(words, flag);
  std::erase(words, "--append");
  words.insert(words.end(),
               {"--out=" + request.ab.folder, "--append", "--rounds=1", "--settle=10m", "--"});
  return shell_line(words) + " " + shell_line(request.ab.command);
}

// Only a slowdown makes a commit bad. One that is broken in another way says nothing of speed.
void conclude_for_bisect(const Diff& diff, Document& document) {
  document.found = diff.breakdowns.empty() && diff.is_slower();
  document.is_undecided = !document.found && (diff.is_b_worse() || !diff.is_judged() ||
                                              !inconclusive_cases(diff).empty());
  document.conclusion += document.found          ? " This commit is bad."
                         : document.is_undecided ? " This commit is skipped."
                                                 : " This commit is good.";
}

Document ab(const Request& request, std::ostream& progress) {
  DiffOptions options = request.diff;
  options.rules_out_small = request.ab.bisect;
  auto [sides, crashes, first_look, settling_rounds] =
      run_sides(request.ab, request.filter, options, progress);
  options.first_look = first_look;
  Inputs inputs{.runs = std::move(sides[1]), .reference = std::move(sides[0])};
  Diff result;
  Document document;
  try {
    if (!inputs.runs.empty() && !inputs.reference.empty()) {
      select(request.filter, inputs);
      result = diff_runs(inputs.reference, inputs.runs, options);
      result.breakdowns.insert(result.breakdowns.begin(), crashes.begin(), crashes.end());
      document = describe_diff(result, inputs.reference, inputs.runs);
      describe_sides(request.ab, settling_rounds, inputs.reference, inputs.runs, document);
    }
  } catch (const UsageError& error) {
    // A crash is why there is nothing to compare, and an old commit may lack the cases.
    if (crashes.empty() && !request.ab.bisect) throw;
    if (crashes.empty()) crashes.emplace_back(error.what());
  }
  if (document.conclusion.empty()) document = describe_breakdown(crashes);
  if (request.ab.bisect) {
    conclude_for_bisect(result, document);
  } else if (!inconclusive_cases(result).empty()) {
    document.next_commands = {command_to_go_on(request)};
  }
  return document;
}

Document history(const Request& request, const Runs& runs) {
  const History result = trace_history(runs, request.history);
  if (!result.is_judged() && !result.is_worse()) {
    throw UsageError(fmt::format(
        "no case was timed in {} runs on one machine, so nothing was judged; {}", shortest_history,
        runs.size() < shortest_history
            ? "use diff for fewer runs"
            : "if the host's name changes from run to run, see --machine-key"));
  }
  Document document = describe_history(result, runs);
  document.next_commands = next_runs(result);
  return document;
}

Document backends(const Runs& runs) {
  refuse_untimed(runs);
  const std::vector<Platform> platforms = platforms_of(runs);
  const BackendComparison result = compare_backends(platforms);
  if (result.libraries.empty() && !result.any_failed &&
      std::ranges::none_of(result.pairs, &BackendPair::timed)) {
    throw UsageError(
        "nothing to compare: no case was timed on both back ends of a device, and no kernel beside "
        "its library row");
  }
  Document document = describe_backends(result);
  note_incomplete_runs(runs, document);
  return document;
}

Assessment assess_inputs(const Request& request, const Inputs& inputs) {
  return assess(inputs.runs, inputs.reference, request.expectations);
}

Document fleet(const Assessment& assessment) {
  const std::vector<DeviceRecord>& devices = assessment.records.devices;
  const std::vector<DeviceRecord>& known_good = assessment.known_good.devices;
  if (!devices.empty() && !known_good.empty() && !assessment.has_known_good_device) {
    throw UsageError(fmt::format(
        "--expect is of {}, and the fleet has {}; it needs the same model, units and memory",
        known_good.front().name(), devices.front().name()));
  }
  return describe_fleet(assessment);
}

Document portability(const Request& request, const Runs& runs,
                     Document (*describe)(const Portability&)) {
  refuse_untimed(runs);
  const std::vector<Platform> platforms = platforms_of(runs);
  const Portability result = assess_portability(platforms, request.portability);
  if (result.kernels.empty()) {
    throw UsageError(
        "no selected case belongs on a roofline; run assay's algorithms or applications, such as "
        "gemm or hotspot3d, with stream and flops");
  }
  Document document = describe(result);
  note_incomplete_runs(runs, document);
  return document;
}

std::vector<std::string> export_runs(const Request& request, const Inputs& inputs,
                                     std::ostream& out) {
  const Runs& runs = inputs.runs;
  if (is_one_of(request.export_to, {"prometheus", "junit"})) {
    const Assessment assessment = assess_inputs(request, inputs);
    request.export_to == "junit" ? export_junit(assessment, out)
                                 : export_prometheus(assessment, out);
    return {};
  }
  if (!inputs.reference.empty() || request.expectations.devices > 0)
    throw UsageError("--expect and --expect-devices go only with --to=prometheus and --to=junit");
  if (request.export_to == "gbench") return export_gbench(runs, out);
  if (request.export_to == "github") return export_github(runs, out);
  if (request.export_to == "conbench") return export_conbench(runs, out);
  if (request.export_to == "assay") return export_assay(runs, out);
  if (request.export_to == "csv") return export_csv(runs, out);
  const Document table = portability(request, runs, p3_table);
  if (table.tables.front().rows.empty())
    throw UsageError("no workload's portability is known. " + table.notes.front());
  print(table, Format::csv, true, out);
  return table.notes;
}

Inputs read_inputs(const Request& request) {
  if (request.command == "report" && request.paths.size() == 1 && request.reference_paths.empty() &&
      holds_two_sides(request.paths[0])) {
    return {read_runs({request.paths[0] + "/b"}), read_runs({request.paths[0] + "/a"})};
  }
  return {read_runs(request.paths), read_runs(request.reference_paths)};
}

Document answer(const Request& request, const Inputs& inputs, std::ostream& err) {
  if (request.command == "diff") return diff(request, inputs);
  if (request.command == "ab") return ab(request, err);
  if (request.command == "history") return history(request, inputs.runs);
  if (request.command == "backends") return backends(inputs.runs);
  if (request.command == "health") return describe_health(assess_inputs(request, inputs));
  if (request.command == "fleet") return fleet(assess_inputs(request, inputs));
  if (request.command == "fields") return describe_fields();
  return portability(request, inputs.runs, describe_portability);
}

}  // namespace

int carry_out(const Request& request, std::ostream& out, std::ostream& err) {
  Inputs inputs = read_inputs(request);
  protect_inputs(request, inputs);
  if (!request.history.order_by.empty()) {
    sort_by_key(inputs.runs, request.history.order_by);
  } else if (request.command == "history") {
    sort_by_date(inputs.runs);
  }
  const bool needs_ceilings = request.command == "portability" || request.export_to == "p3";
  if (!needs_ceilings && request.command != "ab") select(request.filter, inputs);
  if (request.anonymise) {
    const std::string dropped =
        anonymise({&inputs.runs, &inputs.reference},
                  {request.command == "report" ? Identities::numbered : Identities::dropped,
                   request.kept_keys, request.history.machine_key.value_or("")});
    if (!dropped.empty())
      err << "Left out of the context, unless --keep-context names them: " << terminal_text(dropped)
          << '\n';
  }

  int status = exit_nothing_found;
  const auto write = [&](std::ostream& to) {
    std::vector<std::string> remarks;
    if (request.command == "export") {
      remarks = export_runs(request, inputs, to);
    } else if (request.command == "report") {
      write_report(request, std::move(inputs.runs), inputs.reference, to);
    } else {
      const Document document = answer(request, inputs, err);
      print(document, request.format, request.all_rows, to);
      const bool is_bare = request.format >= Format::csv;
      if (is_bare) remarks = document.notes;
      if (is_bare || !request.output.empty()) remarks.push_back(document.conclusion);
      if (is_bare) std::ranges::copy(document.next_commands, std::back_inserter(remarks));
      if (document.found) status = exit_found;
      if (document.is_undecided) status = request.ab.bisect ? exit_skip_commit : exit_undecided;
    }
    for (const std::string& remark : remarks) err << terminal_text(remark) << '\n';
  };
  if (request.output.empty()) {
    write(out);
    if (!out.flush()) throw UsageError("cannot write to standard output");
  } else {
    OutputFile(request.output).replace(write);
  }
  return status;
}

}  // namespace assay::compare
