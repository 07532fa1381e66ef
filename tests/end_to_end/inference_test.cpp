// The checks of the language models' kernels find one wrong block, tile or scale among thousands.
#include "analysis/result_files.hpp"
#include "harness/report/run_summary.hpp"
#include "tests/end_to_end/mutation.hpp"

namespace assay::test::inference_faults {

const Words weights{"--benchmark_filter=(gemv/weights|llm/decode)/i4", "--axis=k=14336"};

/// The instruction that the device multiplies with, by default.
std::string instruction() {
  return run_for_json({"--benchmark_filter=attention/forward.*none"})
      .rows.at(0)
      .value("instruction", "plain");
}

Words forward(const char* length) {
  return {"--benchmark_filter=attention/forward", std::string("--axis=length=") + length};
}

TEST(InferenceFaults, OneGroupsScaleIsAnEighthTooLarge) {
  EXPECT_EQ(caught("inference/weights_fill.cl", ".bits = least",
                   ".bits = (id == 37 ? 16 : 0) + least", weights),
            2U);
}

TEST(InferenceFaults, OneTileOfAProductIsTwoPercentOff) {
  EXPECT_EQ(caught("inference/weights.h", "return sum;",
                   "return get_group_id(0) == 0 && row < 16 ? 1.02f * sum : sum;", weights),
            2U);
}

TEST(InferenceFaults, DecodingLeavesOutSixteenKeys) {
  const auto with_fewer_keys = [](const Words& flags) {
    return caught("inference/decoding.h", "end - first}",
                  "end - first - (index == splits ? 16 : 0)}", flags);
  };
  EXPECT_EQ(with_fewer_keys({"--benchmark_filter=attention/decode", "--axis=length=16Ki"}), 1U);
  EXPECT_EQ(with_fewer_keys({"--benchmark_filter=llm/decode/i4", "--axis=length=1Ki"}), 1U);
}

TEST(InferenceFaults, ARowsSumLeavesOutOnePack) {
  EXPECT_EQ(caught("inference/rows.cl", "s += ", "s += (at == 3 ? 0.0f : 1.0f) * ",
                   {"--benchmark_filter=norm/|softmax/", "--axis=n=8Ki"}),
            2U);
}

TEST(InferenceFaults, OneTileOfPlainAttentionIsWrong) {
  const Words flags = forward("1Ki") + Words{"--tune=matrix_path=3"};
  EXPECT_EQ(caught("inference/attention.cl", "key += KEYS)",
                   "key += get_group_id(0) == 3 && key == KEYS ? 2 * KEYS : KEYS)", flags),
            2U);
  EXPECT_EQ(caught("inference/attention.cl", "column.sum / column.total",
                   "column.sum / column.total * (get_group_id(0) == 3 ? 1.03f : 1.0f)", flags),
            2U);
}

TEST(InferenceFaults, OneTileOfAttentionOnTensorCoresIsWrong) {
  const std::string best = instruction();
  if (best == "plain") GTEST_SKIP() << "needs tensor cores";
  const std::string hide =
      "if (block == 5 && tile.head == 1 && tile.first == 15360) mask_scores(scores, 0, 0); ";
  EXPECT_EQ(caught("inference/attention_mma.cl", "soften(", hide + "soften(",
                   forward("16Ki") + Words{"--tune=matrix_path=2"}),
            2U);
  EXPECT_EQ(caught("inference/running_softmax.h", "native_recip(",
                   "(first == 9600 ? 1.03f : 1.0f) * native_recip(", forward("16Ki")),
            2U);
  if (best != "wgmma") return;
  const std::string mask = "if (CAUSAL && QUERIES != KEYS)";
  EXPECT_EQ(caught("inference/attention_sm90a.cl", mask, hide + mask, forward("16Ki")), 2U);
}

TEST(RunSummary, GivesTokensASecondBesideTheMemorysLimit) {
  const auto row = [](const std::string& name, Json fields) {
    fields.update({{"name", name + "/manual_time"},
                   {"run_type", "iteration"},
                   {"real_time", 1},
                   {"time_unit", "ms"},
                   {"limit", "memory"},
                   {"headline", "bytes"},
                   {"residence", "memory"}});
    return fields;
  };
  const auto token = [&](const std::string& backend, double rate) {
    return row(backend + "/llm/decode/bf16/model:8b/length:1024",
               {{"role", "algorithm"},
                {"language_model", "8b bf16"},
                {"bytes", 15e9},
                {"items_per_second", rate},
                {"bytes_per_second", 15e9 * rate}});
  };
  Json run = Json::parse(read_file(SOURCE_ROOT "/results/nvidia-h200.json"));
  run["benchmarks"] = {
      row("cuda/memory/read_coalesced/bytes:1", {{"role", "probe"}, {"bytes_per_second", 3e12}}),
      row("cuda/stream/triad/f32/n:1", {{"role", "ceiling"}, {"bytes_per_second", 2.8e12}}),
      token("opencl", 190), token("cuda", 180)};
  const ScratchFolder folder;
  write_file(folder / "run.json", run.dump());
  EXPECT_CONTAINS(headline_figures(read_runs({folder / "run.json"})),
                  "  Tokens/s    8b bf16 190 (memory allows 200)\n");
}

}  // namespace assay::test::inference_faults
