#include "analysis/verdicts/case_evidence.hpp"

#include <numeric>
#include <set>
#include <unordered_map>

namespace assay {
namespace {

// For each run, one run of its program. Runs that share a case are of one program.
std::vector<std::size_t> programs_of(const Runs& runs) {
  std::vector<std::size_t> program(runs.size());
  std::iota(program.begin(), program.end(), 0);
  const auto root = [&](std::size_t run) {
    while (program[run] != run) run = program[run] = program[program[run]];
    return run;
  };
  std::unordered_map<std::string_view, std::size_t> first_run;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const Result& row : runs[run].cases) {
      const std::size_t other = root(first_run.try_emplace(row.name, run).first->second);
      program[root(run)] = other;
    }
  }
  for (std::size_t run = 0; run < runs.size(); ++run) program[run] = root(run);
  return program;
}

// Returns whether every program has a run that reached its end.
bool gather_side(const Runs& runs, Evidence Sides::*side, OrderedGroups<Sides>& cases) {
  const std::vector<std::size_t> program = programs_of(runs);
  std::map<std::size_t, std::size_t> runs_of_program;
  for (std::size_t run = 0; run < runs.size(); ++run)
    runs_of_program[program[run]] += is_follow_up(runs[run]) ? 0 : 1;
  std::set<std::size_t> finished;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (runs[run].why_incomplete().empty()) finished.insert(program[run]);
    const std::size_t due = runs_of_program[program[run]];
    const bool is_timed = runs[run].is_timed();
    for (const Result& row : runs[run].cases) {
      Evidence& evidence = cases[row.name].*side;
      if (evidence.runs() == 0) evidence.due = due;
      if (is_follow_up(runs[run])) ++evidence.due;
      auto& passed = is_timed ? evidence.measured : evidence.checked;
      auto& rows = row.measured()                   ? passed
                   : row.outcome == Outcome::failed ? evidence.failed
                                                    : evidence.skipped;
      rows.push_back(&row);
    }
  }
  return finished.size() == runs_of_program.size();
}

}  // namespace

std::vector<double> Evidence::times() const {
  std::vector<double> times;
  times.reserve(measured.size());
  for (const Result* row : measured) times.push_back(row->time_ns);
  return times;
}

CaseEvidence::CaseEvidence(const Runs& a, const Runs& b) {
  a_cut_short = !gather_side(a, &Sides::a, cases);
  gather_side(b, &Sides::b, cases);
}

}  // namespace assay
