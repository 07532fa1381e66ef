#include <numeric>

#include "benchmarks/common/inference/attention.hpp"
#include "benchmarks/common/inference/llm.hpp"

namespace assay::inference::llm {
namespace {

/// A buffer's values, as vectors of one length.
template <class T>
struct Vectors {
  std::span<const T> operator[](std::size_t index) const {
    return {&values[index * length], length};
  }
  void expect(std::size_t index, std::size_t i, Expected expected) const {
    assay::expect(name, index * length + i, values[index * length + i], expected);
  }

  const char* name;
  std::vector<T> values;
  std::size_t length;
};

std::vector<Expected> product_of(const Weights& weights, std::span<const bf16> vector) {
  std::vector<Expected> sums(weights.rows, 0);
  weights.multiply(vector, [&](std::size_t, std::size_t row, Expected sum) { sums[row] = sum; });
  return sums;
}

/// Allows for a few operations in float on the way.
Expected in_bf16(double value, double error) {
  return stored_as<bf16>(value, error + 64 * epsilon<f32> * std::abs(value));
}

class Steps {
 public:
  Steps(const Model& model, const State& state)
      : model_(model),
        state_(state),
        embedding_(state.embedding.at.run(0, model.width)),
        residuals_{"residuals", state.residuals.read(), model.width},
        normed_{"normed", state.normed.read(), model.width},
        queries_{"queries", state.queries.read(), model.query_width()},
        attended_{"attended", state.attended.read(), model.query_width()},
        hidden_{"hidden", state.hidden.read(), model.hidden},
        new_keys_{"new keys", last_rows_of(state.keys), model.key_width()},
        new_values_{"new values", last_rows_of(state.values), model.key_width()} {}

  void check_layer(std::size_t layer) const {
    const auto [to_heads, from_heads, up, down] = model_.layer(layer);
    check_norm(2 * layer);
    check_heads(layer, product_of(to_heads, normed_[2 * layer]));
    for_each_index(
        model_.key_heads,
        [&](std::size_t head) { check_attention(layer * model_.key_heads + head); }, 1);
    check_residual(2 * layer, product_of(from_heads, attended_[layer]));
    check_norm(2 * layer + 1);
    check_hidden(layer, product_of(up, normed_[2 * layer + 1]));
    check_residual(2 * layer + 1, product_of(down, hidden_[layer]));
  }

  void check_token() const {
    check_norm(2 * model_.layers);
    const std::vector<f32> logits = state_.logits.read();
    const auto sums = product_of(model_.to_words(), normed_[2 * model_.layers]);
    for (std::size_t word = 0; word < logits.size(); ++word)
      expect("logits", word, logits[word], sums[word]);
    expect("token", 0, state_.token.read()[0], std::ranges::max_element(logits) - logits.begin());
  }

 private:
  std::vector<bf16> last_rows_of(const Buffer<bf16>& cache) const {
    std::vector<bf16> rows(model_.layers * model_.key_width(), bf16(NAN));
    for (std::size_t at = 0; at < rows.size(); at += model_.head)
      cache.device().queue().download(
          &rows[at], cache.region((at + model_.head) * model_.length - model_.head, model_.head));
    cache.device().queue().finish();
    return rows;
  }

  std::span<const f32> residual_before(std::size_t half_layer) const {
    return half_layer == 0 ? embedding_ : residuals_[half_layer - 1];
  }

  void check_norm(std::size_t half_layer) const {
    const auto x = residual_before(half_layer);
    const double square = std::inner_product(x.begin(), x.end(), x.begin(), 0.0);
    const double factor =
        1 / std::sqrt(square / static_cast<double>(x.size()) + Model::least_square);
    for (std::size_t i = 0; i < x.size(); ++i)
      normed_.expect(half_layer, i,
                     in_bf16(x[i] * factor * state_.gains.at(half_layer * x.size() + i), 0));
  }

  void check_heads(std::size_t layer, const std::vector<Expected>& sums) const {
    const std::vector<f32> turns = model_.turns();
    const auto turned = [&](std::size_t row) {
      const std::size_t even = row - row % 2;
      const double sine = turns[even % model_.head + 1] * (row == even ? -1 : 1);
      return in_bf16(sums[row].value * turns[even % model_.head] + sums[row ^ 1].value * sine,
                     2 * sums[row].tolerance);
    };
    for (std::size_t i = 0; i < model_.query_width(); ++i) queries_.expect(layer, i, turned(i));
    for (std::size_t i = 0; i < model_.key_width(); ++i) {
      const Expected& value = sums[model_.query_width() + model_.key_width() + i];
      new_keys_.expect(layer, i, turned(model_.query_width() + i));
      new_values_.expect(layer, i, in_bf16(value.value, value.tolerance));
    }
  }

  /// `head` counts the key heads of all layers.
  void check_attention(std::size_t head) const {
    const std::size_t width = model_.head;
    const std::size_t first = head * Decoding::queries_for_a_head * width;
    ExactAttention exact({&queries_.values[first], Decoding::queries_for_a_head * width}, width);
    for (std::size_t key = 0; key + 1 < model_.length; key += 64) {
      const std::size_t start = (head * model_.length + key) * width;
      const std::size_t count = std::min<std::size_t>(64, model_.length - 1 - key) * width;
      exact.add(state_.keys.at.run(start, count), state_.values.at.run(start, count));
    }
    exact.add({&new_keys_.values[head * width], width}, {&new_values_.values[head * width], width});
    for (std::size_t query = 0; query < Decoding::queries_for_a_head; ++query)
      exact.expect_output(attended_.name, first + query * width, query,
                          &attended_.values[first + query * width]);
  }

  void check_residual(std::size_t half_layer, const std::vector<Expected>& sums) const {
    for (std::size_t i = 0; i < sums.size(); ++i) {
      residuals_.expect(
          half_layer, i,
          stored_as<f32>(residual_before(half_layer)[i] + sums[i].value, sums[i].tolerance));
    }
  }

  void check_hidden(std::size_t layer, const std::vector<Expected>& sums) const {
    for (std::size_t i = 0; i < model_.hidden; ++i) {
      const auto [gate, error] = sums[2 * i];
      const double up = sums[2 * i + 1].value;
      const double silu = gate / (1 + std::exp(-gate));
      constexpr double steepest = 1.1;  // of SiLU
      hidden_.expect(
          layer, i,
          in_bf16(silu * up, error * (steepest * (std::abs(up) + error) + std::abs(silu))));
    }
  }

  const Model& model_;
  const State& state_;
  std::vector<f32> embedding_;
  Vectors<f32> residuals_;
  Vectors<bf16> normed_, queries_, attended_, hidden_, new_keys_, new_values_;
};

}  // namespace

// It stops at the first wrong step, since all after it may follow from that.
void check_steps(const Model& model, const State& state) {
  const Steps steps(model, state);
  with_cores_awake([&] {
    for (std::size_t layer = 0; layer < model.layers; ++layer) steps.check_layer(layer);
    steps.check_token();
  });
}

}  // namespace assay::inference::llm
