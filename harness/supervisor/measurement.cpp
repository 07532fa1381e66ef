#include "harness/supervisor/measurement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/row_fields.hpp"
#include "analysis/statistics.hpp"
#include "harness/ranks/message.hpp"
#include "harness/ranks/reducer.hpp"
#include "harness/supervisor/clock_audit.hpp"
#include "harness/supervisor/rates.hpp"
#include "harness/worker/stopwatch.hpp"

namespace assay {
namespace {

// A desktop takes a few percent.
constexpr double least_share_of_a_neighbour = 0.1;

constexpr std::size_t least_batches = 3;
constexpr double long_run_seconds = 0.05;

}  // namespace

bool Measurement::agree(std::span<double> values) {
  agreed_ = team_->agree(part_.row.outcome, values);
  return is_sound();
}

void Measurement::open_device() {
  part_.open_device();
  agree();
}

void Measurement::release() {
  part_.release();
  if (is_sound()) agree();
}

void Measurement::prepare() {
  if (!is_sound()) return;
  part_.prepare();
  if (!agree()) return;
  if (part_.is_active() && !check_only_) describe_trial(part_.traits(), report_.common);
  if (check_only_)
    report_.common.texts = {
        {"headline", "time"}, {"clock", "host"}, {"label", "checked, not measured"}};
  if (check_only_) return;
  const auto first_run = part_.ask(request::WarmUp());
  if (agree()) audit_clock(first_run ? first_run->as<Elapsed>() : Elapsed());
}

void Measurement::audit_clock(const Elapsed& first_run) {
  DeviceUnderTest* const device = part_.device();
  const bool is_shared = device != nullptr && device->sharers > 1;
  ClockAudit audit(device == nullptr || !device->clock_was_false);
  bool has_passed = device == nullptr;
  // A long first run is an audit in itself.
  const bool is_spared =
      !team_->any(!has_passed && (is_shared || part_.traits().clock != Clock::device ||
                                  !audit.is_settled_by(first_run)));
  double slowest = is_spared ? team_->max(first_run.host_seconds) : 0;
  double slowest_timed = is_spared ? team_->max(first_run.seconds) : 0;
  Elapsed own = first_run;
  for (bool is_open = !is_spared; is_open;) {
    if (slowest > 0) audit.extend(slowest);
    if (const auto reply = part_.ask(request::Audit{audit.runs()})) {
      own = reply->as<Elapsed>();
      // On a shared device the host also waits through the other ranks' turns.
      if (is_shared) own.seconds = own.host_seconds;
      // A batch long enough for this rank would keep a far slower one busy for minutes.
      has_passed = has_passed || (slowest > 1 && own.host_seconds < 0.01);
      const auto verdict = has_passed ? ClockAudit::Verdict::sound
                                      : audit.judge(own, part_.traits().uses_device_clock);
      has_passed = verdict == ClockAudit::Verdict::sound;
      if (verdict == ClockAudit::Verdict::false_clock)
        part_.fail(FalseClock(own).what(), Cause::false_clock);
    }
    std::array times{own.host_seconds, own.seconds};
    if (!agree(times)) return;
    slowest = times[0];
    slowest_timed = times[1];
    is_open = team_->any(!has_passed);
  }
  if (device != nullptr && part_.traits().clock == Clock::device) device->clock_was_false = false;

  // A batch that fitted in one turn on a shared device would seem to have had it to itself.
  const double stretch = team_->any(is_shared) ? 20 : 1;
  batch_size_ = team_->any(part_.traits().runs_singly) ? 1 : audit.batch_size(slowest / stretch);
  // A trial that reports its own time may have been audited on other work.
  const bool is_like_a_series = !team_->any(is_shared || part_.traits().clock == Clock::reported);
  run_seconds_ = is_like_a_series ? slowest_timed / static_cast<double>(audit.runs()) : 0;
  audited_run_.reset();
  if (audit.runs() == 1 && run_seconds_ >= long_run_seconds)
    audited_run_ = {own, {slowest_timed, slowest}};
  // A series that falls short is made again, and only a GPU's clock repeats itself closely.
  const bool may_vary = device != nullptr && (device->info.kind != DeviceKind::gpu ||
                                              part_.traits().clock != Clock::device);
  margin_ = team_->any(may_vary) ? 1.1 : 1.03;
}

std::size_t Measurement::runs_to_fill(double seconds) const {
  if (seconds <= 0) return 1;
  const double runs = run_seconds_ > 0 ? std::ceil(margin_ * seconds / run_seconds_) : 1;
  return std::max(static_cast<std::size_t>(std::min(runs, 1e9)), least_batches);
}

void Measurement::begin_series() {
  series_ = {};
  if (!is_sound()) return;
  if (part_.ask(request::BeginSeries())) part_.device()->monitor.begin();
  agree();
}

// A long run that the audit has timed stands for one batch, so that a slow case costs no more for
// them.
Measurement::Batch Measurement::time_batch(std::size_t runs) {
  const std::vector<double>& earlier = series_.batch_means;
  if (runs == 1 && earlier.size() + 1 == least_batches && audited_run_) {
    const Batch audited = *std::exchange(audited_run_, std::nullopt);
    const auto [least, most] = std::ranges::minmax(earlier);
    const bool was_warm = audited.slowest[0] <= 1.01 * most + 2 * (most - least);
    if (was_warm) return audited;
  }
  const auto reply = part_.ask(request::Time{runs});
  const Elapsed own = reply ? reply->as<Elapsed>() : Elapsed();
  Batch batch{own, {own.seconds, own.host_seconds}};
  agree(batch.slowest);
  return batch;
}

double Measurement::time_runs(std::size_t runs, const std::function<void()>& progressed) {
  // They are of one size, since a short one would have more than its share of the stamps' cost.
  const std::size_t batches = std::max(ceil_div(runs, batch_size_), std::min(runs, least_batches));
  while (series_.runs < runs && is_sound()) {
    const std::size_t size = (runs - series_.runs) / (batches - series_.batch_means.size());
    const auto [own, slowest] = time_batch(size);
    series_.runs += size;
    series_.batch_means.push_back(slowest[0] / static_cast<double>(size));
    series_.own_seconds += own.seconds;
    series_.team_seconds += slowest[0];
    series_.wall_seconds += slowest[1];
    series_.cpu_seconds += own.cpu_seconds;
    progressed();
  }
  return series_.team_seconds;
}

Figures Measurement::own_figures() {
  const TrialTraits& traits = part_.traits();
  // A trial that reports its own time may give a rank no part.
  const bool may_idle = traits.clock == Clock::reported && series_.team_seconds > 0;
  if (series_.own_seconds <= 0 && !may_idle)
    part_.fail("the device's clock did not advance", Cause::false_clock);
  if (!part_.is_active()) return {};

  const auto runs = static_cast<double>(series_.runs);
  Figures sensed{.seconds = series_.team_seconds / runs};
  part_.device()->monitor.end(traits.work, sensed);
  const auto reply = part_.ask(request::Conclude{sensed});
  if (!reply) return {};

  auto figures = reply->as<Figures>();
  if (check_only_) figures = {};
  own_links_.push_back(std::move(figures.links));
  if (!check_only_) add_rates(traits, part_.device()->info, figures);
  if (team_->place().size > 1 && traits.clock != Clock::reported)
    figures.numbers["wall_time"] = 1e9 * series_.wall_seconds / runs;
  own_seconds_.push_back(series_.own_seconds / runs);
  own_figures_ = figures;
  // Ranks that share a device take turns too.
  if (const auto gaps = figures.numbers.find("timer_gap_share");
      gaps != figures.numbers.end() && gaps->second >= least_share_of_a_neighbour &&
      part_.device()->sharers == 1)
    part_.device()->monitor.note_others(
        fmt::format("gaps in its timer, for {:.0f}% of the time", 100 * gaps->second));
  return figures;
}

std::optional<Result> Measurement::conclude_series() {
  if (!is_sound()) return std::nullopt;
  const Figures figures = own_figures();
  if (!agree()) return std::nullopt;

  const auto runs = static_cast<double>(series_.runs);
  Result repetition{.time_ns = 1e9 * series_.team_seconds / runs,
                    .cpu_time_ns = 1e9 * series_.cpu_seconds / runs,
                    .iterations = runs};
  for (const auto& [key, number] : figures.numbers) repetition.numbers.set(key, number);
  if (const auto& means = series_.batch_means; means.size() > 1 && series_.team_seconds > 0) {
    repetition.numbers.set("noise", sample_deviation(means) / mean(means));
    repetition.numbers.set("batches", static_cast<double>(means.size()));
  }
  for (const auto& [key, text] : figures.texts) report_.common.texts.set(key, text);
  for (const auto& warning : figures.warnings) report_.warn(warning);
  report_.notes = figures.notes;
  borrow_if_idle(repetition);
  return repetition;
}

// A lead that has no device of this back end reports the figures of the first rank that has.
void Measurement::borrow_if_idle(Result& repetition) {
  const Place& place = team_->place();
  const double offer = static_cast<double>(part_.is_active() ? place.rank : place.size);
  const auto lender = static_cast<std::size_t>(-team_->max(-offer));
  if (lender == 0) return;
  Result lent = report_.common;
  lent.texts.update(part_.row.texts);
  lent.numbers.update(part_.row.numbers);
  lent.texts.erase("warning");  // it comes with the lender's name, in the reduction
  auto told = broadcast_value(*team_, std::tuple(lent, repetition, report_.notes), lender);
  if (team_->is_lead()) std::tie(report_.common, repetition, report_.notes) = std::move(told);
}

CaseReport Measurement::so_far() const {
  CaseReport report = is_sound() ? report_ : CaseReport{part_.row};
  report.common.name = row().name;
  report.was_not_run = part_.was_not_run;
  report.common.texts.update(row().texts);
  report.common.numbers.update(row().numbers);
  report.task = which().benchmark->workload + "/" + which().benchmark->type + which().axes_text();
  return report;
}

CaseReport Measurement::finish(std::vector<Result> rows, std::size_t repetitions) {
  // No row may stand for a series that was not checked, whatever made Google Benchmark keep it.
  if (own_seconds_.size() < repetitions && is_sound()) part_.fail("a repetition was not checked");
  if (is_sound()) agree();
  CaseReport report = so_far();
  if (is_sound()) report.rows = std::move(rows);
  // Any earlier series were Google Benchmark's warm-up.
  const auto warm_ups =
      static_cast<std::ptrdiff_t>(own_seconds_.size() - std::min(own_seconds_.size(), repetitions));
  own_seconds_.erase(own_seconds_.begin(), own_seconds_.begin() + warm_ups);
  own_links_.erase(own_links_.begin(), own_links_.begin() + warm_ups);
  reduce(report);
  return report;
}

void Measurement::gather_tables(const NamedColumns& own, Result& row) const {
  const std::vector<NamedColumns> all = gather_values(*team_, own);
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    for (const auto& [name, table] : all[rank]) {
      for (std::size_t i = 0; i < rows_in(table); ++i) {
        auto cells = row_of(table, i);
        if (all.size() > 1) cells["rank"] = static_cast<double>(rank);
        add_row(row.tables[name], cells);
      }
    }
  }
}

void Measurement::reduce(CaseReport& report) {
  if (is_sound() && which().benchmark->role == Role::ceiling) {
    NamedValues<double> own;
    for (const auto& [name, value] : own_figures_.numbers) own.set(name, value);
    if (team_->place().is_job) list_by_rank(gather_values(*team_, own), report.common);
    // The maps of a fleet's sound cards would be most of its files.
    const bool is_kept = part_.is_active() && part_.device()->options().has_probes() &&
                         (team_->is_lead() || own["slowest_multiprocessor_share"] < 0.99);
    gather_tables(is_kept ? own_figures_.tables : NamedColumns(), report.common);
  }
  reduce_over_ranks(*team_, which().backend, own_seconds_, report, own_links_);
}

}  // namespace assay
