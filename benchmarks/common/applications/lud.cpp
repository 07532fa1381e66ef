// Rodinia's LU decomposition: its internal kernel alone, and the whole factorisation.
#include "benchmarks/common/rows.hpp"
#include "benchmarks/common/shapes.hpp"

namespace assay::lud {

constexpr std::size_t studied_block = 16;
constexpr std::size_t rows_per_thread = 32;

/// Holds A v against what the update must make of it. All are whole numbers, so this is exact.
void check_internal(const Buffer<float>& matrix, const Random<float>& entry, std::size_t n,
                    std::size_t pitch) {
  const auto v = tabulate(n, Random<double>::integers(Seed{2}, 1, 1 << 20));
  std::array<double, studied_block> u12_v{};
  for (std::size_t k = 0; k < studied_block; ++k) {
    for (std::size_t j = studied_block; j < n; ++j) u12_v[k] += entry(k * pitch + j) * v[j];
  }
  for_each_row(matrix, pitch, rows_per_thread, [&](std::size_t i, const float* row) {
    double got = 0;
    double expected = 0;
    for (std::size_t j = 0; j < n; ++j) {
      got += row[j] * v[j];
      expected += entry(i * pitch + j) * v[j];
    }
    for (std::size_t k = 0; k < studied_block && i >= studied_block; ++k) {
      expected -= entry(i * pitch + k) * u12_v[k];
    }
    note_compared("A v", 1);
    expect("A v", i, got, expected);
  });
}

Trial internal(Setup& s) {
  const std::size_t n = s.size("n");
  if (n <= studied_block)
    throw Skip("n must exceed the block size, 16, to leave a trailing matrix");
  const std::size_t width = s.knob("width");
  const std::size_t rows = s.knob("rows");
  const std::size_t group_x = s.knob("group_x");
  const std::size_t group_y = s.knob("group_y");
  const std::size_t packs = ceil_div(n, width);
  // Positive, so that no element's update can be zero and pass undone.
  const auto matrix = s.updated<f32>({n, packs, width}, integers(1, 7));
  // A compiler may take a few bytes beside the parts of L and U.
  s.needs_local_memory(bytes_of<f32>(studied_block, group_y * rows + group_x * width) + 16);
  const auto kernel =
      s.kernel("lud_internal.cl", "internal",
               {{"BLOCK", studied_block}, "WIDTH", "ROWS", "GROUP_X", "GROUP_Y", "RESIDENT"});
  const auto grid = Grid::covering(packs, ceil_div(n, rows), group_x, group_y);
  const auto m = static_cast<double>(n - studied_block);
  return {
      .work = {.bytes = bytes_of<f32>(2, m, m + studied_block), .flops = 2 * studied_block * m * m},
      .run = [=] { kernel(grid, matrix, static_cast<u32>(n), static_cast<u32>(packs)); },
      .check = [=] { check_internal(matrix, matrix.at, n, packs * width); }};
}

constexpr Seed matrix_seed{1};

/// What is added to the diagonal. It makes the symmetric part positive definite, so that no
/// pivoting is needed. Adding n would too, but would shrink one tile's update to rounding error.
float diagonal_shift(std::size_t n) { return 2 * std::sqrt(static_cast<float>(n)); }

/// Holds L (U v) against A v, relative to |L| |U| |v|, for a vector v of random signs.
void check_factors(const Buffer<float>& matrix, std::size_t n, std::size_t pitch) {
  const auto noise = Random<float>::uniform(matrix_seed, -1, 1);
  const float shift = diagonal_shift(n);
  std::vector<double> v(n);
  for (std::size_t j = 0; j < n; ++j) v[j] = random_bits(Seed{2}, j) % 2 == 0 ? 1 : -1;
  std::vector<double> u_v(n);
  std::vector<double> u_size(n);
  const auto multiply_by_u = [&](std::size_t i, const float* row) {
    if (i >= n) return;  // padding
    double sum = 0;
    double size = 0;
    for (std::size_t j = i; j < n; ++j) {
      sum += row[j] * v[j];
      size += std::abs(row[j]);
    }
    u_v[i] = sum;
    u_size[i] = size;
  };
  const auto check_row = [&](std::size_t i, const float* row) {
    if (i >= n) return;
    double got = u_v[i];
    double size = u_size[i];
    for (std::size_t k = 0; k < i; ++k) {
      got += row[k] * u_v[k];
      size += std::abs(row[k]) * u_size[k];
    }
    double expected = 0;
    for (std::size_t j = 0; j < n; ++j)
      expected += (noise(i * n + j) + (i == j ? shift : 0)) * v[j];
    note_compared("L U v", 1);
    expect("L U v", i, got, {expected, std::isfinite(size) ? 8 * epsilon<float> * size : 0});
  };
  for_each_row(matrix, pitch, rows_per_thread, multiply_by_u, check_row);
}

/// What the kernels of the whole factorisation are written for.
struct Shape {
  std::size_t tile;
  std::size_t tile_group;       ///< work-items that update or factor a tile
  std::size_t perimeter_group;  ///< work-items that solve half a tile
  double local_bytes;
};

Shape shape_for(const Params& p) {
  if (p.for_cpu()) return {64, 1, 1, 0};
  const std::size_t group = p.knob("tile_group");
  return {128, group, 256, group > 256 ? 33.0 * kibi : 17.0 * kibi};
}

/// More work-items need fewer registers each, and Intel's GPUs have the fewest.
std::size_t usual_tile_group(const Params& p) {
  if (p.for_cpu()) return 0;
  if (has_many_registers(p)) return 128;
  return p.info().architecture.starts_with("intel") ? 512 : 256;
}

Trial whole(Setup& s) {
  const std::size_t n = s.size("n");
  const Shape shape = shape_for(s);
  const std::size_t pitch = round_up(n, shape.tile);
  const auto matrix = s.updated<f32>({pitch, pitch});
  s.needs_local_memory(shape.local_bytes);
  const std::size_t width = std::clamp<std::size_t>(simd_width(s), 4, 16);
  const bool is_on_cpu = s.info().kind == DeviceKind::cpu;
  const auto& program =
      s.for_cpu() ? s.program("lud_serial.cl", {{"TILE", shape.tile}, {"WIDTH", width}})
                  : s.program("lud_whole.cl", {{"TILE", shape.tile},
                                               {"ROWS", shape.tile_group > 128 ? 8 : 16},
                                               {"COLUMNS", shape.tile_group > 256 ? 4 : 8},
                                               {"ON_CPU", is_on_cpu}});
  const auto reset = [=, generate = program.kernel("generate")] {
    generate(Grid::covering(matrix.size()), matrix, pitch, n,
             static_cast<std::uint64_t>(matrix_seed), diagonal_shift(n));
  };
  const auto run = [=, perimeter = program.kernel("perimeter"), update = program.kernel("update")] {
    u32 step = 0;
    update(Grid::of_groups(1, shape.tile_group), matrix, pitch, step);  // only factors
    for (std::size_t tiles = pitch / shape.tile - 1; tiles > 0; --tiles) {
      perimeter(Grid::of_groups(4 * tiles, shape.perimeter_group), matrix, pitch, step);
      update(Grid::of_groups(tiles * tiles, shape.tile_group), matrix, pitch, ++step);
    }
  };
  const auto size = static_cast<double>(n);
  return {
      .work = {.bytes = bytes_of<f32>(2, n, n), .flops = ((4 * size - 3) * size - 1) * size / 6},
      .limit = Limit::f32,
      .reset = reset,
      .run = run,
      .check = [=] { check_factors(matrix, n, pitch); }};
}

Axis order(std::uint64_t small) {
  return sizes(256, small, 8_Ki).swept(256, 16_Ki).within(between(2, 1_Mi));
}

/// Ten rows gain only with AVX-512, and with a larger group would not fit on a thread's stack.
std::size_t usual_rows(const Params& p) {
  if (!p.for_cpu() || !has_512_bit_registers(p)) return 4;
  return p.knob("group_x") * p.knob("group_y") <= 256 ? 10 : 4;
}

ASSAY_WORKLOAD("lud/internal/f32", internal)
    .describe(
        "Updates the trailing matrix in the first step of an LU factorisation in blocks of 16.")
    .axis("n", order(4_Ki).tested({17, 131}))
    .knob("width", "columns for a work-item", powers_of_two(1, 16), {.gpu = 4, .cpu = 16})
    .knob("group_x", "work-items across a group", between(1, 1024), {.gpu = 32, .cpu = 16})
    .knob("group_y", "work-items down a group", powers_of_two(1, 16), {.gpu = 4, .cpu = 16})
    .knob("rows", "rows for a work-item", between(1, 64), usual_rows)
    .knob("resident", "groups for which a compute unit keeps registers", between(1, 32), 8)
    // More would not fit in a GPU's registers, and its compiler would take minutes over them.
    .product_at_most({"rows", "width"}, 256)
    // On a CPU, a group's elements lie on one thread's stack.
    .product_at_most({"group_x", "group_y", "rows", "width"}, 64_Ki);

ASSAY_WORKLOAD("lud/whole/f32", whole)
    .describe("Factors a matrix into L and U in place, without pivoting.")
    .axis("n", order(1_Ki).tested({2, 131, 643}))
    .knob("tile_group", "work-items that share a tile", powers_of_two(128, 512), usual_tile_group);

}  // namespace assay::lud
