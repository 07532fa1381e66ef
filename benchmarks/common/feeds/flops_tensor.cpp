// The peak of the tensor cores.
#include "benchmarks/common/cycles.hpp"
#include "benchmarks/common/tensor_cores.hpp"

namespace assay::flops_tensor {

constexpr std::size_t rows = 64;
constexpr std::size_t row_bytes = 128;
constexpr std::size_t items_of_a_product = 128;
// Sums of f8 are exact below 2^14.
constexpr std::uint64_t max_rounds = 8192;

/// Random whole numbers. A round is four instructions, and the last two undo the first two, but for
/// one place along k. So each instruction changes the sums by much, each round by exactly 1, and
/// all stay exact.
struct Operands {
  explicit Operands(const tensor_cores::Type& type)
      : half(row_bytes / type.bytes / 2),
        most((1 << std::min(type.significant_bits - 1, 8)) - 1),
        of_a(Random<i32>::integers(Seed{1}, -most, most)),
        of_b(Random<i32>::integers(Seed{2}, -most, most)) {}

  static int sign(Seed seed, std::size_t i) { return random_bits(seed, i) % 2 == 0 ? 1 : -1; }

  int a(std::size_t i) const {
    const std::size_t k = i % (2 * half);
    if (k < half) return of_a(i);
    return -of_a(i - half) + (k == half ? sign(Seed{3}, i / (2 * half) % rows) : 0);
  }
  int b(std::size_t i) const {
    const std::size_t row = i / (2 * half);
    return i % half == 0 ? sign(Seed{4}, row) : of_b(row * half + i % half);
  }
  int product(std::size_t row, std::size_t column) const {
    return sign(Seed{3}, row) * sign(Seed{4}, column);
  }

  std::size_t half;
  int most;
  Random<i32> of_a, of_b;
};

template <class Sum>
Trial products(Setup& s, const char* file, std::size_t columns) {
  const bool is_turing = s.knob_or("generation", 80) == 75;
  const tensor_cores::Type& type = tensor_cores::type_of(s);
  const auto kernel = s.kernel(
      file, "flops",
      {{"OPERANDS", type.macro}, {"COLUMNS", columns}, {"AS_TURING", is_turing ? 1 : 0}, "GROUP"});
  const Operands operands(type);
  const std::size_t depth = 2 * operands.half;
  const auto a =
      tensor_cores::input(s, 2 * rows, depth, [=](std::size_t i) { return operands.a(i); });
  const auto b =
      tensor_cores::input(s, columns, depth, [=](std::size_t i) { return operands.b(i); });
  const auto grid = Grid::of_groups(s.info().compute_units, s.knob("group"));
  const auto out =
      s.output<Sum>({s.info().compute_units, s.knob("group") / items_of_a_product, rows, columns});
  const auto rounds = static_cast<u32>(s.size("rounds"));
  const auto stamps = cycles::stamps_for(s, s.info().compute_units);
  return cycles::counted({.work = {.bytes = a.bytes() + b.bytes() + out.bytes(),
                                   .flops = 2.0 * rounds * static_cast<double>(out.size() * depth)},
                          .limit = type.unit,
                          .run = [=] { kernel(grid, out, a, b, rounds, stamps); },
                          .check = out.equals([=](std::size_t i) {
                            return 1.0 * rounds * operands.product(i / columns % rows, i % columns);
                          })},
                         stamps);
}

template <class Sum>
Trial peak(Setup& s) {
  if (const std::size_t generation = s.knob_or("generation", 80); generation < 80) {
    const int least = tensor_cores::type_of(s).bytes == 1 ? 75 : 70;
    if (std::cmp_less(generation, least) ||
        std::cmp_greater(generation, s.info().compute_capability))
      throw Skip("the card does not have the instructions of that generation in this type");
    Trial trial = generation == 70 ? products<Sum>(s, "flops_mma_volta.cl", 32)
                                   : products<Sum>(s, "flops_mma.cl", 64);
    trial.label = generation == 70 ? "tensor cores, by Volta's mma.sync"
                                   : "tensor cores, by Turing's mma.sync";
    return trial;
  }
  return tensor_cores::by_best_path(
      s, s.knob_or("matrix_path", 2) == 1,
      [](Setup& own) { return products<Sum>(own, "flops_wgmma.cl", 256); },
      [](Setup& own) { return products<Sum>(own, "flops_mma.cl", 64); });
}

Declaration variant(const std::string& type, Trial (*trial)(Setup&)) {
  return declare("flops/tensor/" + type, trial)
      .describe("Multiplies the same small matrices over and over on NVIDIA's tensor cores.")
      .role(Role::ceiling)
      .in_health_check(InHealthCheck::on_nvidia)
      .axis("rounds",
            sizes(4, 4096, 4096).tested({1, 67, max_rounds}).within(between(1, max_rounds)))
      .knob("group", "work-items on each compute unit", multiples_of(items_of_a_product, 384), 256);
}

void since_volta(Declaration benchmark) {
  benchmark.knob("generation", "whose instructions: 70 Volta's, 75 Turing's, 80 the card's own",
                 one_of({70, 75, 80}), [](const Params& p) -> std::size_t {
                   const int capability = p.info().compute_capability;
                   return capability < 70 ? 0 : capability < 75 ? 70 : capability < 80 ? 75 : 80;
                 });
}

ASSAY_WORKLOADS {
  for (const char* type : {"bf16", "tf32", "f8"})
    variant(type, peak<f32>).with(tensor_cores::matrix_path_knob);
  variant("f16", peak<f32>).with(tensor_cores::matrix_path_knob).with(since_volta);
  variant("i8", peak<i32>).with(tensor_cores::matrix_path_knob).with(since_volta);
  variant("f64", peak<f64>);
}

}  // namespace assay::flops_tensor
