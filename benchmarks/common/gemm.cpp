// Dense matrix multiplication by the project's own kernels.
#include "benchmarks/common/gemm.hpp"

namespace assay::gemm {
namespace {

template <class Real>
const Program& compile(Device& device, const char* file, const Params& params, Defines defines) {
  defines.insert(defines.end(), {{"REAL", type_names<Real>.kernel},
                                 {"B_TRANSPOSED", params.is("b", "transposed")}});
  return device.compile(file, defines);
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
  return one_launch(device, problem, compile<Real>(device, "gemm_naive.cl", params, {}),
                    Grid::covering(problem.n, problem.n, 16, 16));
}

template <class Real>
Trial tiled(Device& device, const Params& params) {
  constexpr bool is_f32 = sizeof(Real) == 4;
  constexpr std::size_t pack = 16 / sizeof(Real);
  const std::size_t tile_m = params.tune("tile_m", {.gpu = 128, .cpu = 32});
  const std::size_t tile_n = params.tune("tile_n", {.gpu = is_f32 ? 256 : 128, .cpu = 64});
  const std::size_t tile_k = params.tune("tile_k", 8);
  const std::size_t item_m = params.tune("item_m", 8);
  const std::size_t item_n = params.tune("item_n", {.gpu = is_f32 ? 16 : 8, .cpu = 8});
  const std::size_t group = (tile_m / item_m) * (tile_n / item_n);
  const auto suits = [&](std::size_t tile, std::size_t item, std::size_t patch) {
    return item % pack == 0 && tile % (item * patch) == 0 && tile * tile_k % (pack * group) == 0;
  };
  if (group == 0 || tile_k % (2 * pack) != 0 || !suits(tile_m, item_m, 4) ||
      !suits(tile_n, item_n, 8)) {
    throw Skip(
        "--tune: a tile must split evenly into patches of 4 by 8 items, and a slice into packs");
  }
  const Problem<Real> problem(device, params,
                              {.local_bytes = bytes_of<Real>(2, tile_k, tile_m + tile_n + 8)});
  const std::size_t n = problem.n;
  const auto& program =
      compile<Real>(device, "gemm_tiled.cl", params,
                    {{"TILE_M", tile_m},
                     {"TILE_N", tile_n},
                     {"TILE_K", tile_k},
                     {"ITEM_M", item_m},
                     {"ITEM_N", item_n},
                     {"PACK", pack},
                     {"RESIDENT", params.tune("resident", 1)},
                     {"SLICE_UNROLL", params.tune("slice_unroll", 1)},
                     {"WHOLE_TILES", n % tile_m == 0 && n % tile_n == 0 && n % tile_k == 0}});
  return one_launch(device, problem, program,
                    {{ceil_div(n, tile_n), ceil_div(n, tile_m), 1}, {group, 1, 1}});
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
  const auto& program = compile<Real>(device, "gemm_blocked.cl", params,
                                      {{"WIDTH", width}, {"ROWS", rows}, {"PACKS", packs}});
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
  return all;
});

}  // namespace
}  // namespace assay::gemm
