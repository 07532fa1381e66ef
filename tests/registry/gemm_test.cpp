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

INSTANTIATE_TEST_SUITE_P(Backends, Gemm, testing::Values("opencl", "cuda"),
                         [](const auto& backend) { return backend.param; });

TEST(GemmKnobs, TheTilingFollowsTheCardAndTheCopyPath) {
  NullDevice h100;
  DeviceInfo older = h100_info();
  older.compute_capability = 80;
  const Case tiled = find_case(h100, "gemm/tiled/f32", {{"n", {"8192"}}});
  EXPECT_EQ(tiled.params(h100.info()).knobs_text(),
            "copy_path=1 item_m=16 item_n=8 steps=5 tile_k=20 tile_m=128 tile_n=128");
  const std::string by_work_items = "item_m=16 item_n=8 steps=8 tile_k=8 tile_m=128 tile_n=128";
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
  EXPECT_EQ(tile("700"), std::pair(64, 64));
  EXPECT_EQ(tile("1100"), std::pair(32, 64));
  EXPECT_EQ(tile("4096"), std::pair(128, 64));
  EXPECT_EQ(tile("700", {{"item_n", 16}}), std::pair(128, 128));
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

}  // namespace assay::test::gemm_tests
