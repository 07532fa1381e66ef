#include "analysis/health/references.hpp"

#include <algorithm>
#include <array>

namespace assay {
namespace {

struct ReferenceCase {
  std::string_view name;
  double h100, h200;
  /// Cards of one generation differ in their other units, as the H20 does from the H100.
  bool is_universal = false;
};

// From the files in results/. A test holds the two together. The narrow tensor types lose speed at
// the power limit, so theirs lie between an ordinary run's rate and a brief probe's.
constexpr std::array<ReferenceCase, 13> reference_cases{{
    {"stream/triad/f32/n:268435456", 3.10e12, 4.373e12, true},
    {"flops/fma/f32/n:8388608/steps:2048", 66.27e12, 66.21e12, true},
    {"flops/fma/f64/n:8388608/steps:2048", 33.29e12, 33.25e12},
    {"flops/fma/f16/n:2097152/steps:2048", 130e12, 128e12},
    {"flops/fma/i32/n:2097152/steps:2048", 33.1e12, 32.6e12},
    {"flops/dot/i8/n:2097152/steps:2048", 133.5e12, 131.4e12},
    {"flops/special/f32/n:2097152/steps:2048", 4.11e12, 4.10e12},
    {"flops/tensor/f16/rounds:4096", 950e12, 945e12},
    {"flops/tensor/bf16/rounds:4096", 955e12, 945e12},
    {"flops/tensor/tf32/rounds:4096", 489e12, 484e12},
    {"flops/tensor/f8/rounds:4096", 1900e12, 1900e12},
    {"flops/tensor/i8/rounds:4096", 1935e12, 1920e12},
    {"flops/tensor/f64/rounds:4096", 66.3e12, 66.2e12},
}};

ReferenceCase reference_case(std::string_view name) {
  const auto* found = std::ranges::find(reference_cases, name, &ReferenceCase::name);
  return found == reference_cases.end() ? ReferenceCase{} : *found;
}

}  // namespace

double reference_rate(std::string_view model, std::string_view portable_name) {
  if (model == "NVIDIA H100 80GB HBM3") return reference_case(portable_name).h100;
  return model == "NVIDIA H200" ? reference_case(portable_name).h200 : 0;
}

bool reaches_specification(std::string_view portable_name) {
  return reference_case(portable_name).is_universal;
}

}  // namespace assay
