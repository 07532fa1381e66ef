// The page that `report` writes.
#include "tests/compare/program.hpp"

namespace assay::compare {
namespace {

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
  EXPECT_TRUE(has(page_with(3e6), "unhealthy: n"));
  EXPECT_FALSE(has(page_with(1e6), "unhealthy: n"));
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

class ReportInABrowser : public CompareProgram {
 protected:
  void SetUp() override {
    CompareProgram::SetUp();
    const Finished found =
        shell("command -v chromium || command -v chromium-browser || command -v google-chrome");
    browser_ = found.out.substr(0, found.out.find('\n'));
    if (found.status != 0 || shell(browser_ + " --version").status != 0)
      GTEST_SKIP() << "no Chromium";
  }

  // The page once this script has run in it.
  Finished probed(const std::string& script) const {
    write("page.html", read("page.html") + "<script>" + script + "</script>");
    return shell(browser_ +
                 " --headless --no-sandbox --disable-gpu --no-first-run --user-data-dir=profile"
                 " --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' "
                 "--dump-dom page.html");
  }

 private:
  std::string browser_;
};

TEST_F(ReportInABrowser, RooflineLabelsAreWholeAndCoverNoPoint) {
  ASSERT_EQ(compare("report '" REFERENCE_RESULTS "' -o page.html").status, 0);
  const Finished ending = probed(R"js({
    const boxes = (plot, kind) => [...plot.querySelectorAll(kind)].map((one) => one.getBoundingClientRect());
    let covered = 0;
    for (const plot of document.querySelectorAll("#rooflines .plot")) {
      for (const label of boxes(plot, ".label")) covered += boxes(plot, ".mark").filter((mark) => overlap(label, mark)).length;
    }
    const wanted = page.sections.find((one) => one.title === "Rooflines").charts
      .flatMap((chart) => chart.series).flatMap((one) => one.points).filter((one) => one.label).map((one) => one.label);
    const shown = [...document.querySelectorAll("#rooflines .label")].map((one) => one.textContent);
    const whole = wanted.length > 20 && wanted.every((text) => shown.includes(text) ||
      shown.some((other) => other.includes("…/") && other.split("…/").every((part) => text.includes(part))));
    document.body.textContent = `${covered} covered, ${wanted.length - shown.length} lost, whole: ${whole}, ${shortenTo("gemm/tiled/f32/b:transposed 25%", 24)}`;
  })js");
  EXPECT_TRUE(has(ending.out, "<body>0 covered, 0 lost, whole: true, gemm/tiled/… 25%"))
      << ending.err;
}

TEST_F(ReportInABrowser, Works) {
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
  const Finished ending = probed(test::read_file(REPORT_PROBE));
  EXPECT_TRUE(has(ending.out,
                  "<body>sections: A against B, Health, History, Devices, Failures and warnings, "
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
