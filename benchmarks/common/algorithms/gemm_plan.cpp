#include "benchmarks/common/algorithms/gemm_plan.hpp"

#include <cmath>
#include <limits>
#include <tuple>

#include "benchmarks/common/tensor_cores.hpp"

namespace assay::gemm::tensor {

constexpr std::size_t most_splits = 256;

bool is_f64(const Params& p) { return tensor_cores::type_of(p).unit == Limit::tensor_f64; }

bool wants_sm90a(const Params& p) {
  return p.knob_or(is_f64(p) ? "copy_path" : "matrix_path", 2) == 1;
}

bool is_direct(const Params& p) { return p.knob_or("staging", 1) == 2; }

bool has_ring(const Params& p) { return wants_sm90a(p) && !is_direct(p); }

Task::Task(const Params& p)
    : Shape(p),
      row_bytes(k * tensor_cores::type_of(p).bytes),
      sum_bytes(tensor::is_f64(p) ? 8 : 4),
      compute_units(p.info().compute_units),
      is_f64(tensor::is_f64(p)),
      is_f8(tensor_cores::type_of(p).unit == Limit::tensor_f8) {}

Plan Plan::of(const Params& p) {
  return {p.knob("tile_rows"), p.knob("tile_columns"), p.knob_or("orientation", 1) == 2,
          p.knob_or("feed", 1) == 2, p.knob("splits")};
}

Division::Division(const Task& task, const Plan& plan)
    : m(plan.transposes ? task.n : task.m),
      n(plan.transposes ? task.m : task.n),
      slices(ceil_div(task.row_bytes, slice_bytes)),
      tiles(ceil_div(m, plan.rows) * ceil_div(n, plan.columns)),
      splits(std::min(plan.splits, slices)),
      split_tiles(splits > 1 ? tiles % task.compute_units : 0),
      pieces(tiles + split_tiles * (splits - 1)),
      gathers_c(plan.gathers || task.n * task.sum_bytes % 16 != 0) {
  const bool pads = task.row_bytes % 16 != 0;
  const bool reads_b = task.b_transposed || (task.is_f64 && task.n % 2 == 0);
  if (plan.gathers || (reads_b && !pads)) return;
  copies = pads && !task.b_transposed ? 2 : 1;
  copied_bytes = ((pads ? task.m : 0) + task.n) * task.row_bytes;
}

bool is_possible(const Task& task, std::size_t rows, std::size_t columns) {
  if (task.is_f64) return columns % (rows == 128 ? 16 : rows == 16 ? 64 : 32) == 0;
  if (task.is_f8) return rows <= 128 && (columns <= 160 || columns % 32 == 0);
  return rows <= 128 || columns <= 192;
}

bool can_gather(const Task& task) {
  return task.is_f64 || (task.b_transposed && task.row_bytes % 4 == 0);
}

/// So much, and so much more for each of some things.
struct Line {
  double operator()(std::size_t count) const { return start + each * static_cast<double>(count); }
  double start, each;
};

/// In cycles, fitted to the times of about 18,000 plans for 850 drawn shapes on an H200.
struct Costs {
  Line multiplying, multiplying_gathered;            ///< a slice, by the elements of a tile
  Line loading, gathering;                           ///< a slice, by its rows
  Line ending, ending_unaligned, ending_transposed;  ///< a piece, by the elements of a tile
  double tall_tile;  ///< more for each element and slice with 192 rows, which shorten the ring
  double split;      ///< more for a piece of a split tile
  double addition, lone_addition;  ///< for each atomic one, and more if it is not in a box
  double cache;                    ///< for each byte that a group loads
  double burst;       ///< for each byte of a C from memory, times the elements of a tile
  double straddling;  ///< a factor on loads, if the rows of a slice lie across two cache lines
};

constexpr Costs narrow_costs{.multiplying = {3, 0.0343},
                             .multiplying_gathered = {3, 0.077},
                             .loading = {84, 1.04},
                             .gathering = {84, 5.2},
                             .ending = {1030, 0.221},
                             .ending_unaligned = {1030, 0.267},
                             .ending_transposed = {1030, 0.327},
                             .tall_tile = 0.003,
                             .split = 665,
                             .addition = 7.7e-4,
                             .lone_addition = 1.9e-3,
                             .cache = 1.38e-4,
                             .burst = 3.8e-9,
                             .straddling = 1.46};
constexpr Costs f64_costs{.multiplying = {131, 0.126},
                          .multiplying_gathered = {131, 0.1364},
                          .loading = {37, 1.83},
                          .gathering = {37, 3.93},
                          .ending = {246, 0.514},
                          .ending_unaligned = {246, 0.583},
                          .ending_transposed = {},
                          .tall_tile = 0,
                          .split = 350,
                          .addition = 6.2e-4,
                          .lone_addition = 2.5e-3,
                          .cache = 4.7e-5,
                          .burst = 1.45e-8,
                          .straddling = 1.3};
constexpr double memory_cycles_per_byte = 4.6e-4;
constexpr Line copying{4500, 1.1e-3};  // by the bytes

double overlapped(double a, double b, double c) {
  const auto fourth = [](double x) { return x * x * x * x; };
  return std::sqrt(std::sqrt(fourth(a) + fourth(b) + fourth(c)));
}

double estimated_cycles(const Task& task, const Plan& plan) {
  const Costs& costs = task.is_f64 ? f64_costs : narrow_costs;
  const Division d(task, plan);
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const std::size_t elements = plan.rows * plan.columns;
  const std::size_t rows = std::min(plan.rows, d.m), columns = std::min(plan.columns, d.n);
  const bool straddles = task.row_bytes % slice_bytes != 0 && d.copies == 0 && !plan.gathers;
  const double straddling = straddles ? costs.straddling : 1;

  const Line& multiplying = plan.gathers ? costs.multiplying_gathered : costs.multiplying;
  const Line loading{costs.loading.start, costs.loading.each * straddling};
  const double for_height = plan.rows == 192 ? costs.tall_tile * real(elements) : 0;
  const double filling =
      plan.gathers ? costs.gathering(plan.rows + plan.columns) : loading(rows + columns);
  const double slice = overlapped(multiplying(elements) + for_height, filling);

  const std::size_t lone_columns = task.is_f64 || plan.transposes ? columns : plan.columns % 32;
  const bool is_unaligned = d.gathers_c || (!task.is_f64 && lone_columns > 0);
  const Line& upright_ending = is_unaligned ? costs.ending_unaligned : costs.ending;
  const double end = (plan.transposes ? costs.ending_transposed : upright_ending)(elements);

  const std::size_t split_pieces = d.split_tiles * d.splits;
  const double busiest_group =
      real(ceil_div(d.tiles - d.split_tiles, task.compute_units)) * (real(d.slices) * slice + end) +
      real(ceil_div(split_pieces, task.compute_units)) *
          (real(ceil_div(d.slices, d.splits)) * slice + end + costs.split) +
      real(split_pieces * rows) *
          (real(columns) * costs.addition + real(lone_columns) * costs.lone_addition);
  const double loaded_bytes =
      real(d.m * ceil_div(d.n, plan.columns) + d.n * ceil_div(d.m, plan.rows)) *
      real(task.row_bytes);
  const double c_bytes = real(d.m * d.n * task.sum_bytes);
  const double all_bytes = real((d.m + d.n) * task.row_bytes) + 2 * c_bytes;
  return overlapped(busiest_group, loaded_bytes * costs.cache * straddling,
                    all_bytes * memory_cycles_per_byte) +
         (all_bytes > 32_Mi ? c_bytes * real(elements) * costs.burst : 0) +
         real(d.copies) * copying.start + real(d.copied_bytes) * copying.each;
}

/// Whether the costs hold for it. Other plans are right too, but only `--tune` chooses them.
bool is_usual(const Task& task, const Plan& plan) {
  if (task.is_f64) return plan.columns <= 144;
  if (plan.rows == 192)
    return plan.columns >= 64 && !plan.transposes && !Division(task, plan).gathers_c;
  return !plan.transposes || (plan.columns <= 160 && task.m <= 1024);
}

/// No split, and those that fill half a wave, one and two with pieces of at least two slices.
Values useful_splits(const Task& task, const Plan& plan) {
  const Division d(task, plan);
  const std::size_t last_wave = d.tiles % task.compute_units;
  Values splits{1};
  for (const std::size_t halves : {1, 2, 4}) {
    const std::size_t count = last_wave == 0 ? 0 : halves * task.compute_units / 2 / last_wave;
    if (count > 1 && count <= std::min(d.slices / 2, most_splits)) splits.push_back(count);
  }
  return splits;
}

Values choices(const Params& p, const char* key, const Values& all) {
  return p.knob_or(key, 0) == 0 ? all : Values{p.knob(key)};
}

/// Of those that agree with the knobs so far.
Plan best_plan(const Params& p) {
  const Task task(p);
  Values widths;
  for (std::size_t columns = 16; columns <= (task.is_f64 ? 160 : 256); columns += 16)
    widths.push_back(columns);
  std::vector<Plan> tilings;
  for (const std::size_t columns : choices(p, "tile_columns", widths)) {
    for (const std::size_t rows :
         choices(p, "tile_rows", task.is_f64 ? Values{16, 32, 64, 128} : Values{64, 128, 192})) {
      for (const std::size_t feed :
           choices(p, "feed", can_gather(task) ? Values{1, 2} : Values{1})) {
        for (const std::size_t orientation :
             choices(p, "orientation", task.is_f64 ? Values{1} : Values{1, 2})) {
          if (is_possible(task, rows, columns))
            tilings.push_back({rows, columns, orientation == 2, feed == 2, 1});
        }
      }
    }
  }

  Plan best{128, 128, false, false, 1};  // stays only if the knobs are going to be refused
  std::pair least(true, std::numeric_limits<double>::infinity());
  for (Plan plan : tilings) {
    for (const std::size_t splits : useful_splits(task, plan)) {
      plan.splits = splits;
      const std::pair rank(!is_usual(task, plan), estimated_cycles(task, plan));
      if (rank < least) std::tie(best, least) = std::pair(plan, rank);
    }
  }
  return best;
}

template <std::size_t Plan::*field>
std::size_t planned(const Params& p) {
  return has_ring(p) ? best_plan(p).*field : 0;
}

std::size_t usual_staging(const Params& p) {
  const Task task(p);
  if (!wants_sm90a(p) || !(task.b_transposed || task.is_f64)) return 0;
  const auto is_given = [&](const char* key) { return p.is_given(key); };
  const std::array ring_knobs{"tile_columns", "tile_rows", "feed", "orientation", "splits"};
  if (std::ranges::any_of(ring_knobs, is_given)) return 1;
  return direct_cycles(p) < estimated_cycles(task, best_plan(p)) ? 2 : 1;
}

void plan_knobs(Declaration variant) {
  const bool is_wide = variant.benchmark().type == "f64";
  variant
      .knob("staging", "operands go: 1 through a ring in local memory, 2 straight into registers",
            one_of({1, 2}), usual_staging)
      .with(direct_knobs)
      .knob("tile_columns", "columns of C for a group", multiples_of(16, is_wide ? 160 : 256),
            planned<&Plan::columns>)
      .knob("tile_rows", "rows of C for a group",
            is_wide ? powers_of_two(16, 128) : one_of({64, 128, 192}), planned<&Plan::rows>)
      .knob("feed", "what fills the ring: 1 the tensor memory accelerator, 2 a warpgroup",
            one_of({1, 2}), [](const Params& p) -> std::size_t {
              return !has_ring(p) || !can_gather(Task(p)) ? 0 : best_plan(p).gathers ? 2 : 1;
            });
  if (!is_wide) {
    variant.knob("orientation", "tiles are those of: 1 C, 2 its transpose", one_of({1, 2}),
                 [](const Params& p) -> std::size_t {
                   return !has_ring(p) ? 0 : best_plan(p).transposes ? 2 : 1;
                 });
  }
  variant
      .knob("splits", "groups that share each tile of a last wave, along k",
            between(1, most_splits), planned<&Plan::splits>)
      .require(is_wide
                   ? "tile_columns must be a multiple of 32 with 32 or 64 rows, and of 64 with 16"
                   : "192 rows take at most 192 columns; f8 takes at most 128 rows, and beyond 160 "
                     "columns only multiples of 32",
               [](const Params& p) {
                 return !has_ring(p) ||
                        is_possible(Task(p), p.knob("tile_rows"), p.knob("tile_columns"));
               });
}

}  // namespace assay::gemm::tensor
