#include "benchmarks/common/stability/problems.hpp"

#include <cstring>
#include <numeric>

#include "fixtures/device/element.hpp"

namespace assay::burn_in {

using u64 = std::uint64_t;

constexpr std::size_t side = 5;
constexpr std::size_t operand_count = 2 * side + 3;
constexpr std::size_t combinations = side * side * 3;
constexpr std::size_t row_bytes = 128;

/// The operands, and then the answer.
using Problem = std::array<u64, operand_count + 1>;

int from_to(Engine& engine, int least, int most) {
  return least + static_cast<int>(engine() % static_cast<u64>(most - least + 1));
}

/// Mostly random, but also few ones and few zeros, which give the longest carries.
u64 varied_bits(Engine& engine) {
  const u64 kind = engine() % 8;
  u64 bits = engine();
  for (int i = 0; i < 3 && kind < 2; ++i) bits &= engine();
  return kind == 1 ? ~bits : bits;
}

double varied_real(Engine& engine, int exponent, int fraction_bits) {
  const u64 bits = varied_bits(engine);
  const u64 significand = u64{1} << fraction_bits | bits >> (64 - fraction_bits);
  return std::ldexp(static_cast<double>(significand), exponent - fraction_bits) *
         (bits % 2 == 0 ? 1 : -1);
}

template <class Word, class Operation>
void solve(Problem& problem, const Operation& operation) {
  const auto word = [&](std::size_t i) { return static_cast<Word>(problem[i]); };
  problem.back() = 0;
  for (std::size_t a = 0; a < side; ++a) {
    for (std::size_t b = side; b < 2 * side; ++b) {
      for (std::size_t c = 2 * side; c < operand_count; ++c)
        problem.back() ^= operation(word(a), word(b), word(c));
    }
  }
}

/// The addends are near enough to the products for all their bits to count.
template <class Encode>
Problem real_operands(Engine& engine, int least, int most, int fraction_bits,
                      const Encode& encode) {
  const int of_a = from_to(engine, least, most);
  const int of_b = from_to(engine, least, most);
  Problem problem{};
  for (std::size_t i = 0; i < operand_count; ++i) {
    const int reach = i < 2 * side ? fraction_bits / 8 : fraction_bits / 2;
    const int centre = i < side ? of_a : i < 2 * side ? of_b : of_a + of_b;
    problem[i] =
        encode(varied_real(engine, centre + from_to(engine, -reach, reach), fraction_bits));
  }
  return problem;
}

// No result is subnormal, which a device may flush, or infinite.
template <class Real, class Word>
Problem fma_problem(Engine& engine) {
  using Limits = std::numeric_limits<Real>;
  constexpr int widest = Limits::max_exponent / 2 - Limits::digits - 4;
  const auto bits = [](auto value) -> u64 { return std::bit_cast<Word>(static_cast<Real>(value)); };
  const auto real = [](Word word) { return std::bit_cast<Real>(word); };
  Problem problem = real_operands(engine, 4 - widest, widest, Limits::digits - 1, bits);
  solve<Word>(problem,
              [&](Word a, Word b, Word c) { return bits(std::fma(real(a), real(b), real(c))); });
  return problem;
}

Problem one_half_problem(Engine& engine) {
  const auto bits = [](double value) -> u32 { return f16(value).bits; };
  const auto real = [](u32 word) -> double { return f16::of_bits(word); };
  while (true) {
    Problem problem = real_operands(engine, -3, 5, 10, bits);
    bool is_in_range = true;
    solve<u32>(problem, [&](u32 a, u32 b, u32 c) {
      const double exact = real(a) * real(b) + real(c);
      is_in_range = is_in_range && std::abs(exact) >= 0x1p-14 && std::abs(exact) <= 65504;
      return bits(exact);
    });
    if (is_in_range) return problem;
  }
}

Problem halves_problem(Engine& engine) {
  Problem problem = one_half_problem(engine);
  const Problem upper = one_half_problem(engine);
  for (std::size_t i = 0; i < problem.size(); ++i) problem[i] |= upper[i] << 16;
  return problem;
}

u32 multiply_add(u32 a, u32 b, u32 c) { return a * b + c; }

u32 dot_of_bytes(u32 a, u32 b, u32 c) {
  for (int shift = 0; shift < 32; shift += 8) c += (a >> shift & 0xff) * (b >> shift & 0xff);
  return c;
}

template <u32 (*operation)(u32, u32, u32)>
Problem integer_problem(Engine& engine) {
  Problem problem{};
  for (u64& word : problem) word = static_cast<u32>(varied_bits(engine));
  solve<u32>(problem, operation);
  return problem;
}

/// From results of 13 bits of fraction and half of the last, back to the arguments that give them.
Problem special_problem(Engine& engine) {
  Problem problem{};
  for (std::size_t i = 0; i < operand_count; ++i) {
    const bool is_logarithm = i < side;
    const double drawn =
        varied_real(engine, is_logarithm ? from_to(engine, 0, 5) : from_to(engine, -30, 30), 13);
    const auto bits = std::bit_cast<u32>(static_cast<f32>(is_logarithm ? drawn : std::abs(drawn)));
    const double result = std::bit_cast<f32>(bits | 0x200);
    problem[i] =
        std::bit_cast<u32>(static_cast<f32>(is_logarithm ? std::exp2(result) : std::log2(result)));
    problem.back() ^= bits;
  }
  return problem;
}

template <class Word, Problem (*draw)(Engine&)>
Bytes table_of(Engine& engine, std::size_t count) {
  Bytes bytes(count * sizeof(Word) * Problem().size());
  for (std::size_t p = 0; p < count; ++p) {
    const Problem problem = draw(engine);
    for (std::size_t i = 0; i < problem.size(); ++i) {
      const auto word = static_cast<Word>(problem[i]);
      std::memcpy(&bytes[(i * count + p) * sizeof word], &word, sizeof word);
    }
  }
  return bytes;
}

const std::array<LaneUnit, 6> lane_units{{
    {Limit::f32, 4, combinations, table_of<u32, fma_problem<f32, u32>>},
    {Limit::f64, 8, combinations, table_of<u64, fma_problem<f64, u64>>},
    {Limit::f16, 4, combinations, table_of<u32, halves_problem>},
    {Limit::i32, 4, combinations, table_of<u32, integer_problem<multiply_add>>},
    {Limit::dot_i8, 4, combinations, table_of<u32, integer_problem<dot_of_bytes>>},
    {Limit::special_f32, 4, operand_count, table_of<u32, special_problem>},
}};

std::size_t problem_bytes(const LaneUnit& unit, std::size_t problems) {
  return problems * unit.word_bytes * Problem().size();
}

std::size_t sum_bytes(const tensor_cores::Type& type) {
  return std::max<std::size_t>(type.bytes, 4);
}

std::size_t problem_bytes(const tensor_cores::Type& type, std::size_t columns) {
  return (2 * product_rows + columns) * row_bytes + product_rows * columns * sum_bytes(type);
}

/// The bits that the tensor cores keep of a sum, and the powers of two that a row may be scaled by.
struct ExactRange {
  int sum_bits, least_scale, most_scale;
};

ExactRange exact_range(Limit unit) {
  if (unit == Limit::tensor_f16) return {23, -14, 4};
  if (unit == Limit::tensor_f8) return {13, -6, 4};
  if (unit == Limit::tensor_i8) return {31, 0, 0};
  return unit == Limit::tensor_f64 ? ExactRange{53, -480, 480} : ExactRange{23, -60, 50};
}

/// Whole numbers of so many bits, each row times its own power of two.
std::vector<double> draw_rows(Engine& engine, std::size_t rows, std::size_t depth, int bits,
                              const ExactRange& range) {
  std::vector<double> values;
  for (std::size_t row = 0; row < rows; ++row) {
    const double scale = std::ldexp(1, from_to(engine, range.least_scale, range.most_scale));
    for (std::size_t k = 0; k < depth; ++k) {
      const u64 drawn = engine();
      values.push_back(static_cast<double>(drawn >> (64 - bits)) *
                       (drawn % 2 == 0 ? scale : -scale));
    }
  }
  return values;
}

// A and B share the bits that a sum can hold, in another way each time.
Bytes draw_product(Engine& engine, const tensor_cores::Type& type, std::size_t columns) {
  const std::size_t depth = row_bytes / type.bytes;
  const ExactRange range = exact_range(type.unit);
  const int shared = std::min(range.sum_bits - std::countr_zero(depth), 2 * type.significant_bits);
  const int widest = std::min(type.significant_bits, shared - 2);
  const int of_a = from_to(engine, shared - widest, widest);
  const auto a = draw_rows(engine, product_rows, depth, of_a, range);
  const auto b = draw_rows(engine, columns, depth, shared - of_a, range);

  Bytes bytes;
  const auto put = [&](u64 word, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) bytes.push_back(static_cast<u8>(word >> 8 * i));
  };
  for (const double value : a) put(type.encode(value), type.bytes);
  for (const double value : a) put(type.encode(-value), type.bytes);
  for (const double value : b) put(type.encode(value), type.bytes);
  for (std::size_t i = 0; i < product_rows * columns; ++i) {
    const double* row = &a[i / columns * depth];
    const double sum = std::inner_product(row, row + depth, &b[i % columns * depth], 0.0);
    put(type.unit == Limit::tensor_f64  ? std::bit_cast<u64>(sum)
        : type.unit == Limit::tensor_i8 ? static_cast<u32>(static_cast<i32>(sum))
                                        : std::bit_cast<u32>(static_cast<f32>(sum)),
        sum_bytes(type));
  }
  return bytes;
}

}  // namespace assay::burn_in
