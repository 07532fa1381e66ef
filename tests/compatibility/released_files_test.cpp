// Every command of assay-compare reads a released file whole.
#include "harness/cli/tuning_file.hpp"
#include "tests/compatibility/released.hpp"
#include "tests/end_to_end/assay_program.hpp"

namespace assay::test {
namespace {

Finished compare(Words words) {
  words.insert(words.begin(), COMPARE_PROGRAM);
  return Process(words).wait();
}

Json compare_for_json(const Words& words) {
  const Finished finished = compare(words);
  return Json::parse(finished.out.empty() ? finished.err : finished.out);
}

bool is_measured(const Json& row) {
  return !row.contains("error_occurred") && !row.contains("skipped");
}

double nanoseconds(const Json& row) {
  return row.at("real_time").get<double>() * (row.at("time_unit") == "us" ? 1e3 : 1);
}

const Json& entry_named(const Json& list, const Json& name) {
  for (const Json& entry : list) {
    if (entry.at("name") == name) return entry;
  }
  throw std::runtime_error("nothing is named " + name.dump());
}

class ReleasedFile : public testing::TestWithParam<std::string> {
 protected:
  /// The row that stands for each case: its median, or its only one.
  static std::vector<Json> cases() {
    std::vector<Json> rows;
    const Json file = released(GetParam());
    Json all = file.value("probes", Json::array());
    all.insert(all.end(), file.at("benchmarks").begin(), file.at("benchmarks").end());
    for (const Json& row : all) {
      if (row.at("repetitions") == 1 || row.value("aggregate_name", "") == "median")
        rows.push_back(row);
    }
    return rows;
  }

  const std::string path = released_path(GetParam());
};

TEST_P(ReleasedFile, DiffHasEveryCaseWithItsTime) {
  const Json read = compare_for_json({"diff", "--format=json", path, path}).at("cases");
  ASSERT_EQ(read.size(), cases().size());
  for (const Json& row : cases()) {
    const Json& one = entry_named(read, row["run_name"]);
    EXPECT_EQ(one["verdict"] == "failed", row.contains("error_occurred")) << one;
    if (is_measured(row)) {
      EXPECT_NEAR(one["a_time_ns"], nanoseconds(row), 1e-9 * nanoseconds(row));
    }
  }
}

TEST_P(ReleasedFile, ExportKeepsEveryFieldAndItsValue) {
  const Json exported = compare_for_json({"export", "--to=assay", path});
  for (const Json file = released(GetParam()); const auto& [key, value] : file["context"].items()) {
    EXPECT_EQ(exported["context"].value(key, Json()), value) << key;
  }
  const std::set<std::string> of_the_row{"name",
                                         "run_type",
                                         "repetitions",
                                         "aggregate_name",
                                         "aggregate_unit",
                                         "iterations",
                                         "real_time",
                                         "cpu_time",
                                         "time_unit",
                                         "family_index",
                                         "per_family_instance_index"};
  for (const Json& row : cases()) {
    const Json& one = entry_named(exported["benchmarks"], row["run_name"]);
    EXPECT_NEAR(nanoseconds(one), nanoseconds(row), 1e-9 * nanoseconds(row));
    for (const auto& [key, value] : row.items()) {
      if (of_the_row.contains(key)) continue;
      ASSERT_TRUE(one.contains(key)) << key << " of " << row["name"];
      if (value.is_number()) {
        EXPECT_NEAR(one[key], value, 1e-9 * std::abs(value.get<double>())) << key;
      } else {
        EXPECT_EQ(one[key], value) << key;
      }
    }
  }
}

TEST_P(ReleasedFile, TablesAndDashboardsHaveEveryCase) {
  const std::string csv = compare({"export", "--to=csv", path}).out;
  const std::string gbench = compare({"export", "--to=gbench", path}).out;
  const std::string github = compare({"export", "--to=github", path}).out;
  const ScratchFolder folder;
  ASSERT_EQ(compare({"report", path, "-o", folder / "page.html"}).status, 0);
  const std::string page = read_file(folder / "page.html");
  for (const Json& row : cases()) {
    const std::string name = row["run_name"];
    const std::string brief = name.substr(0, name.rfind('/'));
    EXPECT_CONTAINS(csv, name);
    EXPECT_CONTAINS(page, brief.substr(brief.find('/') + 1));
    EXPECT_EQ(contains(gbench, '"' + name + '"'), is_measured(row)) << name;
    EXPECT_EQ(contains(github, brief), is_measured(row)) << name;
  }
}

TEST_P(ReleasedFile, FleetFindsEveryFailure) {
  const Json fleet = compare_for_json({"fleet", "--format=json", path});
  EXPECT_EQ(fleet["summary"]["devices"], GetParam() == "peer" ? 2 : 1);
  std::set<std::string> failed;
  std::set<std::string> found;
  for (const Json& row : cases()) {
    if (row.contains("error_occurred")) failed.insert(row["name"]);
  }
  for (const Json& finding : fleet["findings"]) {
    if (finding["kind"] == "failed") found.insert(finding["case"]);
  }
  EXPECT_EQ(found, failed);
}

TEST_P(ReleasedFile, OtherCommandsAnswerOrSayThatNoCaseSuitsThem) {
  for (const Words& command :
       {Words{"backends", path}, Words{"portability", path}, Words{"export", "--to=p3", path}}) {
    const Finished finished = compare(command);
    EXPECT_TRUE(finished.status < 2 || contains(finished.err, "nothing to compare") ||
                contains(finished.err, "belongs on a roofline") ||
                contains(finished.err, "no ceiling"))
        << finished.err;
  }
}

INSTANTIATE_TEST_SUITE_P(SchemaOne, ReleasedFile,
                         testing::Values("plain", "repetitions", "workloads", "energy", "stress",
                                         "failure-and-skip", "incomplete", "mpi", "mpi-failure",
                                         "mpi-stress", "health", "burn-in", "peer", "links"),
                         [](const auto& file) {
                           std::string name = file.param;
                           std::replace(name.begin(), name.end(), '-', '_');
                           return name;
                         });

// Its rows do not say what they are, so this much still follows from their names.
TEST(ReleasedRoles, LibraryRowsCeilingsAndAlgorithmsAreToldApart) {
  const std::string path = released_path("repetitions");
  EXPECT_CONTAINS(compare({"backends", path}).out, "cub");
  const Json roofline = compare_for_json({"portability", "--format=json", path});
  std::set<std::string> sources;
  std::set<std::string> placed;
  for (const Json& ceiling : roofline["ceilings"]) sources.insert(ceiling["source"]);
  for (const Json& kernel : roofline["efficiencies"]) placed.insert(kernel["workload"]);
  EXPECT_EQ(sources, (std::set<std::string>{"flops/fma/f32/n:8388608/steps:2048",
                                            "stream/triad/f32/n:268435456"}));
  EXPECT_EQ(placed, (std::set<std::string>{"reduction/two_pass/f32", "sort/radix/f32"}));
}

TEST(ReleasedTuning, IsReadWholeAndWrittenAgainWithEveryValue) {
  const std::string path = SOURCE_ROOT "/tests/compatibility/tuning-1/reduction.json";
  const TuningFile file = read_tuning_file(path);
  const Tuning& tuning =
      file.cases.at("opencl/reduction/two_pass/f32/n:16777216/manual_time").tuning;
  EXPECT_EQ(tuning.for_cpu, false);
  EXPECT_EQ(tuning.overrides,
            (KnobValues{{"sum_group", 320}, {"sum_groups", 98304}, {"sum_loads", 64}}));

  const ScratchFolder folder;
  write_tuning_file(folder / "again.json", file);
  const Json again = Json::parse(read_file(folder / "again.json")).flatten();
  for (const Json then = Json::parse(read_file(path)).flatten();
       const auto& [key, value] : then.items())
    EXPECT_EQ(again.value(key, Json()), value) << key;
}

}  // namespace
}  // namespace assay::test
