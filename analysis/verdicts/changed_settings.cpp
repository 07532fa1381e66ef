#include "analysis/verdicts/changed_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/case_name.hpp"
#include "analysis/unrecorded.hpp"

namespace assay {
namespace {

Facts run_settings(const RecordedDevice& source) {
  Facts settings;
  for (const auto& [key, value] : source.run->context) {
    const auto is_of = [&key = key](std::string_view backend) {
      return key.starts_with(fmt::format("{}_", backend));
    };
    const bool is_of_a_device =
        !source.backend.empty() && std::ranges::any_of(backend_names, is_of);
    if (is_of_a_device || is_incidental(key)) continue;
    // A tool that rewrites JSON may turn the number 4 into 4.0.
    const bool is_whole = value.ends_with(".0") && source.run->context_json.contains(key);
    settings[key] = value.substr(0, value.size() - (is_whole ? 2 : 0));
  }
  for (const auto& [key, value] : source.recorded_facts()) {
    if (!is_incidental(key)) settings[key] = value;
  }
  return settings;
}

Facts row_settings(const Result& row) {
  Facts settings;
  for (const char* key :
       {"code_hash", "tuning", "clock", "residence", "throttled", "registers", "spill_bytes",
        "local_bytes", "clock_mhz", "bytes", "flops", "items", "input_hash"}) {
    const double* number = row.numbers.find(key);
    settings[key] = number ? fmt::format("{}", *number) : row.texts[key];
  }
  return settings;
}

void add_differences(const Facts& before, Facts after, bool of_row,
                     std::vector<ChangedSetting>& changed) {
  for (const auto& [key, value] : before) after.try_emplace(key);
  for (const auto& [key, value] : after) {
    const std::string earlier = fact(before, key);
    if (may_go_unrecorded(key) && (earlier.empty() || value.empty())) continue;
    // A clock that is sampled under load wanders a little.
    const bool wandered =
        key.ends_with(of_row ? "clock_mhz" : "loaded_clock_mhz") &&
        std::abs(parse_number(value).value_or(0) / parse_number(earlier).value_or(1) - 1) < 0.01;
    if (earlier != value && !wandered) changed.push_back({key, earlier, value, of_row});
  }
}

}  // namespace

std::vector<ChangedSetting> changed_settings(const RecordedDevice& before, const Result& row_before,
                                             const RecordedDevice& after, const Result& row_after) {
  std::vector<ChangedSetting> changed;
  add_differences(run_settings(before), run_settings(after), false, changed);
  add_differences(row_settings(row_before), row_settings(row_after), true, changed);
  return changed;
}

}  // namespace assay
