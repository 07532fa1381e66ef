// What a device's recorded state says about why it is slower than another.
#include <fmt/format.h>

#include <array>

#include "analysis/health/rules.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

// A number that slows a device down when it is lower than on the other.
struct Shortfall {
  field::Number& number;
  std::string_view wording;  // takes the device's value and the other's
  double tolerance = 0;
  bool bus_only = false;
};

const std::array<Shortfall, 6> shortfalls{{
    {field::pcie_width, "narrow PCIe link: x{:.0f} against x{:.0f}", 0, true},
    {field::pcie_generation, "slow PCIe link: generation {:.0f} against {:.0f}", 0, true},
    {field::loaded_clock_mhz, "lower clock under load: {:.0f} against {:.0f} MHz", 0.03},
    {field::clock_mhz, "lower top clock: {:.0f} against {:.0f} MHz", 0.01},
    {field::memory_clock_mhz, "lower memory clock: {:.0f} against {:.0f} MHz", 0.01},
    {field::power_limit_watts, "lower power limit: {:.0f} against {:.0f} W", 0.01},
}};

const std::array<std::pair<field::Text&, std::string_view>, 4> software{{
    {field::driver, "another driver"},
    {field::compiler, "another compiler"},
    {field::build_options, "other build options"},
    {field::kernel_hash, "other kernel sources"},
}};

// Another project's case may, for all that is known of it.
bool crosses_the_bus(const Result& row) {
  const auto role = row.role();
  return !role || role == Role::link || role == Role::overhead || role == Role::parallel ||
         row.limit() == Limit::bus;
}

std::string or_none(const std::string& text) { return text.empty() ? "none" : text; }

}  // namespace

void explain_low_clock(const DeviceState& state, double clock_mhz, double owed_mhz,
                       Finding& finding) {
  const Throttling& reasons = state[field::throttled];
  finding.cause = fmt::format("a low clock, {:.0f} against {:.0f} MHz, ", clock_mhz, owed_mhz);
  if (reasons.harmful()) {
    finding.cause += fmt::format("from {} slowdown", reasons.harmful().text());
    finding.action = "check the cooling and the power supply";
  } else if (!reasons) {
    finding.cause += "with no throttling: the clocks may be locked";
    finding.action =
        "unlock them with nvidia-smi -rgc, or give --expect a result with these clocks";
  } else if (!has_lowered_power_limit(state)) {
    finding.cause += "which is less than its power limit explains: the limit may be stuck";
    finding.action = "power-cycle the host; if it stays slow, drain the device";
  } else {
    finding.cause += "from the lowered power limit";
    finding.action = "restore it with nvidia-smi -pl, or give --expect a result with this limit";
  }
}

std::string likely_cause(const DeviceState& own, const DeviceState& faster, const Result& row) {
  std::vector<std::string> causes;
  const auto clock = own[field::loaded_clock_mhz];
  const bool kept_its_clock =
      clock && *clock >= 0.97 * faster[field::loaded_clock_mhz].value_or(*clock);
  const Throttling& recorded = own[field::throttled];
  const Throttling reasons = clock && !kept_its_clock ? recorded : recorded.harmful();
  if (reasons && recorded != faster[field::throttled])
    causes.push_back(fmt::format("throttled ({})", reasons.text()));
  for (const auto& [number, wording, tolerance, bus_only] : shortfalls) {
    const auto value = own[number];
    const auto normal = faster[number];
    if (!value || !normal || *value >= *normal * (1 - tolerance)) continue;
    if (!bus_only || crosses_the_bus(row))
      causes.push_back(fmt::format(fmt::runtime(wording), *value, *normal));
  }
  constexpr double notably_hotter_c = 15;
  const auto heat = own[field::peak_temperature_c];
  const auto normal = faster[field::peak_temperature_c];
  // Heat slows a device only by way of its clock.
  if (heat && normal && *heat >= *normal + notably_hotter_c && (!kept_its_clock || reasons))
    causes.push_back(fmt::format("hotter: {:.0f} against {:.0f} °C", *heat, *normal));
  if (const double errors = own[field::ecc_corrected].total;
      errors > faster[field::ecc_corrected].total)
    causes.push_back(fmt::format("{:.0f} corrected memory errors", errors));
  for (const auto& [text, wording] : software) {
    if (own[text] == faster[text]) continue;
    causes.push_back(
        fmt::format("{}: {} against {}", wording, or_none(own[text]), or_none(faster[text])));
  }
  return join(causes, "; ");
}

}  // namespace assay
