#include "harness/report/host_context.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <ctime>

#include "analysis/json/writer.hpp"
#include "analysis/support/wording.hpp"
#include "base/backend_traits.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

std::string local_date() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  localtime_r(&now, &parts);
  std::array<char, 40> text{};
  std::string date(text.data(), std::strftime(text.data(), text.size(), "%FT%T%z", &parts));
  return date.insert(date.size() - 2, ":");
}

}  // namespace

void describe_host(const std::string& executable, Run& run) {
#ifdef NDEBUG
  run.context["library_build_type"] = "release";
#else
  run.context["library_build_type"] = "debug";
#endif
  run.context["date"] = local_date();
  run.context["host_name"] = benchmark::SystemInfo::Get().name;
  run.context["executable"] = executable;

  const auto& cpu = benchmark::CPUInfo::Get();
  std::string caches;
  for (const auto& cache : cpu.caches) {
    append(caches, ", ",
           fmt::format(R"({{"type": {}, "level": {}, "size": {}, "num_sharing": {}}})",
                       to_json_text(cache.type), cache.level, cache.size, cache.num_sharing));
  }
  std::string loads;
  for (const double load : cpu.load_avg) append(loads, ", ", to_json_text(load));
  run.context_json = {{"num_cpus", to_json_text(cpu.num_cpus)},
                      {"mhz_per_cpu", to_json_text(std::round(cpu.cycles_per_second / 1e6))},
                      {"caches", "[" + caches + "]"},
                      {"load_avg", "[" + loads + "]"}};
  if (cpu.scaling == benchmark::CPUInfo::UNKNOWN) return;
  run.context_json["cpu_scaling_enabled"] =
      cpu.scaling == benchmark::CPUInfo::ENABLED ? "true" : "false";
}

bool is_own_context_key(std::string_view key) {
  return is_one_of(key, {"date", "host_name", "executable", "num_cpus", "mhz_per_cpu", "caches",
                         "load_avg", "library_build_type", "cpu_scaling_enabled", "ranks"}) ||
         key.starts_with("assay_") || !backend_fact_name(key).empty();
}

}  // namespace assay
