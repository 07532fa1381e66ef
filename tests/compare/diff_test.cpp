#include <algorithm>

#include "tests/compare/synthetic.hpp"
#include "tools/compare/documents.hpp"

namespace assay::compare {
namespace {

Runs runs_with(const std::vector<double>& times, const Facts& context = {}) {
  Runs runs;
  for (const double time : times) runs.push_back(run_of({timed("x", time)}, context));
  return runs;
}

Verdict verdict_of(const std::vector<double>& a, const std::vector<double>& b,
                   const DiffOptions& options = {}) {
  return diff_runs(runs_with(a), runs_with(b), options).cases.at(0).verdict;
}

TEST(CompareDiff, GivesStudentsInterval) {
  // The logarithms have variance 1 on both sides, and t(0.975, 4) is 2.776445.
  const Diff diff =
      diff_runs(runs_with({1, M_E, M_E * M_E}), runs_with({2, 2 * M_E, 2 * M_E * M_E}), {});
  const Interval interval = diff.cases.at(0).interval.value_or(Interval{});
  EXPECT_NEAR(std::log(interval.high / 2), 2.776445 * std::sqrt(2.0 / 3), 1e-6);
  EXPECT_NEAR(interval.low * interval.high, 4, 1e-12);
}

TEST(CompareDiff, NeedsBothAnEffectAndEvidence) {
  EXPECT_EQ(verdict_of({100, 100.1, 99.9}, {105, 105.1, 104.9}), Verdict::slower);
  EXPECT_EQ(verdict_of({100, 100.1, 99.9}, {95, 95.1, 94.9}), Verdict::faster);
  EXPECT_EQ(verdict_of({100, 100.1, 99.9}, {101, 101.1, 100.9}), Verdict::same);
  EXPECT_EQ(verdict_of({100, 100.1, 99.9}, {101, 101.1, 100.9}, {.threshold = 0.005}),
            Verdict::slower);
  EXPECT_EQ(verdict_of({80, 100, 120}, {90, 110, 130}), Verdict::inconclusive);
  EXPECT_EQ(verdict_of({80, 100, 120}, {80, 100, 120}), Verdict::inconclusive);
}

TEST(CompareDiff, FewRunsShowLargeChangesOnly) {
  EXPECT_EQ(verdict_of({100}, {108}), Verdict::same);
  EXPECT_EQ(verdict_of({100}, {112}), Verdict::slower);
  EXPECT_EQ(verdict_of({100}, {108}, {.threshold = 0.05}), Verdict::slower);
  EXPECT_EQ(verdict_of({80, 120}, {160, 240}), Verdict::slower);
  const Runs one = runs_with({100});
  EXPECT_TRUE(has(printed(describe_diff(diff_runs(one, one, {}), one, one)), "Weak evidence"));
}

std::string conclusion_of(const Runs& a, const Runs& b, const DiffOptions& options = {}) {
  return describe_diff(diff_runs(a, b, options), a, b).conclusion;
}

TEST(CompareDiff, AnOddRunNeitherHidesASlowdownNorMakesOne) {
  const std::vector<double> steady{100, 100.1, 100.2, 100.3, 100.4};
  EXPECT_EQ(verdict_of(steady, {105, 105.1, 105.2, 105.3, 300}), Verdict::slower);
  EXPECT_EQ(verdict_of(steady, {100, 1000, 1001, 1002, 1003}), Verdict::slower);
  EXPECT_EQ(verdict_of({50, 100, 100, 100, 100}, {155, 155, 155, 155, 155}), Verdict::slower);
  EXPECT_EQ(verdict_of(steady, {100.3, 100.3, 100.4, 100.5, 300}), Verdict::inconclusive);
  EXPECT_EQ(verdict_of(steady, {80, 100, 125}), Verdict::inconclusive);
}

TEST(CompareDiff, HoldsOneRunAgainstTheSpreadOfMany) {
  EXPECT_EQ(verdict_of({100, 100.1, 100.2, 100.3, 100.4}, {105}), Verdict::slower);
  EXPECT_EQ(verdict_of({80, 90, 100, 110, 120}, {135}), Verdict::inconclusive);
  const Runs one_bad_night = runs_with({100, 100.1, 100.2, 200, 100.3, 100, 100.1, 100.2});
  const CaseChange change = diff_runs(one_bad_night, runs_with({105}), {}).cases.at(0);
  EXPECT_EQ(change.verdict, Verdict::slower);
  EXPECT_EQ(change.note, "1 outlying run of A set aside");
}

TEST(CompareDiff, OneRunASideGoesByWhatTheRowSaysOfItself) {
  const auto verdict = [](Result row, double slowdown) {
    const Runs a{run_of({row})};
    row.time_ns *= slowdown;
    return diff_runs(a, {run_of({row})}, {}).cases.at(0).verdict;
  };
  Result link = timed("cuda/own/v", 100);
  link.state(Role::link);
  Result host_clock = timed("x", 100);
  host_clock.texts.set("clock", "host");
  Result unsteady = timed("x", 100);
  unsteady.repetition_error = 0.08;
  const Result released = timed("cuda/bus/download_pinned/bytes:4", 100);
  for (const Result& row : {link, host_clock, unsteady, released}) {
    EXPECT_EQ(verdict(row, 1.3), Verdict::inconclusive) << row.name;
    EXPECT_EQ(verdict(row, 1.9), Verdict::slower) << row.name;
  }
  EXPECT_EQ(verdict(timed("cuda/compile/cold", 100), 1.9), Verdict::inconclusive);
  EXPECT_EQ(verdict(timed("cuda/compile/cold", 100), 2.1), Verdict::slower);
  Result renamed = released;
  renamed.state(Role::algorithm);
  EXPECT_EQ(verdict(renamed, 1.3), Verdict::slower);
}

TEST(CompareDiff, CountsTheRunsOfEachCaseNotTheFiles) {
  const auto programs = [](double copy, double others) {
    return Runs{run_of({timed("copy", copy)}), run_of({timed("hash", others)}),
                run_of({timed("sort", others)})};
  };
  const Runs a = programs(100, 100);
  const Runs b = programs(112, 104);
  EXPECT_EQ(conclusion_of(a, b), "B is worse than A: 1 slower, 2 same.");
  const std::string text = printed(describe_diff(diff_runs(a, b, {}), a, b));
  EXPECT_TRUE(has(text, "Weak evidence"));
  EXPECT_TRUE(has(text, "Threshold: 10%"));
  const Runs together{run_of({timed("copy", 100), timed("hash", 100), timed("sort", 100)})};
  EXPECT_EQ(conclusion_of(together, a), "No regression found: 3 same.");
}

// Five runs with a steady case "y". "x" is timed (t), failed (f), skipped (s) or absent (-).
Runs with_outcomes(std::string_view outcomes, double time = 100) {
  Runs runs;
  for (const char outcome : outcomes) {
    auto& cases = runs.emplace_back(run_of({timed("y", 100)})).cases;
    if (outcome == '-') continue;
    cases.push_back(outcome == 't'   ? timed("x", time)
                    : outcome == 'f' ? failed("x")
                                     : skipped("x"));
  }
  return runs;
}

TEST(CompareDiff, GapsCountWhenTheyGrow) {
  const auto worst = [](const Runs& a, const Runs& b, const DiffOptions& options = {}) {
    const CaseChange change = diff_runs(a, b, options).cases.at(0);
    return fmt::format("{}{} {}", name_of(change.verdict), change.regression ? "!" : "",
                       change.note);
  };
  const Runs whole = with_outcomes("ttttt");
  const Runs flaky = with_outcomes("ftttt");
  EXPECT_EQ(worst(whole, with_outcomes("t----")), "missing! not in 4 of B's 5 runs");
  EXPECT_EQ(worst(with_outcomes("stttt"), with_outcomes("sssst")),
            "missing! newly skipped: in 4 of 5 runs: no f64");
  EXPECT_EQ(worst(flaky, with_outcomes("fffft")),
            "failed! more often than A's 1 of 5: in 4 of 5 runs: wrong answer");
  EXPECT_TRUE(worst(flaky, flaky).starts_with("failed "));
  EXPECT_TRUE(worst(flaky, with_outcomes("ftttt", 1000)).starts_with("slower! "));
  EXPECT_TRUE(worst(flaky, with_outcomes("f---t")).starts_with("missing! "));
  EXPECT_EQ(worst(whole, with_outcomes("t----", 200), {.allow_missing = true}),
            "slower! not in 4 of B's 5 runs");
  EXPECT_EQ(conclusion_of(with_outcomes("tt---"), with_outcomes("---tt")),
            "No regression found: 2 same.");
}

TEST(CompareDiff, WhatWasNotComparedIsNotCalledFine) {
  const Runs both = with_outcomes("t");
  Runs one = with_outcomes("-");
  EXPECT_EQ(conclusion_of(both, one, {.allow_missing = true}),
            "No regression found in what could be judged: 1 same.");
  one[0].cases[0].time_ns = 200;
  EXPECT_EQ(conclusion_of(both, one, {.allow_missing = true}), "B is worse than A: 1 slower.");
  one[0].set_why_incomplete("killed");
  EXPECT_TRUE(diff_runs(one, both, {}).is_b_worse());
  EXPECT_EQ(conclusion_of(one, both), "Not all of B could be compared: 1 missing, 1 faster.");
  const Runs noisy = runs_with({80, 100, 120});
  EXPECT_EQ(conclusion_of(noisy, noisy), "No case could be judged: 1 inconclusive.");
}

Runs runs_recording(double time, const std::string& hash,
                    const std::map<std::string, double>& facts) {
  Runs runs = runs_with({time, time});
  for (OneRun& run : runs) {
    if (!hash.empty()) run.cases[0].texts.set("code_hash", hash);
    for (const auto& [field, value] : facts) run.cases[0].numbers.set(field, value);
  }
  return runs;
}

TEST(CompareDiff, SaysWhatTheEvidenceShowsBesideAChangedCase) {
  const Runs a = runs_recording(
      100, "h", {{"registers", 128}, {"spill_bytes", 0}, {"local_bytes", 0}, {"clock_mhz", 1980}});
  const auto note = [&](const Runs& b) { return diff_runs(a, b, {}).cases.at(0).note; };
  const Runs spilled = runs_recording(200, "i", {{"registers", 168}, {"spill_bytes", 96}});
  EXPECT_EQ(note(spilled), "registers 128 → 168, 96 bytes spilled");
  EXPECT_EQ(note(runs_recording(200, "h", {{"registers", 128}, {"clock_mhz", 1410}})),
            "same code; clock 1980 → 1410 MHz");
  EXPECT_EQ(note(runs_recording(50, "i", {{"local_bytes", 4096}})), "local memory 0 → 4096 bytes");
  EXPECT_EQ(note(runs_recording(200, "i", {{"clock_mhz", 1975}})), "other code");
  EXPECT_EQ(note(runs_recording(200, "", {})), "");
  EXPECT_EQ(note(runs_recording(100, "i", {{"registers", 168}})), "registers 128 → 168");
  EXPECT_EQ(note(runs_recording(100, "h", {{"clock_mhz", 1410}})), "");
  Runs wavering = runs_recording(200, "h", {{"clock_mhz", 1410}});
  wavering[0].cases[0].texts.set("code_hash", "i");
  wavering[0].cases[0].numbers.set("clock_mhz", 1980);
  EXPECT_EQ(note(wavering), "");
  for (const Format format : {Format::table, Format::markdown, Format::json, Format::csv}) {
    EXPECT_TRUE(has(printed(describe_diff(diff_runs(a, spilled, {}), a, spilled), format),
                    " 168, 96 bytes spilled"));
  }
}

TEST(CompareDiff, TellsTwoBuildsOfOneVersionApart) {
  const Runs a = runs_with({100}, {{"opencl_libraries", "/l/common.so 11; /l/driver.so aa"}});
  const Runs b = runs_with({100}, {{"opencl_libraries", "/l/common.so 11; /l/driver.so bb"}});
  const std::string text = printed(describe_diff(diff_runs(a, b, {}), a, b));
  EXPECT_TRUE(has(text, "opencl_libraries  /l/driver.so aa  /l/driver.so bb"));
  EXPECT_FALSE(has(text, "common"));
  const Runs unrecorded = runs_with({100});
  EXPECT_FALSE(
      has(printed(describe_diff(diff_runs(unrecorded, b, {}), unrecorded, b)), "driver.so"));
  const Runs shared = runs_with({100}, {{"opencl_libraries", "common.so 11; driver.so aa"}});
  EXPECT_TRUE(has(printed(describe_diff(diff_runs(shared, a, {}), shared, a)), "record the same"));
}

TEST(CompareDiff, ACheckOnlyRunGivesFailuresButNoTimes) {
  const Runs measured = with_outcomes("t");
  Runs checked = with_outcomes("t", 1e6);
  checked[0].context["assay_clock"] = "none";
  EXPECT_EQ(conclusion_of(checked, measured), "No case could be judged: 2 inconclusive.");
  EXPECT_EQ(conclusion_of(measured, checked), "No case could be judged: 2 inconclusive.");
  EXPECT_EQ(conclusion_of(measured, {measured[0], checked[0]}), "No regression found: 2 same.");
  checked[0].cases[1] = failed("x");
  EXPECT_EQ(conclusion_of(measured, checked), "B is worse than A: 1 failed, 1 inconclusive.");
}

TEST(CompareDiff, TakesAReferenceFromAnotherHost) {
  const Runs reference = runs_with({100, 100.1, 99.9}, {{"host_name", "theirs"}});
  const auto mine = [](double time) {
    return runs_with({time, time + 0.1, time - 0.1}, {{"host_name", "mine"}});
  };
  EXPECT_EQ(diff_runs(reference, mine(103), {}).cases[0].verdict, Verdict::same);
  EXPECT_EQ(diff_runs(reference, mine(108), {}).cases[0].verdict, Verdict::slower);
}

TEST(CompareDiff, BrokenCasesAreNeverSpeedUps) {
  const Runs a{run_of({timed("ok", 1), timed("fails", 1), timed("gone", 1), timed("skips", 1),
                       failed("known"), failed("fixed"), skipped("never")})};
  const Runs b{run_of({timed("ok", 1), failed("fails"), skipped("skips"), failed("known"),
                       timed("fixed", 1), skipped("never"), timed("added", 1)})};
  const auto outcome = [&](const DiffOptions& options) {
    std::string text;
    for (const CaseChange& change : diff_runs(a, b, options).cases) {
      text += fmt::format("{}:{}{} ", change.name, name_of(change.verdict),
                          change.regression ? "!" : "");
      EXPECT_EQ(change.ratio.has_value(), change.name == "ok");
    }
    return text;
  };
  EXPECT_EQ(outcome({}),
            "fails:failed! gone:missing! skips:missing! known:failed fixed:new added:new ok:same "
            "never:same ");
  EXPECT_TRUE(has(outcome({.allow_missing = true}), "skips:missing! known:failed gone:missing "));
  EXPECT_TRUE(has(outcome({.strict = true}), "known:failed!"));
}

TEST(CompareDiff, OneFailedRunOfManyCounts) {
  Runs b = runs_with({100, 100, 100});
  b[1].cases[0] = failed("x");
  const CaseChange change = diff_runs(runs_with({100, 100, 100}), b, {}).cases[0];
  EXPECT_TRUE(change.regression);
  EXPECT_EQ(change.note, "in 1 of 3 runs: wrong answer");
}

TEST(CompareDiff, ARunThatEndedEarlyIsNoPass) {
  const Runs a = runs_with({100});
  const Runs b =
      runs_with({100}, {{"assay_status", "incomplete"}, {"assay_incomplete_reason", "hung"}});
  const Document document = describe_diff(diff_runs(a, b, {.allow_missing = true}), a, b);
  EXPECT_TRUE(document.found);
  EXPECT_TRUE(has(printed(document), "hung"));
}

TEST(CompareDiff, RefusesSidesWithNothingToCompare) {
  const Runs small{run_of({timed("opencl/x/n:1", 1)}, {{"assay_size", "small"}})};
  const Runs large{run_of({timed("opencl/x/n:2", 1)}, {{"assay_size", "large"}})};
  const Runs cuda{run_of({timed("cuda/x/n:1", 1)})};
  const Runs idle{run_of({skipped("x")})};
  EXPECT_TRUE(has(error_of([&] { diff_runs(small, large, {}); }),
                  "A ran --size=small and B ran --size=large"));
  EXPECT_TRUE(has(error_of([&] { diff_runs(small, cuda, {}); }), "assay-compare backends"));
  EXPECT_TRUE(describe_diff(diff_runs(idle, idle, {}), idle, idle).is_undecided);
}

TEST(CompareDiff, OpensWithWhatChangedThenTheWorstCase) {
  const Runs a{run_of({timed("mild", 100), timed("severe", 100), timed("steady", 100)},
                      {{"cuda_driver", "550"}, {"date", "Monday"}})};
  const Runs b{run_of({timed("mild", 120), timed("severe", 200), timed("steady", 100)},
                      {{"cuda_driver", "580"}, {"date", "Friday"}})};
  const std::string text = printed(describe_diff(diff_runs(a, b, {}), a, b));
  EXPECT_TRUE(has(text, "cuda_driver  550  580"));
  EXPECT_TRUE(has(text, "severe  slower   100 ns  200 ns  2.000"));
  EXPECT_LT(text.find("cuda_driver"), text.find("severe"));
  EXPECT_LT(text.find("severe"), text.find("mild"));
  EXPECT_FALSE(has(text, "steady"));
  EXPECT_FALSE(has(text, "Monday"));
  EXPECT_TRUE(text.ends_with("B is worse than A: 2 slower, 1 same.\n"));
}

TEST(CompareDiff, MarkdownFitsAPullRequestComment) {
  Runs a(1);
  Runs b(1);
  for (int i = 0; i < 5000; ++i) {
    a[0].cases.push_back(timed(fmt::format("case|{}", i), 100));
    b[0].cases.push_back(timed(fmt::format("case|{}", i), 200 + i));
  }
  const std::string text = printed(describe_diff(diff_runs(a, b, {}), a, b), Format::markdown);
  EXPECT_LT(text.size(), 65'536U);
  EXPECT_TRUE(has(text, "| case\\|4999 | slower |"));
  EXPECT_TRUE(has(text, "more rows left out"));
}

}  // namespace
}  // namespace assay::compare
