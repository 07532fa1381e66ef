#include "harness/telemetry/window.hpp"

#include <algorithm>

#include "analysis/statistics.hpp"

namespace assay {
namespace {

constexpr double shortest_span = 0.5;

// The counter moves in steps, about ten a second. Between the moments of two steps it is exact.
std::optional<double> watts_from_counter(const std::vector<Sample>& samples) {
  constexpr double settling = 0.25;
  const Sample* first = nullptr;
  const Sample* last = nullptr;
  for (std::size_t i = 1; i < samples.size(); ++i) {
    const auto& joules = samples[i].reading.joules;
    const bool stepped = joules && joules != samples[i - 1].reading.joules;
    if (!stepped || samples[i].seconds < samples.front().seconds + settling) continue;
    last = &samples[i];
    if (first == nullptr) first = last;
  }
  if (first == nullptr || last->seconds - first->seconds < shortest_span) return std::nullopt;
  const double joules = last->reading.joules.value_or(0) - first->reading.joules.value_or(0);
  return joules > 0 ? std::optional(joules / (last->seconds - first->seconds)) : std::nullopt;
}

std::optional<double> watts_from_gauge(const std::vector<Sample>& samples) {
  constexpr double settling = 1;
  if (samples.empty() ||
      samples.back().seconds < samples.front().seconds + settling + shortest_span) {
    return std::nullopt;
  }
  double sum = 0;
  double count = 0;
  for (const auto& [seconds, reading] : samples) {
    if (!reading.watts || seconds < samples.front().seconds + settling) continue;
    sum += *reading.watts;
    ++count;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

}  // namespace

std::optional<double> median_of(std::vector<double> values) {
  if (values.empty()) return std::nullopt;
  return median(std::move(values));
}

void raise_to(std::optional<double>& peak, std::optional<double> value) {
  if (value && (!peak || *value > *peak)) peak = value;
}

void forget_earlier_power_limit(std::vector<Sample>& samples, double& until) {
  constexpr double recovery_seconds = 0.5;
  const double recovered = until + recovery_seconds;
  for (auto& [seconds, reading] : samples) {
    if (seconds < recovered) reading.throttled.power = false;
    if (reading.throttled.power) until = seconds;
  }
}

WindowSummary summarise(const std::vector<Sample>& samples) {
  WindowSummary summary;
  std::vector<double> clocks;
  for (const auto& [seconds, reading] : samples) {
    if (reading.clock_mhz) clocks.push_back(*reading.clock_mhz);
    raise_to(summary.peak_temperature_c, reading.temperature_c);
    raise_to(summary.peak_watts, reading.watts);
    raise_to(summary.pcie_generation, reading.pcie_generation);
    raise_to(summary.pcie_width, reading.pcie_width);
    summary.throttled |= reading.throttled;
  }
  summary.median_clock_mhz = median_of(std::move(clocks));
  summary.mean_watts = watts_from_counter(samples);
  if (!summary.mean_watts) summary.mean_watts = watts_from_gauge(samples);
  return summary;
}

}  // namespace assay
