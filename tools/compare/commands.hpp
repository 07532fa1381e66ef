// command_line.cpp turns the flags into a Request, and commands.cpp carries it out.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "analysis/health/finding.hpp"
#include "analysis/support/name_filter.hpp"
#include "analysis/verdicts/diff.hpp"
#include "analysis/verdicts/history.hpp"
#include "analysis/verdicts/portability.hpp"
#include "tools/compare/ab.hpp"
#include "tools/compare/document.hpp"

namespace assay::compare {

inline constexpr int exit_nothing_found = 0;
inline constexpr int exit_found = 1;
inline constexpr int exit_unusable = 2;
inline constexpr int exit_undecided = 3;
// To git bisect run, every other status from 1 to 127 means a bad commit.
inline constexpr int exit_skip_commit = 125;
inline constexpr int exit_stop_bisection = 128;

struct Request {
  std::string command;
  std::vector<std::string> typed;  // the program and its arguments, up to ab's --
  std::vector<std::string> paths;
  std::vector<std::string> reference_paths;  // diff's A, report's --baseline, fleet's --expect
  std::string output;                        // empty for standard output
  std::string export_to;
  Format format = Format::table;
  bool all_rows = false;
  bool anonymise = false;
  std::vector<std::string> kept_keys;
  NameFilter filter;
  DiffOptions diff;
  Expectations expectations;
  HistoryOptions history;
  PortabilityOptions portability;
  AbPlan ab;
};

// Does what the arguments ask, and returns the exit status.
int run_command_line(int argc, char** argv);
// Returns the exit status, or throws.
int carry_out(const Request& request, std::ostream& out, std::ostream& err);

// report/report.cpp
void write_report(const Request& request, Runs runs, const Runs& baseline, std::ostream& out);

}  // namespace assay::compare
