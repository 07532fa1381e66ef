#include "benchmarks/common/inference/llm.hpp"

namespace assay::inference::llm {

Model::Model(const Params& p) : bits(weight_bits(p)), length(p.size("length")) {
  const auto take = [&](const char* word, const std::array<std::size_t, 6>& sizes) {
    if (!p.is("model", word)) return;
    name = word;
    std::tie(layers, width, hidden, key_heads, head, vocabulary) = std::tuple_cat(sizes);
  };
  take("tiny", {2, 256, 256, 2, 64, 272});
  take("1b", {16, 2048, 8192, 8, 64, 128'256});
  take("8b", {32, 4096, 14'336, 8, 128, 128'256});
}

std::array<Weights, 4> Model::layer(std::size_t index) const {
  const std::size_t seed = 100 + 4 * index;
  return {{{bits, query_width() + 2 * key_width(), width, Seed{seed}},
           {bits, width, query_width(), Seed{seed + 1}},
           {bits, 2 * hidden, width, Seed{seed + 2}},
           {bits, width, hidden, Seed{seed + 3}}}};
}

Weights Model::to_words() const { return {bits, vocabulary, width, Seed{99}}; }

std::vector<f32> Model::turns() const {
  return tabulate(head, [&](std::size_t i) {
    const double rate =
        std::pow(500'000, -static_cast<double>(i - i % 2) / static_cast<double>(head));
    const double angle = static_cast<double>(length - 1) * rate;
    return static_cast<f32>(i % 2 == 0 ? std::cos(angle) : std::sin(angle));
  });
}

Work Model::work() const {
  const double cache = bytes_of<bf16>(layers, 2, length, key_width());
  Work all{.bytes = cache, .flops = 4 * cache, .items = 1};
  const auto add = [&](const Weights& weights, std::size_t times) {
    all.bytes += static_cast<double>(times) * weights.bytes();
    all.flops += 2 * bytes_of<u8>(times, weights.rows, weights.columns);
  };
  for (const Weights& weights : layer(0)) add(weights, layers);
  add(to_words(), 1);
  return all;
}

State::State(Setup& s, const Model& model, std::size_t most_groups)
    : embedding(s.input<f32>(model.width, uniform(-2, 2))),
      gains(s.input<bf16>({2 * model.layers + 1, model.width}, uniform(0.5, 1.5))),
      turns(s.table(model.turns())),
      keys(s.input<bf16>({model.layers, model.length, model.key_width()}, uniform(-2, 2))),
      values(s.input<bf16>({model.layers, model.length, model.key_width()}, uniform(-2, 2))),
      residuals(s.scratch<f32>({2 * model.layers, model.width})),
      normed(s.scratch<bf16>({2 * model.layers + 1, model.width})),
      queries(s.scratch<bf16>({model.layers, model.query_width()})),
      attended(s.scratch<bf16>({model.layers, model.query_width()})),
      hidden(s.scratch<bf16>({model.layers, model.hidden})),
      logits(s.scratch<f32>(model.vocabulary)),
      candidates(s.scratch<std::uint64_t>(most_groups)),
      length(static_cast<u32>(model.length)),
      token(s.output<u32>(1)) {}

}  // namespace assay::inference::llm
