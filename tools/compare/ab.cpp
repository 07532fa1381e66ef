#include "tools/compare/ab.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <functional>

#include "analysis/result_files.hpp"
#include "analysis/support/escape.hpp"
#include "analysis/support/user_files.hpp"
#include "analysis/support/wording.hpp"
#include "analysis/verdicts/baseline.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "tools/compare/ab_folder.hpp"
#include "tools/compare/bounded_run.hpp"
#include "tools/compare/command_words.hpp"
#include "tools/compare/side_settings.hpp"

namespace assay::compare {
namespace {

namespace fs = std::filesystem;

constexpr std::array<const char*, 2> side_names{"A", "B"};

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

ProcessPlan logged(Words command, const std::string& log) {
  return {.command = std::move(command),
          .files = {{STDOUT_FILENO, log}},
          .copies = {{STDERR_FILENO, STDOUT_FILENO}}};
}

std::string evidence_in(const std::string& log) {
  std::ifstream file(log);
  std::string last;
  for (std::string line; std::getline(file, line);) {
    if (!trimmed(line).empty()) last = trimmed(line).substr(0, 300);
  }
  return join_nonempty({"see " + log, last}, ", which ends: ");
}

std::array<Words, 2> commands_of(const AbPlan& plan) {
  std::array<Words, 2> commands{plan.command, plan.command};
  for (const int side : {0, 1}) {
    Words& words = commands[side];
    if (!plan.sides[side].program.empty()) words[0] = plan.sides[side].program;
    std::ranges::copy(plan.sides[side].arguments, std::back_inserter(words));
    if (take_flag(words, "--benchmark_out"))
      throw UsageError("leave --benchmark_out out of the command: ab gives each run its own file");
  }
  // In one folder, B's files would take the place of A's.
  for (const std::string flag : {"--keep-code", "--reproducer"}) {
    std::array<Words, 2> parted = commands;
    const std::optional<std::string> folder = take_flag(parted[0], flag);
    if (!folder || folder != take_flag(parted[1], flag)) continue;
    for (const int side : {0, 1})
      parted[side].push_back(
          fmt::format("{}={}", flag, (fs::path(*folder) / (side == 0 ? "a" : "b")).string()));
    commands = parted;
  }
  return commands;
}

class Alternation {
 public:
  Alternation(const AbPlan& plan, std::ostream& progress)
      : plan_(plan), progress_(progress), commands_(commands_of(plan)) {
    EarlierRounds earlier = open_folder(plan);
    round_ = earlier.last;
    results_.runs = std::move(earlier.runs);
  }

  bool build() {
    if (plan_.build.empty()) return true;
    const std::string log = free_path((fs::path(plan_.folder) / "build").string(), ".log");
    progress_ << fmt::format("Building, into {}\n", terminal_text(log)) << std::flush;
    const BoundedEnd end = runner_.run(logged({"sh", "-c", plan_.build}, log), std::nullopt);
    stop_if_interrupted();
    if (end.status == 0 && end.signal == 0) return true;
    results_.crashes.push_back(
        fmt::format("The build {}; {}", end.description(), evidence_in(log)));
    return false;
  }

  // A side that an earlier interruption left ahead sits out until the other has caught up.
  bool run_planned_rounds() {
    const auto& [a, b] = results_.runs;
    const std::array<int, 2> lead{static_cast<int>(a.size()) - static_cast<int>(b.size()),
                                  static_cast<int>(b.size()) - static_cast<int>(a.size())};
    last_round_ = round_ + plan_.rounds;
    for (int i = 0; i < plan_.rounds; ++i) {
      for (const int side : start_round()) {
        if (i >= lead[side] && !run_once(side, "")) return false;
      }
    }
    return true;
  }

  // Looks again only when the runs have doubled: every look is another chance of a false alarm.
  void settle(const NameFilter& filter, DiffOptions options, double budget) {
    const auto start = std::chrono::steady_clock::now();
    const auto has_time = [&] { return seconds_since(start) < budget; };
    for (std::size_t runs = 0; has_time(); runs *= 2) {
      Diff diff;
      try {
        diff = judge_so_far(filter, options);
      } catch (const UsageError&) {
        return;  // the last comparison says why
      }
      if (runs == 0) runs = results_.first_look = options.first_look = diff.a_runs;
      std::vector<std::string> undecided;
      for (const CaseChange& change : diff.cases) {
        // Fewer than three runs are judged by a rule of thumb, which settles nothing.
        const bool is_weak = change.a_times.size() < runs_for_a_spread;
        if (change.ratio && !change.accepted &&
            (change.verdict == Verdict::inconclusive || is_weak))
          undecided.push_back(change.name);
      }
      const bool is_answered = plan_.bisect && diff.a_runs >= runs_for_a_spread && diff.is_slower();
      if (undecided.empty() || !diff.breakdowns.empty() || is_answered) return;
      progress_ << fmt::format("Going on with {}\n", count_of(undecided.size(), "undecided case"));
      last_round_ = round_ + static_cast<int>(runs);
      while (round_ < last_round_ && has_time()) {
        if (!run_narrowed_round(filter_for(undecided))) return;
      }
    }
  }

  AbResults& results() { return results_; }

 private:
  // A B, B A, A B...: a steady drift then weighs on both sides alike.
  std::array<int, 2> start_round() {
    ++round_;
    return {1 - round_ % 2, round_ % 2};
  }

  Diff judge_so_far(const NameFilter& filter, const DiffOptions& options) const {
    std::array<Runs, 2> sides = results_.runs;
    for (Runs& runs : sides) {
      for (Run& run : runs)
        std::erase_if(run.cases, [&](const Result& row) { return !filter.selects(row.name); });
    }
    return diff_runs(sides[0], sides[1], options);
  }

  bool run_narrowed_round(const std::string& filter) {
    const auto [first, second] = start_round();
    // Half of such a round would make the settled cases look missing from that side.
    const auto set_aside = [&, side = first] {
      const std::string stem = stem_of_run(plan_, side, round_);
      std::error_code ignored;
      if (fs::exists(stem_of_run(plan_, 1 - side, round_) + ".json")) return;
      fs::rename(stem + ".json", stem + ".partial", ignored);
      std::erase_if(results_.runs[side],
                    [&](const Run& run) { return run.path == stem + ".json"; });
    };
    bool whole = false;
    try {
      whole = run_once(first, filter) && run_once(second, filter);
    } catch (const UsageError&) {
      set_aside();
      throw;
    }
    if (whole) ++results_.settling_rounds;
    if (!whole) set_aside();
    return whole;
  }

  ProcessPlan process_for(int side, const std::string& filter, const std::string& file,
                          const std::string& log) const {
    ProcessPlan process = logged(commands_[side], log);
    process.command.insert(process.command.end(),
                           {"--benchmark_out=" + file, "--benchmark_out_format=json"});
    for (const auto& [name, value] : plan_.sides[side].environment)
      process.environment.push_back(fmt::format("{}={}", name, value));
    // The variable reaches a program behind a wrapper script that drops its arguments.
    process.environment.push_back("BENCHMARK_OUT=" + file);
    if (!filter.empty()) {
      std::erase_if(process.command, is_filter_flag);
      process.command.push_back("--benchmark_filter=" + filter);
      process.environment.push_back("BENCHMARK_FILTER=" + filter);
    }
    return process;
  }

  bool run_once(int side, const std::string& filter) {
    const std::string stem = stem_of_run(plan_, side, round_);
    const std::string file = fs::absolute(stem + ".json").string();
    const std::string log = stem + ".log";
    std::error_code ignored;
    fs::remove(log, ignored);
    BoundedEnd end;
    try {
      end = runner_.run(process_for(side, filter, file, log), plan_.run_seconds);
    } catch (const UsageError& error) {
      if (!plan_.bisect) throw;
      results_.crashes.push_back(fmt::format("Side {}: {}", side_names[side], error.what()));
      return false;
    }
    if (BoundedRunner::is_interrupted()) fs::rename(file, stem + ".partial", ignored);
    stop_if_interrupted();
    ++runs_done_;
    show_progress(side, end, filter.empty());
    const std::string ending =
        fmt::format("Side {} {} in round {}", side_names[side], how_it_ended(end), round_);
    const std::string evidence = evidence_in(log);
    try {
      Runs runs = read_runs({stem + ".json"});
      if (!explains(runs, end)) results_.crashes.push_back(ending + "; " + evidence);
      for (Run& one : runs) results_.runs[side].push_back(std::move(one));
      return !end.timed_out;
    } catch (const UsageError& error) {
      fs::rename(file, stem + ".partial", ignored);  // so that diff can still read the folder
      const std::string message =
          fmt::format("{} and left no result ({}); {}", ending, error.what(), evidence);
      if (runs_done_ == 1 && !plan_.bisect && end.signal == 0 && !end.timed_out)
        throw UsageError(message);
      results_.crashes.push_back(message);
      return false;
    }
  }

  void stop_if_interrupted() const {
    if (BoundedRunner::is_interrupted())
      throw UsageError(fmt::format("interrupted; the finished runs are in {}", plan_.folder));
  }

  // Status 1 with a failed case is an orderly end, and the comparison reports the case.
  static bool explains(const Runs& runs, const BoundedEnd& end) {
    if (end.signal != 0 || end.timed_out) return false;
    const auto failed = [](const Result& result) { return result.outcome == Outcome::failed; };
    return end.status == 0 || (end.status == 1 && std::ranges::any_of(runs.front().cases, failed));
  }

  std::string how_it_ended(const BoundedEnd& end) const {
    if (end.timed_out)
      return fmt::format("was stopped at its time limit of {:g} s", plan_.run_seconds.value_or(0));
    return end.description();
  }

  void show_progress(int side, const BoundedEnd& end, bool is_planned) {
    const double spent = seconds_since(start_);
    const bool is_done = end.status == 0 && end.signal == 0 && !end.timed_out;
    progress_ << fmt::format("Round {} of {}, side {}: {} at {:.0f} s", round_, last_round_,
                             side_names[side], is_done ? "done" : how_it_ended(end), spent);
    if (const int runs_left = 2 * plan_.rounds - runs_done_; is_planned && runs_left >= 0) {
      progress_ << fmt::format(", about {:.0f} s left", spent / runs_done_ * runs_left);
    }
    progress_ << '\n' << std::flush;
  }

  const AbPlan& plan_;
  std::ostream& progress_;
  std::array<std::vector<std::string>, 2> commands_;
  BoundedRunner runner_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  int round_ = 0;
  int last_round_ = 0;
  int runs_done_ = 0;
  AbResults results_;
};

bool selects_a_driver(const Assignment& one) {
  return is_one_of(one.name, {"LD_LIBRARY_PATH", "LD_PRELOAD", "OCL_ICD_VENDORS",
                              "OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH"});
}

std::vector<Assignment> driver_selection(AbSide side) {
  std::erase_if(side.environment, std::not_fn(selects_a_driver));
  return side.environment;
}

}  // namespace

std::string AbSide::description() const {
  std::string text;
  for (const auto& [name, value] : environment)
    append(text, " ", fmt::format("{}={}", name, value));
  return join_nonempty({text, program, join(arguments, " ")}, " ");
}

AbResults run_sides(AbPlan plan, const NameFilter& filter, const DiffOptions& options,
                    std::ostream& progress) {
  if (plan.command.empty()) {
    throw UsageError("ab needs a command after --, as in: ab --b='VAR=x' -- assay --size=small");
  }
  if (plan.bisect) {
    constexpr double usual_settle_seconds = 300;
    plan.folder = free_path((fs::path(plan.folder) / "step").string());
    plan.settle_seconds = plan.settle_seconds.value_or(usual_settle_seconds);
  }
  Alternation alternation(plan, progress);
  if (!alternation.build()) return std::move(alternation.results());
  progress << fmt::format("Running {} of both sides into {}\n", count_of(plan.rounds, "round"),
                          terminal_text(plan.folder))
           << std::flush;
  if (alternation.run_planned_rounds() && alternation.results().crashes.empty() &&
      plan.settle_seconds) {
    alternation.settle(filter, options, *plan.settle_seconds);
  }
  return std::move(alternation.results());
}

void describe_sides(const AbPlan& plan, int settling_rounds, const Runs& a, const Runs& b,
                    Document& document) {
  for (std::size_t side = 0; side < 2; ++side)
    append(document.opening[side], "; with ", plan.sides[side].description());
  if (settling_rounds > 0) {
    document.notes.push_back(fmt::format("{} ran only the cases that were undecided.",
                                         count_of(settling_rounds, "further round")));
  }
  const auto& [a_side, b_side] = plan.sides;
  if (a_side.environment == b_side.environment || !have_same_libraries({"A", a}, {"B", b})) return;
  document.notes.emplace_back(
      "The sides' environments differ, but both loaded the same driver libraries.");
  if (driver_selection(a_side) != driver_selection(b_side)) {
    document.conclusion += " No second driver was loaded: this compares one with itself.";
  }
}

}  // namespace assay::compare
