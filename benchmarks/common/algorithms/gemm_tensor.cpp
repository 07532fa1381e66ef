// Dense matrix multiplication on NVIDIA's tensor cores, by the project's own kernels.
#include "benchmarks/common/algorithms/gemm.hpp"
#include "benchmarks/common/tensor_cores.hpp"

namespace assay::gemm::tensor {

constexpr std::size_t tile_m = 128;

/// Both operands as gemm_operands.h wants them. One that is not like that is copied in each run.
class Operands {
 public:
  template <class Sum>
  Operands(Setup& s, const Problem<Sum>& problem, const Matrices<Sum, u8>& given,
           const Program& program)
      : pitch(static_cast<u32>(round_up(problem.k * problem.operand_bytes, 16))),
        a(given.a),
        b(given.b) {
    const auto k = static_cast<u32>(problem.k);
    const auto padded_k = static_cast<u32>(pitch / problem.operand_bytes);
    const auto copied = [&](const Buffer<u8>& matrix, std::size_t rows, const char* how) {
      auto copy = s.scratch<u8>({rows, pitch});
      const Grid squares{{ceil_div(padded_k, 64), ceil_div(rows, 64), 1}, {64, 4, 1}};
      copies_.emplace_back([=, kernel = program.kernel(how)] {
        kernel(squares, copy, matrix, static_cast<u32>(rows), k, padded_k);
      });
      return copy;
    };
    if (padded_k != k) a = copied(given.a, problem.m, "pad");
    if (padded_k != k || !problem.b_transposed)
      b = copied(given.b, problem.n, problem.b_transposed ? "pad" : "transpose");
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
  std::size_t tile_n, patch_m, patch_n;
};

Defines parameters(const Params& p, const Tiling& t, Defines defines = {}) {
  const tensor_cores::Type& type = tensor_cores::type_of(p);
  constexpr std::array unsigned_types{"uchar", "ushort", "uint", "ulong"};
  defines.insert(defines.end(), {{"OPERANDS", type.macro},
                                 {"BITS", unsigned_types.at(std::countr_zero(type.bytes))},
                                 {"TILE_M", tile_m},
                                 {"TILE_N", t.tile_n},
                                 {"PATCH_M", t.patch_m},
                                 {"PATCH_N", t.patch_n},
                                 {"EVEN_N", p.size("n") % 2 == 0},
                                 "BAND"});
  return defines;
}

bool is_f64(const Params& p) { return tensor_cores::type_of(p).unit == Limit::tensor_f64; }

template <class Sum>
Trial by_mma(Setup& s) {
  const auto problem = tensor_problem<Sum>(s);
  const Tiling t = is_f64(s) ? Tiling{64, 64, 32} : Tiling{128, 64, 64};
  const auto given = problem.state_narrow(s);
  const auto& program = s.program("gemm_tensor.cl", parameters(s, t));
  const Operands operands(s, problem, given, program);
  const auto grid = Grid::of_groups(ceil_div(problem.m, tile_m) * ceil_div(problem.n, t.tile_n),
                                    32 * tile_m / t.patch_m * t.tile_n / t.patch_n);
  return problem.trial(given.c, [=, kernel = program.kernel("gemm")] {
    operands.arrange();
    kernel(grid, given.c, operands.a, operands.b, static_cast<u32>(problem.m),
           static_cast<u32>(problem.n), operands.pitch, problem.beta);
  });
}

template <class Sum>
Trial by_sm90a(Setup& s) {
  const auto problem = tensor_problem<Sum>(s);
  const std::size_t tile_n = s.knob("tile_columns");
  const Tiling t = is_f64(s) ? Tiling{tile_n, 32, tile_n / 2} : Tiling{tile_n, 16, tile_n};
  const bool stores_boxes = !is_f64(s) && problem.n % 4 == 0;
  // Of the 227 KiB of a compute unit, 32 are for C on its way out.
  const std::size_t stages = 192_Ki / ((tile_m + tile_n) * 128);
  const auto& program =
      s.program("gemm_tensor_sm90a.cl",
                parameters(s, t, {{"STAGES", stages}, {"STORES_BOXES", stores_boxes}}));
  const auto given = problem.state_narrow(s);
  const Operands operands(s, problem, given, program);
  const auto maps = s.scratch<u8>({3, 128});

  const auto m = static_cast<u32>(problem.m);
  const auto n = static_cast<u32>(problem.n);
  const std::size_t tiles = ceil_div(m, tile_m) * ceil_div(n, tile_n);
  const auto grid = Grid::of_groups(std::min(tiles, s.info().compute_units), 384);
  Trial trial = problem.trial(given.c, [=, kernel = program.kernel("gemm")] {
    operands.arrange();
    kernel(grid, given.c, maps, m, n, operands.pitch, problem.beta);
  });
  // The maps say only where the buffers are, and serve any number of products.
  trial.reset = [=, describe = program.kernel("describe")] {
    describe(Grid::of_groups(1, 1), maps, given.c, operands.a, operands.b, m, n, operands.pitch);
  };
  return trial;
}

bool wants_sm90a(const Params& p) {
  return p.knob_or(is_f64(p) ? "copy_path" : "matrix_path", 2) == 1;
}

template <class Sum>
Trial product(Setup& s) {
  return tensor_cores::by_best_path(s, wants_sm90a(s), by_sm90a<Sum>, by_mma<Sum>);
}

/// The width at which the busiest compute unit ends soonest. A tile costs its columns and some
/// more, since each loads the same rows of A.
std::size_t best_tile_columns(const Params& p) {
  if (!wants_sm90a(p)) return 0;
  const Shape shape(p);
  const auto cost = [&](std::size_t columns) {
    const std::size_t tiles = ceil_div(shape.m, tile_m) * ceil_div(shape.n, columns);
    return ceil_div(tiles, p.info().compute_units) * (columns + (is_f64(p) ? 4 : 48));
  };
  return std::ranges::min(is_f64(p) ? Values{144, 128, 112, 96, 64, 32} : Values{256, 128, 64}, {},
                          cost);
}

void tile_knobs(Declaration variant) {
  const bool is_wide = variant.benchmark().type == "f64";
  variant
      .knob("tile_columns", "columns of C for a group",
            is_wide ? multiples_of(16, 160) : one_of({64, 128, 256}), best_tile_columns)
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
