// An axis that takes users' files.
#include <filesystem>

#include "base/errors.hpp"
#include "fixtures/workload/input_file.hpp"
#include "tests/end_to_end/assay_program.hpp"

namespace assay::test::file_axes {

class FileAxes : public testing::Test {
 protected:
  std::string given(const std::string& name, const std::string& text) const {
    write_file(folder / name, text);
    return "--axis=data=" + folder / name;
  }
  static Finished run(const Words& flags, const std::string& filter = "or_word") {
    return Process(Words{ODD_WORKLOADS, "--device=opencl", "--benchmark_filter=" + filter} + flags)
        .wait();
  }
  static Json rows_of(const Words& flags) {
    return Json::parse(
        run(flags + Words{"--check-only", "--benchmark_format=json"}).out)["benchmarks"];
  }
  static void expect_refused(const Finished& finished, const std::string& cause) {
    EXPECT_EQ(finished.status, 2);
    EXPECT_CONTAINS(finished.err, cause);
  }

  ScratchFolder folder;
};

TEST_F(FileAxes, AreNamedByStemAndHashedByContents) {
  const Json rows = rows_of({given("one.bin", "123"), given("two.bin", "124"),
                             given("copy.v2.bin", "123"), "--axis=data=sevens"});
  ASSERT_EQ(rows.size(), 5U);
  EXPECT_EQ(rows[0]["name"], "opencl/file/or_word/data:one/manual_time");
  EXPECT_EQ(rows[2]["name"], "opencl/file/or_word/data:copy.v2/manual_time");
  EXPECT_EQ(rows[4]["name"], "opencl/file/or_word/data:sevens/n:6/manual_time");
  EXPECT_EQ(rows[0]["input_hash"], "b6085a59f57b6052");  // stored results have it, so it must stay
  EXPECT_NE(rows[0]["input_hash"], rows[1]["input_hash"]);
  EXPECT_EQ(rows[0]["input_hash"], rows[2]["input_hash"]);
  EXPECT_FALSE(rows[4].contains("input_hash"));
  for (const Json& row : rows) EXPECT_FALSE(row.contains("error_occurred")) << row;
}

TEST_F(FileAxes, TellNamesakesApartAndKeepThemInTheRerunCommand) {
  const std::string odd = "it's $a, b:c.bin";
  const Json rows = rows_of({given("a/" + odd, "1"), given("b/" + odd, "z"),
                             given("sevens.bin", "1"), "--reproducer=" + folder / "kept"});
  ASSERT_EQ(rows.size(), 3U);
  const auto short_hash = [&](int i) {
    return rows[i]["input_hash"].get<std::string>().substr(0, 8);
  };
  EXPECT_CONTAINS(rows[0]["name"], "/data:it_s__a__b_c-" + short_hash(0) + "/");
  EXPECT_CONTAINS(rows[2]["name"], "/data:sevens-" + short_hash(2) + "/");
  EXPECT_FALSE(std::filesystem::is_empty(folder / "kept"));

  const std::string command = rows[1].at("rerun_command");
  const Json again = Json::parse(
      Process({"sh", "-c", command + " --benchmark_format=json"}).wait().out)["benchmarks"];
  ASSERT_EQ(again.size(), 1U);
  for (const char* key : {"name", "input_hash", "error_message"})
    EXPECT_EQ(again[0].at(key), rows[1].at(key));
}

TEST_F(FileAxes, RefuseWhatCannotBeReadBeforeAnythingRuns) {
  expect_refused(run({"--axis=data=sevns"}),
                 "sevns: No such file or directory; data must be a file or one of sevens");
  expect_refused(run({"--axis=data=" + folder / "gone.bin"}, "data:gone"),
                 "gone.bin: No such file");
  expect_refused(run({"--axis=data=" + folder.path()}), "it is a folder");
  expect_refused(run({given("bad.bin", "X1")}), "bad.bin:1: it begins with X");
  expect_refused(run({}, "alone"), "file/alone needs --axis=data=FILE");
  expect_refused(run({given("in.json", "1"), "--benchmark_out=" + folder / "in.json"}),
                 "is one of the inputs");
  EXPECT_EQ(read_file(folder / "in.json"), "1");
}

TEST_F(FileAxes, DoNotBlameTheDeviceForAFileThatTheWorkloadRefuses) {
  const Json rows = rows_of({given("empty.bin", "")});
  EXPECT_EQ(rows[0]["cause"], "input");
  EXPECT_CONTAINS(rows[0]["error_message"], "empty.bin: it is empty");
}

TEST_F(FileAxes, AreTunedUnderTheirNames) {
  const Finished tuned =
      run({given("one.bin", "123"), "--autotune=2m", "--tuning-out=" + folder / "tuning.json"},
          "alone");
  EXPECT_EQ(tuned.status, 0) << tuned.err;
  EXPECT_CONTAINS(tuned.out, "opencl/file/alone/data:one/manual_time: ");
  EXPECT_CONTAINS(tuned.out, "setting");
}

TEST_F(FileAxes, NoticeAFileThatChangesAfterItIsHashed) {
  given("one.bin", "123");
  const InputFile file = InputFile::at(folder / "one.bin");
  EXPECT_EQ(file.text(), "123");
  EXPECT_THROW(file.elements<float>(), BadInput);
  given("one.bin", "1234");
  EXPECT_THROW(file.text(), BadInput);
}

}  // namespace assay::test::file_axes
