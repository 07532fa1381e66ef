#include "benchmarks/common/algorithms/stencil2d.hpp"

#include <bit>

namespace assay::stencil2d {

Kernel compile(Setup& s, Variant variant) {
  if (variant == Variant::registers) {
    return s.kernel("stencil2d_registers.cl", "stencil",
                    {"GROUP_X", "GROUP_Y", "ROWS", {"WIDTH", vector_width(s)}});
  }
  const std::size_t tile_rows = s.knob("group_y") * s.knob("rows");
  const std::size_t width = s.knob_or("lanes", 1);
  s.needs_local_memory(
      bytes_of<u8>(tile_rows + 2, s.knob("group_x") + 2, width, s.element_bytes()));
  return s.kernel("stencil2d_tile.cl", "stencil", {"GROUP_X", "GROUP_Y", "ROWS", {"WIDTH", width}});
}

template <std::size_t x>
void group_knobs(Declaration benchmark, ByShape y) {
  benchmark.knob("group_y", "work-items down a group", between(1, 1024), y)
      .knob("group_x", "work-items across a group", between(1, 1024),
            [](const Params& p) { return std::min(x, 1024 / p.knob("group_y")); })
      .product_at_most({"group_x", "group_y"}, 1024);
}

void tile_knobs(Declaration benchmark) {
  group_knobs<128>(benchmark, {.gpu = 2, .cpu = 1});
  benchmark
      .knob("rows", "cells of one column that a work-item updates", between(1, 128),
            {.gpu = 64 / benchmark.benchmark().element_bytes(), .cpu = 6})
      .knob("lanes", "columns that a work-item updates", powers_of_two(1, 16), [](const Params& p) {
        // Fewer where local memory is small, since each lane widens the staged tile.
        const std::size_t cells =
            (p.knob("group_y") * p.knob("rows") + 2) * (p.knob("group_x") + 2);
        const std::size_t fitting = std::min(p.info().local_bytes / 20_Ki + 1,
                                             p.info().local_bytes / (cells * p.element_bytes()));
        return p.for_cpu() ? std::clamp<std::size_t>(std::bit_floor(fitting), 1, vector_width(p))
                           : 0;
      });
}

template <class Real>
bool is_poison(Real value) {
  const auto bytes = std::bit_cast<std::array<std::uint8_t, sizeof(Real)>>(value);
  return std::all_of(bytes.begin(), bytes.end(), [](auto byte) { return byte == poison_byte; });
}

/// One step for the middle of three cells, each of which has a neighbour on either side.
template <class Real>
Expected stepped(const Real* above, const Real* cell, const Real* below) {
  const double edges = 0.0 + cell[-1] + cell[1] + *above + *below;
  const double diagonals = 0.0 + above[-1] + above[1] + below[-1] + below[1];
  return {Weights::centre * *cell + Weights::edge * edges + Weights::diagonal * diagonals,
          4 * epsilon<Real>};
}

/// Any one element of the output; NaN outside the grid.
template <class Real>
Expected sample_cell(PaddedGrid grid, const Random<Real>& input, std::size_t index) {
  const std::size_t pitch = grid.pitch();
  const std::size_t first = grid.index(1, 1);
  if (index < first || index > grid.index(grid.rows, grid.columns) ||
      (index - first) % pitch >= grid.columns) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  std::array<Real, 9> around{};
  for (std::size_t i = 0; i < 9; ++i) around[i] = input(index + i / 3 * pitch + i % 3 - pitch - 1);
  return stepped(&around[1], &around[4], &around[7]);
}

/// Holds `cells`, which are elements `start` onwards of the output, against one step from `input`.
template <class Real>
void check_cells(PaddedGrid grid, const Random<Real>& input, std::size_t start,
                 std::span<const Real> cells) {
  const std::size_t pitch = grid.pitch();
  const std::size_t first_inner = grid.index(1, 1);
  const std::size_t last_inner = grid.index(grid.rows, grid.columns);
  // Every input from the row above the first cell to the row below the last, generated once.
  const std::vector<Real> around = input.run(start - pitch - 1, cells.size() + 2 * pitch + 2);

  const auto expected = [above = around.data() + 1, pitch](std::size_t i) {
    return stepped(above + i, above + i + pitch, above + i + 2 * pitch);
  };
  const auto is_right = [&](std::size_t i) { return expected(i).admits(cells[i]); };

  for (std::size_t i = 0; i < cells.size();) {
    const std::size_t index = start + i;
    const std::size_t column = (index + 2 * pitch - grid.index(0, 0)) % pitch;
    if (index < first_inner || index > last_inner || column == 0 || column > grid.columns) {
      if (is_poison(cells[i++])) continue;
      reject("elements outside the grid", index, [index] {
        return "element " + std::to_string(index) + ", outside the grid, was written";
      });
      continue;
    }
    const std::size_t end = std::min(i + grid.columns + 1 - column, cells.size());
    for (i = skip_right_blocks(i, end, is_right); i < end; ++i)
      expect("out", start + i, cells[i], expected(i));
  }
}

template <class Real>
Trial one_step(Setup& s, Variant variant) {
  const std::size_t n = s.size("n");
  const PaddedGrid grid{n, n};
  // The border is random too: zeros would hide a kernel that does not read it.
  const auto in = s.input<Real>(grid.size(), uniform(-1, 1));
  const auto out = s.output<Real>(grid.size());
  const Stencil<Real> step(s, grid, variant);
  const auto check_piece = [=](std::size_t start, std::span<const Real> cells) {
    const auto check_range = [&](std::size_t first, std::size_t last) {
      check_cells(grid, in.at, start + first, cells.subspan(first, last - first));
    };
    note_compared("out", cells.size());
    // A range also recomputes the rows above and below it, so it should have several of its own.
    in_parallel(cells.size(), check_range, std::max(8 * n, 64_Ki));
  };
  const auto check = [=] {
    offer_samples("out", out, [&](std::size_t i) { return sample_cell(grid, in.at, i); });
    for_each_piece(out, check_piece);
  };
  const Rectangle all{1, 1, n, n};
  return {.work = work_of(s, n),
          .run = [=] { step(in.device().queue(), in, out, all); },
          .check = check};
}

Work work_of(const Params& p, std::size_t n, std::size_t steps) {
  return {.bytes = bytes_of<u8>(steps, (n + 2) * (n + 2) + n * n, p.element_bytes()),
          .flops = 11 * static_cast<double>(steps * n * n)};
}

void size_axis(Declaration benchmark) {
  benchmark.axis(
      "n",
      sizes(64, 4_Ki, 16_Ki).swept(256, 16_Ki).tested({1, 3, 31, 129}).within(between(1, 1_Mi)));
}

void register_knobs(Declaration benchmark) {
  group_knobs<64>(benchmark, {.gpu = 4, .cpu = 1});
  benchmark.knob("rows", "rows of one vector that a work-item updates", between(1, 128),
                 {.gpu = 3, .cpu = 4});
}

ASSAY_WORKLOADS {
  declare<f32, f64>("stencil2d/tile",
                    []<class Real>(Setup& s) { return one_step<Real>(s, Variant::tile); })
      .describe("One step of a nine-point stencil, through tiles in local memory.")
      .with(size_axis)
      .with(tile_knobs);
  declare<f32, f64>("stencil2d/registers",
                    []<class Real>(Setup& s) { return one_step<Real>(s, Variant::registers); })
      .describe("One step of a nine-point stencil, with a few rows of a vector in registers.")
      .with(size_axis)
      .with(register_knobs);
}

}  // namespace assay::stencil2d
