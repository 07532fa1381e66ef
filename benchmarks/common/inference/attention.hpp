// The inputs of attention, and its answer in double precision.
#pragma once

#include "fixtures/workload.hpp"

namespace assay::inference {

/// The attention of a few queries over the keys that it has been given so far.
class ExactAttention {
 public:
  static constexpr std::size_t widest_head = 128;
  using Row = std::array<double, widest_head>;

  ExactAttention(std::span<const bf16> queries, std::size_t head);
  /// Any whole number of each.
  void add(std::span<const bf16> keys, std::span<const bf16> values);
  /// The tolerance is what a kernel loses by rounding its weights and its outputs to bf16.
  void expect_output(const char* array, std::size_t first, std::size_t query,
                     const bf16* got) const;

 private:
  struct Query {
    Row columns{}, sums{}, squares{};  ///< `squares` is of the terms of `sums`
    double total = 0;
  };
  std::size_t head_;
  std::vector<Query> queries_;
};

/// Keys and values from a seed, for heads whose queries repeat after a few. So a check of every
/// output costs only those few queries.
///
/// A head's first query is sharp: its scores would overflow without their maximum, which keeps
/// moving. One key in every 16 is dominant for one of the others, so that no block is negligible.
struct AttentionProblem {
  struct Shape {
    std::size_t heads, length, head;  ///< heads of keys, keys in each, and values in a key
    std::size_t head_queries, distinct_queries;
  };

  /// It allocates, so it comes after the case's other buffers.
  AttentionProblem(Setup& s, const Shape& shape);

  /// With `is_causal`, a head's query i sees its keys up to i.
  void check(bool is_causal) const;

  Shape shape;
  Buffer<bf16> queries;
  Input<bf16> keys, values;
  Buffer<bf16> out;
};

/// The launches of kernels/inference/decoding.cl, for `heads` heads of keys at a time.
class Decoding {
 public:
  Decoding(Setup& s, std::size_t heads, std::size_t length, std::size_t head);
  void operator()(const Buffer<bf16>& out, const Buffer<bf16>& queries, const Buffer<bf16>& keys,
                  const Buffer<bf16>& values, std::size_t first_head = 0) const;

  static constexpr std::size_t queries_for_a_head = 4;
  static constexpr std::size_t part_floats(std::size_t head) {
    return queries_for_a_head * (head + 2);
  }

 private:
  std::size_t heads_, length_, head_, group_, splits_, groups_;
  Kernel attend_;
  std::optional<Kernel> merge_;
  Buffer<f32> parts_;  ///< poisoned, which a single launch takes for unwritten
};

}  // namespace assay::inference
