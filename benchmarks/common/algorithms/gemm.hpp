// The problem that every gemm variant solves: C ← αAB + βC on row-major matrices, where A is m × k,
// B is k × n, and the array `b` may hold the transpose of B.
#pragma once

#include "fixtures/workload.hpp"

namespace assay::gemm {

inline constexpr int alpha = 1;

/// The axis `n`, with these values at `small` and `large`.
Axis order(const Values& small, const Values& large);
/// The same for a library's row: every size at which a kernel runs.
Axis library_order();
/// The optional axes `m` and `k`, and `products` for a run without rest.
void tensor_axes(Declaration variant);
/// The axis `b`: with both layouts in every set, or with only the one that tensor cores read.
Axis layout_of_b();
Axis transposed_b();

struct Shape {
  /// Square, unless the case has `m` or `k`.
  explicit Shape(const Params& params);
  std::size_t m, n, k;
  bool b_transposed;
  std::size_t products;  ///< in one run; odd, since with β = −1 a second one undoes the first
};

template <class Sum, class Operand = Sum>
struct Matrices {
  Buffer<Operand> a, b;
  Buffer<Sum> c;
};

template <class Sum>
struct Problem : Shape {
  using Shape::Shape;

  Matrices<Sum> state(Setup& s) const {
    return {s.input<Sum>({m, k}, a_at), s.input<Sum>({k, n}, b_at), s.updated<Sum>({m, n}, c_at)};
  }
  /// With the operands in the case's own type, which is one of the tensor cores'.
  Matrices<Sum, u8> state_narrow(Setup& s) const;
  /// The trial in which `run` updates `c` from the two operands.
  Trial trial(const Buffer<Sum>& c, std::function<void()> run) const;
  /// Multiplies both sides by a random vector, in double precision: O(n²) for every element.
  void check(const Buffer<Sum>& c) const;

  /// cuBLAS takes only 0 and 1 with integers.
  static constexpr Sum beta = std::is_integral_v<Sum> ? 1 : -1;
  // Zero-mean entries keep the sums small, so that one missing product stands out from rounding.
  Random<Sum> a_at = entries(Seed{1});
  Random<Sum> b_at = entries(Seed{2});
  Random<Sum> c_at = entries(Seed{3});
  std::size_t operand_bytes = sizeof(Sum);  ///< of an element of A or B
  /// Tensor cores truncate their sums, so that errors add up and do not cancel.
  bool truncates = false;

 private:
  static Random<Sum> entries(Seed seed) {
    return std::is_integral_v<Sum> ? Random<Sum>::integers(seed, -127, 127)
                                   : Random<Sum>::uniform(seed, -1, 1);
  }
};

/// Its operands have all the significant bits that the case's type holds, and no more. So none is
/// rounded, and the check stays as sharp as the sums allow.
template <class Sum>
Problem<Sum> tensor_problem(const Params& params);

}  // namespace assay::gemm
