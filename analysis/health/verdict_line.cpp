// The verdict in one line, such as a scheduler keeps as its reason for draining a node.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/health/assessment.hpp"
#include "analysis/support/escape.hpp"
#include "analysis/support/wording.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

std::string cut_to(std::string text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  std::size_t end = bytes - 3;
  while (end > 0 && utf8_length(std::string_view(text).substr(end)) == 0) --end;
  return text.substr(0, end) + "...";
}

std::string all_is_well(const Assessment& assessment) {
  const std::vector<DeviceHealth>& devices = assessment.devices;
  std::set<std::string> models;
  std::size_t passed = 0;
  std::size_t timed = 0;
  for (const DeviceHealth& device : devices) {
    models.insert(device.record->name());
    passed += device.cases_passed;
    timed += device.speeds.empty() ? 0 : 1;
  }
  const bool is_judged = std::ranges::all_of(devices, &DeviceHealth::is_speed_judged);
  const bool has_gaps =
      !is_judged || std::ranges::any_of(devices, &DeviceHealth::has_unjudged_units);
  const std::string speed = timed == 0               ? "speed not judged"
                            : timed < devices.size() ? fmt::format("speed judged on {} only", timed)
                            : has_gaps               ? "speed as it should be where judged"
                                                     : "speed as it should be";
  const bool is_passive = std::ranges::all_of(
      devices, [](const DeviceHealth& one) { return one.record->readings.empty(); });
  const auto warnings = std::ranges::count_if(assessment.findings(), &Finding::is_warning);
  return join_nonempty(
      {fmt::format(
           "{}: {} ({}) {}", is_judged ? "healthy" : "no fault found",
           count_of(devices.size(), "device"),
           models.size() == 1 ? cut_to(*models.begin(), 80) : count_of(models.size(), "model"),
           is_passive ? "read, and not tested" : "passed " + count_of(passed, "case")),
       is_passive ? "" : speed, warnings > 0 ? count_of(warnings, "warning") : ""},
      "; ");
}

std::string chief_reason(const Assessment& assessment, Health worst) {
  const std::vector<const Finding*> findings = assessment.findings();
  if (findings.empty()) return "";
  const Finding& chief = *findings.front();
  std::string where = chief.host;
  if (chief.device != nullptr) {
    const std::string card = replaced(whereabouts(chief.device->state), ",", "");
    append(where, " ", card.empty() ? chief.device->state[field::selector] : card);
    const auto alike = std::ranges::count(assessment.devices, worst, &DeviceHealth::verdict);
    if (alike > 1) where = fmt::format("{} devices, such as {}", alike, where);
  }
  return join_nonempty({where, chief.headline()}, ": ");
}

}  // namespace

std::string DeviceHealth::title() const {
  return join_nonempty({record->host, record->label()}, ": ");
}

bool DeviceHealth::is_speed_judged() const {
  return std::ranges::count(speeds, Limit::memory, &SpeedCheck::limit) > 0 &&
         std::ranges::any_of(speeds, is_arithmetic, &SpeedCheck::limit);
}

std::string Assessment::line() const {
  const Health worst = verdict();
  constexpr std::size_t longest = 200;
  return cut_to(
      terminal_text(worst == Health::healthy
                        ? all_is_well(*this)
                        : join_nonempty({name_of(worst), chief_reason(*this, worst)}, ": ")),
      longest);
}

}  // namespace assay
