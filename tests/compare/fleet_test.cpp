#include <algorithm>
#include <set>

#include "analysis/case_name.hpp"
#include "tests/compare/synthetic.hpp"
#include "tools/compare/health_documents.hpp"

namespace assay::compare {
namespace {

const std::string bus = "cuda/bus/download_pinned/bytes:1024/manual_time";
const std::string gemm = "cuda/gemm/tiled/f32/n:64/manual_time";

// Each finding as "host case: reason [cause]".
std::vector<std::string> findings_of(const Runs& runs, const Expectations& options = {},
                                     const Runs& expected = {}) {
  const Assessment fleet = assess(runs, expected, options);
  std::vector<std::string> lines;
  for (const Finding* one : fleet.findings()) {
    // Any other kind has one cause, whatever the device's state.
    const bool has_cause = one->trouble == Trouble::slow || one->trouble == Trouble::faulty;
    lines.push_back(fmt::format("{} {}: {} [{}]", one->host, CaseName(one->case_name).workload,
                                one->evidence, has_cause ? one->cause : ""));
  }
  return lines;
}

Runs nodes(int count) {
  Runs runs;
  for (int i = 0; i < count; ++i) {
    runs.push_back(
        run_of({timed(bus, 100), timed(gemm, 100)}, {{"host_name", fmt::format("n{}", i)},
                                                     {"cuda_device", "H100"},
                                                     {"cuda_driver", "580"},
                                                     {"cuda_uuid", fmt::format("GPU-{}", i)},
                                                     {"cuda_pcie_width", "16"},
                                                     {"cuda_loaded_clock_mhz", "1980"}}));
  }
  return runs;
}

// One file in which rank i has host "n<i>".
Run job(std::size_t ranks) {
  Run run = run_of({});
  for (std::size_t i = 0; i < ranks; ++i)
    run.ranks.push_back({{"host", fmt::format("n{}", i)}, {"cuda_device", "H100"}});
  return run;
}

void expect_exactly_the_slow_devices(std::size_t slow, double slowdown, unsigned seed) {
  Noise noise(seed);
  Runs runs{job(2000)};
  for (int i = 0; i < 20; ++i) {
    Result& row = runs[0].cases.emplace_back(timed(fmt::format("cuda/w{}/v", i), 1));
    for (std::size_t rank = 0; rank < 2000; ++rank) {
      row.rank_times.push_back(1e6 * (i + 1) * noise.factor(0.005) * (rank < slow ? slowdown : 1));
    }
  }
  const Assessment fleet = assess(runs);
  EXPECT_EQ(fleet.findings().size(), slow * 20);
  for (const Finding* finding : fleet.findings()) {
    ASSERT_LT(finding->rank, slow);
    ASSERT_NEAR(finding->ratio.value_or(0), slowdown, 0.03 * slowdown);
  }
}

TEST(CompareFleetQuality, FindsOneHalfSpeedDeviceAndNoOther) {
  for (unsigned seed = 0; seed < 5; ++seed) expect_exactly_the_slow_devices(1, 2, seed);
}
TEST(CompareFleetQuality, FindsThemWhenThirtyPercentAreSlow) {
  expect_exactly_the_slow_devices(600, 2, 1);
}
TEST(CompareFleetQuality, FindsThemWhenMostAreALittleSlow) {
  expect_exactly_the_slow_devices(1200, 1.15, 1);
}

TEST(CompareFleetQuality, WidensTheLimitForANoisyCase) {
  Noise noise(1);
  Runs runs = nodes(500);
  for (OneRun& run : runs) run.cases[0].time_ns *= noise.factor(0.08);
  EXPECT_TRUE(findings_of(runs).empty());
  runs[7].cases[0].time_ns = 200;
  EXPECT_EQ(findings_of(runs).size(), 1U);
}

Runs nodes_taking(const std::vector<double>& times) {
  Runs runs = nodes(static_cast<int>(times.size()));
  for (std::size_t i = 0; i < times.size(); ++i) runs[i].cases[1].time_ns = times[i];
  return runs;
}

std::string fleet_conclusion(const Runs& runs, const Expectations& options = {},
                             const Runs& expected = {}) {
  return describe_fleet(assess(runs, expected, options)).conclusion;
}

TEST(CompareFleet, SlowDevicesDoNotPassForNoise) {
  EXPECT_EQ(fleet_conclusion(nodes_taking({100, 100.2, 100.4, 130, 160, 200, 250, 300})),
            "Findings on 5 of 8 devices: 5 slow cases.");
  for (const auto& times : {std::vector<double>{100, 200, 200, 200},
                            std::vector<double>{100, 100, 130, 130, 130, 130, 130, 130}}) {
    EXPECT_TRUE(has(findings_of(nodes_taking(times)).at(0), "too much to tell which are healthy"));
  }
}

// Slowing the fastest devices can make a fleet even, which only an expected result shows.
TEST(CompareFleetRules, ASlowerDeviceNeverClearsAFinding) {
  int found = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    Noise noise(seed);
    const double deviation = 0.002 * std::pow(50, noise.uniform());
    const double slow_share = noise.uniform();
    std::vector<double> times(2 + noise.below(30));
    for (double& time : times) {
      time = 100 * noise.factor(deviation);
      if (noise.uniform() < slow_share) time *= 1 + 2 * std::pow(noise.uniform(), 3);
    }
    std::ranges::sort(times);
    const bool has_reference = seed % 2 == 0;
    const auto slow_hosts = [&] {
      std::set<std::string> hosts;
      for (const std::string& line :
           findings_of(nodes_taking(times), {}, has_reference ? nodes(1) : Runs{})) {
        hosts.insert(line.substr(0, line.find(' ')));
      }
      return hosts;
    };
    const std::set<std::string> before = slow_hosts();
    const std::size_t first = has_reference ? 0 : times.size() / 4 + 1;
    times[first + noise.below(times.size() - first)] *= 1 + 3 * std::pow(noise.uniform(), 3);
    const std::set<std::string> after = slow_hosts();
    for (std::size_t i = 0; i < times.size(); ++i) {
      const std::string host = fmt::format("n{}", i);
      if (before.contains(host) && (!has_reference || times[i] > 110)) {
        ++found;
        EXPECT_TRUE(after.contains(host)) << "seed " << seed;
      }
    }
    EXPECT_TRUE(has_reference || before.empty() || !after.empty()) << "seed " << seed;
  }
  EXPECT_GT(found, 500);
}

TEST(CompareFleet, AHostThatFellBackToItsCpuHasNoGpu) {
  Runs runs = nodes(4);
  runs[3] = run_of({timed("opencl/gemm/tiled/f32/n:64", 5e4)},
                   {{"host_name", "n3"}, {"opencl_device", "EPYC"}, {"opencl_device_type", "cpu"}});
  const std::string no_gpu = "n3 : has no GPU: it ran on its CPU (EPYC) []";
  EXPECT_EQ(findings_of(runs), std::vector{no_gpu});
  EXPECT_EQ(findings_of(runs, {.devices = 4, .allow_missing = true}, nodes(1)),
            (std::vector<std::string>{no_gpu, " : 1 device absent: 4 expected, 3 found []"}));
  EXPECT_TRUE(findings_of(runs, {.devices = 4}, {runs[0], runs[3]}).empty());
  EXPECT_TRUE(findings_of({runs[0], runs[3]}).empty());
}

TEST(CompareFleet, WhatWasNotComparedIsNotCalledFine) {
  const std::string partly = "No finding, but not every speed could be judged.";
  Runs runs = nodes(3);
  EXPECT_EQ(fleet_conclusion(runs), "No device is slow, faulty or absent.");
  Runs checked = nodes_taking({100, 100, 1e6});
  checked[2].context["assay_clock"] = "none";
  EXPECT_EQ(fleet_conclusion(checked), partly);
  Runs short_reference = nodes(1);
  short_reference[0].cases.pop_back();
  EXPECT_EQ(fleet_conclusion(runs, {}, short_reference), partly);
  runs[2].cases[0].time_ns = 125;  // as transfers vary
  EXPECT_EQ(fleet_conclusion(runs), partly);
  runs[2].context["cuda_device"] = "T4";
  EXPECT_EQ(fleet_conclusion(runs), partly);
  EXPECT_EQ(findings_of(runs, {}, nodes(1)),
            std::vector<std::string>{"n2 : the expected result does not cover this device []"});
  EXPECT_EQ(fleet_conclusion(runs, {.allow_missing = true}, nodes(1)), partly);
}

TEST(CompareFleet, FindsTheSlowerOfTwo) {
  Runs runs = nodes(2);
  runs[1].cases[1].time_ns = 200;
  EXPECT_EQ(findings_of(runs),
            std::vector<std::string>{
                "n1 gemm: takes 2.00× as long as like devices (200 ns against 100 ns) []"});
}

TEST(CompareFleet, ComparesLikeDevicesOnly) {
  Runs runs = nodes(4);
  runs[3].context["cuda_device"] = "T4";
  runs[3].cases = {timed(bus, 900), skipped(gemm)};
  runs[2].context["cuda_shared_by"] = "4";
  runs[2].cases[0].time_ns = 400;
  EXPECT_TRUE(findings_of(runs).empty());
}

TEST(CompareFleet, NamesTheLikelyCause) {
  Runs runs = nodes(8);
  runs[1].context["cuda_pcie_width"] = "4";
  runs[1].cases[0].time_ns = 400;
  runs[2].context["cuda_loaded_clock_mhz"] = "990";
  runs[2].context["cuda_throttled"] = "thermal";
  runs[2].context["cuda_pcie_width"] = "8";  // no cause of a slow gemm
  runs[2].cases[1].time_ns = 200;
  runs[3].context["cuda_driver"] = "535";
  runs[3].cases[1].time_ns = 150;
  auto findings = findings_of(runs);
  ASSERT_EQ(findings.size(), 6U);
  EXPECT_TRUE(has(findings[0], "n1 : the PCIe link ran at x4, where like devices have x16"));
  EXPECT_TRUE(has(findings[5], "n2 : thermal slowdown"));
  findings.erase(findings.begin(), findings.begin() + 2);
  EXPECT_TRUE(has(findings[0], "[narrow PCIe link: x4 against x16]"));
  EXPECT_TRUE(
      has(findings[1], "[throttled (thermal); lower clock under load: 990 against 1980 MHz]"));
  EXPECT_TRUE(has(findings[2], "[another driver: 535 against 580]"));
}

TEST(CompareFleet, GoesByWhatRowsSayTheyAre) {
  Runs runs = nodes(2);
  runs[1].context["cuda_pcie_width"] = "4";
  for (OneRun& run : runs) {
    const double time = &run == &runs[1] ? 400 : 100;
    run.cases = {timed("cuda/pcie/v", time), timed("cuda/burn/v", time),
                 timed("cuda/contention/host", time / 2 + 50)};
    run.cases[0].state(Role::link);
    run.cases[1].state(Role::stress);
    run.cases[2].state(Role::algorithm);
  }
  auto findings = findings_of(runs);
  ASSERT_EQ(findings.size(), 3U);
  findings.erase(findings.begin());  // the narrow link itself
  EXPECT_TRUE(has(findings[0], "against 100 ns) [narrow PCIe link"));
  EXPECT_TRUE(has(findings[1],
                  "contention: takes 2.50× as long as like devices (250 ns against 100 ns) []"));
}

TEST(CompareFleet, FindsFailedFaultySkippedMissingAndUnfinished) {
  Runs runs = nodes(8);
  runs[0].cases[1] = failed(gemm);
  runs[1].context["cuda_ecc_uncorrected"] = "0";
  runs.push_back(runs[1]);
  runs.back().context["cuda_ecc_uncorrected"] = "2";
  runs[2].cases.clear();
  runs[2].context.insert({{"assay_status", "incomplete"}, {"assay_incomplete_reason", "hung"}});
  runs[3].cases[1] = skipped(gemm);
  runs[4].cases.pop_back();
  const std::vector<std::string> expected{"n0 gemm: failed: wrong answer []",
                                          "n1 : 2 uncorrected memory errors [failing memory]",
                                          "n2 : the run ended early: hung []",
                                          "n3 gemm: skipped, though like devices ran it: no f64 []",
                                          "n4 gemm: not run, though like devices ran it []"};
  EXPECT_EQ(findings_of(runs), expected);
  EXPECT_EQ(findings_of(runs, {.allow_missing = true}).size(), 4U);
}

TEST(CompareFleet, BlamesOnlyTheRankThatFailed) {
  Runs runs{job(4)};
  runs[0].cases = {failed(gemm)};
  runs[0].cases[0].rank_messages[2] = "bad bit";
  EXPECT_EQ(findings_of(runs), std::vector<std::string>{"n2 gemm: failed: bad bit []"});
  runs[0].ranks[1].erase("cuda_device");
  EXPECT_EQ(findings_of(runs).at(0), "n1 : rank 1 found no device []");
  runs[0].ranks[1]["opencl_device"] = runs[0].context["opencl_device"] = "MI300";
  EXPECT_EQ(findings_of(runs),
            (std::vector<std::string>{"n2 gemm: failed: bad bit []", "n1 : no case ran on it []"}));
}

TEST(CompareFleet, JudgesASharedDeviceByItsRanksMedian) {
  Runs runs{job(6)};
  for (std::size_t rank = 0; rank < 6; ++rank) {
    runs[0].ranks[rank]["host"] = rank < 3 ? "n0" : "n1";
    runs[0].ranks[rank].insert({{"cuda_selector", "cuda:0"}, {"cuda_shared_by", "3"}});
  }
  const auto with_times = [&](std::vector<double> times) {
    runs[0].cases = {timed(gemm, 1)};
    runs[0].cases[0].rank_times = std::move(times);
    return findings_of(runs);
  };
  EXPECT_TRUE(with_times({100, 200, 300, 300, 200, 100}).empty());
  EXPECT_EQ(with_times({100, 200, 300, 600, 400, 200}),
            std::vector<std::string>{
                "n1 gemm: takes 2.00× as long as like devices (400 ns against 200 ns) []"});
  EXPECT_TRUE(with_times({1e8, 2e8, 3e8, 3e8, 2e8, 1e8}).empty());
  EXPECT_TRUE(has(with_times({1e8, 2e8, 9e8, 3e8, 2e8, 1e8}).at(0),
                  "n0 gemm: takes 9.00× as long as another rank"));
  // A short kernel can wait out a time slice of each other rank, and no more.
  EXPECT_TRUE(with_times({100, 200, 2e7, 300, 200, 100}).empty());
  EXPECT_TRUE(has(with_times({100, 200, 3e7, 300, 200, 100}).at(0), "as long as another rank"));
}

TEST(CompareFleet, CountsASharedDeviceOnceInItsNotes) {
  Runs runs{job(2)};
  for (Facts& rank : runs[0].ranks) {
    rank["host"] = "n0";
    rank.insert({{"cuda_selector", "cuda:0"}, {"cuda_shared_by", "2"}});
  }
  runs[0].cases = {timed(gemm, 1)};
  runs[0].cases[0].rank_times = {100, 100};
  runs.push_back(runs[0]);
  for (auto& run : runs) run.context["assay_clock"] = "none";
  const Assessment fleet = assess(runs);
  const std::string notes = fmt::to_string(fmt::join(fleet.notes, "\n"));
  EXPECT_TRUE(has(notes, ": 1 device ran only --check-only"));
}

TEST(CompareFleet, HoldsAUniformlySlowFleetAgainstTheExpectedResult) {
  Runs good = nodes(1);
  good[0].cases[0].time_ns = 50;
  good[0].context["cuda_pcie_width"] = "32";
  EXPECT_TRUE(findings_of(nodes(3)).empty());
  const auto findings = findings_of(nodes(3), {}, good);
  ASSERT_EQ(findings.size(), 6U);
  EXPECT_TRUE(has(findings[0], "x16, where the expected result has x32"));
  EXPECT_TRUE(
      has(findings[3], "2.00× as long as expected (100 ns against 50.0 ns) [narrow PCIe link"));
  good[0].context["cuda_device"] = "T4";
  EXPECT_TRUE(has(findings_of(nodes(3), {}, good).at(0), "does not cover this device"));
}

TEST(CompareFleet, CountsEachCardOnceAndNamesTheShortHost) {
  Runs runs = nodes(5);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    Facts& context = runs[i].context;
    context["host_name"] = fmt::format("n{}", i / 2);
    context.insert({{"opencl_device", "H100"}, {"opencl_uuid", context["cuda_uuid"]}});
  }
  runs.push_back(runs[0]);
  EXPECT_TRUE(findings_of(runs, {.devices = 5}).empty());
  const std::vector<std::string> expected{" : 1 device absent: 6 expected, 5 found []",
                                          "n2 : has 1 device, where other hosts have 2 []"};
  EXPECT_EQ(findings_of(runs, {.devices = 6}), expected);
  runs[4].context.erase("opencl_device");
  EXPECT_EQ(findings_of(runs), std::vector<std::string>{
                                   "n2 : not reached through OpenCL, though like devices were []"});
}

TEST(CompareFleet, WarnsOfANarrowLinkThatNoCaseShows) {
  Runs runs = nodes(2);
  for (OneRun& run : runs) {
    run.context["cuda_pcie_width"] = "8";
    run.context["cuda_pcie_width_max"] = "16";
  }
  const Document document = describe_fleet(assess(runs));
  EXPECT_FALSE(document.found);
  EXPECT_TRUE(
      has(printed(document), "n1    H100 (GPU-1)  the PCIe link ran at x8 of a possible x16"));
}

}  // namespace
}  // namespace assay::compare
