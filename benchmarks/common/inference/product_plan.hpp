// The shape of the kernels that multiply weights, for gemv and llm alike.
#pragma once

#include "benchmarks/common/inference/weights.hpp"

namespace assay::inference {

/// `matrix_path`, for a workload that has mma.sync and plain arithmetic.
void mma_or_plain_knob(Declaration variant);
bool uses_tensor_cores(const Params& p);

inline constexpr const char* launch_path_meaning =
    "1 one launch whose groups wait for each other, 2 a launch for each step";
bool wants_one_launch(const Params& p);

/// The knobs of kernels/inference/weights.h.
void product_knobs(Declaration variant);

/// How those kernels are built and launched for a case.
struct ProductPlan {
  /// `other_local_bytes` is what a resident group has beside its ring and its partial sums.
  ProductPlan(const Params& p, bool stays_resident, std::size_t vectors,
              std::size_t other_local_bytes = 0);
  Grid grid_for(const Weights& weights) const;

  bool is_resident;
  std::size_t workers, band, compute_units;
  Defines defines;
};

/// The trial with resident groups if the knobs ask for it and the compiler allows, and else with a
/// launch for each step. Its row says which. `trial` must compile before it states a buffer.
Trial by_best_launch(Setup& s, Trial (*trial)(Setup&, bool is_resident));

}  // namespace assay::inference
