// The types that NVIDIA's tensor cores multiply, and the choice of instructions for them.
#pragma once

#include <optional>

#include "fixtures/workload.hpp"

namespace assay::tensor_cores {

struct Type {
  const char* label;
  const char* macro;  ///< OPERANDS in nvidia_matrix_types.h
  std::size_t bytes;
  int significant_bits;
  Limit unit;
  int least_capability;  ///< for mma.sync
  /// An element's bits, for a value that the type holds exactly.
  std::uint64_t (*encode)(double);
};

extern const std::array<Type, 6> types;
bool has_unit(const Type& type, int capability);

/// That of the case's name.
const Type& type_of(const Params& p);

/// An input whose element i is value(i), in that type.
template <class Function>
Buffer<u8> input(Setup& s, std::size_t rows, std::size_t columns, const Function& value) {
  const Type& type = type_of(s);
  const auto stated = [&]<class Bits>(Bits) {
    const auto bits = [value, encode = type.encode](std::size_t i) {
      return static_cast<Bits>(encode(value(i)));
    };
    return s.input<Bits>({rows, columns}, bits).as_bytes();
  };
  if (type.bytes <= 2) return type.bytes == 1 ? stated(u8{}) : stated(std::uint16_t{});
  return type.bytes == 4 ? stated(u32{}) : stated(std::uint64_t{});
}

/// The same for random values that the type holds exactly. The device generates these.
template <class Sum>
Buffer<u8> input(Setup& s, std::size_t rows, std::size_t columns, const Random<Sum>& values) {
  const auto stated = [&]<class T>(T) {
    const Random<T> same{values.seed, values.first, values.count,
                         static_cast<Wide<T>>(values.step)};
    return s.input<T>({rows, columns}, same).as_bytes();
  };
  const std::string& type = s.benchmark().type;
  if constexpr (std::is_integral_v<Sum>) return stated(i8{});
  if constexpr (std::is_same_v<Sum, f32>) {
    if (type == "f16") return stated(f16{});
    if (type == "bf16") return stated(bf16{});
    if (type == "f8") return stated(f8{});
  }
  return stated(Sum{});
}

void matrix_path_knob(Declaration variant);

/// `trial(true)`, by compute capability 9.0's own instructions, if that is wanted and the compiler
/// allows. Otherwise `trial(false)`, whose label gives the obstacle. `trial` must compile before it
/// states a buffer.
Trial with_sm90a_if_possible(bool is_wanted, const std::function<Trial(bool is_sm90a)>& trial);
/// The same for a product of the case's type. Its row names the instruction.
Trial by_best_path(Setup& s, bool is_wanted, Trial (*by_sm90a)(Setup&), Trial (*by_mma)(Setup&));

}  // namespace assay::tensor_cores
