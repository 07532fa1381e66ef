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

// The clock's gauge reads low in the cases that follow a hot one, and would excuse a loss there.
void put_coolest_first(std::vector<Case>& cases) {
  std::ranges::stable_sort(cases, {}, [](const Case& one) {
    return std::pair(one.benchmark->role == Role::stress, one.benchmark->rest_seconds);
  });
}

// Pinning and checking the usual size would take longer than all the other probes.
void shorten_transfers(std::vector<Case>& cases) {
  for (Case& one : cases) {
    if (one.benchmark->role == Role::link)
      one.point.front() = std::min<std::uint64_t>(one.point.front(), 32_Mi);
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
  if (!selection.axes.contains("bytes")) shorten_transfers(cases);
  put_coolest_first(cases);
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
  shorten_transfers(cases);
  put_coolest_first(cases);
  return cases;
}

}  // namespace assay
