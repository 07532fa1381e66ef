// Matrices of weights that a seed stands for. The device makes them, and a check makes each row
// again, so the host never holds one. kernels/inference/weights_layout.h has the layout.
#pragma once

#include "fixtures/workload.hpp"

namespace assay::inference {

/// 16 for a case whose type is bf16, and 4 for i4.
std::size_t weight_bits(const Params& p);

/// Its values are such that a product is about as large as its vector.
struct Weights {
  static constexpr std::size_t tile_rows = 16;

  std::size_t block_columns() const { return 1024 / bits; }
  std::size_t block_bytes() const { return bits == 4 ? 2112 : 2048; }
  std::size_t tiles() const { return ceil_div(rows, tile_rows); }
  std::size_t tile_blocks() const { return ceil_div(columns, block_columns()); }
  std::size_t blocks() const { return tiles() * tile_blocks(); }
  /// Values in a vector, of which those beyond `columns` are zero.
  std::size_t pitch() const { return tile_blocks() * block_columns(); }
  /// Of the weights and their scales, without the padding.
  double bytes() const;

  /// One row of `pitch` values, slowly.
  std::vector<f32> row(std::size_t index) const;
  /// Calls `visit(vector, row, sum)` for each of the product's sums, on all cores. The tolerance is
  /// what adding in float may cost.
  void multiply(std::span<const bf16> vectors,
                const std::function<void(std::size_t, std::size_t, Expected)>& visit) const;

  std::size_t bits, rows, columns;
  Seed seed;
};

/// Queues the kernels that make weights.
class WeightMaker {
 public:
  WeightMaker(Setup& s, std::size_t most_columns);
  void make_blocks(const Weights& weights, const Buffer<u8>& to, std::size_t first_block) const;
  /// Row after row, each of `pitch` values in bf16.
  void make_rows(const Weights& weights, const Buffer<u8>& to, std::size_t first_row) const;

 private:
  Buffer<u32> column_keys_;
  Kernel blocks_, rows_;
};

}  // namespace assay::inference
