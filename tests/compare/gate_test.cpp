// What diff must not pass, what it must not fail, and the run that settles the rest.
#include <nlohmann/json.hpp>

#include "tests/compare/program.hpp"
#include "tools/compare/command_words.hpp"
#include "tools/compare/documents.hpp"

namespace assay::compare {
namespace {

TEST(CompareGate, OtherWorkOrInputIsIncomparable) {
  const auto judged = [](Result a, Result b) {
    const CaseChange change =
        diff_runs({run_of({std::move(a)})}, {run_of({std::move(b)})}, {}).cases.at(0);
    return fmt::format("{}{} {}", name_of(change.verdict), change.regression ? "!" : "",
                       change.note);
  };
  const Result whole = timed("x", 100, {{"bytes", 1e9}});
  EXPECT_EQ(judged(whole, timed("x", 50, {{"bytes", 1e8}})),
            "incomparable! bytes per run 1e+09 → 1e+08");
  EXPECT_EQ(judged(whole, timed("x", 50)), "faster ");
  EXPECT_EQ(
      judged(timed("x", 100, {{"flops", 1073741824}}), timed("x", 100, {{"flops", 1.07374e9}})),
      "same ");

  Result total = timed("x", 50, {{"bytes", 2e9}});
  total.iterations *= 2;
  EXPECT_EQ(judged(whole, total), "faster ");
  Result burn_in = whole;
  burn_in.state(Role::stress);
  EXPECT_EQ(judged(burn_in, timed("x", 100, {{"bytes", 3e9}})), "same ");

  const auto reading = [](const char* hash) {
    Result row = timed("x", 100);
    row.texts.set("input_hash", hash);
    return row;
  };
  EXPECT_EQ(judged(reading("aa"), reading("bb")), "incomparable! input_hash aa → bb");
  EXPECT_EQ(judged(reading("aa"), reading("aa")), "same ");
}

TEST(CompareGate, ListsOtherCodeThatTakesTheSameTime) {
  const auto side = [](const char* hash) {
    Runs runs{run_of({timed("recompiled", 100), timed("untouched", 100)})};
    runs[0].cases[0].texts.set("code_hash", hash);
    runs[0].cases[1].texts.set("code_hash", "u");
    return runs;
  };
  const Runs a = side("a");
  const Runs b = side("b");
  const Document document = describe_diff(diff_runs(a, b, {}), a, b);
  EXPECT_FALSE(document.found);
  EXPECT_TRUE(has(printed(document), "recompiled  same     100 ns  100 ns  1.000  other code"));
  EXPECT_FALSE(has(printed(document), "untouched"));
}

// A hundred cases with 0.3% noise, whose times `factor` changes.
Runs suite_of(std::size_t runs, const std::function<double(std::size_t, int)>& factor,
              const Facts& context = {}) {
  Noise noise(static_cast<unsigned>(runs));
  Runs all(runs, run_of({}, context));
  for (std::size_t run = 0; run < runs; ++run) {
    for (int i = 0; i < 100; ++i)
      all[run].cases.push_back(
          timed(fmt::format("opencl/c{}", i), 100 * noise.factor(0.003) * factor(run, i)));
  }
  return all;
}

double unchanged(std::size_t /*run*/, int /*index*/) { return 1; }

// Each run has another case that is 30% slower.
double with_outliers(std::size_t run, int index) {
  return index == 10 + static_cast<int>(run) ? 1.3 : 1;
}

TEST(CompareGate, OutliersExcuseOneRunOfOneCaseAndOnlySoFar) {
  const auto is_worse = [](const Runs& a, std::size_t runs, int cases, double slowdown) {
    const Runs b = suite_of(runs, [&](auto, int i) { return i < cases ? slowdown : 1; });
    return diff_runs(a, b, {}).is_b_worse();
  };
  const Runs erratic = suite_of(5, with_outliers);
  EXPECT_TRUE(is_worse(suite_of(5, unchanged), 1, 1, 1.3));
  EXPECT_FALSE(is_worse(erratic, 1, 1, 1.3));
  EXPECT_TRUE(is_worse(erratic, 2, 1, 1.3));
  EXPECT_TRUE(is_worse(erratic, 1, 1, 2));
  EXPECT_TRUE(is_worse(erratic, 1, 100, 1.1));
}

TEST(CompareGate, OneRunASideAllowsForTheNoiseThatUnchangedCasesShow) {
  const auto is_worse = [](const Facts& a, const Facts& b,
                           const std::function<double(int)>& factor) {
    return diff_runs(suite_of(1, unchanged, a),
                     suite_of(
                         1, [&](auto, int i) { return factor(i); }, b),
                     {})
        .is_b_worse();
  };
  const auto both_ways = [](int i) { return i < 10 ? 1.4 : i < 20 ? 0.7 : 1; };
  EXPECT_FALSE(is_worse({}, {}, both_ways));
  EXPECT_TRUE(is_worse({{"opencl_driver", "1"}}, {{"opencl_driver", "2"}}, both_ways));
  EXPECT_TRUE(is_worse({}, {}, [](int i) { return i == 0 ? 1.2 : i < 40 ? 0.5 : 1; }));

  const Facts cpu{{"opencl_device_type", "cpu"}};
  const auto half_starved = [](int i) { return i < 50 ? 1.9 : 1; };
  EXPECT_TRUE(is_worse({}, {}, half_starved));
  EXPECT_FALSE(is_worse(cpu, cpu, half_starved));
  EXPECT_TRUE(is_worse(cpu, cpu, [](int) { return 4; }));
  EXPECT_TRUE(is_worse(cpu, cpu, [](int i) { return i == 0 ? 1.2 : 1; }));
}

TEST_F(CompareProgram, DiffGivesTheCommandsThatSettleWhatIsInconclusive) {
  // It stands in for a benchmark that finds the case as slow again.
  write("it's slow", R"(#!/bin/sh
printf '%s\n' "$@" >arguments
for word; do case $word in --benchmark_out=*) cp again.json "${word#*=}" ;; esac; done
)");
  fs::permissions(path("it's slow"), fs::perms::owner_all);
  fs::create_directory(path("a"));
  for (int run = 0; const OneRun& one : suite_of(5, with_outliers))
    save(fmt::format("a/{}.json", run++), one);
  OneRun b = suite_of(1, [](auto, int i) { return i == 0 ? 1.3 : 1; }).front();
  b.context["assay_command_line"] =
      shell_line({"./it's slow", "--benchmark_out", "b.json", "--benchmark_filter=c"}) +
      " ;touch $(id)";
  save("b.json", b);
  save("again.json", run_of({b.cases.front()}, {{"follow_up", "1"}}));

  const Finished first = compare("diff a b.json --format=json");
  EXPECT_EQ(first.status, 0);
  const auto answer = nlohmann::json::parse(first.out);
  EXPECT_EQ(answer["cases"][0]["verdict"], "inconclusive");
  Finished last;
  for (const auto& command : answer["next_commands"]) last = shell(command);
  EXPECT_EQ(read("arguments"),
            ";touch\n$(id)\n--benchmark_filter=^(opencl/c0|opencl/c10|opencl/c11|opencl/c12|opencl/"
            "c13|opencl/c14)$\n--benchmark_context=follow_up=1\n"
            "--benchmark_out=b-runs/b-again.json\n");
  EXPECT_EQ(last.status, 1);
  EXPECT_TRUE(has(last.out, "B is worse than A: 1 slower, 5 inconclusive, 94 same."));
  for (const char* format : {"table", "markdown"})
    EXPECT_TRUE(has(compare("diff a b.json --format=" + std::string(format)).out,
                    "\n    mkdir -- b-runs-2 &&"));
}

TEST_F(CompareProgram, DiffExitsThreeWhenNothingCouldBeJudged) {
  save("idle.json", run_of({skipped("x")}));
  save("broken.json", run_of({failed("x")}));
  EXPECT_EQ(compare("diff idle.json idle.json").status, 3);
  EXPECT_EQ(compare("diff broken.json broken.json").status, 3);
  EXPECT_EQ(compare("diff broken.json broken.json --strict").status, 1);
  EXPECT_EQ(
      compare("ab --a=NOISY=9 --a=TIME=0 --b=NOISY=9 --b=TIME=0 --rounds=1 --filter=x -- ./fake")
          .status,
      3);
}

TEST_F(CompareProgram, DiffWritesOneJunitTestForEachCase) {
  save("a.json",
       run_of({timed("<ok>", 100), timed("slow", 100), timed("wrong", 100), skipped("idle")}));
  save("b.json",
       run_of({timed("<ok>", 100), timed("slow", 200), failed("wrong", "1 & 2"), skipped("idle")}));
  const Finished ending = compare("diff a.json b.json --format=junit");
  EXPECT_EQ(ending.status, 1);
  EXPECT_TRUE(has(ending.out, R"(<failure message="slower: 100 ns → 200 ns, +100.0%">)"));
  EXPECT_TRUE(has(ending.out, R"(<failure message="failed; 1 &amp; 2">)"));
  EXPECT_TRUE(has(ending.out, R"(name="&lt;ok&gt;" time="0.000000"><system-out>same)"));
  EXPECT_TRUE(has(ending.out, R"(name="idle" time="0.000000"><skipped)"));
  EXPECT_TRUE(
      has(compare("diff fast.json fast.json --format=junit").out, R"(tests="2" failures="0")"));
  EXPECT_TRUE(has(compare("ab --b=FAULT=crash --format=junit -- ./fake").out, R"(errors="1")"));
}

}  // namespace
}  // namespace assay::compare
