// gemm in tilings other than its defaults, its knobs, and its check.
#include "benchmarks/common/algorithms/gemm.hpp"

#include <gmock/gmock.h>

#include "tests/registry/on_each_backend.hpp"
#include "tests/support/null_device.hpp"

namespace assay::test::gemm_tests {

using testing::HasSubstr;
using testing::ThrowsMessage;

using Gemm = OnEachBackend;

TEST_P(Gemm, TiledIsRightInOtherTilingsAndRefusesUnevenOnes) {
  const Case selected = find_case(*device, "/gemm/tiled/f64/n:545/m", {{"n", {"545"}}});
  // 545 rows make a whole band of these tiles and part of another. Neither slice divides evenly
  // among the 32 work-items.
  Tuning tuning;
  tuning.overrides = {{"tile_m", 24}, {"item_m", 6}, {"tile_n", 96}, {"item_n", 12}, {"tile_k", 5}};
  const auto prepare = [&] { return prepare_case(*device, selected, tuning); };
  for (const std::uint64_t path : {1, 2}) {
    tuning.overrides["copy_path"] = path;
    EXPECT_NO_THROW(run_and_check(*device, prepare())) << "copy_path=" << path;
  }
  tuning.overrides["tile_n"] = 128;
  EXPECT_THAT(prepare, ThrowsMessage<UsageError>(HasSubstr("tile_n of 8 x item_n")));
}

TEST_P(Gemm, TiledIsRightInTeamsWithAndWithoutPanels) {
  const Case selected = find_case(*device, "/gemm/tiled/f32/n:77/b:transposed", {{"n", {"77"}}});
  Tuning tuning{.for_cpu = false,
                .overrides = {{"tile_m", 16},
                              {"item_m", 4},
                              {"tile_n", 32},
                              {"item_n", 4},
                              {"tile_k", 12},
                              {"teams", 4}}};
  for (const std::uint64_t packing : {1, 2}) {
    tuning.overrides["packing"] = packing;
    EXPECT_NO_THROW(run_and_check(*device, prepare_case(*device, selected, tuning)))
        << "packing=" << packing;
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, Gemm, testing::Values("opencl", "cuda"),
                         [](const auto& backend) { return backend.param; });

TEST(GemmKnobs, TheTilingFollowsTheCardAndTheCopyPath) {
  NullDevice h100;
  DeviceInfo older = h100_info();
  older.compute_capability = 80;
  const Case tiled = find_case(h100, "gemm/tiled/f32", {{"n", {"8192"}}});
  EXPECT_EQ(
      tiled.params(h100.info()).knobs_text(),
      "copy_path=1 item_m=16 item_n=8 packing=1 steps=5 teams=1 tile_k=20 tile_m=128 tile_n=128");
  const std::string by_work_items =
      "item_m=16 item_n=8 packing=1 steps=8 teams=1 tile_k=8 tile_m=128 tile_n=128";
  EXPECT_EQ(tiled.params(older).knobs_text(), by_work_items);
  EXPECT_EQ(tiled.params(h100.info(), {.overrides = {{"copy_path", 2}}}).knobs_text(),
            "copy_path=2 " + by_work_items);
}

TEST(GemmKnobs, TilesShrinkWithTheSizeUnlessOneKnobIsGiven) {
  NullDevice h100;
  const auto tile = [&](const char* n, const KnobValues& given = {}) {
    const Case tiled = find_case(h100, "gemm/tiled/f32", {{"n", {n}}});
    const Params p = tiled.params(h100.info(), {.overrides = given});
    return std::pair<int, int>(p.knob("tile_m"), p.knob("tile_n"));
  };
  EXPECT_EQ(tile("100"), std::pair(16, 32));
  EXPECT_EQ(tile("1000"), std::pair(64, 64));
  EXPECT_EQ(tile("2048"), std::pair(128, 128));
  EXPECT_EQ(tile("700", {{"item_n", 16}}), std::pair(128, 128));
}

KnobValues plan_for(const char* type, const char* m, const char* n, const char* k,
                    const KnobValues& given = {}) {
  NullDevice h100;
  const std::string filter = std::string("gemm/tensor/") + type + "/.*transposed";
  return find_case(h100, filter, {{"m", {m}}, {"n", {n}}, {"k", {k}}})
      .params(h100.info(), {.overrides = given})
      .knobs();
}

TEST(GemmPlan, HasNoRingForASmallOrAThinOddProduct) {
  EXPECT_EQ(plan_for("bf16", "128", "128", "128").at("staging"), 2);
  EXPECT_EQ(plan_for("bf16", "1", "8192", "8191").at("staging"), 2);
  EXPECT_EQ(plan_for("bf16", "2048", "2048", "2047").at("staging"), 1);
  EXPECT_EQ(plan_for("bf16", "64", "64", "65536").at("staging"), 1);
  EXPECT_EQ(plan_for("bf16", "128", "128", "128", {{"splits", 2}}).at("splits"), 2);
}

TEST(GemmPlan, FollowsTheShape) {
  const KnobValues ring{{"staging", 1}};
  const KnobValues large = plan_for("bf16", "8192", "8192", "8192");
  EXPECT_EQ(large.at("tile_rows") * large.at("tile_columns"), 128 * 256);
  const KnobValues small = plan_for("bf16", "256", "256", "256", ring);
  EXPECT_LE(small.at("tile_rows") * small.at("tile_columns"), 64 * 32);
  EXPECT_EQ(small.at("splits"), 1);
  EXPECT_GE(plan_for("bf16", "256", "256", "65536").at("splits"), 8);
  EXPECT_EQ(plan_for("bf16", "272", "24576", "8192").at("orientation"), 2);
  EXPECT_EQ(plan_for("f64", "8", "8192", "8192", ring).at("tile_rows"), 16);
  // A thin product would spend most of its time on a padded copy of B.
  EXPECT_EQ(plan_for("f64", "8", "8192", "8191", ring).at("feed"), 2);
  EXPECT_EQ(plan_for("tf32", "8192", "8192", "8191").at("feed"), 1);
}

TEST(GemmPlan, IsCompletedAroundGivenKnobsOrRefused) {
  EXPECT_EQ(plan_for("f64", "8", "8192", "8192", {{"tile_columns", 48}}).at("tile_rows"), 128);
  const auto too_wide = [] { plan_for("f8", "64", "64", "64", {{"tile_columns", 176}}); };
  EXPECT_THAT(too_wide, ThrowsMessage<UsageError>(HasSubstr("only multiples of 32")));
}

TEST(GemmKnobs, ATilingBeyondTheDeviceIsSkipped) {
  NullDevice h100;
  const auto with = [&](const KnobValues& knobs) {
    return [&h100, knobs] { prepare_case(h100, "gemm/tiled/f32", {}, {.overrides = knobs}); };
  };
  EXPECT_THAT(with({{"tile_k", 24}}), ThrowsMessage<Skip>(HasSubstr("of local memory")));
  EXPECT_THAT(with({{"tile_m", 256}, {"tile_k", 4}, {"item_m", 4}, {"item_n", 4}}),
              ThrowsMessage<Skip>(HasSubstr("work-groups of 2048")));
}

TEST(GemmWork, CountsEachProductOfARunAndNoEvenNumberIsAllowed) {
  NullDevice h100;
  const auto work = [&](const char* products) {
    return prepare_case(h100, "gemm/tensor/bf16", {{"n", {"64"}}, {"products", {products}}}).work;
  };
  EXPECT_EQ(work("1").flops, 2 * 64 * 64 * 64);
  EXPECT_EQ(work("9").flops, 9 * work("1").flops);
  EXPECT_EQ(work("9").bytes, 9 * work("1").bytes);
  EXPECT_THAT([&] { work("2"); }, ThrowsMessage<UsageError>(HasSubstr("one of 1, 3, 9, 27")));
}

TEST(Checks, GemmNoticesOneSmallErrorAnywhere) {
  Device& device = *default_device("opencl");
  const gemm::Problem<float> problem(
      find_case(device, "gemm/naive/f32", {{"n", {"200"}}}).params(device.info()));
  const std::size_t n = problem.n;
  std::vector<float> c(n * n);
  for (std::size_t i = 0; i < c.size(); ++i) {
    c[i] = -problem.c_at(i);
    for (std::size_t k = 0; k < n; ++k)
      c[i] += problem.a_at(i / n * n + k) * problem.b_at(k * n + i % n);
  }
  EXPECT_NO_THROW(problem.check(uploaded_buffer(device, c)));
  c[12'345] += 0.002F;  // a hundredth of one typical product
  EXPECT_THAT([&] { problem.check(uploaded_buffer(device, c)); },
              ThrowsMessage<WrongAnswer>(HasSubstr("c[12345]")));
}

// The least that a split tile can lose, in a shape whose depth makes the tolerance wide.
TEST(Checks, GemmNoticesOneTileThatLacksOneSlice) {
  Device& device = *default_device("opencl");
  const AxisValues shape{{"m", {"20"}}, {"n", {"80"}}, {"k", {"65536"}}};
  const auto problem = gemm::tensor_problem<float>(
      find_case(device, "gemm/tensor/bf16", shape).params(device.info()));
  const std::size_t n = problem.n, k = problem.k;
  const auto a = problem.a_at.run(0, problem.m * k), b = problem.b_at.run(0, n * k);
  const auto c_without = [&](std::size_t depths) {
    return uploaded_buffer(device, tabulate(problem.m * n, [&](std::size_t i) {
                             const bool is_in_last_tile = i / n >= 16 && i % n >= 64;
                             double sum = -problem.c_at(i);
                             for (std::size_t depth = is_in_last_tile ? depths : 0; depth < k;
                                  ++depth)
                               sum += a[i / n * k + depth] * b[i % n * k + depth];
                             return static_cast<float>(sum);
                           }));
  };
  EXPECT_NO_THROW(problem.check(c_without(0)));
  EXPECT_THROW(problem.check(c_without(64)), WrongAnswer);
}

}  // namespace assay::test::gemm_tests
