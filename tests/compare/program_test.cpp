// The program as a user runs it.
#include <filesystem>
#include <fstream>

#include "analysis/result_files.hpp"
#include "analysis/support/escape.hpp"
#include "tests/compare/synthetic.hpp"
#include "tests/support/process.hpp"
#include "tools/compare/export.hpp"

namespace assay::compare {
namespace {

namespace fs = std::filesystem;

using test::Finished;

class CompareProgram : public testing::Test {
 protected:
  void SetUp() override {
    write("fast.json",
          R"({"benchmarks": [{"name": "x", "real_time": 100}, {"name": "y", "real_time": 100}]})");
    write("slow.json",
          R"({"benchmarks": [{"name": "x", "real_time": 200}, {"name": "y", "real_time": 100}]})");
    fs::copy_file(FAKE_BENCHMARK, path("fake"));
  }

  std::string path(const std::string& name) const { return folder_ / ("with a space/" + name); }
  void write(const std::string& name, const std::string& text) const {
    test::write_file(path(name), text);
  }
  std::string read(const std::string& name) const { return test::read_file(path(name)); }
  Finished shell(const std::string& command) const {
    return test::Process({"sh", "-c", fmt::format("cd {} && ({})", shell_word(path("")), command)})
        .wait();
  }
  Finished compare(const std::string& arguments) const {
    return shell("'" ASSAY_COMPARE "' " + arguments);
  }

  void save(const std::string& name, const OneRun& run) const {
    std::ofstream file(path(name));
    export_assay({run}, file);
  }

 private:
  test::ScratchFolder folder_;
};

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
  EXPECT_TRUE(has(ending.out, ",commit c6 → c7\n"));
  EXPECT_EQ(compare("history nights --filter=y").status, 0);
  EXPECT_EQ(compare("history nights --threshold=30%").status, 0);
  const Finished few = compare("history nights/9[0-4].json");
  EXPECT_EQ(few.status, 2);
  EXPECT_TRUE(has(few.err, "nothing was judged"));
}

TEST_F(CompareProgram, AFileNamedTwiceIsOneRun) {
  EXPECT_TRUE(has(compare("export --to=github fast.json ./fast.json").out, "median of 1 run"));
}

TEST_F(CompareProgram, AbAlternatesKeepsEveryRunAndUsesNoShell) {
  const Finished ending =
      compare("ab --a= --b=TIME=130 --rounds=3 --out=runs -- ./fake '$(id); *'");
  EXPECT_EQ(ending.status, 1);
  EXPECT_EQ(read("calls"),
            "100 $(id); *\n130 $(id); *\n130 $(id); *\n100 $(id); *\n100 $(id); *\n130 $(id); *\n");
  EXPECT_TRUE(has(ending.err, "Round 3 of 3, side B: done"));
  EXPECT_TRUE(has(ending.out, "1.300"));
  EXPECT_TRUE(has(ending.out, "B: 3 runs; with TIME=130"));
  EXPECT_TRUE(has(compare("diff runs/a runs/b").out, "1.300"));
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
    const Finished ending = compare(fmt::format("ab --b=FAULT={0} --out={0} -- ./fake", fault));
    EXPECT_EQ(ending.status, 1);
    EXPECT_TRUE(has(ending.out, report));
  }
  EXPECT_TRUE(fs::exists(path("crash/b/round-01.partial")));
}

TEST_F(CompareProgram, AbStopsItsSideWhenItIsStopped) {
  const Finished ending = compare("ab --b=FAULT=interrupt --out=runs -- ./fake");
  EXPECT_EQ(ending.status, 2);
  EXPECT_FALSE(fs::exists(path("outlived")));
  EXPECT_TRUE(has(ending.err, "interrupted; the finished runs are in runs"));
}

TEST_F(CompareProgram, AbEndsAllThatARunStarted) {
  const std::string is_gone =
      "for i in $(seq 100); do grep -qs '^State:.[RS]' /proc/$(cat started)/status || exit 0; "
      "sleep 0.05; done; exit 1";
  const Finished ending = compare("ab --a=FAULT=hang --timeout=1s --out=hung -- ./fake");
  EXPECT_EQ(ending.status, 1);
  EXPECT_TRUE(has(ending.out, "Side A was stopped at its time limit of 1 s in round 1"));
  EXPECT_EQ(shell("test -s started && " + is_gone).status, 0);
  fs::remove(path("started"));
  EXPECT_EQ(compare("ab --b=FAULT=litter --rounds=1 --out=littered -- ./fake").status, 0);
  EXPECT_NE(read("started"), "");
  EXPECT_EQ(shell(is_gone).status, 0);
}

TEST_F(CompareProgram, AbAddsRoundsOfTheSameSidesOnly) {
  ASSERT_EQ(compare("ab --b=TIME=104 --rounds=2 --out=runs -- ./fake").status, 1);
  fs::remove(path("runs/a/round-02.json"));  // as if it had been interrupted
  const Finished ending = compare("ab --b=TIME=104 --rounds=3 --out=runs --append -- ./fake");
  EXPECT_TRUE(has(ending.out, "A: 4 runs\nB: 4 runs"));
  EXPECT_TRUE(fs::exists(path("runs/b/round-05.json")));
  const Finished other = compare("ab --b=TIME=99 --out=runs --append -- ./fake");
  EXPECT_EQ(other.status, 2);
  EXPECT_TRUE(has(other.err, "B: TIME=104"));
}

TEST_F(CompareProgram, AbGoesOnWithTheInconclusiveCasesUntilSettledOrOutOfTime) {
  const std::string sides = "ab --a=NOISY=1000 --b=NOISY=1050 --rounds=4 ";
  EXPECT_TRUE(has(compare(sides + "--out=plain -- ./fake").out, "1 inconclusive, 1 same"));
  EXPECT_TRUE(has(compare(sides + "--settle=0.001us --out=short -- ./fake").out, "1 inconclusive"));
  EXPECT_TRUE(has(compare("ab --rounds=2 --settle=5m --out=few -- ./fake").out, "A: 4 runs"));
  const Finished ending = compare(sides + "--settle=5m --out=runs -- ./fake");
  EXPECT_TRUE(has(ending.out, "12 further rounds ran only the cases that were undecided"));
  EXPECT_TRUE(has(ending.out, "B is worse than A: 1 slower, 1 same."));
  EXPECT_FALSE(has(read("runs/b/round-16.json"), R"("x")"));
  EXPECT_TRUE(has(compare("diff runs/a runs/b").out, "B is worse than A: 1 slower, 1 same."));
}

TEST_F(CompareProgram, AbShowsThatASidesDriverWasNeverLoaded) {
  const std::string sides = "ab --rounds=1 --a=LIBRARY=old --b=OCL_ICD_VENDORS=new ";
  EXPECT_TRUE(has(compare(sides + "--b=LIBRARY=old --out=1 -- ./fake").out, "No second driver"));
  EXPECT_FALSE(has(compare(sides + "--b=LIBRARY=new --out=2 -- ./fake").out, "loaded"));
}

const std::string hostile = "</script><img src=x onerror=document.title='run'><!--";

// Something for every section that one run can fill.
Run full_run(const std::string& host, double slowdown) {
  Run run = run_of({failed("cuda/scan/v/f32/n:1", hostile)},
                   {{"host_name", host}, {"cuda_device", hostile}, {"opencl_device", hostile}});
  for (const std::string backend : {"cuda/", "opencl/"}) {
    const auto add = [&](const std::string& name, const std::map<std::string, double>& numbers) {
      run.cases.push_back(timed(backend + name, 1000 * slowdown, numbers));
    };
    for (const int size : {1024, 2048, 4096})
      add(fmt::format("bus/download/bytes:{}", size), {{"bytes", size}});
    add("stream/triad/f32/n:9", {{"bytes", 4e6}});
    add("stream/triad/f32/n:4", {{"bytes", 1e6}});
    add("stream/triad/f32/n:4/width:2", {{"bytes", 2e6}});
    add("flops/fma/f32/n:9", {{"flops", 6e7}});
    add("gemm/tiled/f32/n:9",
        {{"flops", 3e7}, {"bytes", 1e5}, {"watts", 500}, {"flops_per_joule", 6e10}});
    add("gemm/cublas/f32/n:9", {{"flops", 4e7}});
    add("contention/bus/n:9", {{"penalty", 0.3}});
  }
  return run;
}

TEST_F(CompareProgram, ReportLeavesOutSectionsWithoutData) {
  ASSERT_EQ(compare("report fast.json -o page.html").status, 0);
  const std::string page = read("page.html");
  EXPECT_TRUE(has(page, R"("title":"All results")"));
  for (const char* title : {"Failures", "Rooflines", "Sweeps", "Back ends", "Energy", "Across"}) {
    EXPECT_FALSE(has(page, fmt::format(R"("title":"{})", title)));
  }
}

TEST_F(CompareProgram, ReportHasNoCardForABackEndThatItsFilterLeavesOut) {
  save("run.json", full_run("n1", 1));
  ASSERT_EQ(compare("report run.json -o whole.html").status, 0);
  ASSERT_EQ(compare("report run.json --filter=^opencl/ -o part.html").status, 0);
  EXPECT_TRUE(has(read("whole.html"), "(CUDA)"));
  EXPECT_FALSE(has(read("part.html"), "(CUDA)"));
  EXPECT_TRUE(has(read("part.html"), "(OpenCL)"));
}

TEST_F(CompareProgram, ReportSaysAtItsTopThatAHealthyDeviceIsSlowerThanItsLike) {
  const auto page_with = [&](double last_time) {
    for (const std::string host : {"n1", "n2", "n3", "n4"}) {
      save(host + ".json",
           run_of({timed("cuda/gemm/tiled/f32/n:9", host == "n4" ? last_time : 1e6)},
                  {{"host_name", host}, {"cuda_device", "H100"}}));
    }
    EXPECT_EQ(compare("report n1.json n2.json n3.json n4.json -o page.html").status, 0);
    return read("page.html");
  };
  EXPECT_TRUE(has(page_with(3e6),
                  "speed not judged. But see Across the fleet, below. Findings on 1 of 4 devices"));
  EXPECT_FALSE(has(page_with(1e6), "But see"));
}

TEST_F(CompareProgram, ReportTellsAKernelsFormsApartOnTheRoofline) {
  OneRun run = full_run("n1", 1);
  run.cases.push_back(
      timed("cuda/gemm/tiled/f32/n:9/b:transposed", 2000, {{"flops", 3e7}, {"bytes", 1e5}}));
  save("run.json", run);
  ASSERT_EQ(compare("report run.json -o page.html").status, 0);
  EXPECT_TRUE(has(read("page.html"), R"("label":"gemm/tiled/f32 50.0%")"));
  EXPECT_TRUE(has(read("page.html"), R"("label":"gemm/tiled/f32/b:transposed 25.0%")"));
}

TEST_F(CompareProgram, ReportOfTwoThousandDevicesStaysSmall) {
  OneRun job = run_of({}, {{"cuda_device", "H100"}});
  for (int rank = 0; rank < 2000; ++rank)
    job.ranks.push_back({{"host", fmt::format("node{}", rank)}, {"cuda_device", "H100"}});
  for (int i = 0; i < 200; ++i) {
    Result& row =
        job.cases.emplace_back(timed(fmt::format("cuda/w{}/v/f32/n:1024/manual_time", i), 200));
    for (int rank = 0; rank < 2000; ++rank)
      row.rank_times.push_back(rank == 1234 ? 300 : rank < 600 ? 200 : 100);
  }
  save("job.json", job);
  ASSERT_EQ(compare("report job.json -o page.html").status, 0);
  EXPECT_LT(fs::file_size(path("page.html")), 10'000'000U);
  EXPECT_TRUE(has(read("page.html"), R"("label":"node1234, rank 1234")"));
}

TEST_F(CompareProgram, ReportGrowsLinearlyWithDriversAndHasNoWallOfCards) {
  const auto page_for = [&](int drivers) {
    const std::string folder = std::to_string(drivers);
    fs::create_directory(path(folder));
    for (int i = 0; i < drivers; ++i) {
      OneRun run = full_run("n1", 1);
      run.context["cuda_driver"] = run.context["opencl_driver"] = std::to_string(i);
      save(fmt::format("{}/{}.json", folder, i), run);
    }
    EXPECT_EQ(compare("report -o page.html " + folder).status, 0);
    return read("page.html");
  };
  const std::string page = page_for(20);
  EXPECT_LT(page.size(), 2 * page_for(10).size());
  EXPECT_FALSE(has(page, R"("tiles":)"));
  EXPECT_TRUE(has(page, "Every device and driver"));
}

TEST_F(CompareProgram, ReportDrawsLinksAndMarksTheOneThatFleetNames) {
  OneRun job = run_of({timed("cuda/network/bandwidth/bytes:8", 1, {{"bytes", 8}})});
  for (std::size_t rank = 0; rank < 3; ++rank) {
    job.ranks.push_back({{"host", fmt::format("n{}", rank)}, {"cuda_device", "H100"}});
    job.cases[0].links.push_back({rank, (rank + 1) % 3, rank == 2 ? 4.0 : 1.0});
  }
  save("job.json", job);
  ASSERT_EQ(compare("report job.json -o page.html").status, 0);
  EXPECT_TRUE(
      has(read("page.html"),
          R"("cells":[[2,0,0.25,"2.00 GB/s",1],[0,1,1.0,"8.00 GB/s",0],[1,2,1.0,"8.00 GB/s",0]])"));
  const Finished hosts = compare("fleet job.json --format=hosts --expect-hosts=n[0-3]");
  EXPECT_EQ(hosts.status, 1);
  EXPECT_EQ(hosts.out, "n3\n");
  EXPECT_EQ(compare("diff job.json job.json --format=hosts").status, 2);
}

TEST_F(CompareProgram, ReportWorksInABrowser) {
  const Finished found =
      shell("command -v chromium || command -v chromium-browser || command -v google-chrome");
  const std::string browser = found.out.substr(0, found.out.find('\n'));
  if (found.status != 0 || shell(browser + " --version").status != 0) GTEST_SKIP() << "no Chromium";
  fs::create_directories(path("runs/a"));
  fs::create_directories(path("runs/b"));
  save("runs/a/1.json", full_run("n1", 1));
  const auto save_night = [&](std::size_t night, OneRun run) {
    run.context.merge(nightly(night, {}).context);
    save(fmt::format("runs/b/{}-{}.json", run.context["host_name"], night), run);
  };
  for (std::size_t night = 0; night < 10; ++night)
    save_night(night, full_run("n1", night < 6 ? 0.8 : 1));
  save_night(9, full_run("n2", 2));
  ASSERT_EQ(compare("report runs -o page.html").status, 0);
  fs::copy_file(REPORT_PROBE, path("probe.js"));
  write("page.html", read("page.html") + "<script>" + read("probe.js") + "</script>");

  const Finished ending =
      shell(browser +
            " --headless --no-sandbox --disable-gpu --no-first-run --user-data-dir=profile"
            " --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' --dump-dom "
            "page.html");

  EXPECT_TRUE(has(ending.out,
                  "<body>sections: Health, History, Devices, Failures and warnings, A against B, "
                  "Across the fleet, "
                  "Rooflines, Sweeps, MP-STREAM, Back ends and libraries, Side by side, "
                  "Contention, Energy, Portability, All results\n"
                  "sections without a chart: Health, Devices, Failures and warnings, All results\n"
                  "injected elements: 0\n"
                  "broken coordinates: 0\n"
                  "name as text: true\n"
                  "plots of history: 4, then 8, then 1\n"
                  "marked change: +25.0%\n"
                  "its hover: became slower | runs/b/n1-6.json | commit c5 → c6 | run: 2026-01-07\n"
                  "sweep's ticks: 1 KiB, 2 KiB, 4 KiB, 0, 1 GB/s, 2 GB/s, 3 GB/s\n"
                  "outlier: n2\n"
                  "best setting: 2\n"
                  "hover: bus/download/bytes:1024 | 768 MB/s · 1.50 µs\n"
                  "marks after hiding a series: 3 of 6\n"
                  "rows after filtering: 2 of 21\n"
                  "first row by rate, descending: 30.0 TFLOP/s\n"))
      << ending.err;
}

}  // namespace
}  // namespace assay::compare
