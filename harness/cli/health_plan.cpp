#include "harness/cli/health_plan.hpp"

#include <algorithm>

namespace assay {
namespace {

bool is_health_case(const Benchmark& benchmark, bool has_time, const CommonGround& team) {
  if (benchmark.is_among_peers && !team.has_peers) return false;
  const InHealthCheck when = benchmark.in_health_check;
  return when == InHealthCheck::always || (when == InHealthCheck::given_time && has_time) ||
         (when == InHealthCheck::on_nvidia && team.has_nvidia_card);
}

void fit_to_a_check(std::vector<Case>& cases, const Selection& selection,
                    const CommonGround& team) {
  for (Case& one : cases) {
    const auto shorten = [&](const char* axis, std::size_t place, std::uint64_t most) {
      if (!selection.axes.contains(axis)) one.point.at(place) = std::min(one.point.at(place), most);
    };
    const std::string family = one.benchmark->family();
    // Pinning and checking the usual size would take longer than all the other probes.
    if (one.benchmark->role == Role::link) shorten("bytes", 0, 32_Mi);
    if (family == "stream/triad/f32" && team.least_gpu_bytes > 0 && team.least_gpu_bytes < 7e9)
      shorten("n", 0, 64_Mi);
    if (family == "flops/fma/f64" && team.has_slow_f64) shorten("steps", 1, 128);
  }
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
                               const Options& options, const CommonGround& team) {
  selection.is_stress.reset();
  std::vector<Case> cases = select_cases(benchmarks, selection);
  std::erase_if(cases, [&](const Case& one) {
    return !is_health_case(*one.benchmark, options.health_seconds.has_value(), team);
  });
  if (cases.empty()) {
    throw UsageError(
        "none of the selected cases is a probe of --health; assay --health "
        "--benchmark_list_tests lists them");
  }
  fit_to_a_check(cases, selection, team);
  return cases;
}

std::vector<Case> probes_beside_stress(const std::vector<Benchmark>& benchmarks,
                                       Selection selection, const CommonGround& team) {
  selection.axes.clear();
  std::vector<Case> cases = select_cases(benchmarks, selection);
  std::erase_if(cases, [&](const Case& one) {
    return (one.benchmark->role != Role::ceiling && !one.benchmark->is_among_peers) ||
           !is_health_case(*one.benchmark, /*has_time=*/false, team);
  });
  keep_first_backend(cases);
  fit_to_a_check(cases, selection, team);
  return cases;
}

}  // namespace assay
