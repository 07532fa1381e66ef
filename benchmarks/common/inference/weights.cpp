#include "benchmarks/common/inference/weights.hpp"

#include <numeric>

namespace assay::inference {
namespace {

constexpr std::size_t strip_words = 16;
struct alignas(64) Strip : std::array<f32, strip_words> {};  // a load then takes one cache line

std::vector<u32> column_keys(std::size_t words) {
  return tabulate(words, [](std::size_t i) { return random_bits(Seed{0}, i); });
}

// From here to `unpack_row`, this is the host's half of weights_fill.cl.
u32 mixed(u32 row_key, u32 column_key) {
  const u32 product = (row_key ^ column_key) * 0x9e3779b1;
  return product ^ product >> 15;
}

/// No weight is more than 16 times this, and their root mean square is about 7 times it.
bf16 least_of(const Weights& weights) {
  return std::ldexp(1, -3 - static_cast<int>(std::bit_width(weights.columns)) / 2);
}

/// Gives the first column of each of a strip's words, then the second, and so on, so that each loop
/// is one vector instruction.
template <std::size_t bits>
void unpack_row(Strip* __restrict to, const std::vector<u32>& keys, u32 row_key, u32 least) {
  for (std::size_t first = 0; first < keys.size(); first += strip_words) {
    std::array<u32, strip_words> words{};
    for (std::size_t i = 0; i < strip_words; ++i) words[i] = mixed(row_key, keys[first + i]);
    const f32 scale = bf16::of_bits(least - 0x80 + (mixed(~row_key, keys[first]) >> 24));
#pragma GCC unroll 8
    for (std::size_t column = 0; column < 32 / bits; ++column, ++to) {
      const auto shift = static_cast<u32>(column % 2 * 16 + column / 2 * 4);
      for (std::size_t i = 0; i < strip_words; ++i) {
        const u32 own = words[i] >> shift;
        (*to)[i] = bits == 4 ? scale * static_cast<f32>(static_cast<i32>(own & 15) - 8)
                             : std::bit_cast<f32>(((own & 0x81ff) + least) << 16);
      }
    }
  }
}

void unpack_row(std::vector<Strip>& to, const Weights& weights, const std::vector<u32>& keys,
                std::size_t row) {
  const u32 row_key = random_bits(weights.seed, row);
  const u32 least = least_of(weights).bits;
  widened([&] {
    if (weights.bits == 4) return unpack_row<4>(to.data(), keys, row_key, least);
    unpack_row<16>(to.data(), keys, row_key, least);
  });
}

/// Where that order has a column.
f32& column_in(std::vector<Strip>& strips, const Weights& weights, std::size_t column) {
  const std::size_t in_a_word = 32 / weights.bits;
  const std::size_t word = column >> std::countr_zero(in_a_word);
  return strips[word / strip_words * in_a_word + (column & (in_a_word - 1))][word % strip_words];
}

double dot_of(const std::vector<Strip>& a, const std::vector<Strip>& b) {
  return widened([&] {
    std::array<Strip, 4> sums{};
    for (std::size_t at = 0; at < a.size(); at += sums.size()) {
#pragma GCC unroll 4
      for (std::size_t k = 0; k < sums.size(); ++k) {
        for (std::size_t i = 0; i < strip_words; ++i) sums[k][i] += a[at + k][i] * b[at + k][i];
      }
    }
    for (std::size_t i = 0; i < strip_words; ++i)
      sums[0][i] += sums[1][i] + sums[2][i] + sums[3][i];
    return std::reduce(sums[0].begin(), sums[0].end(), 0.0);
  });
}

}  // namespace

std::size_t weight_bits(const Params& p) { return p.benchmark().type == "i4" ? 4 : 16; }

double Weights::bytes() const {
  return bits == 4 ? bytes_of<u8>(rows, columns) / 2 + bytes_of<bf16>(rows, ceil_div(columns, 128))
                   : bytes_of<bf16>(rows, columns);
}

std::vector<f32> Weights::row(std::size_t index) const {
  std::vector<Strip> strips(pitch() / strip_words);
  unpack_row(strips, *this, column_keys(pitch() * bits / 32), index);
  std::vector<f32> values(pitch());
  for (std::size_t column = 0; column < pitch(); ++column)
    values[column] = column_in(strips, *this, column);
  return values;
}

void Weights::multiply(std::span<const bf16> vectors,
                       const std::function<void(std::size_t, std::size_t, Expected)>& visit) const {
  const std::vector<Strip> zeros(pitch() / strip_words);
  std::vector<std::vector<Strip>> arranged(vectors.size() / pitch(), zeros);
  std::vector<double> tolerances;
  for (std::size_t vector = 0; vector < arranged.size(); ++vector) {
    double size = 0;
    for (std::size_t column = 0; column < columns; ++column)
      size +=
          std::abs(column_in(arranged[vector], *this, column) = vectors[vector * pitch() + column]);
    // Tensor cores cut their sums off, so their errors do not cancel.
    tolerances.push_back(8 * epsilon<f32> * size * 16 * least_of(*this));
  }
  const std::vector<u32> keys = column_keys(pitch() * bits / 32);
  const auto multiply_rows = [&](std::size_t first, std::size_t last) {
    std::vector<Strip> strips = zeros;
    for (std::size_t index = first; index < last; ++index) {
      unpack_row(strips, *this, keys, index);
      for (std::size_t vector = 0; vector < arranged.size(); ++vector)
        visit(vector, index, {dot_of(strips, arranged[vector]), tolerances[vector]});
    }
  };
  in_parallel(rows, multiply_rows, ceil_div(256_Ki, pitch()));
}

WeightMaker::WeightMaker(Setup& s, std::size_t most_columns)
    : column_keys_(s.table(column_keys(round_up(most_columns, 256) * weight_bits(s) / 32))),
      blocks_(s.kernel("weights_fill.cl", "fill_blocks", {{"BITS", weight_bits(s)}})),
      rows_(s.kernel("weights_fill.cl", "fill_rows", {{"BITS", weight_bits(s)}})) {}

void WeightMaker::make_blocks(const Weights& weights, const Buffer<u8>& to,
                              std::size_t first_block) const {
  blocks_(Grid::covering(weights.blocks() * 2 * Weights::tile_rows), to, first_block, column_keys_,
          weights.blocks(), static_cast<u32>(weights.tile_blocks()),
          static_cast<std::uint64_t>(weights.seed), u32{least_of(weights).bits});
}

void WeightMaker::make_rows(const Weights& weights, const Buffer<u8>& to,
                            std::size_t first_row) const {
  const std::size_t row_words = weights.pitch() / 2;
  rows_(Grid::covering(weights.rows * row_words), to, first_row * row_words, column_keys_,
        weights.rows * row_words, static_cast<u32>(row_words),
        static_cast<std::uint64_t>(weights.seed), u32{least_of(weights).bits});
}

}  // namespace assay::inference
