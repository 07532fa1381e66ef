#include "analysis/verdicts/roofline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "analysis/case_name.hpp"
#include "analysis/support/wording.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

// A library row that only moves bytes is the driver's own copy.
bool shows_memory_bandwidth(const Result& row) {
  const bool is_of_memory = row.limit() == Limit::memory || row.residence() == Residence::unified;
  if (row.numbers["bytes_per_second"] <= 0 || !is_of_memory) return false;
  const bool only_moves_bytes = row.numbers["flops"] <= 0 && row.numbers["items"] <= 0;
  return row.role() == Role::ceiling || (row.role() == Role::library && only_moves_bytes);
}

// A kernel that arithmetic does not limit names no unit, and has that of its type. Types that are
// only for storage, such as i4, are widened to bf16 for tensor cores and else to f32.
std::string unit_of(const Result& row) {
  const Limit limit = row.limit().value_or(Limit::memory);
  if (is_arithmetic(limit)) return std::string(name_of(limit));
  const Limit of_type = limit_named(CaseName(row.name).type).value_or(Limit::memory);
  if (is_arithmetic(of_type)) return std::string(name_of(of_type));
  const bool used_tensor_cores = row.texts["label"].find(on_tensor_cores) != std::string::npos;
  return std::string(name_of(used_tensor_cores ? Limit::tensor_bf16 : Limit::f32));
}

// The unit tensor_f16 is measured by flops/tensor/f16, and f16 by flops/fma/f16.
std::string case_that_measures(std::string unit) {
  const std::size_t gap = unit.find('_');
  return "/flops/" + (gap == std::string::npos ? "fma/" + unit : unit.replace(gap, 1, "/"));
}

}  // namespace

const Result* memory_ceiling(const Platform& platform) {
  std::vector<const Result*> rows;
  double largest = 0;
  for (const Result& result : platform.cases) {
    if (!shows_memory_bandwidth(result)) continue;
    rows.push_back(&result);
    largest = std::max(largest, result.numbers["bytes"]);
  }
  // In a sweep, a size that only just overflows the cache is still helped by it.
  const auto merit = [&](const Result* row) {
    return std::tuple(!row->fits_in_cache(), 4 * row->numbers["bytes"] >= largest,
                      row->numbers["bytes_per_second"]);
  };
  return rows.empty() ? nullptr : std::ranges::max(rows, {}, merit);
}

Roofline roofline_of(const Platform& platform, const GivenCeilings& given) {
  Roofline roofline{&platform};
  for (const Result& result : platform.cases) {
    const Limit limit = result.limit().value_or(Limit::latency);
    const double rate = result.numbers["flops_per_second"];
    if (result.role() != Role::ceiling || !is_arithmetic(limit) || rate <= 0) continue;
    Ceiling& ceiling = roofline.ceilings[std::string(name_of(limit))];
    if (rate > ceiling.per_second) ceiling = {rate, CaseName(result.name).portable()};
  }
  if (const Result* stream = memory_ceiling(platform)) {
    roofline.ceilings["bytes"] = {
        stream->numbers["bytes_per_second"],
        join_nonempty({CaseName(stream->name).portable(),
                       stream->fits_in_cache() ? "which fits in cache" : ""},
                      ", ")};
  }
  for (const bool named : {false, true}) {  // a ceiling for one device wins over one for all
    for (const auto& [kind, ceilings] : given) {
      for (const auto& [device, rate] : ceilings) {
        const bool matches =
            lower_case(platform.label).find(lower_case(device)) != std::string::npos;
        if (matches && device.empty() != named) roofline.ceilings[kind] = {rate, "given"};
      }
    }
  }
  return roofline;
}

void check_given_devices(const std::vector<Platform>& platforms, const GivenCeilings& given) {
  std::string labels;
  for (const Platform& platform : platforms) append(labels, "; ", platform.label);
  for (const auto& [kind, ceilings] : given) {
    for (const GivenCeiling& ceiling : ceilings) {
      if (lower_case(labels).find(lower_case(ceiling.device)) != std::string::npos) continue;
      throw UsageError(fmt::format("a ceiling is given for \"{}\", but the devices are: {}",
                                   ceiling.device, labels));
    }
  }
}

// P / min(F, B·I) is the larger of the two shares, which also holds where there are no FLOPs.
void place_under_roofline(const Roofline& roofline, KernelPlacement& placement) {
  const Result& result = *placement.result;
  const CaseName name(result.name);
  const double bytes = result.numbers[result.numbers.find("moved_bytes") ? "moved_bytes" : "bytes"];
  const double flops = result.numbers["flops"];
  if (bytes <= 0 && flops <= 0) {
    placement.note = "counts neither bytes nor FLOPs";
    return;
  }
  if (bytes > 0) placement.intensity = flops / bytes;
  placement.unit = unit_of(result);
  std::string lacking;
  const auto share = [&](double work, const std::string& kind, const std::string& case_to_run) {
    const auto at = roofline.ceilings.find(kind);
    if (work > 0 && at == roofline.ceilings.end())
      append(lacking, " and ", name.backend + case_to_run);
    return at == roofline.ceilings.end() ? 0
                                         : work / (result.time_ns * 1e-9) / at->second.per_second;
  };
  const double memory = share(bytes, "bytes", "/stream/triad");
  const double compute = share(flops, placement.unit, case_that_measures(placement.unit));
  if (!lacking.empty()) {
    placement.note = fmt::format("no ceiling: run {}, or give it by flag", lacking);
    return;
  }
  placement.roofline_efficiency = std::max(memory, compute);
  placement.bound = memory > compute ? "memory" : "compute";
}

}  // namespace assay
