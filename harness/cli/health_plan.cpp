#include "harness/cli/health_plan.hpp"

#include <algorithm>

namespace assay {
namespace {

bool is_health_case(const Benchmark& benchmark, bool has_time, bool has_nvidia_card) {
  const InHealthCheck when = benchmark.in_health_check;
  return when == InHealthCheck::always || (when == InHealthCheck::given_time && has_time) ||
         (when == InHealthCheck::on_nvidia && has_nvidia_card);
}

// The clock's gauge reads low in the cases that follow a hot one, and would excuse a loss there.
void put_coolest_first(std::vector<Case>& cases) {
  std::ranges::stable_sort(cases, {}, [](const Case& one) {
    return std::pair(one.benchmark->role == Role::stress, one.benchmark->rest_seconds);
  });
}

template <class OfBackend>
void keep_first_backend(std::vector<OfBackend>& all) {
  const auto priority = [](const OfBackend& one) { return traits_of(one.backend).priority; };
  if (all.empty()) return;
  const int highest = priority(std::ranges::max(all, {}, priority));
  std::erase_if(all, [&](const OfBackend& one) { return priority(one) < highest; });
}

}  // namespace

std::vector<DeviceInfo> health_device(std::vector<DeviceInfo> card) {
  keep_first_backend(card);
  return card;
}

std::vector<Case> health_cases(const std::vector<Benchmark>& benchmarks, Selection selection,
                               const Options& options, bool has_nvidia_card) {
  selection.is_stress.reset();
  std::vector<Case> cases = select_cases(benchmarks, selection);
  std::erase_if(cases, [&](const Case& one) {
    return !is_health_case(*one.benchmark, options.health_seconds.has_value(), has_nvidia_card);
  });
  if (cases.empty()) {
    throw UsageError(
        "none of the selected cases is a probe of --health; assay --health "
        "--benchmark_list_tests lists them");
  }
  // Pinning and checking the usual size would take longer than all the other probes.
  for (Case& one : cases) {
    if (one.benchmark->role == Role::link && !selection.axes.contains("bytes"))
      one.point.front() = std::min<std::uint64_t>(one.point.front(), 32_Mi);
  }
  put_coolest_first(cases);
  return cases;
}

std::vector<Case> probes_before_stress(const std::vector<Benchmark>& benchmarks,
                                       Selection selection, bool has_nvidia_card) {
  selection.axes.clear();
  std::vector<Case> cases = select_cases(benchmarks, selection);
  std::erase_if(cases, [&](const Case& one) {
    return one.benchmark->role != Role::ceiling ||
           !is_health_case(*one.benchmark, /*has_time=*/false, has_nvidia_card);
  });
  keep_first_backend(cases);
  put_coolest_first(cases);
  return cases;
}

std::string missing_gpu(const Discovery& found) {
  const bool has_gpu = std::ranges::count(found.devices, DeviceKind::gpu, &DeviceInfo::kind) > 0;
  if (has_gpu || (found.advice.empty() && found.crashes.empty())) return "";
  return (found.crashes.empty() ? "NVIDIA's driver is loaded, but no GPU can be used: "
                                : "a driver failed, and no GPU can be used: ") +
         join(found.problems, "; ");
}

}  // namespace assay
