// Dense matrix multiplication by the project's own kernels.
#include "benchmarks/common/algorithms/gemm.hpp"

#include <bit>
#include <numeric>

#include "benchmarks/common/shapes.hpp"

namespace assay::gemm {

template <class Real>
void multiply(const Kernel& kernel, const Grid& grid, const Buffer<Real>& c, const Buffer<Real>& a,
              const Buffer<Real>& b, std::size_t n) {
  kernel(grid, c, a, b, static_cast<u32>(n), Real{alpha}, Problem<Real>::beta);
}

template <class Real>
Trial naive(Setup& s) {
  const Problem<Real> problem(s);
  const auto m = problem.state(s);
  const auto kernel = s.kernel("gemm_naive.cl", problem.b_transposed ? "gemm_transposed" : "gemm");
  return problem.trial(m.c, [=, n = problem.n] {
    multiply(kernel, Grid::covering(n, n, 16, 16).divisible(), m.c, m.a, m.b, n);
  });
}

/// Elements in a sector of memory, which is what a work-item moves when it packs.
std::size_t sector(const Params& p) { return 32 / p.element_bytes(); }
/// Elements in the widest load of a GPU.
std::size_t pack(const Params& p) { return 16 / p.element_bytes(); }

/// A copy of A or B as gemm_panels.h lays it out.
struct Panels {
  Panels(const Params& p, std::size_t extent)
      : count(ceil_div(p.size("n"), extent)),
        width(count * extent),
        lines(round_up(p.size("n"), p.knob("tile_k"))) {}

  std::size_t count, width, lines;
};

/// The parameters of gemm_tiled.cl.
struct Tiling {
  std::size_t tile_m, tile_n, tile_k, item_m, item_n, unrolled_steps;
  std::size_t teams = 1;
};

bool has_accelerator(const Params& p) {
  const int generation = p.info().compute_capability / 10;
  return generation == 9 || generation == 10;
}

std::size_t teams(const Params& p) { return p.knob_or("teams", 1); }
bool is_packed(const Params& p) { return p.knob_or("packing", 1) == 1; }
bool copies_in_bulk(const Params& p) { return p.knob_or("copy_path", 2) == 1; }

/// A tiling that is given in part has the same rest at every size, and on every CPU.
bool is_tiling_given(const Params& p) {
  return std::ranges::any_of(
      std::array{"tile_m", "tile_n", "tile_k", "item_m", "item_n", "steps", "teams"},
      [&](const char* key) { return p.is_given(key); });
}

/// A tiling, and the share of the multiply-add peak that it reaches over many waves.
struct Rated {
  Tiling tiling;
  double rate;
};

/// Small tiles waste less of the last wave, and large ones load less. This takes the one with which
/// the busiest compute unit ends soonest. The last of `choices` is the largest.
Tiling tiling_for_size(const Params& p, const std::vector<Rated>& choices) {
  const std::size_t n = p.size("n");
  if (is_tiling_given(p) || n >= 8000) return choices.back().tiling;
  const auto time = [&](const Rated& choice) {
    const Tiling& t = choice.tiling;
    const std::size_t waves =
        ceil_div(ceil_div(n, t.tile_m) * ceil_div(n, t.tile_n), p.info().compute_units);
    constexpr double start_and_end = 0.3;  // of a wave
    return (static_cast<double>(waves) + start_and_end) * static_cast<double>(t.tile_m * t.tile_n) /
           choice.rate;
  };
  return std::ranges::min(choices, {}, time).tiling;
}

/// Slices that need no registers on their way can be deeper, and leave room for more sums.
Tiling tiling_for_accelerator(const Params& p) {
  if (p.element_bytes() == 4) {
    return tiling_for_size(p, {{{16, 32, 64, 4, 4, 8, 4}, 0.555},
                               {{32, 32, 64, 4, 4, 8, 2}, 0.58},
                               {{32, 64, 48, 4, 4, 8}, 0.61},
                               {{64, 64, 40, 8, 8, 5, 2}, 0.74},
                               {{96, 64, 36, 12, 8, 6, 2}, 0.77},
                               {{128, 96, 24, 8, 12, 6}, 0.82},
                               {{128, 128, 20, 16, 8, 5}, 0.83}});
  }
  // Across many unrolled steps NVIDIA's assembler reorders doubles, and loses their shared
  // operands.
  return tiling_for_size(p, {{{16, 16, 64, 4, 2, 8, 4}, 0.52},
                             {{32, 32, 40, 4, 4, 5, 2}, 0.66},
                             {{64, 64, 20, 8, 4, 5}, 0.73},
                             {{128, 96, 12, 8, 12, 1}, 0.82}});
}

/// Deep slices spare a CPU its barriers. They give way to a larger tile that the user has chosen.
std::size_t cpu_depth(const Params& p) {
  const std::size_t line_bytes =
      (p.knob_or("tile_m", 32) + p.knob_or("tile_n", 64)) * p.element_bytes();
  const std::size_t fitting = std::bit_floor((p.info().local_bytes - 64) / (2 * line_bytes));
  return std::clamp<std::size_t>(fitting, 1, p.info().local_bytes < 256_Ki ? 16 : 128);
}

Tiling default_tiling(const Params& p) {
  if (p.for_cpu()) {
    if (has_512_bit_registers(p) && !is_tiling_given(p)) return {64, 128, cpu_depth(p), 8, 16, 8};
    const std::size_t rows = 32 / p.element_bytes();  // the sums fill half of AVX2's registers
    return {32, 64, cpu_depth(p), rows, 8, 8};
  }
  if (!has_many_registers(p))
    return p.element_bytes() == 4 ? Tiling{128, 128, 8, 8, 8, 8} : Tiling{64, 64, 8, 4, 4, 1};
  if (copies_in_bulk(p)) return tiling_for_accelerator(p);
  const bool is_f32 = p.element_bytes() == 4;
  if (!is_packed(p) && !is_tiling_given(p))
    return is_f32 ? Tiling{16, 32, 64, 4, 4, 8, 4} : Tiling{16, 16, 64, 4, 2, 8, 8};
  return is_f32 ? Tiling{128, 128, 8, 16, 8, 8} : Tiling{128, 128, 8, 8, 8, 1};
}

template <class Real>
Trial tiled(Setup& s) {
  const Problem<Real> problem(s);
  const auto m = problem.state(s);
  const std::size_t group =
      s.knob("tile_m") / s.knob("item_m") * s.knob("tile_n") / s.knob("item_n") * teams(s);
  s.needs_group_size(group);
  s.needs_local_memory(bytes_of<Real>(2, s.knob("tile_k"), s.knob("tile_m") + s.knob("tile_n")) +
                       16);
  const auto& program =
      s.program("gemm_tiled.cl", {"TILE_M",
                                  "TILE_N",
                                  "TILE_K",
                                  "ITEM_M",
                                  "ITEM_N",
                                  "STEPS",
                                  {"TEAMS", teams(s)},
                                  {"BULK_COPY", copies_in_bulk(s)},
                                  {"UNPACKED", !is_packed(s)},
                                  {"B_TRANSPOSED", !is_packed(s) && problem.b_transposed},
                                  {"LANES", s.knob_or("lanes", 1)},
                                  {"PACK", pack(s)},
                                  {"RUN", sector(s)},
                                  {"RESIDENT", sizeof(Real) == 4 && teams(s) == 1 ? 2 : 1}});
  const Panels of_a(s, s.knob("tile_m"));
  const Panels of_b(s, s.knob("tile_n"));
  const Grid grid{{of_b.count, of_a.count, 1}, {group, 1, 1}};
  const Kernel kernel = program.kernel("gemm");
  if (!is_packed(s)) {
    return problem.trial(m.c, [=, n = problem.n] { multiply(kernel, grid, m.c, m.a, m.b, n); });
  }

  const auto a_panels = s.scratch<Real>({of_a.lines, of_a.width});
  const auto b_panels = s.scratch<Real>({of_b.lines, of_b.width});
  Grid packing =
      Grid::covering(std::max(of_a.width, of_b.width), ceil_div(of_a.lines, sector(s)), 32, 8)
          .divisible();
  packing.groups[2] = 2;
  return problem.trial(
      m.c, [=, n = static_cast<u32>(problem.n), pack_both = program.kernel("pack_both")] {
        pack_both(packing, a_panels, b_panels, m.a, m.b, n, u32{problem.b_transposed});
        multiply(kernel, grid, m.c, a_panels, b_panels, n);
      });
}

template <class Real>
Trial blocked(Setup& s) {
  const Problem<Real> problem(s);
  const auto m = problem.state(s);
  const std::size_t columns = s.knob("packs") * s.knob("width");
  const std::size_t panels = ceil_div(problem.n, columns);
  const auto b_panels = s.scratch<Real>({panels, problem.n, columns});
  s.needs_group_size(s.knob("group_x") * s.knob("group_y"));
  const auto& program = s.program("gemm_blocked.cl", {"WIDTH", "ROWS", "PACKS"});
  // A group shares one panel of B, which then stays in the cache.
  const auto grid = Grid::covering(panels, ceil_div(problem.n, s.knob("rows")), s.knob("group_x"),
                                   s.knob("group_y"));
  return problem.trial(
      m.c, [=, n = static_cast<u32>(problem.n),
            pack_b = program.kernel(problem.b_transposed ? "pack_b_transposed" : "pack_b"),
            kernel = program.kernel("gemm")] {
        pack_b(Grid::covering(panels, n, 1, 64).divisible(), b_panels, m.b, n);
        multiply(kernel, grid, m.c, m.a, b_panels, n);
      });
}

std::size_t usual_packing(const Params& p) {
  if (p.for_cpu()) return 0;
  const bool is_small = p.size("n") <= (p.element_bytes() == 4 ? 352 : 176);
  return has_accelerator(p) && is_small && !p.is_given("copy_path") ? 2 : 1;
}

std::size_t usual_copy_path(const Params& p) { return has_accelerator(p) && is_packed(p) ? 1 : 0; }

template <std::size_t Tiling::*field>
std::size_t by_default(const Params& p) {
  return default_tiling(p).*field;
}

std::size_t simd_bytes(const Params& p) { return std::max<std::size_t>(p.info().vector_bytes, 16); }

// A kernel that is not shaped for the device gets the smaller size, or it would take seconds.
ASSAY_WORKLOAD("gemm/naive", naive, f32, f64)
    .describe("Multiplies two matrices, with one work-item for each element of the product.")
    .axis("n", order({512}, {2048}).tested({1, 37, 256}))  // 37 already overhangs its third group
    .axis("b", layout_of_b());

ASSAY_WORKLOAD("gemm/tiled", tiled, f32, f64)
    .describe("Multiplies two matrices in tiles that pass through local memory, as suits a GPU.")
    .axis("n", order({512}, {8192}))
    .axis("b", layout_of_b())
    .knob("packing", "1 copies A and B into panels first, 2 reads them as they are", one_of({1, 2}),
          usual_packing)
    .knob("copy_path", "what moves slices: 1 the tensor memory accelerator, 2 the work-items",
          one_of({1, 2}), usual_copy_path)
    .knob("tile_m", "rows of C for a group", multiples_of(8, 1024), by_default<&Tiling::tile_m>)
    .knob("tile_n", "columns of C for a group", multiples_of(16, 1024), by_default<&Tiling::tile_n>)
    .knob("tile_k", "depth of a slice", between(1, 256), by_default<&Tiling::tile_k>)
    .knob("item_m", "rows of C for a work-item", multiples_of(2, 64), by_default<&Tiling::item_m>)
    .knob("item_n", "columns of C for a work-item", multiples_of(2, 64),
          by_default<&Tiling::item_n>)
    .knob("steps", "steps of a slice that are unrolled", between(1, 64),
          by_default<&Tiling::unrolled_steps>)
    .knob("teams", "work-items that share an element of C, and split each slice",
          powers_of_two(1, 8),
          [](const Params& p) { return p.for_cpu() ? 0 : default_tiling(p).teams; })
    .knob("lanes", "sums in one SIMD register", powers_of_two(1, 16),
          [](const Params& p) {
            return p.for_cpu() ? std::gcd(p.knob("item_n"), simd_bytes(p) / p.element_bytes()) : 0;
          })
    .require("lanes must divide item_n, and be 1 or fill 16 bytes",
             [](const Params& p) {
               const std::size_t lanes = p.knob_or("lanes", 1);
               return p.knob("item_n") % lanes == 0 && (lanes == 1 || lanes >= pack(p));
             })
    .require("item_m and item_n must be multiples of 4 in f32",
             [](const Params& p) {
               return p.knob("item_m") % pack(p) == 0 && p.knob("item_n") % pack(p) == 0;
             })
    .require("tile_m must be a multiple of 4 x item_m, and tile_n of 8 x item_n",
             [](const Params& p) {
               return p.knob("tile_m") % (4 * p.knob("item_m")) == 0 &&
                      p.knob("tile_n") % (8 * p.knob("item_n")) == 0;
             })
    .require("teams must divide tile_k, and several need two slices to be as large as a tile",
             [](const Params& p) {
               const std::size_t m = p.knob("tile_m"), n = p.knob("tile_n"), k = p.knob("tile_k");
               return k % teams(p) == 0 && (teams(p) == 1 || 2 * k * (m + n) >= m * n);
             })
    // The sums must fit in a GPU's registers, and on a CPU a whole group's lie on one stack.
    .product_at_most({"item_m", "item_n"}, 256)
    .product_at_most({"tile_m", "tile_n"}, 64_Ki);

ASSAY_WORKLOAD("gemm/blocked", blocked, f32, f64)
    .describe("Multiplies two matrices in blocks of SIMD registers, as suits a CPU.")
    .axis("n", order({1024}, {2048}))
    .axis("b", layout_of_b())
    .knob("width", "elements in a vector", powers_of_two(1, 16),
          [](const Params& p) { return simd_bytes(p) / p.element_bytes(); })
    .knob("rows", "rows of C for a work-item", between(1, 64),
          [](const Params& p) -> std::size_t {
            return p.for_cpu() || has_many_registers(p) ? 6 : 4;
          })
    // 512-bit SIMD comes with 32 registers, narrower SIMD usually with 16.
    .knob("packs", "vectors in each of those rows", between(1, 32),
          [](const Params& p) -> std::size_t { return simd_bytes(p) == 64 ? 4 : 2; })
    .knob("group_x", "work-items across a group", between(1, 1024), {.gpu = 8, .cpu = 1})
    .knob("group_y", "work-items down a group", between(1, 1024), {.gpu = 16, .cpu = 8})
    .product_at_most({"rows", "packs", "width"}, 1024);

}  // namespace assay::gemm
