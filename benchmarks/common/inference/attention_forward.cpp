// Attention over whole sequences, as in training and in reading a prompt.
#include "benchmarks/common/inference/attention.hpp"
#include "benchmarks/common/tensor_cores.hpp"

namespace assay::inference::forward {

/// By default, a batch has 16Ki tokens that are 2048 values wide.
AttentionProblem::Shape shape_of(const Params& p) {
  const std::size_t length = p.size("length");
  const std::size_t batch = std::max<std::size_t>((16_Ki + length / 2) / length, 1);
  constexpr std::size_t distinct = 13;  // no tile's rows are a multiple of it
  return {p.size_or("heads", batch * 2048 / p.size("head")), length, p.size("head"), length,
          std::min(distinct, length)};
}

Defines tiles_of(const Params& p, std::size_t queries, std::size_t keys, Defines more = {}) {
  more.insert(more.end(),
              {"HEAD", {"QUERIES", queries}, {"KEYS", keys}, {"CAUSAL", p.is("mask", "causal")}});
  return more;
}

Trial trial_of(const Params& p, const AttentionProblem& problem, std::function<void()> run) {
  const auto& [heads, length, head, queries, distinct] = problem.shape;
  const bool is_causal = p.is("mask", "causal");
  return {.work = {.bytes = 4 * problem.out.bytes(),
                   .flops = (is_causal ? 2 : 4) * bytes_of<u8>(heads, length, length, head)},
          .limit = Limit::f32,
          .run = std::move(run),
          .check = [=] { problem.check(is_causal); }};
}

Trial with_a_group_for_each_tile(Setup& s, const char* file, std::size_t queries, std::size_t keys,
                                 std::size_t group) {
  s.needs_group_size(group);
  const auto kernel = s.kernel(file, "attention", tiles_of(s, queries, keys));
  const AttentionProblem problem(s, shape_of(s));
  const auto length = static_cast<u32>(problem.shape.length);
  const auto grid = Grid::of_groups(problem.shape.heads * ceil_div(length, queries), group);
  return trial_of(s, problem, [=] {
    kernel(grid, problem.out, problem.queries, problem.keys, problem.values, length);
  });
}

Trial by_mma(Setup& s) { return with_a_group_for_each_tile(s, "attention_mma.cl", 64, 64, 128); }

Trial by_sm90a(Setup& s) {
  const std::size_t queries = s.knob("tile_queries");
  const auto& program =
      s.program("attention_sm90a.cl", tiles_of(s, queries, s.knob("block_keys"), {"STAGES"}));
  const auto maps = s.scratch<u8>({3, 128});
  const AttentionProblem problem(s, shape_of(s));
  const auto heads = static_cast<u32>(problem.shape.heads);
  const auto length = static_cast<u32>(problem.shape.length);
  const auto grid = Grid::of_groups(
      std::min(heads * ceil_div(length, queries), s.info().compute_units), 2 * queries + 128);
  Trial trial = trial_of(s, problem, [=, kernel = program.kernel("attention")] {
    kernel(grid, problem.out, maps, heads, length);
  });
  trial.reset = [=, describe = program.kernel("describe")] {
    describe(Grid::of_groups(1, 1), maps, problem.queries, problem.keys, problem.values,
             heads * length);
  };
  return trial;
}

bool wants_sm90a(const Params& p) { return p.knob_or("matrix_path", 3) == 1; }

Trial attention(Setup& s) {
  if (s.knob_or("matrix_path", 3) != 3)
    return tensor_cores::by_best_path(s, wants_sm90a(s), by_sm90a, by_mma);
  return with_a_group_for_each_tile(s, "attention.cl", s.knob("vector_queries"), s.size("head"),
                                    s.size("head"));
}

Axis heads_axis() {
  Axis heads = option(0, {}, between(0, 1_Mi));
  heads.tiny = {2};
  heads.small = {8};
  return heads;
}

ASSAY_WORKLOAD("attention/forward/bf16", attention)
    .describe("Attends from every token of a batch of sequences, without storing the scores.")
    .axis("length",
          sizes(40, 1_Ki, 4_Ki).swept(256, 16_Ki, 4).tested({1, 193}).within(between(1, 1_Mi)))
    .axis("head",
          size_lists({64}, {128}, {128}).swept({64, 128}).tested({128}).within(one_of({64, 128})))
    .axis("mask", each_of({"none", "causal"}))
    .axis("heads", heads_axis())
    .without_transfers()
    .knob("matrix_path", "the instruction: 1 wgmma, 2 mma.sync, 3 plain arithmetic",
          one_of({1, 2, 3}),
          [](const Params& p) -> std::size_t {
            const int capability = p.info().compute_capability;
            return capability == 90 ? 1 : capability >= 80 ? 2 : 0;
          })
    .knob("vector_queries", "queries of a group, with plain arithmetic", one_of({4, 8, 16}),
          [](const Params& p) -> std::size_t {
            return p.knob_or("matrix_path", 3) != 3 ? 0 : p.for_cpu() ? 16 : 8;
          })
    .knob("tile_queries", "queries of a group, with wgmma", one_of({128, 192}),
          [](const Params& p) -> std::size_t {
            return !wants_sm90a(p) ? 0 : p.size("head") == 64 ? 192 : 128;
          })
    .knob("block_keys", "keys in one product, with wgmma", one_of({64, 128}),
          [](const Params& p) -> std::size_t { return wants_sm90a(p) ? 128 : 0; })
    .knob("stages", "blocks in each ring", between(2, 3),
          [](const Params& p) -> std::size_t {
            return !wants_sm90a(p) ? 0 : p.knob("tile_queries") == 128 ? 3 : 2;
          })
    .require("tile_queries=192 needs head=64, for want of registers",
             [](const Params& p) {
               return p.knob_or("tile_queries", 0) != 192 || p.size("head") == 64;
             })
    .require("matrix_path=1 needs compute capability 9.0",
             [](const Params& p) { return !wants_sm90a(p) || p.info().compute_capability == 90; });

}  // namespace assay::inference::forward
