// Weights times a few vectors: the problem, which the library's row shares.
#pragma once

#include "benchmarks/common/inference/weights.hpp"

namespace assay::inference::gemv {

/// One layer would stay in the cache, so a run goes through several, each with vectors of its own.
struct Problem {
  explicit Problem(Setup& s);
  Weights layer(std::size_t index) const;
  /// All but its `run`.
  Trial trial() const;

  std::size_t m;
  Weights shape;
  std::size_t layers;
  Buffer<bf16> vectors;
  Buffer<f32> out;
};

void with_axes(Declaration variant);

}  // namespace assay::inference::gemv
