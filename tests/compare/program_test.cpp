// What the commands share: exit statuses, usage and files.
#include "tests/compare/program.hpp"
#include "analysis/result_files.hpp"

namespace assay::compare {
namespace {

TEST_F(CompareProgram, ExitStatusIsTheVerdict) {
  EXPECT_EQ(compare("diff fast.json fast.json").status, 0);
  EXPECT_EQ(compare("diff slow.json fast.json").status, 0);
  EXPECT_EQ(compare("diff fast.json slow.json --filter=y").status, 0);
  EXPECT_EQ(compare("diff fast.json slow.json --threshold=150%").status, 0);
  EXPECT_EQ(compare("fleet fast.json slow.json").status, 1);
  const Finished slower = compare("diff --format=json fast.json - <slow.json");
  EXPECT_EQ(slower.status, 1);
  EXPECT_TRUE(has(slower.out, "\"name\": \"x\",\n      \"verdict\": \"slower\""));
  EXPECT_TRUE(has(slower.out, "\"ratio\": 2.0"));
  EXPECT_TRUE(has(compare("diff --format=csv fast.json slow.json").out,
                  "\nx,slower,100,200,2,,,1,1,true,,false,false\n"));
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
      {"history fast.json", "fast.json has no date"},
      {"backends fast.json", "nothing to compare"},
      {"portability fast.json", "roofline"},
      {"export --to=csv fast.json -o nowhere/x.csv", "cannot write nowhere/x.csv"},
      {"report fast.json", "--output is required"},
      {"ab --rounds=0 -- ./fake", "--rounds=0"},
      {"ab --timeout=soon -- ./fake", "--timeout=soon is not a duration"},
      {"ab --append -- ./fake", "--append requires --out"},
      {"ab --b=X=1", "needs a command"},
      {"ab --out=r1 -- ./absent", "cannot run ./absent"},
      {"ab --out=r2 --a=FAULT=refuse -- ./fake", "no usable device"},
      {"ab -- ./fake --benchmark_out=x", "leave --benchmark_out out"},
  };
  for (const auto& [arguments, cause] : causes) {
    const Finished ending = compare(arguments);
    EXPECT_EQ(ending.status, 2) << arguments;
    EXPECT_EQ(ending.out, "");
    EXPECT_TRUE(has(ending.err, cause));
  }
}

TEST_F(CompareProgram, TellsItsVersionAndShowsExamples) {
  EXPECT_EQ(compare("--version").out, "assay-compare " ASSAY_VERSION "\n");
  for (const std::string command :
       {"diff", "ab", "history", "backends", "fleet", "portability", "report", "export"}) {
    EXPECT_TRUE(has(compare(command + " --help").out, "assay-compare " + command + " "));
  }
}

TEST_F(CompareProgram, NeverLosesAFile) {
  const std::string before = read("fast.json");
  EXPECT_EQ(compare("export --to=gbench fast.json -o ./fast.json").status, 2);
  EXPECT_EQ(compare("export --to=p3 slow.json -o fast.json").status, 2);
  EXPECT_EQ(read("fast.json"), before);
}

TEST_F(CompareProgram, RunningOutOfMemoryIsStatusTwoAndLosesNothing) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer cannot start with a limit on its address space";
#endif
  std::string wide = R"({"benchmarks": [{"name": "x", "real_time": 1, "rank_times": [)";
  for (int i = 0; i < 5'000'000; ++i) wide += "1,";
  write("wide.json", wide + "1]}]}");
  const std::string before = read("slow.json");
  const std::string limited = "ulimit -v 100000; '" ASSAY_COMPARE "' export --to=csv ";
  EXPECT_EQ(shell(limited + "fast.json slow.json").status, 0);
  const Finished ending = shell(limited + "fast.json wide.json -o slow.json");
  EXPECT_EQ(ending.status, 2);
  EXPECT_TRUE(has(ending.err, "out of memory"));
  EXPECT_EQ(read("slow.json"), before);
}

TEST_F(CompareProgram, HistoryGoesByDateAndExitsOneWhileACaseIsSlower) {
  fs::create_directory(path("nights"));
  for (std::size_t night = 0; night < 12; ++night) {
    save(fmt::format("nights/{}.json", 99 - night),
         nightly(night, {timed("x", night < 7 ? 100 : 125), timed("y", 100)}));
  }
  const Finished ending = compare("history nights --format=csv");
  EXPECT_EQ(ending.status, 1);
  EXPECT_TRUE(has(ending.out, "\n2026-01-08T02:00:00+00:00,x,nights/92.json,"));
  EXPECT_TRUE(has(ending.out, ",commit c6 → c7,\n"));
  EXPECT_EQ(compare("history nights --filter=y").status, 0);
  EXPECT_EQ(compare("history nights --threshold=30%").status, 0);
  const Finished few = compare("history nights/9[0-4].json");
  EXPECT_EQ(few.status, 2);
  EXPECT_TRUE(has(few.err, "nothing was judged"));
}

TEST_F(CompareProgram, AFileNamedTwiceIsOneRun) {
  EXPECT_TRUE(has(compare("export --to=github fast.json ./fast.json").out, "median of 1 run"));
}

}  // namespace
}  // namespace assay::compare
