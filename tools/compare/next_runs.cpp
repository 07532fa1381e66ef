#include "tools/compare/next_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "analysis/follow_up.hpp"
#include "analysis/support/user_files.hpp"
#include "analysis/verdicts/baseline.hpp"

namespace assay::compare {
namespace {

using CasesByRun = std::map<const Run*, std::vector<std::string>>;

// Adds a command that repeats each run for its cases, into `folder` or else beside the run.
bool add_repeats(const CasesByRun& runs, const std::string& folder,
                 std::vector<std::string>& commands) {
  constexpr std::size_t readable_filter = 10;  // cases
  for (const auto& [run, names] : runs) {
    const std::string line = fact(run->context, "assay_command_line");
    Words words = line.empty() ? Words{fact(run->context, "executable")} : words_of(line);
    if (words.front().empty() || !std::filesystem::is_regular_file(run->path)) return false;
    take_flag(words, "--benchmark_out");
    if (names.size() <= readable_filter) {
      const std::string mark = fmt::format("--benchmark_context={}=1", follow_up_key);
      take_flag(words, "--benchmark_filter");
      std::erase(words, mark);
      words.insert(words.end(), {"--benchmark_filter=" + filter_for(names), mark});
    }
    std::filesystem::path out = run->path;
    if (!folder.empty()) out = folder / out.filename();
    words.push_back("--benchmark_out=" +
                    free_path(out.replace_extension().string() + "-again", ".json"));
    commands.push_back(shell_line(words));
  }
  return true;
}

CasesByRun last_runs_with(const std::vector<std::string>& names, const Runs& runs) {
  std::set<std::string_view> left(names.begin(), names.end());
  CasesByRun found;
  for (auto run = runs.rbegin(); run != runs.rend() && !left.empty(); ++run) {
    for (const Result& row : run->cases) {
      if (left.erase(row.name) > 0) found[&*run].push_back(row.name);
    }
  }
  return found;
}

}  // namespace

std::vector<std::string> inconclusive_cases(const Diff& diff) {
  std::vector<std::string> names;
  for (const CaseChange& change : diff.cases) {
    if (change.verdict == Verdict::inconclusive && change.ratio && !change.accepted)
      names.push_back(change.name);
  }
  return names;
}

std::vector<std::string> next_runs(const Diff& diff, const GivenSide& a, const GivenSide& b,
                                   Words asked) {
  const std::vector<std::string> names = inconclusive_cases(diff);
  if (names.empty()) return {};
  std::vector<std::string> commands;
  for (const GivenSide* side : {&a, &b}) {
    if (side == &a && diff.a_runs >= runs_for_a_spread && diff.a_runs > diff.b_runs) continue;
    std::string folder;
    if (std::filesystem::is_regular_file(side->path)) {
      // A side of several runs is a folder.
      folder = free_path(std::filesystem::path(side->path).replace_extension().string() + "-runs");
      commands.push_back(shell_line({"mkdir", "--", folder}) + " && " +
                         shell_line({"cp", "--", side->path, folder}));
      std::ranges::replace(asked, side->path, folder);
    }
    if (!add_repeats(last_runs_with(names, *side->runs), folder, commands)) return {};
  }
  commands.push_back(shell_line(asked));
  return commands;
}

std::vector<std::string> next_runs(const History& history) {
  CasesByRun runs;
  for (const CaseHistory& one : history.cases) {
    if (one.lately != Lately::inconclusive) continue;
    std::vector<std::string>& names = runs[one.machine->sources[one.timed.back()->source].run];
    if (std::ranges::count(names, one.name) == 0) names.push_back(one.name);
  }
  std::vector<std::string> commands;
  return add_repeats(runs, "", commands) ? commands : std::vector<std::string>{};
}

}  // namespace assay::compare
