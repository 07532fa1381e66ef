#include "analysis/verdicts/wear.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/fields.hpp"
#include "analysis/statistics.hpp"

namespace assay {
namespace {

using Sources = std::vector<const RecordedDevice*>;

// One repair is an accident. These counts outlast a reset.
std::string repeated_repairs(const Sources& sources, field::Counter& counter) {
  std::vector<double> totals;
  for (const RecordedDevice* source : sources) {
    if (source->state.has(counter) &&
        (totals.empty() || source->state[counter].total > totals.back()))
      totals.push_back(source->state[counter].total);
  }
  if (totals.size() < 3) return "";
  return fmt::format("its {}s rose from {:.0f} to {:.0f}", counter.meaning, totals.front(),
                     totals.back());
}

// Only runs of the same work heat a card alike, and a hot day or a season moves it by some degrees.
std::string rising_heat(const Sources& sources) {
  const auto work_of = [](const RecordedDevice* source) {
    return std::pair(source->run->cases.size(), fact(source->run->context, "assay_stress_seconds"));
  };
  std::vector<double> peaks;
  for (const RecordedDevice* source : sources) {
    const auto peak = source->state[field::peak_temperature_c];
    if (peak && work_of(source) == work_of(sources.back()) &&
        !source->state.has(field::other_programs))
      peaks.push_back(*peak);
  }
  const auto third = (std::ssize(peaks) + 1) / 3;
  if (third < 2) return "";
  const std::vector<double> early(peaks.begin(), peaks.begin() + third);
  const std::vector<double> late(peaks.end() - third, peaks.end());
  if (median(late) < median(early) + 12 || std::ranges::min(late) <= std::ranges::max(early))
    return "";
  return fmt::format("its temperature rose by {:.0f} °C, to {:.0f} °C",
                     peaks.back() - peaks.front(), peaks.back());
}

}  // namespace

std::vector<std::string> signs_of_wear(const Machine& machine) {
  Sources sources;
  for (const RecordedDevice& source : machine.sources) {
    if (source.identity() == machine.sources.back().identity()) sources.push_back(&source);
  }
  std::vector<std::string> signs{repeated_repairs(sources, field::remapped_rows),
                                 repeated_repairs(sources, field::retired_pages),
                                 repeated_repairs(sources, field::bad_pages), rising_heat(sources)};
  std::erase(signs, "");
  return signs;
}

}  // namespace assay
