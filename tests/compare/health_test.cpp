// The health rules, on real results and on copies of them that have something wrong.
#include "analysis/json/reader.hpp"
#include "analysis/result_files.hpp"
#include "base/text.hpp"
#include "tests/compare/synthetic.hpp"
#include "tests/support/process.hpp"
#include "tools/compare/export.hpp"
#include "tools/compare/health_documents.hpp"

namespace assay::compare {
namespace {

// These have no cycles, so they are judged by their rates.
const std::string h100_path = RECORDED_RESULTS "/h100-without-cycles.json";
const std::string h200_path = RECORDED_RESULTS "/h200-without-cycles.json";
const std::string h100_triad = "cuda/stream/triad/f32/n:268435456/manual_time";
const std::string h100_fma = "cuda/flops/fma/f32/n:8388608/steps:2048/manual_time";

/// Two of its ceilings, with `state` on top of what NVML would say.
Run an_h100(const Facts& state = {}, const std::string& host = "n1") {
  static const Run whole = read_runs({h100_path}).front();
  Run run = run_of({}, {{"host_name", host}, {"cuda_sensors", "nvml"}});
  for (const auto& [key, value] : whole.context) {
    if (key.starts_with("cuda_") && key != "cuda_throttled") run.context.emplace(key, value);
  }
  for (const auto& [key, value] : state) run.context["cuda_" + key] = value;
  for (const Result& row : whole.cases) {
    if (row.name == h100_triad || row.name == h100_fma) run.cases.push_back(row);
  }
  return run;
}

Run at_speed(Run run, double memory, double arithmetic, double clock_mhz = 1980) {
  for (Result& row : run.cases) {
    row.time_ns /= row.limit() == Limit::memory ? memory : arithmetic;
    row.numbers.set("clock_mhz", clock_mhz);
  }
  return run;
}

struct Judged {
  Health verdict;
  std::string line, text;
};

Judged judged(const Runs& runs, const Runs& expected = {}, std::size_t devices = 0) {
  const Assessment report = assess(runs, expected, {.devices = devices});
  return {report.verdict(), report.line(), printed(describe_health(report), Format::json)};
}

void expect_judged(const Judged& got, Health verdict, std::string_view part) {
  EXPECT_EQ(got.verdict, verdict) << got.text;
  EXPECT_TRUE(has(got.text, part));
}

std::string fleet_text(const Runs& runs, const Runs& expected = {}) {
  return printed(describe_fleet(assess(runs, expected)), Format::json);
}

TEST(HealthRules, SoundCardsAreHealthyWithAndWithoutCycles) {
  const std::string shipped = REFERENCE_RESULTS;
  for (const std::string& path :
       {h100_path, h200_path, shipped + "/nvidia-h100.json", shipped + "/nvidia-h200.json"}) {
    const Runs runs = read_runs({path});
    const Assessment report = assess(runs);
    EXPECT_EQ(report.verdict(), Health::healthy);
    for (const DeviceHealth& card : report.devices) {
      EXPECT_TRUE(card.findings.empty());
      EXPECT_GE(card.speeds.size(), 3U);
      for (const SpeedCheck& speed : card.speeds)
        EXPECT_NEAR(speed.share, 1, 0.05) << speed.reading->row->name;
    }
    EXPECT_FALSE(has(fleet_text(runs), "throttled"));
  }
}

void expect_a_tenth_less_found(const Runs& sound) {
  const std::vector<SpeedCheck> speeds = assess(sound).devices.at(0).speeds;
  EXPECT_EQ(speeds.size(), 26U);
  for (const SpeedCheck& speed : speeds) {
    Runs weak = sound;
    for (Result& row : weak.front().cases) row.time_ns /= row.limit() == speed.limit ? 0.9 : 1;
    expect_judged(judged(weak), Health::unhealthy, std::string(name_of(speed.limit)) + " at ");
  }
}

TEST(HealthRules, ATenthLessOfAnyUnitOfAnH200IsFound) {
  expect_a_tenth_less_found(read_runs({h200_path}));
}

// As recorded, the gauge still reads low in f16's case, and would excuse the loss.
TEST(HealthRules, ATenthLessOfAnyUnitOfAnH100IsFoundAtTheFullClock) {
  expect_a_tenth_less_found({at_speed(read_runs({h100_path}).front(), 1, 1)});
}

// On a cool card, the probes are faster than an ordinary run's cases.
TEST(HealthRules, ATenthLessThanTheFastestTensorProbesIsFound) {
  const auto expect_found = [](const std::string& path, const std::map<Limit, double>& fastest) {
    auto run = at_speed(read_runs({path}).front(), 1, 1);
    for (Result& row : run.cases) {
      const auto rate = fastest.find(row.limit().value_or(Limit::memory));
      if (rate != fastest.end()) row.time_ns = 1e9 * row.numbers["flops"] / rate->second;
    }
    expect_a_tenth_less_found({run});
  };
  expect_found(h100_path, {{Limit::tensor_f16, 977.5e12},
                           {Limit::tensor_bf16, 975.8e12},
                           {Limit::tensor_f8, 1955e12},
                           {Limit::tensor_i8, 1956.4e12}});
  expect_found(h200_path, {{Limit::tensor_f16, 969.9e12},
                           {Limit::tensor_bf16, 970.5e12},
                           {Limit::tensor_f8, 1945e12},
                           {Limit::tensor_i8, 1947.9e12}});
}

TEST(HealthRules, AUnitWithoutABasisIsSaidNotToBeJudged) {
  auto run = an_h100();
  Result tensor = run.cases.back();
  tensor.name = "cuda/flops/tensor/f8/rounds:1/manual_time";
  tensor.texts.set("limit", "tensor_f8");
  run.cases.push_back(tensor);
  expect_judged(judged({run}), Health::healthy, "the speed of tensor_f8 was not judged");
  EXPECT_TRUE(judged({run}).line.ends_with("where judged"));
  EXPECT_TRUE(judged({an_h100()}).line.ends_with("as it should be"));
}

TEST(HealthRules, WorkAtThePowerLimitIsNoWarningEvenInAnOldFile) {
  const Runs runs = parse_results(R"x({"benchmarks": [
      {"name": "a", "real_time": 1, "warning": "throttled (power)"},
      {"name": "b", "real_time": 1, "warning": "throttled (power); faster than the peak"},
      {"name": "c", "real_time": 1, "warning": "throttled (power,thermal)"}]})x",
                                  "old.json");
  EXPECT_EQ(runs[0].cases[0].texts.find("warning"), nullptr);
  EXPECT_EQ(runs[0].cases[1].texts["warning"], "faster than the peak");
  EXPECT_EQ(runs[0].cases[2].texts["warning"], "throttled (power,thermal)");
}

TEST(HealthRules, FindsTheLossOfATenthAndTellsAWeakUnitFromASlowClock) {
  expect_judged(judged({at_speed(an_h100(), 0.96, 0.96)}), Health::healthy, "as it should be");
  expect_judged(judged({at_speed(an_h100(), 0.9, 1)}), Health::unhealthy, "memory at 90%");
  expect_judged(judged({at_speed(an_h100(), 1, 0.9)}), Health::unhealthy, "90% of the work per");
  expect_judged(judged({at_speed(an_h100(), 1, 0.9, 1782)}), Health::unhealthy, "may be locked");

  Facts state{{"throttled", "power"}, {"power_limit_default_watts", "700"}};
  expect_judged(judged({at_speed(an_h100(state), 1, 0.8, 1584)}), Health::healthy, "passed");
  state["power_limit_watts"] = "350";
  const OneRun capped = at_speed(an_h100(state), 1, 0.8, 1584);
  expect_judged(judged({capped}), Health::unhealthy, "from the lowered power limit");
  expect_judged(judged({capped}, {capped}), Health::healthy, R"("warnings": [])");
}

TEST(HealthRules, ARanksLossIsNotExcusedByTheClockOfALaterBurnIn) {
  const OneRun one = an_h100({{"throttled", "power"}, {"loaded_clock_mhz", "1700"}});
  OneRun job = run_of({}, {{"assay_ranks", "2"}});
  for (const char* host : {"n1", "n2"}) job.ranks.emplace_back(one.context)["host"] = host;
  for (Result& row : job.cases = one.cases) {
    row.rank_times = {row.time_ns, row.time_ns / (row.name == h100_fma ? 0.9 : 1)};
    row.rank_numbers["rank_clock_mhz"] = {1980, 1980};
  }
  job.cases.push_back({.name = "cuda/stability/memory/manual_time", .time_ns = 1e9});
  expect_judged(judged({job}), Health::unhealthy, "at 1980 MHz, it does 90% of the work");
  EXPECT_TRUE(has(fleet_text({job}), R"("kind": "slow")"));

  for (Result& row : job.cases) row.rank_numbers["rank_clock_mhz"] = {1980, 1782};
  expect_judged(judged({job}), Health::healthy, "passed");
}

TEST(HealthRules, ANeighbourGivesUnknownAndNoOtherCause) {
  // As a real run beside another program was: half the speed, at full clock, and warmer.
  OneRun run = at_speed(an_h100({{"peak_temperature_c", "70"}}), 0.52, 0.47);
  run.context.erase("cuda_sensors");
  expect_judged(judged({run}), Health::unknown, "another program");
  EXPECT_TRUE(has(fleet_text({run}), "47% of a healthy NVIDIA H100"));
  const std::string against_good = fleet_text({run}, {an_h100()});
  EXPECT_TRUE(has(against_good, "another program"));
  EXPECT_FALSE(has(against_good, "hotter"));

  for (const double speed : {1.0, 0.85}) {
    const OneRun seen = at_speed(an_h100({{"other_programs", "1 process"}}), speed, 1);
    expect_judged(judged({seen}), Health::unknown, "is using the device: 1 process");
    EXPECT_FALSE(has(fleet_text({seen}, {an_h100()}), R"("kind": "slow")"));
  }
  expect_judged(judged({at_speed(an_h100(), 0.5, 1)}), Health::unhealthy, "slow memory");
}

TEST(HealthRules, EachCounterHasItsWeightAndARiseCountsForMore) {
  const std::vector<std::tuple<Facts, Health, std::string>> cases{
      {{{"ecc_uncorrected", "1"}}, Health::unhealthy, R"("1 uncorrected memory error")"},
      {{{"ecc_corrected", "500"}}, Health::healthy, "500 corrected"},
      {{{"ecc_corrected", "50"}, {"ecc_corrected_new", "40"}}, Health::unhealthy, "40 corrected"},
      {{{"remapped_rows", "2"}}, Health::healthy, R"("warnings": [])"},
      {{{"remapped_rows", "2"}, {"remapped_rows_new", "1"}}, Health::unhealthy, "1 remapped"},
      {{{"remap_pending", "1"}}, Health::unhealthy, "waiting to be remapped"},
      {{{"remap_failed", "1"}}, Health::unhealthy, "replace the device"},
      {{{"retired_pages", "60"}}, Health::unhealthy, "60 retired"},
      {{{"retirement_pending", "1"}}, Health::unhealthy, "waiting to be retired"},
      {{{"pcie_replays", "900"}}, Health::healthy, R"("warnings": [])"},
      {{{"pcie_replays", "9"}, {"pcie_replays_new", "9"}}, Health::healthy, R"("warnings": [])"},
      {{{"pcie_replays", "40"}, {"pcie_replays_new", "40"}}, Health::unhealthy, "40 PCIe replays"},
      {{{"pcie_replays", "40"}, {"pcie_replays_new", "40"}, {"watched_seconds", "600"}},
       Health::healthy,
       R"("warnings": [])"},
      {{{"ecc_corrected", "40"}, {"ecc_corrected_new", "40"}, {"watched_seconds", "3600"}},
       Health::healthy,
       "40 corrected"},
      {{{"remapped_rows", "1"}, {"remapped_rows_new", "1"}, {"watched_seconds", "86400"}},
       Health::unhealthy,
       "1 remapped"},
      {{{"xids", "140"}}, Health::unhealthy, "reset it"},
      {{{"xids", "94"}}, Health::healthy, "a contained memory error"},
      {{{"nvlink_errors", "9"}, {"nvlink_errors_new", "9"}}, Health::unhealthy, "9 NVLink errors"},
      {{{"nvlinks", "18"}, {"nvlinks_up", "0"}}, Health::healthy, R"("warnings": [])"},
      {{{"nvlinks", "18"}, {"nvlinks_up", "17"}}, Health::healthy, "17 of 18 NVLinks"},
      {{{"nvlinks_lost", "1"}}, Health::unhealthy, "went down"},
      {{{"xids", "13"}}, Health::healthy, "Xid 13"},
      {{{"xids", "13,79"}}, Health::unhealthy, "fell off the bus"},
      {{{"throttled", "power"}}, Health::healthy, R"("warnings": [])"},
      {{{"throttled", "power,thermal"}}, Health::healthy, "thermal slowdown"},
      {{{"throttled", "hardware"}}, Health::healthy, "hardware slowdown"},
      {{{"power_limit_default_watts", "800"}}, Health::healthy, "lowered to 700 of 800 W"},
      {{{"pcie_width", "8"}}, Health::healthy, "x8 of a possible x16"},
      {{{"pcie_generation", "3"}, {"sensors", "sysfs"}}, Health::healthy, "generation 3 of"},
  };
  for (const auto& [state, verdict, words] : cases) {
    expect_judged(judged({an_h100(state)}), verdict, words);
    // A later run of the same card counts too, and `fleet` agrees.
    const Runs twice{an_h100({{"remap_pending", "0"}, {"throttled", "power"}}), an_h100(state)};
    if (verdict == Health::healthy) continue;
    expect_judged(judged(twice), verdict, words);
    EXPECT_TRUE(has(fleet_text(twice), R"("kind": "faulty")")) << words;
  }
}

TEST(HealthRules, AnotherModelGoesByItsPeersOrItsSpecificationOrIsNotJudged) {
  const auto other = [](const char* host, double memory, Facts state = {}) {
    state["device"] = "NVIDIA X1";
    return at_speed(an_h100(state, host), memory, 1);
  };
  expect_judged(judged({other("n1", 0.9)}), Health::healthy, "the bounds on its speed are wide");
  expect_judged(judged({other("n1", 0.5)}), Health::unhealthy, "of the specification");
  expect_judged(judged({other("n1", 1), other("n2", 0.9)}), Health::unhealthy, "n2 cuda:0: memory");
  expect_judged(judged({other("n1", 1, {{"nvlinks", "18"}, {"nvlinks_up", "18"}}),
                        other("n2", 1, {{"nvlinks", "18"}, {"nvlinks_up", "18"}}),
                        other("n3", 1, {{"nvlinks", "18"}, {"nvlinks_up", "0"}})}),
                Health::unhealthy, "n3 cuda:0: 0 of 18 NVLinks");
  const Facts no_peaks{{"peak_bytes_per_second", ""}, {"peak_flops_f32", ""}};
  expect_judged(judged({other("n1", 0.1, no_peaks)}), Health::healthy, "; speed not judged");
  expect_judged(judged({other("n1", 0.5, {{"architecture", "gfx9999"}})}), Health::healthy,
                "the speed of f32 was not judged");
  expect_judged(judged({other("n1", 1)}, {an_h100()}), Health::unknown, "does not cover");

  OneRun tuned = at_speed(an_h100(), 0.5, 1);
  tuned.context["assay_command_line"] = "assay --tune=group=32";
  expect_judged(judged({tuned}), Health::healthy, "; speed not judged");
}

TEST(HealthRules, WhatFailedIsAbsentOrDidNotRunIsNeverHealthy) {
  OneRun run = an_h100();
  expect_judged(judged({run}, {}, 2), Health::unhealthy, "2 expected, 1 found");
  run.set_why_incomplete("stopped by SIGTERM");
  expect_judged(judged({run}), Health::unknown, "SIGTERM");
  run.cases = {failed(h100_fma, std::string(100, 'x') + replaced(std::string(200, 'e'), "e", "é"))};
  const Judged wrong = judged({run});
  EXPECT_EQ(wrong.verdict, Health::unhealthy);
  EXPECT_LE(wrong.line.size(), 200U);
  EXPECT_TRUE(wrong.line.ends_with("é..."));
  run = an_h100();
  run.cases = {skipped(h100_fma)};
  expect_judged(judged({run}), Health::unknown, "no case ran");
  expect_judged(judged({run_of({})}), Health::unknown, "no device was tested");
}

TEST(HealthRules, AFailureOfTheUsersOwnKernelsIsNotLaidOnTheDevice) {
  for (const std::string flag : {"--kernel-binaries=x", "--kernels=x", "--build-options=-x"}) {
    OneRun run = an_h100();
    run.context["assay_command_line"] = "assay " + flag;
    run.cases = {failed(h100_fma, "no such file")};
    expect_judged(judged({run}), Health::unknown, "that this run was given");
    EXPECT_TRUE(has(fleet_text({run}), R"("kind": "failed")"));
    run.cases[0].numbers.set("errors", 1);
    expect_judged(judged({run}), Health::unhealthy, "corrupts data");
  }
}

TEST(HealthRules, ACaseCountsOnceOnACardThatRanksShare) {
  const Facts rank{{"host", "n1"}, {"cuda_device", "H100"}, {"cuda_uuid", "u"}};
  auto job = run_of({timed("cuda/any/case", 1)});
  job.ranks = {rank, rank};
  job.cases[0].rank_times = {1, 1};
  EXPECT_TRUE(has(judged({job}).line, "1 device (H100) passed 1 case;"));
}

TEST(HealthExports, KeepTextAsTextAndGiveEachDeviceItsVerdict) {
  Runs runs{an_h100({}, "a\"b\\c\n<&\x01\xff"), an_h100({}, "n2")};
  runs[1].cases[1] = failed(h100_fma, "wrong <here>\nand there");
  const Assessment report = assess(runs, {}, {.devices = 3});
  std::ostringstream metrics, xml;
  export_prometheus(report, metrics);
  export_junit(report, xml);
  const std::string card = R"(model="NVIDIA H100 80GB HBM3",device="cuda:0")";
  EXPECT_TRUE(has(metrics.str(), "assay_health{verdict=\"unhealthy\"} 1\n"));
  EXPECT_TRUE(has(metrics.str(), R"(assay_device_health{host="a\"b\\c\\n<&\\x01\\xff",)" + card +
                                     R"(,verdict="healthy"} 1)"));
  EXPECT_TRUE(has(metrics.str(), R"({host="n2",)" + card + R"(,verdict="unhealthy"} 1)"));
  EXPECT_TRUE(has(xml.str(), R"(name="a&quot;b\c&#10;&lt;&amp;\x01\xff: NVIDIA)"));
  EXPECT_TRUE(has(xml.str(), R"(tests="3" failures="2" errors="0")"));
  EXPECT_TRUE(has(xml.str(), "wrong &lt;here&gt;&#10;and there</failure>"));
  EXPECT_TRUE(has(xml.str(), "3 expected, 2 found"));
}

TEST(HealthCommand, ExitStatusAndLastLineAreTheVerdict) {
  const test::ScratchFolder folder;
  for (const auto& [run, status, word] :
       {std::tuple(an_h100(), 0, "\nhealthy: "),
        {an_h100({{"remap_failed", "1"}}), 1, "\nunhealthy: "},
        {an_h100({{"other_programs", "1 process"}}), 3, "\nunknown: "}}) {
    std::ostringstream file;
    export_assay({run}, file);
    test::write_file(folder / "run.json", file.str());
    const auto done = test::Process({ASSAY_COMPARE, "health", folder / "run.json"}).wait();
    EXPECT_EQ(done.status, status);
    EXPECT_EQ(done.out.rfind(word), done.out.rfind('\n', done.out.size() - 2)) << done.out;
  }
}

}  // namespace
}  // namespace assay::compare
