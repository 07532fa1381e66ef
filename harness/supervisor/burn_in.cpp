#include "harness/supervisor/stress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/message.hpp"
#include "fixtures/device/host.hpp"
#include "harness/ranks/reducer.hpp"
#include "harness/supervisor/stress_summary.hpp"

namespace assay {
namespace {

constexpr double stretch_seconds = 1;
constexpr double usual_share = 0.95;
constexpr double quick_share = 0.25;
constexpr double share_beside_others = 0.005;
constexpr double share_of_host_memory = 0.05;
// What each further process on a GPU takes for its contexts, which only CUDA counts as used.
constexpr double context_bytes = 1.25 * gibi;

/// This member's part of the memory that is free.
double find_room(DeviceUnderTest& device, DevicesUnderTest& all) {
  const auto free_on = [](DeviceUnderTest& one) {
    return static_cast<double>(one.ask({Operation::find_room}).free_bytes);
  };
  const auto sharers = static_cast<double>(device.sharers);
  double room = free_on(device);
  if (device.info.shares_host_memory) {
    room = std::min(room, static_cast<double>(available_host_bytes()));
  } else if (device.info.backend != "cuda") {
    room -= std::min(room / 2, (sharers - 1) * context_bytes);
  }
  for (auto& [backend, other] : all) {
    if (other.is_open() && other.info.is_same_card(device.info))
      room = std::min(room, free_on(other));
  }
  return std::floor(room / sharers);
}

double share_to_fill(const DeviceUnderTest& device, const StressSettings& settings) {
  if (settings.memory_share) return *settings.memory_share;
  if (device.options().health && device.monitor.has_seen_others()) return share_beside_others;
  const bool is_host_memory = device.info.shares_host_memory || device.info.kind == DeviceKind::cpu;
  if (is_host_memory) return share_of_host_memory * (settings.is_quick ? quick_share : 1);
  return settings.is_quick ? quick_share : usual_share;
}

void fill_memory(OwnPart& part, const StressSettings& settings) {
  if (!part.is_active()) return;
  if (!part.device()->is_open())
    return part.fail("its worker ended when asked how much memory is free");
  const double bytes = part.row.numbers["free_bytes"] * share_to_fill(*part.device(), settings);
  part.prepare(static_cast<std::size_t>(bytes));
  if (part.ask({Operation::begin_series})) return part.device()->monitor.begin();
  part.row.outcome = Outcome::failed;
  part.row.message =
      fmt::format("could not start with {} of memory (--stress-memory sets the share): {}",
                  format_bytes(bytes), part.row.message);
}

void record(const Figures& figures, Result& row) {
  for (const auto& [key, number] : figures.numbers) {
    if (key != "joules") row.numbers.set(key, number);
  }
  for (const auto& [key, text] : figures.texts) row.texts.set(key, text);
}

/// Returns the warnings.
std::vector<std::string> conclude(OwnPart& part, double seconds) {
  if (!part.is_active()) return {};
  Figures figures{.seconds = seconds};
  part.device()->monitor.end({}, figures);
  const auto reply = part.ask({.operation = Operation::conclude, .figures = figures});
  record(reply ? reply->figures : part.failure.figures, part.row);

  const auto& counts = part.row.numbers;
  if (counts["checked_bytes"] <= 0) part.fail("no work was checked");
  if (counts["errors"] > 0) part.fail(fmt::format("{:.0f} errors", counts["errors"]));
  constexpr double tables_bytes = 4 << 20;
  if (counts["covered_bytes"] < 0.9 * part.traits().device_bytes - tables_bytes)
    figures.warnings.emplace_back("too short to cover the memory that it took");
  return figures.warnings;
}

void state_length(double seconds, CaseReport& report) {
  report.rows = {{.time_ns = 1e9 * seconds, .cpu_time_ns = 1e9 * seconds, .iterations = 1}};
  report.common.state(Limit::latency);
  report.common.texts.set("clock", "host");
}

std::vector<Result> gather_rows(Team& team, const Result& own) {
  std::vector<Result> all;
  for (const auto& bytes : team.gather(encode(own))) all.push_back(decode<Result>(bytes));
  return all;
}

}  // namespace

CaseReport run_stress(const Case& which, DevicesUnderTest& devices, Team& team,
                      const StressSettings& settings, Report& report) {
  OwnPart part(which, device_of(devices, which.backend), team);
  report.starting(part.row);
  part.open_device();
  const DeviceUnderTest* const device = part.device();
  StressSummary summary(
      [&](std::size_t rank) {
        return team.place().is_job ? team.name(rank, which.backend)
                                   : fmt::format("{} ({}, {})", host_name(), device->info.name,
                                                 device->info.selector());
      },
      team.place().is_job);

  if (team.agree(part.row.outcome) != Outcome::measured) {
    CaseReport not_run{part.row};
    reduce_over_ranks(team, which.backend, {}, not_run);
    return not_run;
  }

  // Members that share a device have all freed their buffers before any looks, and have all
  // looked before any allocates.
  settings.continuing(0);
  team.agree(Outcome::measured);
  if (device != nullptr) part.row.numbers.set("free_bytes", find_room(*part.device(), devices));
  team.agree(Outcome::measured);
  fill_memory(part, settings);
  team.agree(Outcome::measured);

  const double start = host_seconds();
  CaseReport so_far{{.name = part.row.name}};
  so_far.common.state(Role::stress);
  so_far.warn("cut short");
  for (double left = settings.seconds; left > 0;) {
    settings.continuing(stretch_seconds);
    if (const auto reply = part.ask(
            {.operation = Operation::sustain, .seconds = std::min(left, stretch_seconds)})) {
      record(reply->figures, part.row);
    }
    const auto all = gather_rows(team, part.row);
    const double elapsed = team.max(host_seconds() - start);
    left = team.any(part.is_active()) ? settings.seconds - elapsed : 0;
    if (!team.is_lead()) continue;

    for (const auto& line : summary.newly_wrong(all)) {
      report.note(line);
      so_far.common.outcome = Outcome::failed;
      if (so_far.common.message.empty()) so_far.common.message = line;
    }
    if (team.place().is_job) so_far.common.rank_messages = StressSummary::wrong_ranks(all);
    const std::string total = summary.record(all, so_far);
    state_length(elapsed, so_far);
    report.progress(so_far,
                    fmt::format("{} {:.0f} of {:.0f} s: {}", which.backend, elapsed,
                                std::ceil(settings.seconds), total),
                    settings.progress_interval);
  }

  settings.continuing(0);
  const double seconds = host_seconds() - start;
  const auto warnings = conclude(part, seconds);
  part.release();

  CaseReport result{part.row};
  result.common.numbers = {};
  const auto all = gather_rows(team, part.row);
  if (team.is_lead()) summary.record(all, result);
  if (!team.any(!part.row.measured())) {
    state_length(seconds, result);
    for (const auto& warning : warnings) result.warn(warning);
  }
  reduce_over_ranks(team, which.backend, {device != nullptr ? seconds : 0}, result);
  return result;
}

}  // namespace assay
