#include "harness/supervisor/timeline.hpp"

#include <cmath>

#include "analysis/statistics.hpp"

namespace assay {

Timeline::Timeline(double planned_seconds) : row_seconds_(std::ceil(planned_seconds / most_rows)) {}

void Timeline::add(double elapsed_seconds, const std::map<std::string, double>& so_far) {
  const auto bytes = so_far.find("checked_bytes");
  const double seconds = elapsed_seconds - last_seconds_;
  if (bytes == so_far.end() || seconds < row_seconds_ - 0.05) return;
  std::map<std::string, double> cells{
      {"second", std::round(10 * elapsed_seconds) / 10},
      {"bytes_per_second", std::round((bytes->second - last_bytes_) / seconds)}};
  for (const char* name : {"clock_mhz", "watts", "temperature_c"}) {
    if (so_far.contains(name)) cells[name] = std::round(so_far.at(name));
  }
  add_row(table_, cells);
  last_seconds_ = elapsed_seconds;
  last_bytes_ = bytes->second;
}

std::optional<double> Timeline::hot_rate() const {
  if (last_seconds_ < 9 || rows_in(table_) < 6) return std::nullopt;
  const std::vector<double>& rates = table_.at("bytes_per_second");
  return median({rates.end() - std::ssize(rates) / 3, rates.end()});
}

}  // namespace assay
