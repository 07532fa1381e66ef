// backends and portability.
#include <nlohmann/json.hpp>

#include <algorithm>

#include "analysis/result_files.hpp"
#include "analysis/support/wording.hpp"
#include "tests/compare/synthetic.hpp"
#include "tools/compare/documents.hpp"
#include "tools/compare/export.hpp"
#include "tools/compare/report/sections.hpp"

namespace assay::compare {
namespace {

using Json = nlohmann::json;

Json backends_of(const Runs& runs) {
  const auto platforms = platforms_of(runs);
  return Json::parse(printed(describe_backends(compare_backends(platforms)), Format::json));
}

TEST(CompareBackends, GivesThePublishedAquaDifferences) {
  const Json phases =
      backends_of({run_of({timed("cuda/aqua/qmc/qubits:72", 25.94e9,
                                 {{"transfer_time", 1e9}, {"end_to_end_time", 32.77e9}}),
                           timed("opencl/aqua/qmc/qubits:72", 42.17e9,
                                 {{"transfer_time", 1.5e9}, {"end_to_end_time", 54.85e9}})},
                          one_card)})["phases"][0];
  EXPECT_NEAR(phases["kernel_difference"], 0.626, 5e-4);
  EXPECT_NEAR(phases["transfer_difference"], 0.5, 1e-12);
  EXPECT_NEAR(phases["kernel_and_transfer_difference"], 43.67 / 26.94 - 1, 1e-12);
  EXPECT_NEAR(phases["end_to_end_difference"], 0.674, 5e-4);
}

TEST(CompareBackends, TakesAnyNumberOfThem) {
  const Runs runs{run_of({timed("cuda/a/v/f32", 100), timed("opencl/a/v/f32", 125)}, one_card)};
  std::vector<Platform> platforms = platforms_of(runs);
  Platform third = platforms.front();
  third.device.backend = "hip";
  third.label = third.card + " ()";
  third.cases = {timed("hip/a/v/f32", 200)};
  platforms.push_back(third);
  const Json result =
      Json::parse(printed(describe_backends(compare_backends(platforms)), Format::json));
  EXPECT_EQ(result["cases"][0]["ratio"], 1.25);
  EXPECT_EQ(result["cases_cuda_hip"][0]["hip_time_ns"], 200);
  EXPECT_EQ(result["cases_cuda_hip"][0]["name"], "a/v/f32");
  EXPECT_EQ(result["summary"]["geometric_mean_ratio_cuda_hip"], 2);
  EXPECT_EQ(result["cases_opencl_hip"][0]["ratio"], 1.6);
}

TEST(CompareBackends, PairsOneCardAcrossFilesAndLeavesFailuresOutOfTheMean) {
  const Json result = backends_of(
      {run_of({timed("cuda/a/v", 100), timed("cuda/b/v", 100)}, {{"cuda_device", "H100"}}),
       run_of({timed("opencl/a/v", 9000)}, {{"opencl_device", "Xeon"}}),
       run_of({timed("opencl/a/v", 125), failed("opencl/b/v")}, {{"opencl_device", "H100"}})});
  EXPECT_EQ(result["cases"].size(), 2U);
  EXPECT_EQ(result["cases"][1]["note"], "failed on OpenCL: wrong answer");
  EXPECT_EQ(result["summary"]["geometric_mean_ratio"], 1.25);
  EXPECT_EQ(result["found"], true);
}

TEST(CompareBackends, HoldsKernelsOfBothBackEndsAgainstTheMatchingLibraryRow) {
  const Json rows = backends_of(
      {run_of({timed("cuda/gemm/cublas/f32/n:8", 90), timed("cuda/gemm/cublas/tf32/n:8", 10),
               timed("opencl/gemm/tiled/f32/n:8", 100),
               timed("opencl/gemm/tiled/f32/n:8/b:transposed", 100),
               timed("cuda/stream/memcpy/f32/n:8", 100, {{"bytes", 64}}),
               timed("cuda/stream/triad/f32/n:8", 150, {{"bytes", 96}})},
              one_card)})["libraries"];
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_DOUBLE_EQ(rows[0]["speed"], 1);
  EXPECT_EQ(rows[1]["library"], "cuda/cublas");
  EXPECT_DOUBLE_EQ(rows[1]["speed"], 0.9);
}

TEST(CompareBackends, PairsEachDriverWithItselfOnly) {
  Runs runs;
  for (int i = 1; i <= 20; ++i) {
    for (const std::string backend : {"cuda", "opencl"}) {
      runs.push_back(
          run_of({timed(backend + "/gemm/tiled/f32/n:8", (backend == "cuda" ? 100 : 200) * i)},
                 {{backend + "_device", "H100"}, {backend + "_driver", std::to_string(i)}}));
      if (backend == "cuda") runs.back().cases.push_back(timed("cuda/gemm/cublas/f32/n:8", 50 * i));
    }
  }
  const Json result = backends_of(runs);
  ASSERT_EQ(result["cases"].size(), 20U);
  for (const Json& pair : result["cases"]) EXPECT_EQ(pair["ratio"], 2);
  ASSERT_EQ(result["libraries"].size(), 40U);
  for (std::size_t i = 0; i < 40; ++i)
    EXPECT_EQ(result["libraries"][i]["speed"], i % 2 == 0 ? 0.5 : 0.25);
  EXPECT_EQ(result["libraries"][39]["device"], "H100, 20");
}

TEST(ComparePortability, MatchesThePublishedArithmetic) {
  const PortabilityMetric five = portability_metric({1, 0.8, 0.5, 1, 0.2});
  EXPECT_NEAR(five.harmonic_mean, 0.487805, 1e-6);
  EXPECT_NEAR(five.sample_deviation.value_or(0), 0.346410, 1e-6);
  EXPECT_NEAR(five.harmonic_deviation.value_or(0), 0.404346, 1e-6);
  const PortabilityMetric unsupported = portability_metric({1, 0.8, 0.5, 0, 0.2});
  EXPECT_EQ(unsupported.harmonic_mean, 0);
  EXPECT_NEAR(unsupported.sample_deviation.value_or(0), 0.412311, 1e-6);
  EXPECT_FALSE(unsupported.harmonic_deviation);
  EXPECT_FALSE(portability_metric({0.5}).sample_deviation);
}

// A device of 1000 FLOP/s in f32, 500 in f64, and 100 B/s.
Run device_with(const std::string& name, std::vector<Result> cases) {
  Result cached = timed("opencl/stream/triad/f32/n:1", 1e9, {{"bytes", 900}});
  cached.texts.set("label", "fits in cache");
  cases.insert(cases.end(),
               {timed("opencl/flops/fma/f32", 1e9, {{"flops", 1000}}),
                timed("opencl/flops/fma/f64", 1e9, {{"flops", 500}}),
                timed("opencl/stream/triad/f32/n:2", 1e8, {{"bytes", 20}}),
                timed("opencl/stream/triad/f32/n:9", 1e10, {{"bytes", 1000}}), cached});
  return run_of(cases, {{"opencl_device", name}});
}

Result kernel(double flops_per_second, double intensity,
              const std::string& name = "opencl/nn/v/f32/n:1") {
  return timed(name, 1e9, {{"flops", flops_per_second}, {"bytes", flops_per_second / intensity}});
}

Json portability_of(const Runs& runs, const PortabilityOptions& options = {}) {
  const auto platforms = platforms_of(runs);
  return Json::parse(
      printed(describe_portability(assess_portability(platforms, options)), Format::json));
}

TEST(ComparePortability, PlacesKernelsUnderEachDevicesOwnRoofline) {
  const Json result =
      portability_of({device_with("x", {kernel(50, 2)}), device_with("y", {kernel(500, 20)}),
                      device_with("z", {kernel(1, 10), kernel(1000, 10, "opencl/nn/v/f32/n:2")})});
  EXPECT_EQ(result["efficiencies"][0]["bound"], "memory");
  EXPECT_EQ(result["efficiencies"][1]["bound"], "compute");
  const Json& metric = result["portability"][0];
  EXPECT_NEAR(metric["portability"], 3.0 / 7, 1e-12);
  EXPECT_NEAR(metric["sample_deviation"], 0.381881, 1e-6);
  EXPECT_NEAR(metric["harmonic_deviation"], 0.280566, 1e-6);
  EXPECT_EQ(metric["note"], "sizes differ");
}

TEST(ComparePortability, KeepsUnsupportedFailedAndNotRunApart) {
  const auto with = [](std::vector<Result> cases) {
    return portability_of({device_with("x", {kernel(50, 2)}), device_with("y", std::move(cases))});
  };
  const Json unsupported = with({skipped("opencl/nn/v/f32/n:1")});
  EXPECT_EQ(unsupported["portability"][0]["portability"], 0);
  EXPECT_EQ(unsupported["found"], false);
  const Json broken = with({failed("opencl/nn/v/f32/n:1"), kernel(50, 2, "opencl/nn/v/f32/n:2")});
  EXPECT_EQ(broken["portability"][0]["portability"], nullptr);
  EXPECT_EQ(broken["portability"][0]["note"], "failed on y (OpenCL)");
  EXPECT_EQ(broken["found"], true);
  EXPECT_EQ(with({})["portability"][0]["note"], "not run on y (OpenCL)");
  EXPECT_EQ(with({})["portability"][0]["portability"], nullptr);
}

TEST(ComparePortability, UsesTheCeilingOfThePrecisionAndFlagsMoreThanAll) {
  const Json row = portability_of(
      {device_with("x", {kernel(600, 99, "opencl/md/v/f64/n:1")})})["efficiencies"][0];
  EXPECT_DOUBLE_EQ(row["efficiency"], 1.2);
  EXPECT_TRUE(has(row["note"].get<std::string>(), "above 1"));
}

Result stating(Result row, Role role, Limit limit) {
  row.state(role);
  row.state(limit);
  return row;
}

TEST(ComparePortability, HoldsAKernelAgainstTheUnitThatItUses) {
  const Result product = kernel(800, 99, "opencl/gemm/tensor/f64/n:1");
  const Result peak = stating(timed("opencl/flops/tensor/f64", 1e9, {{"flops", 1000}}),
                              Role::ceiling, Limit::tensor_f64);
  for (const Result& row : {product, stating(product, Role::algorithm, Limit::tensor_f64)}) {
    const Json alone = portability_of({device_with("x", {row})})["efficiencies"][0];
    EXPECT_EQ(alone["status"], "no ceiling");
    EXPECT_TRUE(has(alone["note"].get<std::string>(), "run opencl/flops/tensor/f64"));
    const Json both =
        portability_of({device_with("x", {row, kernel(400, 99, "opencl/md/v/f64/n:1"), peak})});
    EXPECT_DOUBLE_EQ(both["efficiencies"][0]["efficiency"], 0.8);
    EXPECT_DOUBLE_EQ(both["efficiencies"][1]["efficiency"], 0.8);
  }
}

TEST(ComparePortability, HoldsATypeForStorageAgainstTheUnitThatItIsWidenedFor) {
  const Result peak = stating(timed("opencl/flops/tensor/bf16", 1e9, {{"flops", 2000}}),
                              Role::ceiling, Limit::tensor_bf16);
  Result row = stating(kernel(800, 99, "opencl/gemv/v/i4/n:1"), Role::algorithm, Limit::memory);
  const auto efficiency = [&] {
    return portability_of({device_with("x", {row, peak})})["efficiencies"][0]["efficiency"];
  };
  EXPECT_EQ(efficiency(), 0.8);
  row.texts.set("label", "tensor cores; one launch");
  EXPECT_EQ(efficiency(), 0.4);
}

TEST(ComparePortability, PlacesEveryKernelOfADefaultRunThatCountsBytesOrFlops) {
  for (const char* file : {"nvidia-h200.json", "pocl-amd-epyc.json"}) {
    const Json rows =
        portability_of(read_runs({std::string(REFERENCE_RESULTS "/") + file}))["efficiencies"];
    EXPECT_GT(rows.size(), 50U);
    for (const Json& row : rows)
      EXPECT_TRUE(row["status"] != "no ceiling" || row["note"] == "counts neither bytes nor FLOPs")
          << row;
  }
}

TEST(CompareReport, DrawsEachRoofAndNamesTheKernelsFurthestBelow) {
  std::vector<Result> rows{
      stating(timed("opencl/p/v/f8", 1e9, {{"flops", 9000}}), Role::ceiling, Limit::tensor_f8),
      stating(kernel(900, 99, "opencl/product/v/f8"), Role::algorithm, Limit::tensor_f8)};
  for (int i = 2; i < 10; ++i) rows.push_back(kernel(100 * i, 99, fmt::format("opencl/k{}/v", i)));
  const Runs runs{device_with("x", rows)};
  const auto platforms = platforms_of(runs);
  const Chart chart = roofline_section(assess_portability(platforms, {})).charts.at(0);
  std::string roofs;
  std::string labels;
  for (const Series& series : chart.series) {
    if (series.mark == Mark::roof) roofs += series.name.substr(0, series.name.find("roof"));
    for (const Point& point : series.points) labels += point.label.substr(0, point.label.find('/'));
  }
  EXPECT_EQ(roofs, "f32 f64 tensor_f8 ");
  EXPECT_EQ(labels, "productk2k3k4k5k6");
}

TEST(ComparePortability, NamesTheMissingCeilingOrTakesItFromAFlag) {
  const Runs runs{run_of({kernel(50, 2)}, {{"opencl_device", "Xeon"}})};
  EXPECT_TRUE(has(portability_of(runs)["efficiencies"][0]["note"].get<std::string>(),
                  "opencl/stream/triad and opencl/flops/fma/f32"));
  PortabilityOptions options{.given = {{"bytes", {{"xeon", 100}, {"", 7}}}, {"f32", {{"", 1000}}}}};
  EXPECT_DOUBLE_EQ(portability_of(runs, options)["efficiencies"][0]["efficiency"], 0.25);
  options.given["f64"] = {{"H100", 1}};
  EXPECT_TRUE(
      has(error_of([&] { portability_of(runs, options); }), "the devices are: Xeon (OpenCL)"));
}

TEST(ComparePortability, ApplicationEfficiencyIsAgainstTheBestRowThatDoesTheSameWork) {
  const Runs runs{run_of({timed("opencl/gemm/tiled/f32/n:1", 100, {{"flops", 8}}),
                          timed("cuda/gemm/cublas/f32/n:1", 80, {{"flops", 8}}),
                          timed("cuda/gemm/part/f32/n:1", 1, {{"flops", 2}})},
                         one_card)};
  const Json result =
      portability_of(runs, {.application_efficiency = true, .filter = NameFilter("^opencl")});
  EXPECT_DOUBLE_EQ(result["portability"][0]["portability"], 0.8);
}

// Every name here would mislead: the rows' own words decide.
Runs renamed_cases() {
  const auto moving = [](const std::string& name, double bytes, Role role, Limit limit) {
    return stating(timed("opencl/" + name, 1e9, {{"bytes", bytes}}), role, limit);
  };
  Result cached = moving("babel/copy/f32/n:8", 900, Role::ceiling, Limit::memory);
  cached.state(Residence::cache);
  Result uncached = moving("babel/copy/f32/n:9", 100, Role::ceiling, Limit::memory);
  uncached.texts.set("label", "no longer fits in cache");
  return {run_of(
      {cached, uncached, moving("babel/copy/f32/n:9/source:remote", 300, Role::ceiling, Limit::bus),
       moving("stream/triad/f32/n:9", 700, Role::probe, Limit::memory),
       moving("pcie/download/bytes:9", 10, Role::link, Limit::bus),
       stating(timed("opencl/peak/mad/f32", 1e9, {{"flops", 1000}}), Role::ceiling, Limit::f32),
       stating(kernel(50, 2, "opencl/bus/cub/f32/n:1"), Role::algorithm, Limit::memory),
       stating(kernel(400, 2, "opencl/bus/vendor/f32/n:1"), Role::library, Limit::memory)},
      one_card)};
}

TEST(CompareRoles, TheRooflineHoldsAlgorithmsUnderCeilingsWhateverTheyAreCalled) {
  const Json result = portability_of(renamed_cases());
  ASSERT_EQ(result["efficiencies"].size(), 1U);
  EXPECT_EQ(result["efficiencies"][0]["workload"], "bus/cub/f32");
  EXPECT_DOUBLE_EQ(result["efficiencies"][0]["efficiency"], 0.25);
  EXPECT_EQ(result["ceilings"][0]["source"], "babel/copy/f32/n:9");
  EXPECT_EQ(result["ceilings"][1]["source"], "peak/mad/f32");
}

TEST(CompareRoles, ALibraryRowIsOneThatSaysSo) {
  const Json rows = backends_of(renamed_cases())["libraries"];
  ASSERT_EQ(rows.size(), 1U);
  EXPECT_EQ(rows[0]["library"], "opencl/vendor");
}

TEST(CompareRoles, ARoleFromALaterReleaseIsKeptAndNotGuessedAt) {
  Result later = kernel(50, 2);
  later.texts.set("role", "oracle");
  const Runs runs{device_with("x", {later})};
  EXPECT_TRUE(portability_of(runs)["efficiencies"].empty());
  std::ostringstream out;
  export_assay(runs, out);
  EXPECT_TRUE(has(out.str(), R"("role": "oracle")"));
}

TEST(CompareRoles, TheDriversCopyIsACeilingOfMemory) {
  const Result copy = timed("opencl/stream/memcpy/f32/n:9", 1e9, {{"bytes", 200}});
  for (const Result& row : {copy, stating(copy, Role::library, Limit::memory)}) {
    EXPECT_EQ(portability_of({run_of({row})})["ceilings"][0]["per_second"], 200);
  }
}

TEST(CompareRoles, HostMemoryIsACeilingOnlyWhereTheDeviceSharesIt) {
  Result row = timed("opencl/stream/triad/f32/n:9/source:host", 1e9, {{"bytes", 200}});
  EXPECT_TRUE(portability_of({run_of({row})})["ceilings"].empty());
  row.texts.set("label", "no bus is crossed");
  EXPECT_EQ(portability_of({run_of({row})})["ceilings"][0]["per_second"], 200);
}

TEST(CompareExport, P3HasZeroForUnsupportedAndNoRowsForUnknown) {
  const auto platforms =
      platforms_of({device_with("x", {kernel(50, 2), kernel(50, 2, "opencl/md/v/f32")}),
                    device_with("y", {skipped("opencl/nn/v/f32/n:1")})});
  EXPECT_EQ(printed(p3_table(assess_portability(platforms, {})), Format::csv),
            "problem,application,platform,fom,arch eff,app eff,size\n"
            "assay,nn/v/f32,x (OpenCL),50,0.25,1,n:1\n"
            "assay,nn/v/f32,y (OpenCL),0,0,0,n:1\n");
}

TEST(CompareText, WritesRatiosWithNoFalsePrecision) {
  EXPECT_EQ(format_factor(1.0314), "1.031×");
  EXPECT_EQ(format_factor(87.026), "87.0×");
  EXPECT_EQ(format_factor(17356.141), "17356×");
  EXPECT_EQ(format_change(0.99999), "+0.0%");
  EXPECT_EQ(format_change(0.999), "-0.1%");
}

TEST(CompareReport, SaysWhenStreamSettingsRanAtDifferentSizes) {
  Result flat = timed("opencl/stream/triad_flat/f32/n:1024", 10, {{"bytes", 1e3}});
  flat.texts.set("label", "fits in cache");
  const Runs runs{run_of({flat, timed("opencl/stream/triad/f32/n:4096", 90, {{"bytes", 4e3}}),
                          timed("opencl/stream/triad/f32/n:4096/width:2", 99, {{"bytes", 4e3}})})};
  const Section section = stream_settings_section(platforms_of(runs));
  const std::string table = printed({.tables = section.tables});
  EXPECT_TRUE(has(table, "flat, n:1024, in cache"));
  EXPECT_TRUE(has(table, "ndrange, n:4096 "));
  EXPECT_FALSE(has(table, "default, n:"));
}

}  // namespace
}  // namespace assay::compare
