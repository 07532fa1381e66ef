// A Llama-shaped model from a seed, and what making one token leaves on the device.
#pragma once

#include "benchmarks/common/inference/weights.hpp"

namespace assay::inference::llm {

struct Model {
  explicit Model(const Params& p);

  std::size_t key_width() const { return key_heads * head; }
  std::size_t query_width() const { return 4 * key_width(); }

  /// Queries, keys and values; the heads' output; gate and up in alternate rows; down.
  std::array<Weights, 4> layer(std::size_t index) const;
  Weights to_words() const;
  /// The cosine and the sine of each pair's rotation at the token's place.
  std::vector<f32> turns() const;
  /// The weights and the cache, once.
  Work work() const;

  static constexpr double least_square = 1e-5;

  std::string name;
  std::size_t layers = 0, width = 0, hidden = 0, key_heads = 0, head = 0, vocabulary = 0;
  std::size_t bits;
  std::size_t length;  ///< of the sequence, with the new token
};

/// In the order of STATE_PARAMETERS in kernels/inference/llm.h.
struct State {
  State(Setup& s, const Model& model, std::size_t most_groups);

  /// Calls the kernel with `first`, and then with these.
  template <class... First>
  void launch(const Kernel& kernel, const Grid& grid, const First&... first) const {
    kernel(grid, first..., embedding, gains, turns, keys, values, residuals, normed, queries,
           attended, hidden, logits, candidates, length);
  }

  Input<f32> embedding;
  Input<bf16> gains;
  Buffer<f32> turns;
  Input<bf16> keys, values;
  Buffer<f32> residuals;
  Buffer<bf16> normed, queries, attended, hidden;
  Buffer<f32> logits;
  Buffer<std::uint64_t> candidates;
  u32 length;
  Buffer<u32> token;
};

/// Holds each step's outputs against the device's own inputs to it, since differences in rounding
/// grow from layer to layer.
void check_steps(const Model& model, const State& state);

struct Decoder {
  State state;
  Trial trial;
};
Decoder decoder(Setup& s, bool is_resident);

}  // namespace assay::inference::llm
