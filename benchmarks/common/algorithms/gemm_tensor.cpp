// Dense matrix multiplication on NVIDIA's tensor cores, by the project's own kernels.
#include <numeric>

#include "benchmarks/common/algorithms/gemm_plan.hpp"
#include "benchmarks/common/tensor_cores.hpp"

namespace assay::gemm::tensor {

/// Both operands as gemm_operands.cl wants them. One that is not like that is copied in each run.
class Operands {
 public:
  /// As they are.
  template <class Sum>
  Operands(const Problem<Sum>& problem, const Matrices<Sum, u8>& given)
      : pitch(static_cast<u32>(problem.k * problem.operand_bytes)), a(given.a), b(given.b) {}

  template <class Sum>
  void align(Setup& s, const Problem<Sum>& problem) {
    const bool pads = pitch % 16 != 0;
    if (!pads && problem.b_transposed) return;
    const auto bits = [](std::size_t bytes) {
      return std::array{"uchar", "ushort", "uint", "ulong"}.at(std::countr_zero(bytes));
    };
    const auto& program = s.program("gemm_operands.cl", {{"BITS", bits(problem.operand_bytes)},
                                                         {"WORD_BITS", bits(sizeof(Sum))}});
    if (pads) pitch = static_cast<u32>(round_up(pitch, slice_bytes));
    const auto m = static_cast<u32>(problem.m);
    const auto n = static_cast<u32>(problem.n);
    const auto k = static_cast<u32>(problem.k);
    const auto padded_k = static_cast<u32>(pitch / problem.operand_bytes);
    const auto squares = [](std::size_t across, std::size_t down) {
      return Grid{{ceil_div(across, 64), down, 1}, {64, 4, 1}};
    };
    const Buffer<u8> given_a = std::exchange(a, pads ? s.scratch<u8>({m, pitch}) : a);
    const Buffer<u8> given_b =
        std::exchange(b, pads || !problem.b_transposed ? s.scratch<u8>({n, pitch}) : b);
    if (pads) {
      const Grid grid = squares(pitch / sizeof(Sum),
                                ceil_div(m, 64) + (problem.b_transposed ? ceil_div(n, 64) : 0));
      copies_.emplace_back([=, a = a, b = b, pad = program.kernel("pad")] {
        pad(grid, a, b, given_a, given_b, m, n, k, padded_k);
      });
    }
    if (!problem.b_transposed) {
      copies_.emplace_back([=, b = b, transpose = program.kernel("transpose")] {
        transpose(squares(padded_k, ceil_div(n, 64)), b, given_b, n, k, padded_k);
      });
    }
  }

  void arrange() const {
    for (const auto& copy : copies_) copy();
  }

  u32 pitch;  ///< in bytes
  Buffer<u8> a, b;

 private:
  std::vector<std::function<void()>> copies_;
};

struct Tiling {
  std::size_t warps() const { return tile_m / patch_m * tile_n / patch_n; }

  std::size_t tile_m, tile_n, patch_m, patch_n;
  bool transposes = false;
};

Defines parameters(const Params& p, const Tiling& t, Defines defines = {}) {
  defines.insert(defines.end(), {{"OPERANDS", tensor_cores::type_of(p).macro},
                                 {"TILE_M", t.tile_m},
                                 {"TILE_N", t.tile_n},
                                 {"PATCH_M", t.patch_m},
                                 {"PATCH_N", t.patch_n},
                                 {"C_TRANSPOSED", t.transposes},
                                 {"ALIGNED_PAIRS", !t.transposes && p.size("n") % 2 == 0},
                                 "BAND"});
  return defines;
}

template <class Sum>
Trial by_mma(Setup& s) {
  const auto problem = tensor_problem<Sum>(s);
  const Tiling t = is_f64(s) ? Tiling{128, 64, 64, 32} : Tiling{128, 128, 64, 64};
  const auto given = problem.state_narrow(s);
  const auto& program = s.program("gemm_tensor.cl", parameters(s, t));
  Operands operands(problem, given);
  operands.align(s, problem);
  const auto grid = Grid::of_groups(ceil_div(problem.m, t.tile_m) * ceil_div(problem.n, t.tile_n),
                                    32 * t.warps());
  return problem.trial(given.c, [=, kernel = program.kernel("gemm")] {
    operands.arrange();
    kernel(grid, given.c, operands.a, operands.b, static_cast<u32>(problem.m),
           static_cast<u32>(problem.n), operands.pitch, problem.beta);
  });
}

/// wgmma gives each warp 16 whole rows. In f64, eight warps share the tile, or four a small one.
Tiling tiling_of(const Params& p, const Plan& plan) {
  if (!is_f64(p)) return {plan.rows, plan.columns, 16, plan.columns, plan.transposes};
  const std::size_t patch_m = plan.rows >= 64 ? 32 : 16;
  const std::size_t elements = plan.rows * plan.columns;
  return {plan.rows, plan.columns, patch_m, elements / patch_m / (elements <= 1024 ? 4 : 8)};
}

template <class Sum>
Trial by_sm90a(Setup& s) {
  const auto problem = tensor_problem<Sum>(s);
  const Plan plan = Plan::of(s);
  const Division d(Task(s), plan);
  const Tiling t = tiling_of(s, plan);
  const bool has_outboxes = !is_f64(s) && !t.transposes && t.tile_n >= 32;
  // A compute unit has 227 KiB. C needs some on its way out, and gathered operands pass through the
  // rest.
  const std::size_t room =
      226_Ki - (has_outboxes ? t.warps() : 1) * 4_Ki - (plan.gathers ? 48_Ki : 0);
  const std::size_t stages =
      std::min<std::size_t>(room / ((t.tile_m + t.tile_n) * slice_bytes), 12);
  const auto& program =
      s.program("gemm_tensor_sm90a.cl",
                parameters(s, t,
                           {{"STAGES", stages},
                            {"GATHERS", plan.gathers},
                            {"GATHERS_C", d.gathers_c},
                            {"PREFETCHES", !d.gathers_c && t.tile_m * t.tile_n >= 12_Ki},
                            {"HAS_OUTBOXES", has_outboxes},
                            {"B_TRANSPOSED", d.copies > 0 || problem.b_transposed}}));
  const auto given = problem.state_narrow(s);
  Operands operands(problem, given);
  if (d.copies > 0) operands.align(s, problem);
  if (plan.transposes) std::swap(operands.a, operands.b);
  const auto maps = s.scratch<u8>({7, 128});
  const auto gates = s.table(std::vector<u32>(d.split_tiles * t.warps() + 1));

  const auto m = static_cast<u32>(d.m);
  const auto n = static_cast<u32>(d.n);
  const auto grid =
      Grid::of_groups(std::min(d.pieces, s.info().compute_units), 32 * t.warps() + 128);
  Trial trial = problem.trial(given.c, [=, kernel = program.kernel("gemm")] {
    operands.arrange();
    kernel(grid, given.c, operands.a, operands.b, maps, gates, m, n, operands.pitch,
           static_cast<u32>(d.split_tiles), static_cast<u32>(d.splits), problem.beta);
  });
  // The maps say only where the buffers are, and serve any number of products.
  trial.reset = [=, describe = program.kernel("describe")] {
    describe(Grid::of_groups(1, 1), maps, given.c, operands.a, operands.b, m, n, operands.pitch);
  };
  return trial;
}

template <class Sum>
Trial directly(Setup& s) {
  const auto problem = tensor_problem<Sum>(s);
  const auto given = problem.state_narrow(s);
  const std::size_t rows = s.knob("direct_rows"), columns = s.knob("direct_columns");
  const auto row_bytes = static_cast<u32>(problem.k * problem.operand_bytes);
  const std::size_t alignment = std::gcd(row_bytes, 16);
  const std::size_t period = period_of(Task(s));
  const auto kernel = s.kernel("gemm_direct.cl", "gemm",
                               {{"OPERANDS", tensor_cores::type_of(s).macro},
                                {"TILE_M", rows},
                                {"TILE_N", columns},
                                "WARPS",
                                {"PERIOD", period},
                                {"ALIGNMENT", alignment},
                                {"B_TRANSPOSED", problem.b_transposed}});
  const Grid grid{{ceil_div(problem.m, rows), ceil_div(problem.n, columns * period) * period, 1},
                  {32 * s.knob("warps"), 1, 1}};
  return problem.trial(given.c, [=] {
    kernel(grid, given.c, given.a, given.b, static_cast<u32>(problem.m),
           static_cast<u32>(problem.n), row_bytes, problem.beta);
  });
}

template <class Sum>
Trial product(Setup& s) {
  if (!is_direct(s))
    return tensor_cores::by_best_path(s, wants_sm90a(s), by_sm90a<Sum>, by_mma<Sum>);
  Trial trial = tensor_cores::by_best_path(s, false, nullptr, directly<Sum>);
  trial.label = on_tensor_cores;  // for this shape, mma.sync is no second best
  return trial;
}

void tile_knobs(Declaration variant) {
  variant.with(plan_knobs)
      .knob("band", "rows of tiles that are walked together", between(1, 256), 16);
}

void with_narrow_operands(Declaration variant) {
  variant.describe("Multiplies two matrices on NVIDIA's tensor cores, with sums of 32 bits.")
      .axis("n", order({1024}, {8192}))
      .with(tensor_axes)
      .axis("b", transposed_b())
      .with(tensor_cores::matrix_path_knob)
      .with(tile_knobs);
}

ASSAY_WORKLOAD("gemm/tensor/f64", product<f64>)
    .describe("Multiplies two matrices in tiles, on NVIDIA's double-precision tensor cores.")
    .axis("n", order({1024}, {8192}))
    .with(tensor_axes)
    .axis("b", layout_of_b())
    .knob("copy_path", "what moves slices: 1 the tensor memory accelerator, 2 the work-items",
          one_of({1, 2}),
          [](const Params& p) -> std::size_t { return p.info().compute_capability == 90 ? 1 : 0; })
    .with(tile_knobs);
ASSAY_WORKLOAD("gemm/tensor/tf32", product<f32>).with(with_narrow_operands);
ASSAY_WORKLOAD("gemm/tensor/f16", product<f32>).with(with_narrow_operands);
ASSAY_WORKLOAD("gemm/tensor/bf16", product<f32>).with(with_narrow_operands);
ASSAY_WORKLOAD("gemm/tensor/f8", product<f32>).with(with_narrow_operands);
ASSAY_WORKLOAD("gemm/tensor/i8", product<i32>).with(with_narrow_operands);

}  // namespace assay::gemm::tensor
