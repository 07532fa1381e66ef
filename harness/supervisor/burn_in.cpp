#include "harness/supervisor/burn_in.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/row_fields.hpp"
#include "analysis/support/wording.hpp"
#include "fixtures/device/host.hpp"
#include "harness/ranks/message.hpp"
#include "harness/ranks/reducer.hpp"
#include "harness/telemetry/awake_clock.hpp"

namespace assay {
namespace {

constexpr double usual_share = 0.95;
constexpr double quick_share = 0.25;
constexpr double share_of_host_memory = 0.05;
// What each further process on a GPU takes for its contexts, which not every back end counts.
constexpr double context_bytes = 1.25 * gibi;

bool has_device(const Result& row) { return row.numbers.find("free_bytes") != nullptr; }
bool is_wrong(const Result& row) { return row.numbers["errors"] > 0 || !row.measured(); }

double covered_share(const Result& row) {
  const double free = row.numbers["free_bytes"];
  return free > 0 ? row.numbers["covered_bytes"] / free : 0;
}

std::string counts_in_words(const Result& row) {
  std::string text = fmt::format("{}, {} checked",
                                 count_of(static_cast<std::size_t>(row.numbers["errors"]), "error"),
                                 format_bytes(row.numbers["checked_bytes"]));
  if (const double covered = row.numbers["covered_bytes"]; covered > 0) {
    text += fmt::format(", {} covered ({:.3g}% of free memory)", format_bytes(covered),
                        100 * covered_share(row));
  }
  if (const double* rate = row.numbers.find("pattern_bytes_per_second"))
    text += " at " + format_si(*rate, "B/s");
  if (const double* units = row.numbers.find("units_covered"))
    text += " in " + count_of(static_cast<std::size_t>(*units), "unit");
  if (const double* count = row.numbers.find("multiprocessors_covered"))
    text += " on " + count_of(static_cast<std::size_t>(*count), "multiprocessor");
  if (const double* peak = row.numbers.find("temperature_c"))
    text += fmt::format(", up to {:.0f} C", *peak);
  if (const double* peak = row.numbers.find("peak_watts"))
    text += fmt::format(", up to {:.0f} W", *peak);
  if (const Throttling harmful = Throttling::from(row.texts["throttled"]).harmful())
    text += ", throttled (" + harmful.text() + ")";
  return join_nonempty({text, row.texts["evidence"]}, "; ");
}

}  // namespace

BurnIn::BurnIn(const Case& which, DevicesUnderTest& devices, Team& team, const Options& options,
               double seconds, Report& progress)
    : Measurement(which, device_of(devices, which.backend), team, /*check_only=*/false),
      devices_(&devices),
      options_(&options),
      planned_seconds_(seconds),
      progress_(&progress) {
  report_.common.state(Limit::latency);
  report_.common.texts.set("clock", "host");
}

// This rank's part of the memory that is free.
double BurnIn::find_room() const {
  const auto free_on = [](DeviceUnderTest& one) {
    return static_cast<double>(one.ask(request::FindRoom()).as<std::size_t>());
  };
  DeviceUnderTest& device = *part_.device();
  const auto sharers = static_cast<double>(device.sharers);
  double room = free_on(device);
  if (device.info.shares_host_memory) {
    room = std::min(room, static_cast<double>(available_host_bytes()));
  } else if (!device.info.traits().counts_contexts) {
    room -= std::min(room / 2, (sharers - 1) * context_bytes);
  }
  for (auto& [backend, other] : *devices_) {
    if (other.is_open() && other.info.is_same_card(device.info))
      room = std::min(room, free_on(other));
  }
  return std::floor(room / sharers);
}

double BurnIn::share_to_fill() const {
  const DeviceUnderTest& device = *part_.device();
  if (options_->stress_memory_share) return *options_->stress_memory_share;
  // Memory that is only claimed shows when all of it has to hold data.
  const bool is_quick = options_->is_quick_check() && options_->judging.expectations.model.empty();
  const bool is_host_memory = device.info.shares_host_memory || device.info.kind == DeviceKind::cpu;
  if (is_host_memory) return share_of_host_memory * (is_quick ? quick_share : 1);
  return is_quick ? quick_share : usual_share;
}

// Ranks that share a device have all freed their buffers before any looks, and have all looked
// before any allocates.
void BurnIn::prepare() {
  if (!is_sound()) return;
  if (part_.is_active()) part_.row.numbers.set("free_bytes", find_room());
  team_->agree(Outcome::measured);
  if (!part_.is_active()) return;
  if (!part_.device()->is_open())
    return part_.fail("its worker ended when asked how much memory is free", Cause::crash);
  const double bytes = part_.row.numbers["free_bytes"] * share_to_fill();
  part_.prepare(static_cast<std::size_t>(bytes));
  if (part_.ask(request::BeginSeries())) return;
  // A test that could not start has shown nothing, so it is no skip.
  if (part_.row.outcome == Outcome::skipped) part_.row.state(Cause::host);
  part_.row.outcome = Outcome::failed;
  part_.row.message =
      fmt::format("could not start with {} of memory (--stress-memory sets the share): {}",
                  format_bytes(bytes), part_.row.message);
}

void BurnIn::begin_series() {
  if (!is_sound()) return;
  team_->agree(Outcome::measured);
  if (part_.is_active()) part_.device()->monitor.begin();
}

void BurnIn::record(const Figures& figures) {
  for (const auto& [key, number] : figures.numbers) {
    if (key != "joules") part_.row.numbers.set(key, number);
  }
  for (const auto& [key, text] : figures.texts) part_.row.texts.set(key, text);
}

double BurnIn::time_runs(std::size_t /*runs*/, const std::function<void()>& progressed) {
  const double start = awake_seconds();
  for (double left = is_sound() ? planned_seconds_ : 0; left > 0;) {
    progressed();
    if (const auto reply = part_.ask(request::Sustain{std::min(left, burn_in_stretch_seconds)})) {
      auto figures = reply->as<Figures>();
      record(figures);
      // The kernel's own clock comes before the gauge's.
      figures.numbers.merge(part_.device()->monitor.latest());
      timeline_.add(awake_seconds() - start, figures.numbers);
    }
    const std::vector<Result> all = gather_values(*team_, part_.row);
    seconds_ = team_->max(awake_seconds() - start);
    left = team_->any(part_.is_active()) ? planned_seconds_ - seconds_ : 0;
    if (team_->is_lead()) tell_progress(all, seconds_);
  }
  progressed();
  return seconds_;
}

std::optional<Result> BurnIn::conclude_series() {
  if (!is_sound()) return std::nullopt;
  if (part_.is_active()) {
    Figures figures{.seconds = seconds_};
    part_.device()->monitor.end({}, figures);
    const auto reply = part_.ask(request::Conclude{figures});
    record(reply ? reply->as<Figures>() : part_.figures_at_failure);
    const auto& counts = part_.row.numbers;
    if (counts["checked_bytes"] <= 0) part_.fail("no work was checked");
    if (counts["errors"] > 0)
      part_.fail(fmt::format("{:.0f} errors", counts["errors"]), Cause::wrong_answer);
    constexpr double tables_bytes = 4 << 20;
    if (counts["covered_bytes"] < 0.9 * part_.traits().device_bytes - tables_bytes)
      report_.warn("too short to cover the memory that it took");
    for (const std::string& warning : reply ? reply->as<Figures>().warnings : figures.warnings)
      report_.warn(warning);
  }
  own_seconds_ = {part_.device() != nullptr ? seconds_ : 0};
  own_links_ = {{}};
  if (!agree()) return std::nullopt;
  return Result{.time_ns = 1e9 * seconds_, .cpu_time_ns = 1e9 * seconds_, .iterations = 1};
}

void BurnIn::reduce(CaseReport& report) {
  if (const auto rate = timeline_.hot_rate()) part_.row.numbers.set("hot_bytes_per_second", *rate);
  const std::vector<Result> all = gather_values(*team_, part_.row);
  if (std::ranges::any_of(all, has_device)) sum_up(all, report);
  // A cluster's would be most of its file, and the verdict needs only the rate at the end.
  constexpr std::size_t most_timelines = 16;
  const bool is_kept = rows_in(timeline_.table()) > 1 && team_->place().rank < most_timelines;
  gather_tables(is_kept ? NamedColumns{{"timeline", timeline_.table()}} : NamedColumns(),
                report.common);
  Measurement::reduce(report);
}

std::string BurnIn::name_of_rank(std::size_t rank) const {
  if (team_->place().is_job) return team_->name(rank, which().backend);
  const DeviceInfo& info = part_.device()->info;
  return fmt::format("{} ({}, {})", host_name(), info.name, info.selector());
}

// Puts the totals and a line for each device into `report`, and returns the totals in words.
std::string BurnIn::sum_up(const std::vector<Result>& all, CaseReport& report) const {
  Result total;
  std::vector<NamedValues<double>> ranks;
  for (const Result& row : all) {
    NamedValues<double>& numbers = ranks.emplace_back();
    if (has_device(row)) numbers = {{"errors", 0}, {"checked_bytes", 0}, {"covered_bytes", 0}};
    numbers.update(row.numbers);
    if (const auto* reasons = row.texts.find("throttled")) total.texts.set("throttled", *reasons);
  }
  total.numbers = combine_ranks(ranks);
  Result& common = report.common;
  common.numbers = total.numbers;
  common.numbers.erase("free_bytes");
  common.numbers.set("covered_share", covered_share(total));
  common.texts.update(total.texts);
  if (team_->place().is_job) list_by_rank(ranks, common);

  for (std::size_t rank = 0; rank < all.size() && report.details.size() < most_in_full; ++rank) {
    if (!has_device(all[rank]) || (all.size() > most_in_full && !is_wrong(all[rank]))) continue;
    report.details.push_back(name_of_rank(rank) + ": " + counts_in_words(all[rank]));
  }
  if (all.size() > 1) report.details.push_back("in all: " + counts_in_words(total));
  return counts_in_words(total);
}

// What has been found is reported even if the test is cut short.
void BurnIn::tell_progress(const std::vector<Result>& all, double elapsed) {
  CaseReport found{report_.common};
  found.common.name = row().name;
  found.common.state(Role::stress);
  found.warn("cut short");
  found.rows = {{.time_ns = 1e9 * elapsed, .cpu_time_ns = 1e9 * elapsed, .iterations = 1}};
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    const Result& own = all[rank];
    if (!is_wrong(own)) continue;
    const std::string message = own.measured() ? counts_in_words(own) : own.message;
    const std::string line = name_of_rank(rank) + ": " + message;
    if (told_of_.insert(rank).second) progress_->note(line);
    if (team_->place().is_job) found.common.rank_messages[rank] = message;
    if (std::exchange(found.common.outcome, Outcome::failed) == Outcome::failed) continue;
    found.common.message = line;
    found.common.state(own.measured() ? Cause::wrong_answer : own.cause());
  }
  const std::string total = sum_up(all, found);
  progress_->progress(
      found,
      fmt::format("{} {:.0f} of {:.0f} s: {}", which().backend, elapsed,
                  std::ceil(planned_seconds_), total),
      options_->is_quick_check() ? INFINITY : std::min(options_->stability_seconds() / 10, 60.0));
}

}  // namespace assay
