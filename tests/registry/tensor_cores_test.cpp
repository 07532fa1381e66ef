// The tensor cores' cases on their other paths and on other cards, and the pieces that they rest
// on.
#include <gmock/gmock.h>

#include "fixtures/device/peaks.hpp"
#include "fixtures/device/sm90a.hpp"
#include "tests/registry/on_each_backend.hpp"
#include "tests/support/null_device.hpp"

namespace assay::test::tensor_tests {

using testing::HasSubstr;
using testing::ThrowsMessage;

const Tuning by_mma{.overrides = {{"matrix_path", 2}, {"copy_path", 2}}};

std::string instruction_of(const Trial& trial) {
  Figures figures;
  trial.report(figures);
  return figures.texts["instruction"];
}

using TensorCores = OnEachBackend;

TEST_P(TensorCores, AreRightOnBothPathsInShapesThatNothingDivides) {
  if (device->info().compute_capability < 89) GTEST_SKIP() << "needs tensor cores for every type";
  const std::vector<AxisValues> shapes{
      {{"m", {"2309"}}, {"n", {"2052"}}, {"k", {"1104"}}},  // several tiles for each compute unit
      {{"m", {"512"}}, {"n", {"4611"}}, {"k", {"77"}}, {"b", {"plain"}}},
      {{"m", {"3"}}, {"n", {"70"}}, {"k", {"9001"}}},
      {{"m", {"200"}}, {"n", {"256"}}, {"k", {"8192"}}, {"products", {"27"}}}};
  for (const std::string type : {"f16", "bf16", "tf32", "f8", "i8", "f64"}) {
    for (const Tuning& tuning : {Tuning{}, by_mma}) {
      SCOPED_TRACE(type + (tuning.overrides.empty() ? "" : " by mma.sync"));
      const Trial peak =
          prepare_case(*device, "flops/tensor/" + type, {{"rounds", {"8192"}}}, tuning);
      EXPECT_NO_THROW(run_and_check(*device, peak));
      const bool has_wgmma = device->info().compute_capability == 90 && type != "f64";
      EXPECT_EQ(instruction_of(peak), has_wgmma && tuning.overrides.empty() ? "wgmma" : "mma.sync");
      for (const AxisValues& shape : shapes) {
        Tuning with_ring = tuning;
        with_ring.overrides["staging"] = 1;
        EXPECT_NO_THROW(
            run_and_check(*device, prepare_case(*device, "gemm/tensor/" + type, shape, with_ring)))
            << "m=" << shape.at("m").front();
      }
    }
  }
}

TEST_P(TensorCores, AreRightWhenTilesAreSplitGatheredOrTransposed) {
  if (device->info().compute_capability != 90) GTEST_SKIP() << "needs compute capability 9.0";
  // 135 tiles or more, so that there are whole ones too. Three products reuse the gates.
  const auto expect_right = [&](const std::string& type, const char* n, const char* k,
                                const char* b, KnobValues knobs) {
    knobs.insert({{"tile_rows", 64}, {"tile_columns", 96}, {"splits", 3}});
    const AxisValues shape{{"m", {"900"}}, {"n", {n}}, {"k", {k}}, {"b", {b}}, {"products", {"3"}}};
    EXPECT_NO_THROW(run_and_check(
        *device, prepare_case(*device, "gemm/tensor/" + type, shape, {.overrides = knobs})))
        << type << " n=" << n << " k=" << k << " b=" << b << " " << text_of(knobs);
  };
  expect_right("bf16", "801", "1002", "transposed", {{"feed", 2}, {"orientation", 2}});
  expect_right("f16", "803", "1001", "transposed", {{"orientation", 1}, {"tile_columns", 48}});
  expect_right("f8", "800", "1008", "transposed", {{"feed", 1}, {"orientation", 2}});
  expect_right("i8", "800", "1008", "transposed",
               {{"feed", 1}, {"orientation", 1}, {"tile_rows", 192}});
  expect_right("f64", "801", "301", "plain", {{"feed", 2}});
  expect_right("f64", "801", "300", "plain", {{"feed", 1}});
  expect_right("f64", "802", "302", "plain", {{"feed", 1}});
}

TEST_P(TensorCores, AreRightWithNoRingAtEveryAlignment) {
  if (device->info().compute_capability != 90) GTEST_SKIP() << "needs compute capability 9.0";
  const auto expect_right = [&](const std::string& type, const char* k, const char* b,
                                KnobValues knobs) {
    knobs.insert({"staging", 2});
    for (const char* m :
         {"1", "19", "511"}) {  // a thin product's tiles have columns that lie apart
      const AxisValues shape{{"m", {m}}, {"n", {"301"}}, {"k", {k}}, {"b", {b}}};
      EXPECT_NO_THROW(run_and_check(
          *device, prepare_case(*device, "gemm/tensor/" + type, shape, {.overrides = knobs})))
          << type << " m=" << m << " k=" << k << " b=" << b << " " << text_of(knobs);
    }
  };
  // The shortest rows have no whole chunk.
  for (const char* k : {"3", "17", "2051", "2054", "2060", "2056", "2064"})
    expect_right("i8", k, "transposed",
                 {{"direct_rows", 16}, {"direct_columns", 16}, {"warps", 4}});
  expect_right("f8", "1001", "transposed", {{"direct_rows", 32}, {"direct_columns", 32}});
  expect_right("bf16", "1001", "transposed", {{"direct_rows", 8}, {"warps", 16}});
  expect_right("tf32", "1001", "transposed", {{"warps", 1}});
  expect_right("f64", "1001", "transposed", {});
  expect_right("f64", "1001", "plain", {{"direct_columns", 32}});
}

INSTANTIATE_TEST_SUITE_P(Backends, TensorCores, testing::Values("opencl", "cuda"),
                         [](const auto& backend) { return backend.param; });

DeviceInfo card(int capability) {
  DeviceInfo info = h100_info();
  info.compute_capability = capability;
  return info;
}

TEST(TensorPath, FollowsTheGenerationAndSaysWhenItIsNotTheFastest) {
  for (const int capability : {80, 86, 90, 100, 120}) {
    NullDevice device(card(capability));
    const Trial trial = prepare_case(device, "gemm/tensor/bf16", {{"n", {"2048"}}});
    EXPECT_EQ(instruction_of(trial), capability == 90 ? "wgmma" : "mma.sync");
    EXPECT_EQ(trial.label.find("not this card's fastest") != std::string::npos, capability == 100);
    EXPECT_EQ(trial.limit, Limit::tensor_bf16);
  }
  for (const auto& [capability, name] : {std::pair(61, "flops/tensor/f16"),
                                         {75, "flops/tensor/bf16"},
                                         {86, "gemm/tensor/f8"},
                                         {89, "gemm/tensor/f64"}}) {
    NullDevice device(card(capability));
    const char* const family = name;
    EXPECT_THAT([&] { prepare_case(device, family); },
                ThrowsMessage<Skip>(HasSubstr("compute capability")));
  }
}

TEST(TensorPath, FallsBackWithANoteIfTheDriversTextIsNotAsExpected) {
  struct OddDriver final : NullDevice {
    ProgramSource for_sm90a(ProgramSource source) const override {
      source.binary = rewritten_for_sm90a("\177ELF");
      return source;
    }
  } device;
  for (const Trial& trial : {prepare_case(device, "flops/tensor/i8"),
                             prepare_case(device, "gemm/tensor/f16", {{"n", {"2048"}}})}) {
    EXPECT_EQ(instruction_of(trial), "mma.sync");
    EXPECT_THAT(trial.label,
                HasSubstr("not this card's fastest instruction; no sm_90a, since the driver's"));
  }
}

TEST(Sm90a, RewritingPutsBackInstructionsAndDirectives) {
  const auto ptx = [](const std::string& version, const std::string& target,
                      const std::string& rest) {
    return "\n.version " + version + "\n.target " + target + ", texmode_independent\n" +
           ".entry first()\n{\n}\n.entry second()\n.reqntid 384" + rest;
  };
  const std::string hidden =
      "\n{\nexit; // until sm_90a\n// sm_90a entry: .minnctapersm 1\n\t// sm_90a: wgmma.fence;\n}";
  EXPECT_EQ(rewritten_for_sm90a(ptx("9.0", "sm_90", hidden)),
            ptx("9.0", "sm_90a", "\n.minnctapersm 1\n{\n\n\n\twgmma.fence;\n}"));
  EXPECT_THROW(rewritten_for_sm90a(ptx("8.4", "sm_90", hidden)), NoSm90a);
  const auto with_local = [&](const char* version, const std::string& bytes) {
    return rewritten_for_sm90a(
        ptx(version, "sm_90", hidden + ".shared .align 1024 .b8 ring[" + bytes + "];"));
  };
  EXPECT_THROW(with_local("8.8", "49153"), NoSm90a);
  EXPECT_THAT(with_local("8.8", "49152"), HasSubstr("sm_90a"));
  EXPECT_THAT(with_local("9.0", "229504"), HasSubstr("sm_90a"));
  EXPECT_THROW(rewritten_for_sm90a(ptx("9.0", "sm_89", hidden)), NoSm90a);
  EXPECT_THROW(rewritten_for_sm90a(ptx("9.0", "sm_90", "\n{\n}")), NoSm90a);
  EXPECT_NO_THROW(rewritten_for_sm90a("// Generated by NVVM" + ptx("9.0", "sm_90", "\n{\n}")));
}

TEST(SpecifiedPeaks, AreThoseOfTheDataSheets) {
  DeviceInfo h100 = h100_info();
  h100.clock_mhz = 1830;
  EXPECT_NEAR(specified_flops(h100, Limit::tensor_bf16), 989e12, 1e12);
  EXPECT_NEAR(specified_flops(h100, Limit::tensor_i8), 1979e12, 1e12);
  const DeviceInfo rtx{.name = "NVIDIA GeForce RTX 4090",
                       .compute_units = 128,
                       .compute_capability = 89,
                       .clock_mhz = 2520};
  EXPECT_NEAR(specified_flops(rtx, Limit::tensor_f16), 165.2e12, 0.1e12);
  EXPECT_NEAR(specified_flops(rtx, Limit::tensor_i8), 660.6e12, 0.1e12);
  EXPECT_EQ(specified_flops(rtx, Limit::tensor_f64), 0);
  EXPECT_EQ(specified_flops(card(130), Limit::f32), 0);
}

}  // namespace assay::test::tensor_tests
