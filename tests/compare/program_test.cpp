// The program as a user runs it.
#include <sys/wait.h>

#include <filesystem>
#include <fstream>

#include "tests/compare/synthetic.hpp"
#include "tools/compare/files.hpp"

namespace assay::compare {
namespace {

namespace fs = std::filesystem;

struct Ending {
  int status = 0;
  std::string out;
  std::string err;
};

class CompareProgram : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = (fs::temp_directory_path() / "assay compare XXXXXX").string();
    folder_ = mkdtemp(pattern.data());
    fs::copy_file(FAKE_BENCHMARK, folder_ / "fake");
    write("fast.json",
          R"({"benchmarks": [{"name": "x", "real_time": 100}, {"name": "y", "real_time": 100}]})");
    write("slow.json",
          R"({"benchmarks": [{"name": "x", "real_time": 200}, {"name": "y", "real_time": 100}]})");
  }
  void TearDown() override { fs::remove_all(folder_); }

  fs::path path(const std::string& name) const { return folder_ / name; }
  void write(const std::string& name, const std::string& text) const {
    std::ofstream(path(name)) << text;
  }
  std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(path(name)).rdbuf();
    return text.str();
  }
  Ending shell(const std::string& command) const {
    const int status = std::system(
        fmt::format("cd '{}' && ({}) >stdout 2>stderr", folder_.string(), command).c_str());
    return {WEXITSTATUS(status), read("stdout"), read("stderr")};
  }
  Ending compare(const std::string& arguments) const {
    return shell("'" ASSAY_COMPARE "' " + arguments);
  }

 private:
  fs::path folder_;
};

TEST_F(CompareProgram, ExitStatusIsTheVerdict) {
  EXPECT_EQ(compare("diff fast.json fast.json").status, 0);
  EXPECT_EQ(compare("diff slow.json fast.json").status, 0);
  EXPECT_EQ(compare("diff fast.json slow.json --filter=y").status, 0);
  EXPECT_EQ(compare("diff fast.json slow.json --threshold=150%").status, 0);
  EXPECT_EQ(compare("fleet fast.json slow.json").status, 1);
  const Ending slower = compare("diff --format=json fast.json - <slow.json");
  EXPECT_EQ(slower.status, 1);
  EXPECT_TRUE(has(slower.out, "\"name\": \"x\",\n      \"verdict\": \"slower\""));
  EXPECT_TRUE(has(slower.out, "\"ratio\": 2.0"));
  EXPECT_TRUE(has(compare("diff --format=csv fast.json slow.json").out,
                  "\nx,slower,100,200,2,,,1,1,true,\n"));
}

TEST_F(CompareProgram, BadUsageIsStatusTwoWithTheCause) {
  fs::create_directory(path("empty"));
  write("huge.json", "");
  fs::resize_file(path("huge.json"), largest_file_bytes + 1);
  const std::map<std::string, std::string> causes{
      {"", "Examples:"},
      {"dif a b", "dif"},
      {"diff fast.json", "B is required"},
      {"diff fast.json slow.json fast.json", "fast.json"},
      {"diff fast.json nowhere.json", "cannot read nowhere.json"},
      {"diff fast.json empty", "empty holds no .json files"},
      {"diff fast.json huge.json", "huge.json is larger than the limit of 256 MiB"},
      {"diff fast.json slow.json --filter=z", "matches no case"},
      {"diff fast.json slow.json --format=xml", "xml"},
      {"diff fast.json slow.json >/dev/full", "cannot write"},
      {"backends fast.json", "nothing to compare"},
      {"portability fast.json", "roofline"},
      {"export --to=csv fast.json -o nowhere/x.csv", "cannot write nowhere/x.csv"},
      {"ab --rounds=0 -- ./fake", "--rounds=0"},
      {"ab --b=X=1", "needs a command"},
      {"ab --out=r1 -- ./absent", "cannot run ./absent"},
      {"ab --out=r2 --a=FAULT=refuse -- ./fake", "no usable device"},
      {"ab -- ./fake --benchmark_out=x", "leave --benchmark_out out"},
  };
  for (const auto& [arguments, cause] : causes) {
    const Ending ending = compare(arguments);
    EXPECT_EQ(ending.status, 2) << arguments;
    EXPECT_EQ(ending.out, "");
    EXPECT_TRUE(has(ending.err, cause));
  }
}

TEST_F(CompareProgram, TellsItsVersionAndShowsExamples) {
  EXPECT_EQ(compare("--version").out, "assay-compare " ASSAY_VERSION "\n");
  for (const std::string command : {"diff", "ab", "backends", "fleet", "portability", "export"}) {
    EXPECT_TRUE(has(compare(command + " --help").out, "assay-compare " + command + " "));
  }
}

TEST_F(CompareProgram, NeverLosesAFile) {
  const std::string before = read("fast.json");
  EXPECT_EQ(compare("export --to=gbench fast.json -o ./fast.json").status, 2);
  EXPECT_EQ(compare("export --to=p3 slow.json -o fast.json").status, 2);
  EXPECT_EQ(read("fast.json"), before);
}

TEST_F(CompareProgram, AFileNamedTwiceIsOneRun) {
  EXPECT_TRUE(has(compare("export --to=github fast.json ./fast.json").out, "median of 1 run"));
}

TEST_F(CompareProgram, AbAlternatesKeepsEveryRunAndUsesNoShell) {
  const Ending ending = compare("ab --a= --b=TIME=130 --rounds=3 --out=runs -- ./fake '$(id); *'");
  EXPECT_EQ(ending.status, 1);
  EXPECT_EQ(read("calls"),
            "100 $(id); *\n130 $(id); *\n130 $(id); *\n100 $(id); *\n100 $(id); *\n130 $(id); *\n");
  EXPECT_TRUE(has(ending.err, "Round 3 of 3, side B: done"));
  EXPECT_TRUE(has(ending.out, "1.300"));
  EXPECT_EQ(compare("diff runs/a runs/b").out, ending.out);
  EXPECT_TRUE(has(compare("ab --out=runs -- ./fake").err, "holds earlier runs"));
}

TEST_F(CompareProgram, AbGivesEachSideItsOwnProgramAndArguments) {
  EXPECT_EQ(compare("ab --rounds=1 --a-program=./fake --b-program=./fake --a-arg=--old "
                    "--b-arg=--new=1 -- ./absent")
                .status,
            0);
  EXPECT_EQ(read("calls"), "100 --old\n100 --new=1\n");
}

TEST_F(CompareProgram, AbReportsASideThatBreaksDown) {
  const std::map<std::string, std::string> reports{{"crash", "Side B crashed with signal 9"},
                                                   {"refuse", "Side B exited with status 2"},
                                                   {"late", "Side B exited with status 3"}};
  for (const auto& [fault, report] : reports) {
    const Ending ending = compare(fmt::format("ab --b=FAULT={0} --out={0} -- ./fake", fault));
    EXPECT_EQ(ending.status, 1);
    EXPECT_TRUE(has(ending.out, report));
  }
  EXPECT_TRUE(fs::exists(path("crash/b/round-01.partial")));
}

TEST_F(CompareProgram, AbStopsItsSideWhenItIsStopped) {
  const Ending ending = compare("ab --b=FAULT=interrupt --out=runs -- ./fake");
  EXPECT_EQ(ending.status, 2);
  EXPECT_TRUE(has(ending.err, "side B: crashed with signal 15"));
  EXPECT_TRUE(has(ending.err, "interrupted; the finished runs are in runs"));
}

}  // namespace
}  // namespace assay::compare
