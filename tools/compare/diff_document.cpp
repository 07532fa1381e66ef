// Puts a Diff into words and tables.
#include "tools/compare/documents.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/statistics.hpp"
#include "analysis/support/wording.hpp"
#include "base/text.hpp"
#include "tools/compare/next_runs.hpp"
#include "tools/compare/side_settings.hpp"

namespace assay::compare {
namespace {

Cell typical_time(const std::vector<double>& times) {
  return times.empty() ? Cell{} : Cell::number(geometric_mean(times), format_time);
}

std::string format_ratio(double ratio) {
  return ratio >= 0.01 && ratio < 100 ? fmt::format("{:.3f}", ratio) : format_number(ratio);
}

bool is_excused(const CaseChange& change) {
  return change.verdict == Verdict::missing && !change.regression && !change.accepted;
}

Table cases_table(const Diff& diff) {
  Table table{"cases",
              "Cases, worst first",
              {{"name", "Case"},
               {"verdict", "Verdict"},
               {"a_time_ns", "A"},
               {"b_time_ns", "B"},
               {"ratio", "B/A"},
               {"", "95% interval"},
               {"ratio_low", ""},
               {"ratio_high", ""},
               {"a_runs", ""},
               {"b_runs", ""},
               {"regression", ""},
               {"note", "Note"},
               {"accepted", ""},
               {"code_changed", ""}}};
  for (const CaseChange& change : diff.cases) {
    const auto [lowest, highest] = change.interval.value_or(Interval{NAN, NAN});
    const Cell low = Cell::number(lowest, format_ratio);
    const Cell high = Cell::number(highest, format_ratio);
    const bool quiet = change.verdict == Verdict::same || change.verdict == Verdict::added;
    table.add({change.name, name_of(change.verdict), typical_time(change.a_times),
               typical_time(change.b_times), Cell::number(change.ratio, format_ratio),
               join_nonempty({low.text, high.text}, " to "), low, high,
               Cell::count(change.a_times.size()), Cell::count(change.b_times.size()),
               Cell::flag(change.regression), change.note, Cell::flag(change.accepted),
               Cell::flag(change.code_changed)},
              (!quiet || change.code_changed || change.accepted) && !is_excused(change));
  }
  return table;
}

JunitTest test_of(const CaseChange& change) {
  using End = JunitTest::End;
  const bool has_passed = change.accepted || change.verdict == Verdict::added ||
                          (change.ratio && change.verdict >= Verdict::faster);
  std::string verdict(name_of(change.verdict));
  if (change.ratio) {
    verdict += fmt::format(": {} → {}, {}", typical_time(change.a_times).text,
                           typical_time(change.b_times).text, format_change(*change.ratio));
  }
  return {change.name,
          change.regression ? End::failure
          : has_passed      ? End::passed
                            : End::skipped,
          join_nonempty({verdict, change.note}, "; "),
          change.b_times.empty() ? 0 : geometric_mean(change.b_times) / 1e9};
}

// What fails the comparison without being any one case's fault is a test too.
JunitSuite tests_of(const Diff& diff, const std::string& conclusion) {
  JunitSuite suite{"diff"};
  std::ranges::transform(diff.cases, std::back_inserter(suite.tests), test_of);
  if (diff.is_suite_slower())
    suite.tests.push_back({"the suite as a whole", JunitTest::End::failure, conclusion});
  if (!diff.breakdowns.empty())
    suite.tests.push_back({"every run ends", JunitTest::End::error, join(diff.breakdowns, "\n")});
  return suite;
}

bool is_weak(const Diff& diff) { return std::min(diff.a_runs, diff.b_runs) == 1; }

void note_strength(const Diff& diff, Document& document) {
  if (diff.b_runs == 1 && diff.a_runs > 2) {
    document.notes.emplace_back(
        "B has one run, which is held against the spread of A's. Run it again before acting.");
  } else if (is_weak(diff)) {
    document.notes.emplace_back(
        "Weak evidence: one run cannot show how much a side varies between processes. "
        "Give several runs a side, or use assay-compare ab.");
  } else if (std::min(diff.a_runs, diff.b_runs) == 2) {
    document.notes.emplace_back("Weak evidence: two runs a side show large changes only.");
  }
  if (diff.other_machine) {
    document.notes.emplace_back(
        "The sides ran on different hosts or cards, which differ a little even when healthy.");
  }
}

void note_suites(const Diff& diff, Document& document) {
  for (const SuiteChange& suite : diff.suites) {
    if (suite.verdict != Verdict::slower && suite.verdict != Verdict::faster) continue;
    const char* const which = suite.host_bound         ? " that depend on the host"
                              : diff.suites.size() > 1 ? " that stay on the device"
                                                       : "";
    document.notes.push_back(fmt::format("Taken together, the {} cases{} are {}: {}.", suite.cases,
                                         which, name_of(suite.verdict),
                                         format_change(suite.ratio)));
  }
  const auto worst = std::ranges::min_element(diff.suites, {}, [](const SuiteChange& suite) {
    return std::pair(suite.verdict == Verdict::faster, suite.verdict);
  });
  document.summary.emplace_back(
      "suite_verdict", worst == diff.suites.end() ? Cell{} : Cell(name_of(worst->verdict)));
}

struct Tally {
  std::map<Verdict, std::size_t> counts;
  std::size_t skipped = 0;
  std::size_t excused = 0;  // of the missing ones
  std::size_t accepted = 0;
  std::size_t other_code = 0;  // of the ones that take the same time
  std::size_t judged = 0;
  std::vector<double> ratios;

  explicit Tally(const Diff& diff) {
    for (int i = 0; i <= static_cast<int>(Verdict::same); ++i) counts[static_cast<Verdict>(i)] = 0;
    for (const CaseChange& change : diff.cases) {
      const bool is_same = change.verdict == Verdict::same;
      ++(change.accepted ? accepted : is_same && !change.ratio ? skipped : counts[change.verdict]);
      if (is_same && change.code_changed) ++other_code;
      if (is_excused(change)) ++excused;
      if (change.ratio) ratios.push_back(*change.ratio);
    }
    judged = counts[Verdict::slower] + counts[Verdict::faster] + counts[Verdict::same] + accepted;
  }

  std::string text() const {
    std::string text;
    for (const auto& [verdict, all] : counts) {
      const std::size_t count = verdict == Verdict::missing ? all - excused : all;
      if (count > 0) append(text, ", ", fmt::format("{} {}", count, name_of(verdict)));
    }
    if (accepted > 0) append(text, ", ", fmt::format("{} accepted", accepted));
    if (skipped > 0) append(text, ", ", fmt::format("{} skipped", skipped));
    return text.empty() ? "no case finished" : text;
  }
};

const char* headline_of(const Diff& diff, const Tally& tally) {
  if (!diff.breakdowns.empty()) return "A run broke down";
  const auto counts_against_b = [](const CaseChange& change) {
    return change.regression && change.verdict != Verdict::incomparable &&
           !(change.verdict == Verdict::missing && !change.b_times.empty() &&
             change.a_times.empty());
  };
  if (std::ranges::any_of(diff.cases, counts_against_b)) return "B is worse than A";
  if (diff.is_suite_slower()) return "B is slower than A as a whole";
  if (diff.is_b_worse()) return "Not all of B could be compared";
  if (!diff.is_judged()) return "No case could be judged";
  return tally.judged + tally.skipped == diff.cases.size()
             ? "No regression found"
             : "No regression found in what could be judged";
}

void conclude(const Diff& diff, Document& document) {
  const Tally tally(diff);
  for (const auto& [verdict, count] : tally.counts) {
    document.summary.emplace_back(name_of(verdict), Cell::count(count));
  }
  document.summary.emplace_back("skipped", Cell::count(tally.skipped));
  document.summary.emplace_back("accepted", Cell::count(tally.accepted));
  document.summary.emplace_back("threshold", Cell::number(diff.threshold, nullptr));
  document.summary.emplace_back("weak_evidence", Cell::flag(is_weak(diff)));
  if (tally.excused > 0) {
    document.notes.push_back(
        fmt::format("Not compared: {} that only one side has.", count_of(tally.excused, "case")));
  }
  if (tally.other_code > 0) {
    document.notes.push_back(fmt::format("The code of {} changed, but not the time.",
                                         count_of(tally.other_code, "case")));
  }
  if (!tally.ratios.empty()) {
    const double mean = geometric_mean(tally.ratios);
    document.summary.emplace_back("geometric_mean_ratio", Cell::number(mean, nullptr));
    document.notes.push_back(fmt::format(
        "B's time is {} in geometric mean, over the {} timed on both sides. Threshold: {:g}%.",
        format_change(mean), count_of(tally.ratios.size(), "case"), 100 * diff.threshold));
  }
  note_suites(diff, document);
  if (diff.outlier_ratio > 1) {
    document.notes.push_back(
        fmt::format("The runs show outliers, which in as few runs as these can explain up to {}.",
                    format_change(diff.outlier_ratio)));
  }
  if (!inconclusive_cases(diff).empty()) {
    document.notes.emplace_back(
        "Inconclusive cases are too noisy to judge; more runs settle them.");
  }
  std::ranges::copy(diff.unused_policy, std::back_inserter(document.notes));
  document.found = diff.is_b_worse();
  document.is_undecided = !document.found && !diff.is_judged();
  document.conclusion = fmt::format("{}: {}.", headline_of(diff, tally), tally.text());
}

}  // namespace

Document describe_diff(const Diff& diff, const Runs& a, const Runs& b) {
  const SideSettings a_settings("A", a);
  const SideSettings b_settings("B", b);
  Document document{.opening = {a_settings.description(), b_settings.description()},
                    .tables = {changes_table(a_settings, b_settings), cases_table(diff)},
                    .notes = diff.breakdowns};
  if (document.tables.front().rows.empty()) {
    document.opening.emplace_back("The sides record the same device, driver and settings.");
  }
  for (const Run& run : a) {
    if (const std::string reason = run.why_incomplete(); !reason.empty()) {
      document.notes.push_back(fmt::format("A ended early in {}: {}", run.path, reason));
    }
  }
  a_settings.note_mixed_runs(document);
  b_settings.note_mixed_runs(document);
  note_strength(diff, document);
  conclude(diff, document);
  document.tests = {tests_of(diff, document.conclusion)};
  return document;
}

Document describe_breakdown(const std::vector<std::string>& reasons) {
  return {.tables = {{.key = "cases", .columns = {{"name"}, {"verdict"}, {"ratio"}}}},
          .notes = reasons,
          .conclusion = "A run broke down before anything could be compared.",
          .tests = {tests_of({.breakdowns = reasons}, "")},
          .found = true};
}

}  // namespace assay::compare
