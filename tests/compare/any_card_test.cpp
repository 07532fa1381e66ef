// Judging a card with no other to hold it against: by its cycles, its model, and its past.
#include "analysis/verdicts/wear.hpp"
#include "base/models.hpp"
#include "base/text.hpp"
#include "tests/compare/cards.hpp"

namespace assay::compare::cards {
namespace {

const Model mi300x{"gfx942", 304, 2100, 192, 5300e9, 256, 0, 0, "gfx942"};

/// As the kernels would count: the card's speeds per cycle, and one multiprocessor at `slowest`.
OneRun counted(const Card& card, double slowest = 1, double tensor_clock = 0.9) {
  OneRun run = card.run();
  run.context["assay_check"] = "health";
  for (Result& row : run.cases) {
    const Limit unit = row.limit().value_or(Limit::memory);
    if (!is_arithmetic(unit)) continue;
    const double share = is_tensor(unit) ? card.tensor : card.arithmetic;
    row.numbers.update({{"cycle_share", share * slowest},
                        {"slowest_multiprocessor_share", slowest},
                        {"slowest_multiprocessor", 57},
                        {"multiprocessors_covered", card.model.units}});
    if (!is_tensor(unit)) continue;
    row.numbers.set("clock_mhz", tensor_clock * row.numbers["clock_mhz"]);
    row.time_ns *= 0.89 / tensor_clock;
  }
  return run;
}

Model nameless(Model model, const char* architecture) {
  model.name = "Graphics Device";
  model.architecture = architecture;
  return model;
}

TEST(AnyCard, SoundOnesAreHealthyAndAreToldIfTheirBoundsAreWide) {
  for (const Model& model : {h100, a100, t4, rtx4090}) {
    const std::string text = verdict_on({counted({.model = model})});
    EXPECT_TRUE(says(text, "healthy"));
    EXPECT_EQ(static_cast<bool>(has(text, "bounds on its speed are wide")),
              model.name != h100.name);
  }
}

TEST(AnyCard, TheThreeAnswersAreSeparate) {
  const auto only = [](const OneRun& run) {
    const Runs runs{run};
    const Assessment assessment = assess(runs);
    std::string all;
    for (const Finding* finding : assessment.findings()) all += finding->evidence + ". ";
    return all;
  };
  EXPECT_EQ(only(counted({.tensor = 0.9})),
            "tensor_bf16 at 90% of its architecture's work per cycle. ");
  EXPECT_EQ(only(counted({.clock_mhz = 1410})), "its clock is at 71% of its rating. ");
  EXPECT_TRUE(has(only(counted({.model = nameless(a100, "sm_130")}, 0.97)),
                  "f32 on multiprocessor 57 at 97.0% of the others"));
  EXPECT_EQ(only(counted({}, 0.995)), "");
}

// As flops/mix/f32 does on a sound H200, on another multiprocessor each time.
TEST(AnyCard, MultiprocessorsMayDifferMoreInAKernelThatDoesNotFillItsUnit) {
  const auto with_mix = [](double slowest) {
    OneRun run = counted({});
    Result mix = run.cases[2];
    mix.name = replaced(mix.name, "/fma/", "/mix/");
    mix.numbers.update({{"cycle_share", 0.7 * slowest}, {"slowest_multiprocessor_share", slowest}});
    run.cases.push_back(mix);
    return verdict_on({run});
  };
  EXPECT_TRUE(says(with_mix(0.9766), "healthy"));
  EXPECT_TRUE(says(with_mix(0.85), "unhealthy", "multiprocessor 57"));
}

TEST(AnyCard, ACardAtItsPowerLimitIsSoundAndAStuckOneIsNot) {
  const Facts capped{{"throttled", "power"}};
  EXPECT_TRUE(
      says(verdict_on({counted({.model = t4, .clock_mhz = 700, .state = capped})}), "healthy"));
  EXPECT_TRUE(says(verdict_on({counted({.model = t4, .clock_mhz = 300, .state = capped})}),
                   "unhealthy", "may be stuck"));
  // NVML gives no reason for the clock that the tensor cores lose.
  EXPECT_TRUE(
      says(verdict_on({counted({}, 1, 0.83)}, {counted({.host = "good"}, 1, 0.92)}), "healthy"));
}

TEST(AnyCard, ADipOfTheClockInOneProbeIsNoLockedClock) {
  const Runs good{counted({.host = "good"})};
  OneRun dipped = counted({}, 1, 1);
  dipped.cases[2].time_ns /= 0.89;  // f32, whose last run had the full clock again
  EXPECT_TRUE(says(verdict_on({dipped}, good), "healthy"));
  EXPECT_TRUE(says(verdict_on({counted({.clock_mhz = 1760})}, good), "unhealthy", "may be locked"));
}

TEST(AnyCard, HalfTheSpeedWithNoGapInTheTimerIsAFault) {
  EXPECT_TRUE(
      says(verdict_on({counted({.memory = 0.5, .arithmetic = 0.5, .tensor = 0.5})}), "unhealthy"));
}

TEST(AnyCard, AStoredRunWithoutCyclesIsJudgedByItsRates) {
  const auto verdict = [](const Card& card) { return verdict_on({card.run()}); };
  EXPECT_TRUE(
      says(verdict({.model = a100, .memory = 0.9, .arithmetic = 0.9, .tensor = 0.8}), "healthy"));
  EXPECT_TRUE(says(verdict({.model = a100, .memory = 0.66}), "unhealthy", "memory at "));
  EXPECT_TRUE(says(verdict({.model = a100, .arithmetic = 0.66}), "unhealthy", "f32 at "));
  EXPECT_TRUE(says(verdict({.model = a100, .tensor = 0.05}), "unhealthy", "tensor_bf16 at "));
  EXPECT_TRUE(says(verdict({.model = t4, .memory = 0.72}), "healthy")) << "ECC";
  EXPECT_TRUE(says(verdict({.model = mi300x, .memory = 0.75, .arithmetic = 0.45}), "healthy"));
  EXPECT_TRUE(says(verdict({.model = mi300x, .memory = 0.05}), "unhealthy"));
  OneRun no_toolkit = Card{.model = a100, .memory = 0.1, .backend = "opencl"}.run();
  no_toolkit.context.erase("opencl_peak_bytes_per_second");
  EXPECT_TRUE(says(verdict_on({no_toolkit}), "unhealthy", "memory at "));
}

TEST(AnyCard, WithNoBasisForSpeedACheckSaysUnknown) {
  OneRun run = Card{.model = {"Some card", 40, 1500, 16, 0, 128, 0, 0, "gfx9999"}}.run();
  run.cases[1].time_ns = 1e6;
  EXPECT_TRUE(says(verdict_on({run}), "no fault found"));
  run.context["assay_check"] = "health";
  EXPECT_TRUE(says(verdict_on({run}), "unknown", "no basis for its speed"));
}

TEST(AnyCard, IsHeldAgainstTheModelThatItNames) {
  Model fake = rtx4090;
  fake.units = 56;
  fake.gibibytes = 12;
  EXPECT_TRUE(says(verdict_on({Card{.model = fake}.run()}), "unhealthy",
                   "it is no RTX 4090: it has 56 of 128 compute units, 12 GiB of 24 GiB"));
  fake.name += " Laptop GPU";
  EXPECT_TRUE(says(verdict_on({Card{.model = fake}.run()}), "healthy"));

  OneRun claims_more = counted({.model = rtx4090});
  for (Result& row : claims_more.cases) row.numbers.set("multiprocessors_covered", 76);
  EXPECT_TRUE(says(verdict_on({claims_more}), "unhealthy", "76 of 128"));
  EXPECT_TRUE(says(verdict_on({counted({.model = rtx4090, .state = {{"architecture", "sm_86"}}})}),
                   "unhealthy", "instructions of sm_86"));
}

TEST(AnyCard, IsHeldAgainstTheModelThatIsExpected) {
  const auto verdict = [](const Model& model, const char* wanted) {
    return verdict_on({counted({.model = model})}, {}, {.model = wanted});
  };
  EXPECT_TRUE(says(verdict(h100, "h100"), "healthy"));
  EXPECT_TRUE(says(verdict(h100, "H100 SXM"), "healthy"));
  EXPECT_TRUE(says(verdict(h100, "H100 PCIe"), "unhealthy", "it is no H100 PCIe"));
  EXPECT_TRUE(says(verdict(nameless(h100, "sm_90"), "H100"), "healthy"));
  EXPECT_TRUE(says(verdict(nameless(h100, "sm_90"), "H200"), "unhealthy", "of 141 GiB"));
  EXPECT_TRUE(says(verdict(a100, "RTX 4070"), "unhealthy"));
}

TEST(AnyCard, APartitionIsSaidToBeOne) {
  Model instance = a100;
  instance.name += " MIG 1g.10gb";
  instance.units = 14;
  instance.gibibytes = 9.5;
  const Runs runs{Card{.model = instance, .memory = 0.12}.run()};
  EXPECT_TRUE(says(verdict_on(runs), "no fault found", "it is a partition"));
  EXPECT_TRUE(says(verdict_on(runs, {}, {.model = "A100"}), "unhealthy", "a partition"));
}

TEST(AnyCard, OneLaneIsAWarningEvenIfTheSlotHasNoMore) {
  const Card riser{
      .model = rtx4090, .bus = 0.03, .state = {{"pcie_width", "1"}, {"pcie_width_max", "1"}}};
  EXPECT_TRUE(says(verdict_on({riser.run()}), "healthy", "ran at x1"));
  EXPECT_TRUE(says(verdict_on({riser.run()}, {Card{.model = rtx4090}.run()}), "unhealthy"));
}

TEST(AnyCard, OneThatFallsBehindOnceHotIsNamed) {
  const auto verdict = [](double last_rate) {
    Runs runs;
    for (const double rate : {100.0, 97.0, 102.0, last_rate}) {
      OneRun& run = runs.emplace_back(Card{.host = fmt::format("n{}", runs.size())}.run());
      run.cases.push_back(
          timed("cuda/stability/power/manual_time", 6e10, {{"hot_bytes_per_second", rate}}));
      run.cases.back().state(Role::stress);
    }
    return verdict_on(runs);
  };
  EXPECT_FALSE(has(verdict(93), "once hot"));
  EXPECT_TRUE(says(verdict(80), "unhealthy: n3", "once hot, at 80% of like devices"));
}

TEST(AnyCard, WearIsARiseThatGoesOn) {
  const auto signs = [](const std::vector<std::pair<int, int>>& rows_and_heat) {
    Runs runs;
    for (const auto& [rows, heat] : rows_and_heat) {
      runs.push_back(Card{.day = static_cast<int>(runs.size()) + 1,
                          .state = {{"remapped_rows", std::to_string(rows)},
                                    {"peak_temperature_c", std::to_string(heat)}}}
                         .run());
    }
    return signs_of_wear(machines_in(runs, {}).at(0));
  };
  EXPECT_EQ(signs({{0, 60}, {4, 65}, {16, 70}, {64, 74}, {100, 80}, {196, 84}}),
            (std::vector<std::string>{"its remapped memory rows rose from 0 to 196",
                                      "its temperature rose by 24 °C, to 84 °C"}));
  EXPECT_TRUE(signs({{2, 60}, {2, 66}, {3, 61}, {3, 64}, {3, 62}, {3, 88}}).empty());
}

// Against the data sheets, in TFLOP/s.
TEST(Models, HaveTheRatesOfTheirDataSheets) {
  struct Sheet {
    const char* name;
    double f32, tensor_f16;
  };
  for (const auto& [name, f32, tensor_f16] :
       std::vector<Sheet>{{"Tesla V100-SXM2-16GB", 15.7, 125},
                          {"Tesla T4", 8.1, 65},
                          {"NVIDIA A100 80GB PCIe", 19.5, 312},
                          {"NVIDIA A10", 31.2, 125},
                          {"NVIDIA A10G", 35, 70},
                          {"NVIDIA L40", 90.5, 181},
                          {"NVIDIA L40S", 91.6, 366},
                          {"NVIDIA GeForce RTX 5090", 104.8, 210},
                          {"NVIDIA GB10", 29.7, 0},
                          {"AMD Instinct MI300X", 163.4, 0},
                          {"AMD Instinct MI355X", 157.3, 0},
                          {"Radeon RX 7900 XTX", 61.4, 0}}) {
    const assay::Model* model = model_named(name);
    ASSERT_NE(model, nullptr) << name;
    const double cycles = model->units * model->clock_mhz / 1e6;
    EXPECT_NEAR(cycles * operations_per_cycle(model->architecture, name, Limit::f32), f32,
                0.01 * f32)
        << name;
    EXPECT_NEAR(cycles * operations_per_cycle(model->architecture, name, Limit::tensor_f16),
                tensor_f16, 0.01 * tensor_f16)
        << name;
  }
  EXPECT_EQ(operations_per_cycle("sm_75", "NVIDIA T1000", Limit::tensor_f16), 0);
  EXPECT_EQ(greatest_boost("NVIDIA T1000"), 1.5);
}

}  // namespace
}  // namespace assay::compare::cards
