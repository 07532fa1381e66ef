// Files that dashboards and notebooks take as they are.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "analysis/health/assessment.hpp"

namespace assay::compare {

// These take runs of one device, and return what they left out. All but Conbench's have each
// case's median.
std::vector<std::string> export_gbench(const Runs& runs, std::ostream& out);
std::vector<std::string> export_github(const Runs& runs, std::ostream& out);
std::vector<std::string> export_conbench(const Runs& runs, std::ostream& out);
std::vector<std::string> export_assay(const Runs& runs, std::ostream& out);

std::vector<std::string> export_csv(const Runs& runs, std::ostream& out);

// These take any number of devices, and give each its verdict.
void export_prometheus(const Assessment& assessment, std::ostream& out);
void export_junit(const Assessment& assessment, std::ostream& out);

}  // namespace assay::compare
