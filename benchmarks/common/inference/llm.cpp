// Whole tokens of a Llama-shaped model.
#include "benchmarks/common/inference/llm.hpp"

#include <fmt/format.h>

#include "benchmarks/common/inference/attention.hpp"
#include "benchmarks/common/inference/product_plan.hpp"

namespace assay::inference::llm {

constexpr std::size_t usual_length = 1_Ki;

/// A resident kernel takes all the layers in one buffer. Otherwise each has its own, since OpenCL
/// may allow a buffer only a quarter of the memory.
class StoredWeights {
 public:
  StoredWeights(Setup& s, const Model& model, bool is_one_buffer)
      : words(s.input<u8>({model.to_words().blocks(), model.to_words().block_bytes()})),
        maker_(s, std::max(model.hidden, model.query_width())) {
    std::size_t blocks = 0;
    for (const Weights& weights : model.layer(0)) blocks += weights.blocks();
    const std::size_t together = is_one_buffer ? model.layers : 1;
    for (std::size_t i = 0; i < model.layers; i += together)
      layers.push_back(s.input<u8>({together, blocks, model.to_words().block_bytes()}));
  }

  /// Once every buffer of the case has been stated.
  void make(const Model& model) const {
    maker_.make_blocks(model.to_words(), words, 0);
    for (std::size_t layer = 0, first = 0; layer < model.layers; ++layer) {
      if (layers.size() > 1) first = 0;
      for (const Weights& weights : model.layer(layer)) {
        maker_.make_blocks(weights, layers[layer % layers.size()], first);
        first += weights.blocks();
      }
    }
  }

  Buffer<u8> words;
  std::vector<Buffer<u8>> layers;

 private:
  WeightMaker maker_;
};

std::size_t resident_splits(const Params& p, const Model& model) {
  return std::min(ceil_div(model.length, p.knob("split_keys")),
                  p.info().compute_units / model.key_heads);
}

std::function<void()> in_one_launch(Setup& s, const Model& model, const ProductPlan& plan,
                                    const Program& program, const State& state,
                                    const StoredWeights& weights, const Buffer<u32>& finished) {
  const auto parts = s.scratch<f32>({model.layers, model.key_heads, resident_splits(s, model),
                                     Decoding::part_floats(model.head)});
  return [=, kernel = program.kernel("decode"), grid = plan.grid_for(model.to_words())] {
    state.launch(kernel, grid, state.token, weights.layers[0], weights.words, parts, finished);
  };
}

std::function<void()> step_by_step(Setup& s, const Model& model, const ProductPlan& plan,
                                   const Program& program, const State& state,
                                   const StoredWeights& weights) {
  const Decoding attend(s, model.key_heads, model.length, model.head);
  const std::array steps{program.kernel("to_heads"), program.kernel("from_heads"),
                         program.kernel("up"), program.kernel("down")};
  return [=, shapes = model.layer(0), to_words = program.kernel("to_words"),
          choose = program.kernel("choose")] {
    for (u32 layer = 0; layer < model.layers; ++layer) {
      for (std::size_t step = 0; step < steps.size(); ++step) {
        state.launch(steps[step], plan.grid_for(shapes[step]), weights.layers[layer], layer);
        if (step == 0)
          attend(state.attended, state.queries, state.keys, state.values, layer * model.key_heads);
      }
    }
    const Grid grid = plan.grid_for(model.to_words());
    state.launch(to_words, grid, weights.words, u32{0});
    choose(Grid::of_groups(1, plan.workers), state.token, state.candidates,
           static_cast<u32>(grid.groups[0]));
  };
}

Decoder decoder(Setup& s, bool is_resident) {
  const Model model(s);
  const std::size_t workers = s.knob_or("workers", 1);
  const std::size_t workspace =
      std::max(2 * std::max(model.hidden, model.query_width()) + 12 * workers,
               workers / 32 * Decoding::part_floats(model.head) * sizeof(f32));
  ProductPlan plan(s, is_resident, 1, workspace);
  plan.defines.insert(plan.defines.end(), {{"LAYERS", model.layers},
                                           {"WIDTH", model.width},
                                           {"HIDDEN", model.hidden},
                                           {"KEY_HEADS", model.key_heads},
                                           {"HEAD", model.head},
                                           {"VOCABULARY", model.vocabulary}});
  if (is_resident) plan.defines.emplace_back("SPLITS", resident_splits(s, model));
  const auto& program = s.program(is_resident ? "llm_resident.cl" : "llm.cl", plan.defines);
  const State state(s, model, plan.grid_for(model.to_words()).groups[0]);
  const StoredWeights weights(s, model, is_resident);
  const auto finished = s.buffer<u32>(1);
  const auto run = is_resident ? in_one_launch(s, model, plan, program, state, weights, finished)
                               : step_by_step(s, model, plan, program, state, weights);
  weights.make(model);

  const auto reset = [=] {
    finished.zero();
    for (const Input<bf16>& cache : {state.keys, state.values})
      fill(cache, cache.at);  // a run appends to them
  };
  const auto report = [name = model.name + " " + s.benchmark().type +
                              (model.length == usual_length
                                   ? ""
                                   : fmt::format(" at {}", model.length))](Figures& figures) {
    figures.texts["language_model"] = name;
    figures.notes.push_back(fmt::format("{:.1f} tokens/s", 1 / figures.seconds));
  };
  return {state,
          {.work = model.work(),
           .reset = reset,
           .run = run,
           .check = [=] { check_steps(model, state); },
           .report = report}};
}

Trial decode(Setup& s) {
  return by_best_launch(
      s, [](Setup& own, bool is_resident) { return decoder(own, is_resident).trial; });
}

void with_models(Declaration variant) {
  Axis model = each_of({"tiny", "1b", "8b"}).swept({1, 2}).tested({0});
  model.tiny = {0};
  model.small = {1};
  model.large = {1, 2};
  variant.axis("model", model)
      .axis("length", sizes(20, usual_length, usual_length)
                          .swept(256, 16_Ki, 4)
                          .tested({1, 1300})
                          .within(between(1, 1_Mi)))
      .without_transfers()
      .with(product_knobs)
      .knob(
          "split_keys", "keys for a group, in one launch", multiples_of(16, 1024),
          [](const Params& p) -> std::size_t { return p.knobs().contains("in_flight") ? 128 : 0; });
}

ASSAY_WORKLOAD("llm/decode/bf16", decode)
    .describe("Makes the next token of a Llama-shaped model with 16-bit weights.")
    .with(with_models);
ASSAY_WORKLOAD("llm/decode/i4", decode)
    .describe("Makes the next token of a Llama-shaped model with 4-bit weights.")
    .with(with_models);

}  // namespace assay::inference::llm
