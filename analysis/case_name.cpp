#include "analysis/case_name.hpp"

#include "analysis/support/wording.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

bool is_google_benchmark_suffix(std::string_view part) {
  return is_one_of(part, {"manual_time", "real_time", "process_time"}) ||
         part.starts_with("min_time:") || part.starts_with("min_warmup_time:") ||
         part.starts_with("iterations:") || part.starts_with("repeats:");
}

}  // namespace

std::string_view backend_of(std::string_view case_name) {
  const std::size_t end = case_name.find('/');
  return end == std::string_view::npos ? "" : traits_of(case_name.substr(0, end)).name;
}

std::string_view backend_title(std::string_view backend) { return traits_of(backend).title; }

CaseName::CaseName(std::string_view name) : backend(backend_of(name)) {
  if (!backend.empty()) name.remove_prefix(backend.size() + 1);
  const auto parts = split(name, '/');
  workload = parts.front();
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const std::string& part = parts[i];
    if (is_google_benchmark_suffix(part)) continue;
    if (const auto colon = part.find(':'); colon != std::string::npos) {
      axes.emplace_back(part.substr(0, colon), part.substr(colon + 1));
    } else if (i == 2 && !backend.empty()) {
      type = part;
    } else {
      append(variant, "/", part);
    }
  }
}

std::string CaseName::take_axis(std::string_view key) {
  std::string value;
  std::erase_if(axes, [&](const auto& axis) {
    if (axis.first == key) value = axis.second;
    return axis.first == key;
  });
  return value;
}

std::string CaseName::axes_text() const {
  std::string text;
  for (const auto& [key, value] : axes) append(text, "/", std::string(key).append(":") += value);
  return text;
}

std::string CaseName::kernel() const { return join_nonempty({workload, variant, type}, "/"); }
std::string CaseName::portable() const { return join_nonempty({kernel(), axes_text()}, "/"); }
std::string CaseName::brief() const { return join_nonempty({backend, portable()}, "/"); }
std::string CaseName::problem() const { return join_nonempty({workload, type, axes_text()}, "/"); }

}  // namespace assay
