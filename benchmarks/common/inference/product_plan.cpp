#include "benchmarks/common/inference/product_plan.hpp"

#include "benchmarks/common/tensor_cores.hpp"

namespace assay::inference {
namespace {

/// Each band needs the vectors again, and with many they outweigh the weights.
std::size_t usual_band(const Params& p) {
  if (p.for_cpu()) return 8;
  if (wants_one_launch(p)) return 7;
  return p.size_or("m", 1) > 4 && uses_tensor_cores(p) ? 2 : 1;
}

}  // namespace

void mma_or_plain_knob(Declaration variant) {
  variant.knob("matrix_path", "the instruction: 2 mma.sync, 3 plain arithmetic", one_of({2, 3}),
               [](const Params& p) -> std::size_t {
                 return p.info().compute_capability >= 80 && !p.for_cpu() ? 2 : 0;
               });
}

bool uses_tensor_cores(const Params& p) { return p.knob_or("matrix_path", 3) != 3; }

bool wants_one_launch(const Params& p) { return p.knob_or("launch_path", 2) == 1; }

void product_knobs(Declaration variant) {
  variant.with(mma_or_plain_knob)
      .knob("launch_path", launch_path_meaning, one_of({1, 2}),
            [](const Params& p) -> std::size_t {
              return p.info().compute_capability == 90 && uses_tensor_cores(p) ? 1 : 0;
            })
      .knob("workers", "work-items of a group that multiply", powers_of_two(32, 256),
            [](const Params& p) -> std::size_t {
              return p.for_cpu() ? 0 : uses_tensor_cores(p) ? 256 : 128;
            })
      .knob("band", "tiles of 16 rows that are multiplied together", between(1, 14), usual_band)
      .knob("in_flight", "KiB of weights on their way to each compute unit", multiples_of(16, 224),
            [](const Params& p) -> std::size_t { return wants_one_launch(p) ? 48 : 0; });
}

ProductPlan::ProductPlan(const Params& p, bool stays_resident, std::size_t vectors,
                         std::size_t other_local_bytes)
    : is_resident(stays_resident),
      workers(p.knob_or("workers", 1)),
      band(p.knob("band")),
      compute_units(p.info().compute_units),
      defines{{"BITS", weight_bits(p)},
              {"WORKERS", workers},
              {"BAND", band},
              {"TENSOR_CORES", uses_tensor_cores(p)}} {
  if (!is_resident) return;

  const std::size_t warps = workers / 32;
  const std::size_t slot_bytes = warps * Weights{weight_bits(p)}.block_bytes() + 16;
  const std::size_t partial_bytes = warps * vectors * (band * Weights::tile_rows + 4) * sizeof(f32);
  constexpr std::size_t room = 226_Ki - 128;  // what both back ends allow, less padding
  const std::size_t slots =
      std::min(workers, (room - partial_bytes - other_local_bytes) / slot_bytes);
  defines.emplace_back("IN_FLIGHT",
                       std::clamp<std::size_t>(p.knob("in_flight") / (2 * warps), 1, slots));
  defines.emplace_back("SLOTS", slots);
}

Grid ProductPlan::grid_for(const Weights& weights) const {
  if (is_resident) return Grid::of_groups(compute_units, workers + 128);
  return Grid::of_groups(ceil_div(weights.tiles(), band), workers);
}

Trial by_best_launch(Setup& s, Trial (*trial)(Setup&, bool)) {
  if (s.knobs().contains("workers")) s.needs_group_size(s.knob("workers"));
  return tensor_cores::with_sm90a_if_possible(wants_one_launch(s), [&](bool is_resident) {
    Trial made = trial(s, is_resident);
    made.label = std::string(uses_tensor_cores(s) ? on_tensor_cores : "") +
                 (is_resident ? "; one launch" : "");
    return made;
  });
}

}  // namespace assay::inference
