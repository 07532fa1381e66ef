#include "benchmarks/common/algorithms/scan.hpp"

namespace assay::scan {

std::size_t group_size(const Params& p) { return p.knob_or("scan_group", 1); }
std::size_t tile_size(const Params& p) {
  return group_size(p) * p.knob("scan_rows") * vector_width(p);
}

Grid grid_for(const Params& p, std::size_t n) {
  return Grid::of_groups(ceil_div(n, tile_size(p)), group_size(p));
}

Kernel compile(Setup& s, bool clears) {
  Defines defines{{"NOTICE_BITS", 8 * s.element_bytes()},
                  {"BOARD_HEADER", board_header},
                  {"ROWS", s.knob("scan_rows")},
                  {"WIDTH", vector_width(s)}};
  if (s.for_cpu()) return s.kernel("scan_serial.cl", "scan", defines);
  s.needs_group_size(group_size(s));
  defines.emplace_back("GROUP", group_size(s));
  defines.emplace_back("CLEARS", clears);
  // Further ahead than this, a tile is evicted again before its turn.
  defines.emplace_back("AHEAD", s.info().cache_bytes / 24 / (tile_size(s) * s.element_bytes()));
  return s.kernel("scan.cl", "scan", defines);
}

void knobs(Declaration benchmark) {
  benchmark
      .knob("scan_group", "work-items in a group", between(1, 1024),
            [](const Params& p) -> std::size_t {
              return p.for_cpu() ? 0 : has_shuffles(p) ? 128 : 256;
            })
      .knob("scan_rows", "vectors that a work-item scans", between(1, 1_Mi),
            [](const Params& p) -> std::size_t {
              return p.for_cpu() ? 2048 : has_shuffles(p) ? 16 : 8;
            })
      .require("scan_group must be at most 32 or a multiple of 32",
               [](const Params& p) { return reduction::is_whole_warps(group_size(p)); })
      // That tile fills a compute unit's registers, and a larger one can overflow PoCL's stack.
      .require("in the GPU's shape, scan_rows must be at most 64 and scan_group * scan_rows 16384",
               [](const Params& p) {
                 const std::size_t rows = p.knob("scan_rows");
                 return p.for_cpu() || (rows <= 64 && group_size(p) * rows <= 16_Ki);
               });
}

template <class Real>
Trial single_pass(Setup& s) {
  const Problem<Real> problem(s);
  const SinglePass<Real> scan(s, problem.n);
  return problem.trial([=] { scan(problem.in, problem.out); });
}

ASSAY_WORKLOAD("scan/single_pass", single_pass, f32, f64)
    .describe("Inclusive prefix sums of an array in one pass, by decoupled look-back.")
    .with(reduction::size_axis)
    .with(knobs);

}  // namespace assay::scan
