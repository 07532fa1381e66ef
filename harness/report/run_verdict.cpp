#include "harness/report/run_verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <span>

#include "analysis/health/assessment.hpp"
#include "analysis/support/escape.hpp"
#include "analysis/support/wording.hpp"
#include "base/text.hpp"
#include "harness/report/run_summary.hpp"

namespace assay {
namespace {

/// The lowest share of each unit over the devices.
std::string speed_lines(const Assessment& assessment) {
  std::map<SpeedBasis, std::map<Limit, double>> lowest;
  for (const DeviceHealth& device : assessment.devices) {
    for (const SpeedCheck& speed : device.speeds) {
      double& share = lowest[speed.basis].try_emplace(speed.limit, speed.share).first->second;
      share = std::min(share, speed.share);
    }
  }
  std::string text;
  for (const auto& [basis, shares] : lowest) {
    std::vector<std::string> phrases{fmt::format("against {}", name_of(basis))};
    for (const auto& [limit, share] : shares)
      phrases.push_back(fmt::format("{} {:.0f}%", name_of(limit), 100 * share));
    text += flowed(assessment.devices.size() > 1 ? "Least speed" : "Speed", phrases);
  }
  return text;
}

std::string worst_findings(const Assessment& assessment, std::size_t most) {
  std::vector<const Finding*> findings = assessment.findings();
  std::erase_if(findings, [](const Finding* one) { return one->is_gap(); });
  const std::size_t shown = std::min(findings.size(), most);
  std::string text;
  for (const Finding* finding : std::span(findings).first(shown)) {
    const std::string where =
        join_nonempty({finding->host, finding->device ? finding->device->label() : ""}, ": ");
    const std::string_view weight = finding->is_warning() ? "warning" : name_of(finding->trouble);
    text += terminal_text(join_nonempty({weight, where}, " on ")) + "\n";
    for (const std::string& line : split(finding->in_words(), '\n'))
      text += "    " + terminal_text(line) + "\n";
  }
  if (shown < findings.size()) {
    text += fmt::format("assay-compare health --all lists {} in the result file\n",
                        count_of(findings.size() - shown, "more finding"));
  }
  return text;
}

}  // namespace

void sum_up(Run& run, const Judging& judging, Tally& tally) {
  const Runs runs{run};
  const Assessment assessment = assess(runs, judging.expected, judging.expectations);
  const bool in_full = judging.is_check;
  tally.health = assessment.verdict();
  tally.verdict = assessment.line();
  tally.overview = headline_figures(runs) + (in_full ? speed_lines(assessment) : "") +
                   worst_findings(assessment, in_full ? 16 : 2);
  for (const std::string& note : assessment.notes) {
    if (in_full) tally.overview += terminal_text(note) + "\n";
  }
  tally.has_findings = std::ranges::any_of(assessment.findings(), std::not_fn(&Finding::is_gap));
  run.context["assay_health"] = name_of(tally.health);
}

int exit_status_for(const Tally& tally, const Judging& judging) {
  if (judging.is_check)
    return exit_status_for(
        std::max(tally.health, tally.is_unwritten ? Health::unknown : Health::healthy));
  return tally.is_unwritten || tally.failed + tally.faults > 0 ? 1 : 0;
}

}  // namespace assay
