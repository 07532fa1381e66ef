#include "benchmarks/common/tensor_cores.hpp"

#include <fmt/format.h>

#include "fixtures/device/sm90a.hpp"

namespace assay::tensor_cores {

template <class Number, class Bits>
std::uint64_t converted(double value) {
  return std::bit_cast<Bits>(static_cast<Number>(value));
}

const std::array<Type, 6> types{{
    {"f16", "F16", 2, 11, Limit::tensor_f16, 80, converted<f16, std::uint16_t>},
    {"bf16", "BF16", 2, 8, Limit::tensor_bf16, 80, converted<bf16, std::uint16_t>},
    {"tf32", "TF32", 4, 11, Limit::tensor_tf32, 80, converted<f32, u32>},
    {"f8", "F8", 1, 4, Limit::tensor_f8, 89, converted<f8, u8>},
    {"i8", "I8", 1, 7, Limit::tensor_i8, 80, converted<i8, u8>},
    {"f64", "F64", 8, 53, Limit::tensor_f64, 80, converted<f64, std::uint64_t>},
}};

const Type& type_of(const Params& p) {
  for (const Type& type : types) {
    if (p.benchmark().type == type.label) return type;
  }
  throw std::logic_error("tensor cores have no type " + p.benchmark().type);
}

void matrix_path_knob(Declaration variant) {
  variant.knob(
      "matrix_path", "the instruction: 1 wgmma, 2 mma.sync", one_of({1, 2}),
      [](const Params& p) -> std::size_t { return p.info().compute_capability == 90 ? 1 : 0; });
}

bool has_unit(const Type& type, int capability) {
  // The other chips of generation 8 only imitate them in f64.
  const bool is_imitated = type.bytes == 8 && capability > 80 && capability < 90;
  return capability >= type.least_capability && !is_imitated;
}

void skip_without_tensor_cores(const Type& type, int capability) {
  if (has_unit(type, capability)) return;
  throw Skip(
      fmt::format("needs the {} tensor cores of an NVIDIA GPU of compute capability {}", type.label,
                  type.bytes == 8 ? "8.0, or 9.0 or later"
                                  : fmt::format("{:.1f} or later", type.least_capability / 10.0)));
}

Trial with_sm90a_if_possible(bool is_wanted, const std::function<Trial(bool)>& trial) {
  try {
    return trial(is_wanted);
  } catch (const NoSm90a& why) {
    if (!is_wanted) throw;
    Trial without = trial(false);
    without.label += fmt::format("; no sm_90a, since {}", why.what());
    return without;
  }
}

Trial by_best_path(Setup& s, bool is_wanted, Trial (*by_sm90a)(Setup&), Trial (*by_mma)(Setup&)) {
  const Type& type = type_of(s);
  const int capability = s.info().compute_capability;
  skip_without_tensor_cores(type, capability);
  return with_sm90a_if_possible(is_wanted, [&](bool is_sm90a) {
    Trial trial = is_sm90a ? by_sm90a(s) : by_mma(s);
    const bool is_f64 = type.unit == Limit::tensor_f64;
    // Generations 9 to 11 have instructions of their own, which mma.sync cannot keep up with.
    const bool is_second_best = !is_sm90a && !is_f64 && capability >= 90 && capability < 120;
    trial.limit = type.unit;
    trial.label = is_second_best ? "tensor cores by mma.sync, not this card's fastest instruction"
                                 : on_tensor_cores;
    trial.report = [own = trial.report, instruction = is_sm90a && !is_f64 ? "wgmma" : "mma.sync",
                    is_rewritten =
                        is_sm90a && s.info().traits().rewrites_for_sm90a](Figures& figures) {
      if (own) own(figures);
      figures.texts["instruction"] = instruction;
      if (is_rewritten) figures.texts["rewritten_for"] = "sm_90a";
    };
    return trial;
  });
}

}  // namespace assay::tensor_cores
