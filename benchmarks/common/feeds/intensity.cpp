// The measured roofline: one kernel, from bound by memory to bound by arithmetic.
#include <fmt/format.h>

#include <bit>

#include "benchmarks/common/shapes.hpp"
#include "fixtures/device/peaks.hpp"

namespace assay::intensity {

constexpr std::size_t tile_bytes = 128_Ki;
// Independent loads, and then independent recurrences, of one work-item.
constexpr std::size_t chains = 8;
// The input repeats with this period, so that the host can afford to check every sum exactly.
constexpr std::size_t period = 61;
// Over this many steps, every step still changes a value.
constexpr std::uint64_t max_steps = 1 << 16;
// FLOPs per byte at which a device whose peaks are not known is taken to turn compute-bound.
constexpr double usual_ridge = 10;

template <class Real>
constexpr auto decay = static_cast<Real>(0.9999931);
template <class Real>
constexpr auto offset = static_cast<Real>(0.0013);

/// How a work-group divides its tile.
struct Shape {
  std::size_t tile, width, group;
};

// A GPU's work-item loads each chain once. A CPU's goes through a longer tile, for the prefetcher.
Shape shape_for(const Params& params) {
  if (params.for_cpu()) return {tile_bytes / params.element_bytes(), simd_width(params), 1};
  const std::size_t width = vector_width(params);
  const std::size_t group =
      std::bit_floor(std::min<std::size_t>(params.info().max_group_size, 256));
  return {group * chains * width, width, group};
}

/// A work-item's sum, added in the kernel's order. `results` are those of one period of the input.
template <class Real>
Real replay_sum(const Shape& shape, const std::vector<Real>& results, std::size_t first) {
  const std::size_t spacing = shape.tile / chains;
  Real total = 0;
  for (std::size_t lane = 0; lane < shape.width; ++lane) {
    Real sum = 0;
    for (std::size_t start = 0; start < spacing; start += shape.group * shape.width) {
      for (std::size_t k = 0; k < chains; ++k) {
        sum += results[(first + start + k * spacing + lane) % period];
      }
    }
    total += sum;
  }
  return total;
}

template <class Real>
void check_sums(const Buffer<Real>& sums, const Shape& shape, std::vector<Real> values,
                std::size_t steps) {
  for (Real& x : values) {
    for (std::size_t step = 0; step < steps; ++step) x = std::fma(x, decay<Real>, offset<Real>);
  }
  const auto of_item = tabulate(period, [&](auto i) { return replay_sum(shape, values, i); });
  std::array<Real, period> of_group{};
  std::vector<Real> totals(shape.group);
  for (std::size_t first = 0; first < period; ++first) {
    for (std::size_t i = 0; i < shape.group; ++i)
      totals[i] = of_item[(first + i * shape.width) % period];
    for (std::size_t distance = shape.group / 2; distance > 0; distance /= 2) {
      for (std::size_t i = 0; i < distance; ++i) totals[i] += totals[i + distance];
    }
    of_group[first] = totals[0];
  }
  expect_all("sums", sums,
             [&](std::size_t group) { return of_group[group * shape.tile % period]; });
}

double ridge(const DeviceInfo& info, Limit arithmetic_limit) {
  const double flops = specified_flops(info, arithmetic_limit);
  return flops > 0 && info.peak_bytes_per_second > 0 ? flops / info.peak_bytes_per_second
                                                     : usual_ridge;
}

template <class Real>
Trial intensity(Setup& s) {
  const std::size_t n = s.size("bytes") / sizeof(Real);
  const auto steps = static_cast<u32>(s.size("steps"));
  const Shape shape = shape_for(s);
  const auto grid = Grid::of_groups(n / shape.tile, shape.group);
  const auto values = tabulate(period, Random<Real>::uniform(Seed{1}, 1, 2));
  const auto one_period = s.table(values);
  const auto in = s.buffer<Real>(n);
  const auto sums = s.output<Real>(grid.groups[0]);
  const auto& program = s.program("intensity.cl", {{"TILE_ELEMENTS", shape.tile},
                                                   {"WIDTH", shape.width},
                                                   {"GROUP", shape.group},
                                                   {"CHAINS", chains},
                                                   {"PERIOD", period},
                                                   "BLOCK"});
  const auto kernel = program.kernel("intensity");
  program.kernel("repeat")(Grid::covering(n), in, one_period);

  const Work work{.bytes = in.bytes(), .flops = static_cast<double>(n) * (2 * steps + 1)};
  const double flops_per_byte = work.flops / work.bytes;
  const bool is_below_ridge = flops_per_byte < ridge(s.info(), arithmetic<Real>);
  return {.work = work,
          .limit = is_below_ridge ? Limit::memory : arithmetic<Real>,
          .run = [=] { kernel(grid, sums, in, steps, decay<Real>, offset<Real>); },
          .check = [=] { check_sums(sums, shape, values, steps); },
          .label = fmt::format("{} FLOP/byte", flops_per_byte)};
}

ASSAY_WORKLOAD("intensity/fma", intensity, f32, f64)
    .describe("Reads an array once and does a chosen amount of arithmetic on each element.")
    .role(Role::probe)
    .axis("bytes", sizes(tile_bytes, 128_Mi, 2_Gi)
                       .held_at(512_Mi)
                       .tested({3 * tile_bytes})
                       .within(multiples_of(tile_bytes, 1024_Gi)))
    .axis("steps", size_lists({1, 32}, {1, 256}, {1, 1024})
                       .swept(1, 1024)
                       .tested({19})
                       .within(between(1, max_steps)))
    .knob("block", "steps unrolled into one trip of the loop", between(1, 1024),
          {.gpu = 16, .cpu = 4});

}  // namespace assay::intensity
