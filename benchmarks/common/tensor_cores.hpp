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

void matrix_path_knob(Declaration variant);

/// `trial(true)`, by compute capability 9.0's own instructions, if that is wanted and the compiler
/// allows. Otherwise `trial(false)`, whose label gives the obstacle. `trial` must compile before it
/// states a buffer.
Trial with_sm90a_if_possible(bool is_wanted, const std::function<Trial(bool is_sm90a)>& trial);
/// The same for a product of the case's type. Its row names the instruction.
Trial by_best_path(Setup& s, bool is_wanted, Trial (*by_sm90a)(Setup&), Trial (*by_mma)(Setup&));

}  // namespace assay::tensor_cores
