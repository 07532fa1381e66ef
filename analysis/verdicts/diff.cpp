#include "analysis/verdicts/diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <tuple>

#include "analysis/case_name.hpp"
#include "analysis/support/wording.hpp"
#include "analysis/verdicts/change_remarks.hpp"
#include "analysis/verdicts/time_change.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

std::set<std::string> machines_of(const Runs& runs) {
  std::set<std::string> machines;
  for (const Run& run : runs) machines.insert(fact(run.context, "host_name"));
  return machines;
}

// Two drivers may give one card different UUIDs, but not different addresses.
bool on_other_card(const Run& a, const Run& b) {
  return std::ranges::any_of(a.context, [&](const auto& entry) {
    return entry.first.ends_with("_pci_address") && b.context.contains(entry.first) &&
           fact(b.context, entry.first) != entry.second;
  });
}

struct TimedCase {
  const Sides* sides;
  Baseline baseline;
  std::optional<double> threshold;  // its own
  double shared_noise = 0;          // how far it can move all cases at once
};
using TimedCases = std::map<std::string_view, TimedCase>;

// Each back end has a device and a driver of its own.
void learn_from_unchanged_cases(TimedCases& timed, const Facts& a, const Facts& b) {
  std::map<std::string, std::vector<TimedCase*>> by_backend;
  for (auto& [name, one] : timed) {
    if (one.baseline.times.size() < runs_for_a_spread)
      by_backend[std::string(backend_of(name))].push_back(&one);
  }
  for (const auto& [backend, cases] : by_backend) {
    const bool other_driver = fact(a, backend + "_driver") != fact(b, backend + "_driver");
    std::vector<double> shifts;
    for (const TimedCase* one : cases) {
      if (has_other_code(*one->sides).value_or(other_driver)) continue;
      shifts.push_back(std::log(geometric_mean(one->sides->b.times())) -
                       mean(one->baseline.all_logs));
    }
    const double reach = reach_among_unchanged(shifts, fact(b, backend + "_device_type") == "cpu");
    for (TimedCase* one : cases) {
      one->shared_noise = reach;
      // A row that waits for the host's scheduler suffers from a busy host once more.
      const double own_reach = reach > 0 ? reach + std::log(one->baseline.allowance) : 0;
      for (double& own : one->baseline.outliers) own = std::max(own, own_reach);
    }
  }
}

TimedCases timed_cases(const CaseEvidence& evidence, PolicyUse& policy) {
  TimedCases timed;
  std::map<bool, std::vector<Baseline*>> by_kind;
  for (const auto& [name, sides] : evidence.cases) {
    const std::optional<double> threshold = policy.threshold_of(name);
    if (!sides.timed() || !other_work(sides).empty()) continue;
    const Result& row = *sides.a.measured.front();
    TimedCase& one = timed[name];
    one = {&sides, {sides.a.times(), host_allowance(row), row.repetition_error}, threshold};
    by_kind[one.baseline.allowance > 1].push_back(&one.baseline);
  }
  for (const auto& [kind, alike] : by_kind) learn_from_each_other(alike);
  return timed;
}

// The runs that all but one in `one_in` of the cases have.
std::size_t usual_runs(const TimedCases& timed, Evidence Sides::*side, std::size_t one_in) {
  std::vector<std::size_t> counts;
  for (const auto& [name, one] : timed) counts.push_back((one.sides->*side).measured.size());
  std::ranges::sort(counts);
  return counts.empty() ? 0 : counts[counts.size() / one_in];
}

// Each run gives one time, since cases that ran in one process may share its luck.
void judge_suite(const TimedCases& timed, bool host_bound, TimeRules rules, Diff& diff) {
  constexpr double allowance_of_many = 1.5;
  std::vector<double> a(usual_runs(timed, &Sides::a, 10));
  std::vector<double> b(usual_runs(timed, &Sides::b, 10));
  std::vector<double> errors;
  std::vector<double> thresholds;
  bool has_own_threshold = false;
  double shared_noise = 0;
  for (const auto& [name, one] : timed) {
    const auto& [a_side, b_side] = *one.sides;
    if ((one.baseline.allowance > 1) != host_bound || a_side.measured.size() < a.size() ||
        b_side.measured.size() < b.size()) {
      continue;
    }
    errors.push_back(one.baseline.repetition_error);
    thresholds.push_back(one.threshold.value_or(rules.threshold_for(a.size(), b.size())));
    has_own_threshold = has_own_threshold || one.threshold;
    shared_noise = std::max(shared_noise, one.shared_noise);
    for (std::size_t i = 0; i < a.size(); ++i) a[i] += std::log(a_side.measured[i]->time_ns);
    for (std::size_t i = 0; i < b.size(); ++i) b[i] += std::log(b_side.measured[i]->time_ns);
  }
  if (errors.size() < 2) return;
  for (std::vector<double>* side : {&a, &b}) {
    for (double& sum : *side) sum = std::exp(sum / static_cast<double>(errors.size()));
  }
  rules.miss_rate = false_alarm_rate / 5;
  if (has_own_threshold) rules.threshold = mean(thresholds);
  Baseline whole(a, host_bound ? allowance_of_many : 1, mean(errors));
  whole.outliers.fill(shared_noise);
  const TimeChange change = judge_times(whole, b, rules);
  diff.suites.push_back({host_bound, errors.size(), change.verdict, change.ratio});
}

bool is_more_frequent(std::size_t in_a, std::size_t in_b, const Sides& sides) {
  return in_b * std::max<std::size_t>(sides.a.due, 1) > in_a * sides.b.due;
}

// Empty if it is all of them.
std::string in_some_runs(std::size_t count, const Evidence& side) {
  return count < side.due ? fmt::format("in {} of {} runs", count, side.due) : "";
}

// What went wrong in B's runs, whatever the times of the others.
struct Gap {
  Verdict verdict;
  bool regression;
  std::string note;
};

// The worst first.
std::vector<Gap> gaps_in(const Sides& sides, const DiffOptions& options) {
  const auto& [a, b] = sides;
  std::vector<Gap> gaps;
  if (!b.failed.empty()) {
    const bool worse = is_more_frequent(a.failed.size(), b.failed.size(), sides);
    const std::string history =
        a.failed.empty() ? ""
        : worse          ? fmt::format("more often than A's {} of {}", a.failed.size(), a.due)
                         : "fails in A too";
    gaps.push_back(
        {Verdict::failed, worse || options.strict,
         join_nonempty({history, in_some_runs(b.failed.size(), b), b.failed.back()->message},
                       ": ")});
  }
  if (a.runs() == a.skipped.size()) return gaps;
  if (is_more_frequent(a.skipped.size(), b.skipped.size(), sides)) {
    gaps.push_back({Verdict::missing, true,
                    join_nonempty({"newly skipped", in_some_runs(b.skipped.size(), b),
                                   b.skipped.back()->message},
                                  ": ")});
  }
  if (b.runs() == 0 || is_more_frequent(a.absent(), b.absent(), sides)) {
    gaps.push_back(
        {Verdict::missing, !options.allow_missing,
         b.runs() == 0 ? "not in B" : fmt::format("not in {} of B's {} runs", b.absent(), b.due)});
  }
  return gaps;
}

void judge_timed(const TimedCase& one, TimeRules rules, CaseChange& change) {
  const Sides& sides = *one.sides;
  if (one.threshold) rules.threshold = one.threshold;
  const TimeChange times = judge_times(one.baseline, change.b_times, rules);
  const std::size_t set_aside = change.a_times.size() - one.baseline.times.size();
  change.a_times = one.baseline.times;
  change.verdict = times.verdict;
  change.ratio = times.ratio;
  change.interval = times.interval;
  change.code_changed = has_other_code(sides).value_or(false);
  const bool is_excused = times.verdict == Verdict::inconclusive && one.baseline.allowance > 1;
  change.note = join_nonempty(
      {times.verdict == Verdict::same && !change.code_changed ? "" : why_it_changed(sides),
       is_excused ? "varies with the host" : "",
       !sides.a.failed.empty() && sides.b.failed.empty() ? "failed in some runs of A" : "",
       set_aside == 0 ? "" : count_of(set_aside, "outlying run") + " of A set aside",
       cautions(sides)},
      "; ");
}

// Marks a case, and adds the reason to a note, if the policy accepts this verdict on it.
struct Acceptor {
  PolicyUse* policy;
  const Run* b;

  bool operator()(CaseChange& change, Verdict verdict, std::string& note) const {
    const auto* entry =
        policy->accept({change.name, name_of(verdict), fact(b->context, "host_name"),
                        fact(b->context, "date"), change.ratio.value_or(1)});
    if (!entry) return false;
    append(note, "; ", "accepted: " + entry->reason);
    return change.accepted = true;
  }
};

CaseChange judge(const std::string& name, const Sides& sides, const TimedCases& timed,
                 bool a_cut_short, const DiffOptions& options, const TimeRules& rules,
                 const Acceptor& accept) {
  const auto& [a, b] = sides;
  CaseChange change{.name = name, .a_times = a.times(), .b_times = b.times()};
  std::vector<Gap> gaps = gaps_in(sides, options);
  if (sides.timed() && !timed.contains(name))
    gaps.push_back({Verdict::incomparable, true, other_work(sides)});
  // What is accepted hides nothing else that is wrong with the case.
  for (Gap& gap : gaps) {
    if (!gap.regression || !accept(change, gap.verdict, gap.note)) continue;
    gap.regression = false;
  }
  std::ranges::stable_sort(gaps, std::greater(), &Gap::regression);
  if (timed.contains(name) && (gaps.empty() || !gaps.front().regression)) {
    judge_timed(timed.at(name), rules, change);
    change.regression = change.verdict == Verdict::slower ||
                        (change.verdict == Verdict::inconclusive && options.strict);
    // More runs could only show what is accepted already.
    const bool may_be_slower = change.verdict == Verdict::slower ||
                               (change.verdict == Verdict::inconclusive && change.ratio > 1);
    if (may_be_slower && accept(change, Verdict::slower, change.note)) change.regression = false;
    if (gaps.empty()) return change;
    // A known failure hides no slowdown, and is not hidden by good times either.
    const bool fails = gaps.front().verdict == Verdict::failed;
    if (fails && change.verdict != Verdict::slower) change.verdict = Verdict::failed;
    append(change.note, "; ", gaps.front().note);
  } else if (!gaps.empty()) {
    change.verdict = gaps.front().verdict;
    change.regression = gaps.front().regression;
    change.note = gaps.front().note;
  } else if (!b.checked.empty() || (!a.checked.empty() && !b.measured.empty())) {
    change.verdict = Verdict::inconclusive;
    change.regression = options.strict;
    change.note = "--check-only measures no time";
  } else if (b.measured.empty()) {
    change.note = "skipped: " + (b.skipped.empty() ? a : b).skipped.back()->message;
  } else if (a.runs() == 0 && a_cut_short) {
    change.verdict = Verdict::missing;
    change.regression = !options.allow_missing;
    change.note = "not in A, which ended early";
  } else {
    change.verdict = Verdict::added;
    change.note = !a.failed.empty() ? "failed in A" : a.runs() > 0 ? "skipped in A" : "not in A";
  }
  return change;
}

std::string example_case(const Runs& runs) {
  for (const Run& run : runs) {
    if (!run.cases.empty()) return run.cases.front().name;
  }
  return "no case";
}

[[noreturn]] void refuse_unrelated_sides(const Runs& a, const Runs& b) {
  const std::string a_size = fact(a.front().context, "assay_size");
  const std::string b_size = fact(b.front().context, "assay_size");
  std::string hint = "run both sides with the same filter and sizes";
  if (a_size != b_size && !a_size.empty() && !b_size.empty()) {
    hint = fmt::format("A ran --size={} and B ran --size={}; give both the same", a_size, b_size);
  } else if (backend_of(example_case(a)) != backend_of(example_case(b))) {
    hint = "to set CUDA beside OpenCL, use assay-compare backends";
  }
  throw UsageError(fmt::format("the sides have no case in common: A has {} and B has {}; {}",
                               example_case(a), example_case(b), hint));
}

auto severity(const CaseChange& change) {
  const double ratio = change.ratio.value_or(1);
  return std::tuple(!change.regression, change.verdict,
                    !change.code_changed && change.verdict == Verdict::same,
                    change.verdict == Verdict::faster ? ratio : -ratio);
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, 8> names{
      "failed", "missing", "incomparable", "slower", "inconclusive", "faster", "new", "same"};
  return names.at(static_cast<std::size_t>(verdict));
}

bool Diff::is_judged() const {
  return std::ranges::any_of(cases, [](const CaseChange& change) {
    return change.ratio && (change.accepted || (change.verdict >= Verdict::slower &&
                                                change.verdict != Verdict::inconclusive));
  });
}

bool Diff::is_suite_slower() const {
  return std::ranges::count(suites, Verdict::slower, &SuiteChange::verdict) > 0;
}

bool Diff::is_slower() const {
  return is_suite_slower() || std::ranges::any_of(cases, [](const CaseChange& change) {
           return change.verdict == Verdict::slower && change.regression;
         });
}

bool Diff::is_b_worse() const {
  return !breakdowns.empty() || is_suite_slower() ||
         std::ranges::any_of(cases, &CaseChange::regression);
}

Diff diff_runs(const Runs& a, const Runs& b, const DiffOptions& options) {
  Diff diff;
  for (const Run& run : b) {
    if (const std::string reason = run.why_incomplete(); !reason.empty()) {
      diff.breakdowns.push_back(fmt::format("B ended early in {}: {}", run.path, reason));
    }
  }
  const CaseEvidence evidence(a, b);
  const auto is_common = [](const auto& one) {
    return one.second.a.runs() > 0 && one.second.b.runs() > 0;
  };
  if (diff.breakdowns.empty() && std::ranges::none_of(evidence.cases, is_common)) {
    refuse_unrelated_sides(a, b);
  }

  PolicyUse policy(options.policy);
  TimedCases timed = timed_cases(evidence, policy);
  learn_from_unchanged_cases(timed, a.front().context, b.front().context);
  diff.a_runs = timed.empty() ? a.size() : usual_runs(timed, &Sides::a, 2);
  diff.b_runs = timed.empty() ? b.size() : usual_runs(timed, &Sides::b, 2);
  diff.other_machine = machines_of(a) != machines_of(b) || on_other_card(a.front(), b.front());
  const TimeRules rules{
      options.threshold, options.first_look, options.rules_out_small, diff.other_machine,
      false_alarm_rate / static_cast<double>(std::max<std::size_t>(timed.size(), 1))};
  diff.threshold = rules.threshold_for(diff.a_runs, diff.b_runs);
  std::vector<std::string> names;
  for (const auto& [name, sides] : evidence.cases) {
    names.push_back(name);
    CaseChange& change = diff.cases.emplace_back(
        judge(name, sides, timed, evidence.a_cut_short, options, rules, {&policy, &b.front()}));
    if (change.accepted) timed.erase(name);  // or it would count again in the suite
    change.accepted = change.accepted && !change.regression;
    if (!timed.contains(name) || change.verdict != Verdict::inconclusive) continue;
    const double reach = timed.at(name).baseline.reach_of_outliers(change.b_times.size(), 1);
    diff.outlier_ratio = std::max(diff.outlier_ratio, std::exp(reach));
  }
  diff.unused_policy = policy.unused_entries(names);
  std::ranges::stable_sort(diff.cases, {}, severity);
  for (const bool host_bound : {false, true}) judge_suite(timed, host_bound, rules, diff);
  return diff;
}

}  // namespace assay
