#include "harness/report/report.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <utility>

#include "analysis/support/wording.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "fixtures/device/host.hpp"

namespace assay {
namespace {

using Lock = std::lock_guard<std::recursive_mutex>;

}  // namespace

Report::Report(const Style& display, const Style& file, std::string path, const Judging& judging,
               bool audible)
    : console_(audible),
      judging_(&judging),
      display_(make_format(display)),
      file_format_(make_format(file)),
      path_(std::move(path)) {}

// The run goes on after a failed write: the console still has the results, and room may come free.
template <class Action>
void Report::write_file(const Action& action) {
  if (!file_) return;
  try {
    action();
  } catch (const std::exception& error) {
    if (write_error_ != error.what()) console_.tell(error.what());
    write_error_ = error.what();
  }
}

int Report::print(const std::string& text) {
  console_.show(text);
  return console_.has_failed() ? 1 : 0;
}

void Report::note(const std::string& text, const char* kind) {
  const Lock lock(mutex_);
  console_.tell(fmt::format("{}: {}", kind, text));
}

void Report::claim_output(const Run& run) {
  const Lock lock(mutex_);
  try {
    if (console_.is_audible() && !path_.empty()) file_ = std::make_unique<ResultFile>(path_);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}; give --benchmark_out another path", error.what()));
  }
  if (file_) file_->set_earlier_aside();
  context_.run = run;
  start_ = host_seconds();
  phase_ = Phase::claimed;
}

void Report::withdraw() {
  const Lock lock(mutex_);
  if (phase_ != Phase::claimed) return;
  phase_ = Phase::ended;
  if (file_ && file_->restore_earlier())
    note(path_ + " is from an earlier run, and was left as it was");
}

void Report::begin(const Context& context) {
  const Lock lock(mutex_);
  Facts earlier = std::move(context_.run.context);
  context_ = context;
  context_.run.context.merge(earlier);
  context_.run.set_why_incomplete("the run has not ended, or was killed");
  tally_ = {.not_run = context.case_names.size(),
            .is_check_only = fact(context.run.context, "assay_clock") == "none"};
  start_ = host_seconds();
  phase_ = Phase::ended;  // unless the file can be started
  const auto start_file = [&] {
    file_->rewrite(file_format_->head(context_), file_format_->tail(tally_));
  };
  // A check's verdict is worth having without its file.
  if (file_) judging_->is_check ? write_file(start_file) : start_file();
  if (display_->style.syntax != Syntax::json) console_.show(display_->head(context_));
  phase_ = Phase::running;
}

void Report::starting(const Result& row) {
  const Lock lock(mutex_);
  if (phase_ != Phase::running) return;
  running_ = row;
  const std::size_t total = context_.case_names.size();
  if (added_ == 0) first_case_at_ = host_seconds();
  const double pace =
      (host_seconds() - first_case_at_) / static_cast<double>(std::max<std::size_t>(added_, 1));
  const std::string left =
      added_ < 3 ? ""
                 : fmt::format(", about {:.0f} s left", pace * static_cast<double>(total - added_));
  console_.show_progress(fmt::format("[{}/{}{}] {}", added_ + 1, total, left, row.name));
}

std::string Report::running_case() const {
  const Lock lock(mutex_);
  return running_.name;
}

void Report::progress(const CaseReport& so_far, const std::string& line, double interval) {
  const Lock lock(mutex_);
  if (phase_ != Phase::running) return;
  unfinished_[so_far.common.name] = so_far;
  save_now_and_then();
  status(line, interval);
}

void Report::status(const std::string& line, double interval) {
  const Lock lock(mutex_);
  console_.status(line, interval);
}

void Report::keep(const CaseReport& so_far, const Result& row) {
  const Lock lock(mutex_);
  if (phase_ != Phase::running) return;
  CaseReport& kept = unfinished_[so_far.common.name];
  std::vector<Result> rows = std::move(kept.rows);
  rows.push_back(row);
  rows.back().repetition = std::ssize(rows) - 1;
  kept = so_far;
  kept.rows = std::move(rows);
  save_now_and_then();
}

// What unfinished cases have found stands in the file's tail, where even SIGKILL leaves it.
void Report::save(const std::string& text) {
  const double start = host_seconds();
  std::string tail;
  const auto provisional = file_format_->copy();
  for (const auto& [name, report] : unfinished_) tail += provisional->body(report);
  write_file([&] { file_->append(text, tail + provisional->tail(tally_)); });
  next_save_ = host_seconds() + std::max(0.2, 50 * (host_seconds() - start));
}

void Report::save_now_and_then() {
  if (file_ && host_seconds() >= next_save_) save("");
}

void Report::count_fault(const std::string& text) {
  if (tally_.faults++ == 0) tally_.first_fault = trimmed(text.substr(0, text.find('\n')));
  if (tally_.first_fault.ends_with(':')) tally_.first_fault.pop_back();
}

void Report::fault(const std::string& text, bool costs_cases) {
  const Lock lock(mutex_);
  console_.tell(text);
  count_fault(text);
  if (costs_cases && lost_cases_.empty()) lost_cases_ = text.substr(0, text.find('\n'));
}

void Report::add(const CaseReport& report) {
  const Lock lock(mutex_);
  if (phase_ != Phase::running) return;
  if (running_.name == report.common.name) running_ = {};
  unfinished_.erase(report.common.name);
  ++added_;
  const Outcome outcome = report.common.outcome;
  if (!report.was_not_run) {
    --tally_.not_run;
    ++(outcome == Outcome::measured  ? tally_.measured
       : outcome == Outcome::skipped ? tally_.skipped
                                     : tally_.failed);
  }
  if (!report.fault.empty()) count_fault(report.fault);
  if (!console_.is_audible()) return;  // only the lead has a measured case's rows
  keep_for_summary(report);
  if (file_) save(file_format_->body(report));
  if (display_->style.syntax == Syntax::json) {
    held_display_ += display_->body(report);
  } else {
    console_.show(display_->body(report));
  }
  if (display_->style.syntax != Syntax::console && outcome == Outcome::failed) {
    std::vector<std::string> lines = report.details;
    lines.insert(lines.begin(), report.common.name + ": " + report.common.message);
    console_.tell(join(lines, "\n    "));
  }
}

void Report::update(const Run& devices) {
  const Lock lock(mutex_);
  for (const auto& [key, value] : devices.context) context_.run.context[key] = value;
  if (!devices.ranks.empty()) context_.run.ranks = devices.ranks;
}

void Report::keep_for_summary(const CaseReport& report) {
  const std::vector<Result> rows = report.whole_rows(false);
  std::vector<const Result*> repetitions;
  for (const Result& row : rows) {
    if (row.aggregate.empty()) repetitions.push_back(&row);
  }
  if (!repetitions.empty()) context_.run.cases.push_back(merge(repetitions));
}

void Report::end(const std::string& incomplete_reason) {
  if (phase_ == Phase::running) {
    const auto unfinished = std::exchange(unfinished_, {});
    for (const std::string& name : context_.case_names) {
      if (const auto found = unfinished.find(name); found != unfinished.end()) add(found->second);
    }
  }
  const Phase before = std::exchange(phase_, Phase::ended);
  if (before != Phase::running && before != Phase::claimed)
    return incomplete_reason.empty() ? void() : console_.tell(incomplete_reason);
  tally_.incomplete_reason = incomplete_reason;
  context_.run.set_why_incomplete(incomplete_reason);
  tally_.seconds = host_seconds() - start_;
  if (console_.is_audible()) sum_up(context_.run, *judging_, tally_);
  if (judging_->is_check) write_error_.clear();  // the last write is whole, so only it counts
  write_file([&] { file_->close(file_format_->head(context_), file_format_->tail(tally_)); });
  if (judging_->is_check && (!write_error_.empty() || console_.has_failed())) {
    append(context_.run.context["assay_host_trouble"], "; ",
           write_error_.empty() ? "cannot write to standard output" : write_error_);
    sum_up(context_.run, *judging_, tally_);
  }
  if (display_->style.syntax == Syntax::json)
    console_.show(display_->head(context_) + held_display_);
  const bool has_table = before == Phase::running && display_->style.syntax == Syntax::console;
  if (has_table || display_->style.syntax == Syntax::json) console_.show(display_->tail(tally_));
  if (has_table) return;
  console_.tell(tally_.summary());
  if (!console_.is_audible() ||
      (!judging_->is_check && (before != Phase::running || !tally_.has_findings)))
    return;
  const std::string verdict = tally_.overview + tally_.verdict + "\n";
  if (display_->style.syntax == Syntax::console) return console_.show(verdict);
  write_all(STDERR_FILENO, verdict);
}

void Report::finish() {
  const Lock lock(mutex_);
  end(lost_cases_);
}

void Report::abandon(const std::string& reason) {
  const Lock lock(mutex_);
  end(reason);
}

void Report::time_out(const Result& blame) {
  const Lock lock(mutex_);
  if (running_.name.empty())
    return end(blame.message.empty() ? "a driver did not answer in time" : blame.message);
  // The stability test's counts hold even so, and no time does.
  CaseReport report{running_};
  if (running_.role() == Role::stress && unfinished_.contains(running_.name))
    report = unfinished_[running_.name];
  report.common.outcome = Outcome::failed;
  report.common.message = blame.message.empty() ? timed_out : blame.message;
  report.common.state(Cause::hang);
  report.common.texts.update(blame.texts);
  report.common.rank_messages.insert(blame.rank_messages.begin(), blame.rank_messages.end());
  add(report);
  end(report.common.name + " timed out");
}

int Report::exit_status() const {
  const Lock lock(mutex_);
  Tally tally = tally_;
  tally.is_unwritten = console_.has_failed() || !write_error_.empty();
  return exit_status_for(tally, *judging_);
}

}  // namespace assay
