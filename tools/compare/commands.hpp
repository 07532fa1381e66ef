// What each command does, given flags that are already parsed.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "tools/compare/ab.hpp"
#include "tools/compare/diff.hpp"
#include "tools/compare/document.hpp"
#include "tools/compare/fleet.hpp"
#include "tools/compare/portability.hpp"

namespace assay::compare {

struct Request {
  std::string command;
  std::vector<std::string> paths;
  std::vector<std::string> reference_paths;  // diff's A, report's --baseline, fleet's --expect
  std::string output;                        // empty for standard output
  std::string export_to;
  Format format = Format::table;
  bool all_rows = false;
  bool anonymise = false;
  Filter filter;
  DiffOptions diff;
  FleetOptions fleet;
  PortabilityOptions portability;
  AbPlan ab;
};

// Returns the exit status, or throws an Error.
int carry_out(const Request& request, std::ostream& out, std::ostream& err);

}  // namespace assay::compare
