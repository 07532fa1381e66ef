// What scripts and dashboards were written against must stay.
#include <set>

#include "fixtures/harness/cases.hpp"
#include "fixtures/text.hpp"
#include "tests/end_to_end/assay_program.hpp"

namespace assay::test {
namespace {

const std::string here = SOURCE_ROOT "/tests/end_to_end/";

bool is_in_this_build(const std::string& line) {
  const auto has = [&](const char* part) { return contains(line, part); };
  return (BUILT_WITH_CUDA || !has(" cuda/")) && (BUILT_WITH_CLBLAST || !has("/clblast/"));
}

TEST(Compatibility, CaseNamesStayAndNewOnesAreListed) {
  std::set<std::string> current;
  for (const SizeSet size : {SizeSet::tiny, SizeSet::small, SizeSet::large}) {
    for (const Case& found : select_cases(registry(), {{"opencl", "cuda"}, size})) {
      current.insert(to_string(size) + (" " + found.name()));
    }
  }
  for (const auto& line : split(trimmed(read_file(here + "case-names.txt")), '\n')) {
    EXPECT_TRUE(current.erase(line) == 1 || !is_in_this_build(line)) << "is gone: " << line;
  }
  for (const auto& line : current) {
    EXPECT_FALSE(is_in_this_build(line)) << "add to case-names.txt: " << line;
  }
}

TEST(Compatibility, FieldsOfSchemaOneAreStillWritten) {
  const Json released = Json::parse(read_file(here + "schema-1.json"));
  const auto run =
      run_for_json({"--benchmark_filter=stream/triad/f32/n:4096/m|gemm/tiled/f32/n:32/m"});
  for (const Json& row : run.rows) {
    const auto& rows = released["benchmarks"];
    const auto old = std::find_if(rows.begin(), rows.end(),
                                  [&](const Json& r) { return r["name"] == row["name"]; });
    ASSERT_NE(old, rows.end()) << row["name"];
    for (const auto& field : old->items()) {
      EXPECT_STREQ(row.value(field.key(), Json()).type_name(), field.value().type_name())
          << field.key();
    }
  }
  for (const auto& entry : released["context"].items()) {
    EXPECT_TRUE(run.context.contains(entry.key())) << entry.key();
  }
}

TEST(Compatibility, FileOfSchemaOneOpensWhole) {
  const std::string path = here + "schema-1.json";
  const Json cases = Json::parse(
      Process({COMPARE_PROGRAM, "diff", "--format=json", path, path}).wait().out)["cases"];
  const Json rows = Json::parse(read_file(path))["benchmarks"];
  ASSERT_EQ(cases.size(), rows.size());
  for (const Json& row : rows) {
    const auto read = std::find_if(cases.begin(), cases.end(),
                                   [&](const Json& c) { return c["name"] == row["name"]; });
    ASSERT_NE(read, cases.end()) << row["name"];
    EXPECT_EQ((*read)["verdict"], row.contains("error_occurred") ? "failed" : "same");
    if (row["iterations"] != 0) {
      EXPECT_NEAR((*read)["a_time_ns"], row["real_time"], 1e-6 * row["real_time"].get<double>());
    }
  }
}

TEST(Installation, ProgramsWorkFromAnyFolder) {
  const ScratchFolder prefix;
  ASSERT_EQ(
      Process({CMAKE_PROGRAM, "--install", BUILD_ROOT, "--prefix", prefix.path()}).wait().status,
      0);
  const Words in_prefix{"-C", prefix.path()};
  EXPECT_EQ(Process({"bin/assay", "--size=tiny", only_triad, "--benchmark_out=r.json"}, in_prefix)
                .wait()
                .status,
            0);
  EXPECT_EQ(
      Process({"bin/assay-compare", "report", "r.json", "-o", "r.html"}, in_prefix).wait().status,
      0);
  EXPECT_CONTAINS(read_file(prefix / "r.html"), "stream/triad");
  EXPECT_EQ(read_file(prefix / "bin/assay-mpi").empty(), !BUILT_WITH_MPI);
}

/// What `install_missing` asks of a package manager that only writes down its arguments.
std::string package_manager_calls(const std::string& packages) {
  const ScratchFolder tools;
  write_file(tools / "apt-get", "#!/bin/sh\necho \"$*\" >>\"$0.calls\"\n");
  write_file(tools / "sudo", "#!/bin/sh\nexec \"$@\"\n");
  const std::string library = SOURCE_ROOT "/scripts/lib/setup.sh";
  const std::string script =
      "chmod +x \"$1\"/*; PATH=$1:$PATH; source \"$2\"; install_missing " + packages;
  EXPECT_EQ(Process({"bash", "-euc", script, "bash", tools.path(), library}).wait().status, 0);
  return read_file(tools / "apt-get.calls");
}

TEST(Installation, PackageManagerIsCalledOnlyForWhatIsRequiredAndMissing) {
  EXPECT_EQ(package_manager_calls("sh -- absent-extra"), "");
  const std::string calls = package_manager_calls("sh absent-tool -- absent-extra");
  EXPECT_CONTAINS(calls, "--no-install-recommends absent-tool\n");
  EXPECT_CONTAINS(calls, "--no-install-recommends absent-extra\n");
}

}  // namespace
}  // namespace assay::test
