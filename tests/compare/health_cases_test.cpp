// For each rule, a sick card that it must find and a sound one that it must let be.
#include "analysis/json/reader.hpp"
#include "analysis/result_files.hpp"
#include "tests/compare/cards.hpp"
#include "tools/compare/export.hpp"
#include "tools/compare/health_documents.hpp"

namespace assay::compare::cards {
namespace {

const Facts at_power_limit{{"throttled", "power"}};

std::string on(const std::vector<Card>& cards, const std::vector<Card>& good = {}) {
  return verdict_on(runs_of(cards), runs_of(good));
}

TEST(Excuses, APowerLimitExplainsOnlySoMuch) {
  EXPECT_TRUE(says(on({{.model = t4, .clock_mhz = 900, .state = at_power_limit}}), "healthy"));
  EXPECT_TRUE(says(on({{.model = t4, .clock_mhz = 300, .state = at_power_limit}}), "unhealthy"));
  EXPECT_TRUE(says(on({{.clock_mhz = 1500, .state = at_power_limit}}), "healthy"));
  EXPECT_TRUE(says(on({{.clock_mhz = 345, .state = at_power_limit}}), "unhealthy", "may be stuck"));
  const auto beside_its_like = [](double clock_mhz) {
    return on({{.model = t4, .host = "n1", .clock_mhz = 1200, .state = at_power_limit},
               {.model = t4, .host = "n2", .clock_mhz = clock_mhz, .state = at_power_limit}});
  };
  EXPECT_TRUE(says(beside_its_like(1050), "healthy"));
  EXPECT_TRUE(says(beside_its_like(700), "unhealthy: n2", "like devices"));
}

TEST(Excuses, TakingTurnsExplainsAHalfAndNoLess) {
  const auto at = [](double share) {
    return Card{.memory = share, .arithmetic = share, .tensor = share};
  };
  EXPECT_TRUE(says(on({at(0.5)}), "unknown", "another program"));
  EXPECT_TRUE(says(on({at(0.1)}), "unhealthy"));
  EXPECT_TRUE(says(on({at(0.8)}), "unhealthy"));
  EXPECT_TRUE(says(on({at(0.5), {.backend = "opencl"}}), "unhealthy")) << "OpenCL met nobody";
}

TEST(Merging, TheLatestRunCountsAndHidesNoOtherCase) {
  const Card hot{.clock_mhz = 1200, .state = {{"throttled", "thermal"}, {"xids", "48"}}};
  EXPECT_TRUE(says(on({{.day = 2}, hot}), "healthy", "history shows the earlier"));
  EXPECT_TRUE(says(on({{.day = 1}, {.day = 2}, {.day = 3, .memory = 0.5}}), "unhealthy"));
  EXPECT_TRUE(says(on({{.memory = 0.5}, {}}), "unhealthy")) << "of one date, the worse counts";

  Runs runs = runs_of({hot, {.day = 2}});
  runs[1].cases.resize(1);
  EXPECT_TRUE(says(verdict_on(runs), "unhealthy", "Xid 48")) << "the bus alone clears nothing";

  runs = runs_of({{.memory = 0.7}, {.day = 2}});
  for (Result& row : runs[1].cases) row.state_as_shipped(false);
  EXPECT_TRUE(says(verdict_on(runs), "unhealthy", "memory at 70%"));
  runs = runs_of({{.memory = 0.7}, {.day = 2, .state = {{"other_programs", "1 process"}}}});
  EXPECT_TRUE(says(verdict_on(runs), "unhealthy", "memory at 70%"));
}

TEST(Merging, AFailureStandsUntilItsCasePasses) {
  const std::string test = "cuda/stability/power/manual_time";
  Runs runs = runs_of({{}, {.day = 2}, {.day = 3}});
  runs[0].cases.push_back(failed(test));
  runs[1].cases.push_back(skipped(test));
  EXPECT_TRUE(says(verdict_on(runs), "unhealthy", "stability/power failed"));
  runs[2].cases.push_back(timed(test, 1e9));
  EXPECT_TRUE(says(verdict_on(runs), "healthy"));
}

TEST(Merging, AnExportKeepsTheCountersOfEveryRun) {
  std::ostringstream file;
  export_assay(runs_of({{.state = {{"ecc_uncorrected", "0"}}},
                        {.day = 2, .state = {{"ecc_uncorrected", "2"}, {"xids", "48"}}}}),
               file);
  const std::string text = verdict_on(parse_results(file.str(), "export.json"));
  EXPECT_TRUE(says(text, "unhealthy", "2 uncorrected"));
  EXPECT_TRUE(has(text, "Xid 48"));
}

TEST(Builds, ANarrowLinkIsAFaultOnlyAgainstBetterOnes) {
  const Card narrow{.state = {{"pcie_width", "8"}}};
  EXPECT_TRUE(says(on({narrow}), "healthy", "x8 of a possible x16"));
  EXPECT_TRUE(says(on({narrow, {.host = "n2"}}), "unhealthy: n1", "like devices have x16"));
  EXPECT_TRUE(says(on({narrow}, {{}}), "unhealthy", "the expected result has x16"));
  EXPECT_FALSE(has(on({narrow, {.host = "n2"}}, {narrow, {.host = "n2"}}), "PCIe link ran"));
}

TEST(Builds, LikeDevicesHaveTheSameUnitsAndMemory) {
  const Card big{.model = radeon_xtx, .backend = "opencl"};
  EXPECT_FALSE(has(on({big, {.model = radeon_xt, .slot = 1, .backend = "opencl"}}), "unhealthy"));
  EXPECT_TRUE(says(on({big, {.model = radeon_xtx, .slot = 1, .memory = 0.83, .backend = "opencl"}}),
                   "unhealthy"));
}

TEST(Builds, ACardAboveItsRatedClockIsNotSlow) {
  const Card fastest{.model = rtx4090, .slot = 1, .clock_mhz = 2850};
  EXPECT_TRUE(says(on({{.model = rtx4090, .clock_mhz = 2610}, fastest}), "healthy"));
  EXPECT_TRUE(
      says(on({{.model = rtx4090, .clock_mhz = 2200}, fastest}), "unhealthy", "may be locked"));
  EXPECT_TRUE(says(on({{.model = rtx4090, .arithmetic = 0.9, .clock_mhz = 2610}, fastest}),
                   "unhealthy", "a weak unit"));
}

TEST(Builds, ASlowdownIsAFaultIfItCostSpeed) {
  const Facts warm{{"throttled", "thermal"}, {"peak_temperature_c", "83"}};
  EXPECT_TRUE(
      says(on({{.model = rtx4090, .clock_mhz = 2650, .state = warm}}), "healthy", "1 warning"));
  EXPECT_TRUE(
      says(on({{.model = rtx4090, .clock_mhz = 2000, .state = warm}}), "unhealthy", "cost 21%"));

  // The probes of a burn-in run before the card is hot.
  Runs runs = runs_of({{.state = warm}});
  Result& load = runs[0].cases.emplace_back(timed("cuda/stability/power/manual_time", 1e9));
  load.numbers.set("clock_mhz", 1100);
  load.texts.set("throttled", "thermal");
  EXPECT_TRUE(says(verdict_on(runs), "unhealthy", "thermal slowdown"));
}

TEST(Evidence, ASlowBusIsFoundThoughTwoCardsMayShareASwitch) {
  EXPECT_TRUE(says(on({{}, {.slot = 1}, {.slot = 2, .bus = 0.25}}), "unhealthy", "bus/download"));
  const auto at_once = [](double bus) {
    const Runs cards = runs_of({{}, {.slot = 1}, {.slot = 2, .bus = bus}});
    OneRun job = cards[0];
    for (const OneRun& card : cards) {
      job.ranks.emplace_back(card.context)["host"] = "n1";
      for (std::size_t i = 0; i < card.cases.size(); ++i)
        job.cases[i].rank_times.push_back(card.cases[i].time_ns);
    }
    return verdict_on({job});
  };
  EXPECT_TRUE(says(at_once(0.5), "healthy"));
  EXPECT_TRUE(says(at_once(0.25), "unhealthy", "bus/download"));
}

TEST(Evidence, LinksThatAreAllDownAreSaidUnlessTheCardIsAlone) {
  const Facts down{{"nvlinks", "18"}, {"nvlinks_up", "0"}};
  EXPECT_FALSE(has(on({{.state = down}}), "NVLinks"));
  EXPECT_TRUE(
      says(on({{.state = down}, {.slot = 1, .state = down}}), "healthy", "0 of 18 NVLinks"));
}

TEST(Evidence, HealthyNeedsTheSpeedOfMemoryAndOfArithmetic) {
  Runs runs = runs_of({{}});
  runs[0].cases[1].time_ns = 100e3;
  EXPECT_TRUE(says(verdict_on(runs), "no fault found", "memory was not judged, since a run takes"));
  runs[0].cases.resize(1);
  EXPECT_TRUE(says(verdict_on(runs), "no fault found", "speed not judged"));
}

TEST(Evidence, AFailureIsLaidOnItsParty) {
  for (const auto& [cause, verdict] : {std::pair(Cause::wrong_answer, "unhealthy"),
                                       {Cause::hang, "unhealthy"},
                                       {Cause::crash, "unhealthy"},
                                       {Cause::too_slow, "unknown"},
                                       {Cause::host, "unknown"},
                                       {Cause::workload, "unknown"}}) {
    Runs runs = runs_of({{}});
    runs[0].cases.emplace_back(failed("cuda/any/case", "the same words")).state(cause);
    EXPECT_TRUE(says(verdict_on(runs), verdict)) << name_of(cause);
  }
}

TEST(Studies, OfUnlikeDevicesAreNoSickFleet) {
  const Runs runs = read_runs({REFERENCE_RESULTS});
  EXPECT_FALSE(describe_fleet(assess(runs)).found);
  EXPECT_EQ(assess(runs).verdict(), Health::healthy);
}

}  // namespace
}  // namespace assay::compare::cards
