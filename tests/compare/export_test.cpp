#include "tools/compare/export.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "analysis/device_record.hpp"
#include "analysis/json/reader.hpp"
#include "tests/compare/synthetic.hpp"
#include "tools/compare/anonymise.hpp"

namespace assay::compare {
namespace {

using Json = nlohmann::json;

std::string exported(decltype(export_csv) write, const Runs& runs) {
  std::ostringstream out;
  write(runs, out);
  return out.str();
}

Runs three_runs() {
  Runs runs;
  for (const double time : {100, 400, 200}) {
    runs.push_back(run_of(
        {timed("cuda/stream/triad/f32/n:8/manual_time", time, {{"bytes", 1000}}),
         timed("=wait", time), time == 400 ? failed("flaky") : timed("flaky", 1), skipped("never")},
        one_card));
  }
  return runs;
}

TEST(CompareExport, GbenchHasOneMedianRowPerGoodCase) {
  const Json file = Json::parse(exported(export_gbench, three_runs()));
  EXPECT_TRUE(file["context"]["caches"].is_array());
  ASSERT_EQ(file["benchmarks"].size(), 2U);
  const Json& row = file["benchmarks"][0];
  EXPECT_EQ(row["run_type"], "iteration");
  EXPECT_EQ(row["real_time"], 200);
  EXPECT_EQ(row["cpu_time"], 200);
  EXPECT_EQ(row["time_unit"], "ns");
  EXPECT_EQ(row["bytes_per_second"], 5e9);
}

TEST(CompareExport, GithubIsBiggerIsBetterThroughout) {
  const Json list = Json::parse(exported(export_github, three_runs()));
  ASSERT_EQ(list.size(), 2U);
  EXPECT_EQ(list[0]["unit"], "GB/s");
  EXPECT_EQ(list[0]["value"], 5);
  EXPECT_EQ(list[0]["range"], "± 3.82");
  EXPECT_EQ(list[1]["unit"], "runs/s");
  EXPECT_EQ(list[1]["value"], 5e6);
}

TEST(CompareExport, ConbenchGetsEachRunsHeadlineRateUnderTheWorkloadsName) {
  Runs runs = three_runs();
  for (OneRun& run : runs) {
    run.cases.push_back(timed("cuda/gemm/tiled/f32/n:8", 10, {{"flops", 660}, {"bytes", 1}}));
    run.cases.push_back(timed("opencl/launch/empty", 7, {{"items", 1}}));
    run.cases.back().state(Limit::latency);
  }
  const Json file = Json::parse(exported(export_conbench, runs));
  using Readings = std::map<std::string, std::vector<double>>;
  Readings found;
  for (const Json& row : file["benchmarks"]) {
    for (const std::string field : {"bytes_per_second", "items_per_second", "cpu_time"}) {
      if (!row.contains(field)) continue;
      found[row["name"].get<std::string>() + " " + field].push_back(row[field]);
      break;
    }
  }
  EXPECT_EQ(found,
            (Readings{{"stream/cuda/triad/f32/n:8 bytes_per_second", {1e10, 2.5e9, 5e9}},
                      {"=wait cpu_time", {100, 400, 200}},
                      {"gemm/cuda/tiled/f32/n:8/items:flops items_per_second", {66e9, 66e9, 66e9}},
                      {"launch/opencl/empty cpu_time", {7, 7, 7}}}));
}

TEST(CompareExport, ARunThatOnlyCheckedGivesNoTime) {
  Runs runs = three_runs();
  runs[1].context["assay_clock"] = "none";
  EXPECT_EQ(Json::parse(exported(export_gbench, runs))["benchmarks"][0]["real_time"], 150);
  EXPECT_TRUE(has(exported(export_csv, runs), ",f32,checked,,,,"));
  EXPECT_TRUE(has(error_of([&] { exported(export_gbench, {runs[1]}); }), "measures no time"));
}

TEST(CompareExport, CsvCarriesCustomContext) {
  const std::string csv = exported(
      export_csv, {run_of({timed("x", 1, {{"context_commit_time", 5}})},
                          {{"commit", "=a,b"}, {"num_cpus", "4"}, {"assay_size", "small"}}),
                   run_of({timed("x", 2)}, {{"commit_time", "noon"}, {"cuda_device", "H100"}})});
  EXPECT_TRUE(
      has(csv, ",iterations,counter_context_commit_time,context_commit,context_commit_time\n"));
  EXPECT_TRUE(has(csv, ",1,10,5,\"'=a,b\",\n"));
  EXPECT_TRUE(has(csv, ",2,10,,,noon\n"));
}

TEST(CompareExport, RefusesAMedianAcrossDevices) {
  Runs runs = three_runs();
  runs[1].context["cuda_device"] = "T4";
  EXPECT_TRUE(has(error_of([&] { exported(export_gbench, runs); }), "differ in cuda_device"));
}

TEST(CompareExport, CsvHasOneRowPerCaseAndRun) {
  const std::string csv = exported(export_csv, three_runs());
  EXPECT_EQ(std::ranges::count(csv, '\n'), 13);
  EXPECT_TRUE(has(
      csv,
      "workload,variant,type,status,message,time_ns,iterations,axis_n,bytes,bytes_per_second\n"));
  EXPECT_TRUE(has(csv, ",cuda,stream,triad,f32,measured,,400,10,8,1000,2500000000\n"));
  EXPECT_TRUE(has(csv, ",failed,wrong answer,,,,,\n"));
  EXPECT_FALSE(has(csv, ",=wait"));
}

TEST(CompareExport, AnonymisedResultsHoldNoSecretAndStillRead) {
  Runs runs = parse_results(
      R"({"context": {"host_name": "secret1.secret.org", "executable": "/secret/assay",
      "assay_command_line": "assay --secret", "cuda_device": "H100", "cuda_uuid": "GPU-secret", "cuda_pci_address": "0000:5ec:0",
      "cuda_build_options": "-I/secret/include -DN=4/2", "paths": ["/secret"], "num_cpus": 4,
      "cuda_libraries": "/opt/my secret/libcuda.so.1 ab12; /secret; x/libnvrtc.so cd34", "cuda_edited_kernels": "gemm.cl, secret.h",
      "ranks": [{"host": "secret1.secret.org", "cuda_uuid": "GPU-secret"}, {"host": "secret2", "cuda_device": "H100"}]},
    "benchmarks": [{"name": "cuda/a", "real_time": 2, "rank_times": [1, 2], "slowest_host": "secret2"},
      {"name": "cuda/b", "error_occurred": true, "error_message": "secret1:4 (GPU-secret, 0000:5ec:0) at '/my secret/x.cl' 3 GB/s",
       "rerun_command": "assay --kernels=secret", "reproducer": "secret/b",
       "failed_ranks": [{"rank": 1, "message": "on secret2."}]}]})",
      "/secret/run.json");
  anonymise({&runs}, {});
  for (const auto write :
       {export_assay, export_gbench, export_github, export_conbench, export_csv}) {
    EXPECT_FALSE(has(exported(write, runs), "secret"));
  }
  const OneRun again = parse_results(exported(export_assay, runs), "f").at(0);
  EXPECT_EQ(fact(again.context, "cuda_build_options"), "-I(path) -DN=4/2");
  EXPECT_EQ(fact(again.context, "cuda_libraries"), "libcuda.so.1 ab12; libnvrtc.so cd34");
  EXPECT_EQ(fact(again.context, "cuda_edited_kernels"), "2 files");
  EXPECT_EQ(fact(again.context_json, "num_cpus"), "4");
  EXPECT_EQ(fact(again.ranks.at(1), "host"), "host-2");
  EXPECT_EQ(again.cases[0].rank_times, (std::vector<double>{1, 2}));
  EXPECT_EQ(again.cases[1].message, "host-1:4 ((id), (id)) at '(path)' 3 GB/s");
  EXPECT_EQ(again.cases[1].rank_messages.at(1), "on host-2.");
}

TEST(CompareAnonymise, KeepsOnlyTheContextThatIsKnownOrNamed) {
  const Runs given = parse_results(
      R"({"context": {"host_name": "secret1", "folder": "/home/my secret/run", "peer": "secret9",
      "cuda_home": "secret", "owner": "SECRET1", "desk": 4711, "commit": "1a2b3c", "pool": "secret pool",
      "cuda_device": "H100", "cuda_ecc_corrected_new": "2", "cuda_build_options": "-I /my secret/old secret -DN=2"},
    "benchmarks": [{"name": "cuda/b", "error_occurred": true,
      "error_message": "SECRET1 cannot open /my secret/x, secret.cl: No such file"}]})",
      "run.json");
  Runs runs = given;
  EXPECT_EQ(anonymise({&runs}, {.kept_keys = {"commit"}, .machine_key = "pool"}),
            "cuda_home, desk, folder, owner, peer");
  EXPECT_EQ(runs[0].context, (Facts{{"commit", "1a2b3c"},
                                    {"cuda_build_options", "-I (path) -DN=2"},
                                    {"cuda_device", "H100"},
                                    {"cuda_ecc_corrected_new", "2"},
                                    {"host_name", "host-1"},
                                    {"pool", "host-2"}}));
  EXPECT_TRUE(runs[0].context_json.empty());
  EXPECT_EQ(runs[0].cases[0].message, "host-1 cannot open (path): No such file");
  runs = given;
  EXPECT_TRUE(has(error_of([&] { anonymise({&runs}, {.kept_keys = {"comit"}}); }),
                  "--keep-context=comit is in no run's context"));
}

TEST(CompareAnonymise, NumberedCardsStayApartAndKeepTheirRuns) {
  const auto run_on = [](const std::string& uuid) {
    return run_of({timed("cuda/a", 1), timed("opencl/a", 1)}, {{"host_name", "secret"},
                                                               {"cuda_device", "H100"},
                                                               {"cuda_uuid", uuid},
                                                               {"opencl_device", "H100"},
                                                               {"opencl_uuid", uuid}});
  };
  Runs runs{run_on("secret-a"), run_on("secret-b"), run_on("secret-a")};
  anonymise({&runs}, {Identities::numbered});
  std::vector<std::string> cards;
  for (const Records records = records_of(runs); const DeviceRecord& device : records.devices)
    cards.push_back(fmt::format("{} {} {}", device.host, device.label(), device.sources.size()));
  EXPECT_EQ(cards, (std::vector<std::string>{"host-1 H100 (id-1) 4", "host-1 H100 (id-2) 2"}));
}

}  // namespace
}  // namespace assay::compare
