// Dense matrix multiplication by the project's own kernels.
#include "benchmarks/common/gemm.hpp"

#include <bit>

namespace assay::gemm {
namespace {

template <class Real>
Defines with_operands(const Params& params, Defines defines = {}) {
  defines.insert(defines.end(), {{"REAL", type_names<Real>.kernel},
                                 {"B_TRANSPOSED", params.is("b", "transposed")}});
  return defines;
}

template <class Real>
void multiply(const Kernel& kernel, const Grid& grid, const Buffer<Real>& c, const Buffer<Real>& a,
              const Buffer<Real>& b, std::size_t n) {
  kernel(grid, c, a, b, static_cast<std::uint32_t>(n), Real{alpha}, Real{beta});
}

template <class Real>
Trial one_launch(Device& device, const Problem<Real>& problem, const Program& program, Grid grid) {
  const Matrices m(device, problem);
  return problem.trial(m.c, m.a.region(), m.b.region(),
                       [=, kernel = program.kernel("gemm"), n = problem.n] {
                         multiply(kernel, grid, m.c, m.a, m.b, n);
                       });
}

template <class Real>
Trial naive(Device& device, const Params& params) {
  const Problem<Real> problem(device, params);
  return one_launch(device, problem, device.compile("gemm_naive.cl", with_operands<Real>(params)),
                    Grid::covering(problem.n, problem.n, 16, 16));
}

/// The shape of kernels/gemm_slices.h.
struct Tiling {
  std::size_t tile_m, tile_n, tile_k, item_m, item_n;

  std::size_t group() const { return tile_m * tile_n / (item_m * item_n); }

  bool splits_evenly(std::size_t pack) const {
    return std::has_single_bit(tile_m * tile_n * tile_k * item_m * item_n) && tile_k >= 2 * pack &&
           std::min(item_m, item_n) >= pack && tile_m >= 4 * item_m && tile_n >= 8 * item_n &&
           std::min(tile_m, tile_n) * tile_k >= pack * group();
  }
};

template <class Real>
Trial in_tiles(Device& device, const Params& params, const char* file, const Tiling& t,
               Defines defines) {
  constexpr std::size_t pack = 16 / sizeof(Real);
  if (!t.splits_evenly(pack)) {
    throw Skip("--tune: sizes must be powers of two that give each work-item whole packs");
  }
  const Problem<Real> problem(
      device, params, {.local_bytes = bytes_of<Real>(2, t.tile_k, t.tile_m + t.tile_n + 8)});
  const std::size_t n = problem.n;
  defines.insert(defines.end(),
                 {{"TILE_M", t.tile_m},
                  {"TILE_N", t.tile_n},
                  {"TILE_K", t.tile_k},
                  {"ITEM_M", t.item_m},
                  {"ITEM_N", t.item_n},
                  {"PACK", pack},
                  {"WHOLE_TILES", n % std::max({t.tile_m, t.tile_n, t.tile_k}) == 0}});
  return one_launch(device, problem, device.compile(file, with_operands<Real>(params, defines)),
                    {{ceil_div(n, t.tile_n), ceil_div(n, t.tile_m), 1}, {t.group(), 1, 1}});
}

template <class Real>
Trial tiled(Device& device, const Params& params) {
  constexpr bool is_f32 = sizeof(Real) == 4;
  const Tiling tiling{params.tune("tile_m", {.gpu = 128, .cpu = 32}),
                      params.tune("tile_n", {.gpu = 128, .cpu = 64}), params.tune("tile_k", 8),
                      params.tune("item_m", {.gpu = is_f32 ? 16 : 8, .cpu = 8}),
                      params.tune("item_n", 8)};
  return in_tiles<Real>(device, params, "gemm_tiled.cl", tiling,
                        {{"RESIDENT", is_f32 ? 2 : 1}, {"BY_COLUMNS", !is_f32}});
}

Trial tensor(Device& device, const Params& params) {
  if (device.info().compute_capability < 90) {
    throw Skip("needs the f64 tensor cores of an NVIDIA GPU of compute capability 9.0 or later");
  }
  // Two groups of this size share a compute unit, and one multiplies while the other waits.
  const Tiling tiling{.tile_m = 128, .tile_n = 64, .tile_k = 8, .item_m = 8, .item_n = 8};
  Trial trial = in_tiles<double>(device, params, "gemm_tensor.cl", tiling, {});
  trial.limit = Limit::flops;
  trial.label = "tensor cores";
  return trial;
}

template <class Real>
Trial blocked(Device& device, const Params& params) {
  const std::size_t simd_bytes = std::max<std::size_t>(device.info().vector_bytes, 16);
  const std::size_t width = params.tune("width", simd_bytes / sizeof(Real));
  const std::size_t rows = params.tune("rows", 6);
  // 512-bit SIMD comes with 32 registers, narrower SIMD usually with 16.
  const std::size_t packs = params.tune("packs", simd_bytes == 64 ? 4 : 2);
  const std::size_t n = params.size("n");
  const std::size_t strips = ceil_div(n, packs * width);
  const Problem<Real> problem(device, params,
                              {.buffers = {bytes_of<Real>(strips, packs, width, n)}});
  const auto& program = device.compile(
      "gemm_blocked.cl",
      with_operands<Real>(params, {{"WIDTH", width}, {"ROWS", rows}, {"PACKS", packs}}));
  // A group shares one strip of B, which then stays in the cache.
  const auto grid =
      Grid::covering(strips, ceil_div(n, rows), params.tune("group_x", {.gpu = 8, .cpu = 1}),
                     params.tune("group_y", {.gpu = 16, .cpu = 8}));
  const Matrices m(device, problem);
  const Buffer<Real> packed(device, strips * packs * width * n);
  return problem.trial(m.c, m.a.region(), m.b.region(),
                       [=, pack = program.kernel("pack_b"), kernel = program.kernel("gemm")] {
                         pack(Grid::covering(n, strips, 64, 1), packed, m.b,
                              static_cast<std::uint32_t>(n));
                         multiply(kernel, grid, m.c, m.a, packed, n);
                       });
}

template <class Real>
void add_benchmarks(std::vector<Benchmark>& all) {
  const char* type = type_names<Real>.label;
  // A kernel that is not shaped for the device gets the smaller size, or it would take seconds.
  all.push_back({"gemm", "naive", type, axes({512}, {2048}), naive<Real>});
  all.push_back({"gemm", "tiled", type, axes({512}, {8192}), tiled<Real>});
  all.push_back({"gemm", "blocked", type, axes({1024}, {2048}), blocked<Real>});
}

const Registration registration([] {
  std::vector<Benchmark> all;
  add_benchmarks<float>(all);
  add_benchmarks<double>(all);
  all.push_back({"gemm", "tensor", "f64", axes({1024}, {8192}), tensor});
  return all;
});

}  // namespace
}  // namespace assay::gemm
