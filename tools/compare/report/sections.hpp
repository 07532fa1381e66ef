// The report's sections. Each is empty where the results hold nothing for it.
#pragma once

#include <string>
#include <vector>

#include "analysis/health/assessment.hpp"
#include "analysis/verdicts/diff.hpp"
#include "analysis/verdicts/history.hpp"
#include "analysis/verdicts/portability.hpp"
#include "tools/compare/report/page.hpp"

namespace assay::compare {

using Platforms = std::vector<Platform>;

// measurements.cpp: what was measured.
Section devices_section(const Platforms& shown, const Platforms& all);
Section trouble_section(const Runs& runs, const Platforms& platforms);
Section side_by_side_section(const Platforms& platforms);
Section contention_section(const Platforms& platforms);
Section energy_section(const Platforms& platforms);
Section all_cases_section(const Platforms& platforms);

// sweeps.cpp: how a rate follows an axis.
Section sweeps_section(const Platforms& platforms);
Section stream_settings_section(const Platforms& platforms);

// verdicts.cpp: what the other commands conclude, with plots.
Section changes_section(const Runs& a, const Runs& b, const DiffOptions& options);
Section backends_section(const Platforms& platforms);
Section portability_section(const Portability& portability);

// health.cpp: the assessment of the devices, and their spread.
Section health_section(const Assessment& assessment);
Section fleet_section(const Assessment& assessment);

// cards.cpp
Section cards_section(const Assessment& assessment);

// rooflines.cpp
Section roofline_section(const Portability& portability);

// links.cpp
Section links_section(const Runs& runs, const Expectations& wanted);

// history.cpp
Section history_section(const History& history, const Runs& runs);

Section section_from(const std::string& title, Document document, std::vector<Chart> charts);

// A platform has the same colour in every chart.
inline Series series_for(const Platform& platform, const Platforms& platforms, Mark mark) {
  return {platform.label, mark, static_cast<std::size_t>(&platform - platforms.data())};
}

// A case's name, time and rate.
std::string hover_text(const Result& result);

}  // namespace assay::compare
