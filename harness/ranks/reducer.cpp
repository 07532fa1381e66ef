#include "harness/ranks/reducer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/health/assessment.hpp"
#include "analysis/statistics.hpp"
#include "analysis/support/wording.hpp"
#include "harness/ranks/link_reducer.hpp"
#include "harness/ranks/message.hpp"

namespace assay {
namespace {

// A shorter measurement may be slow by chance.
constexpr double least_telling_seconds = 0.05;

using Texts = std::vector<std::string>;
using Parts = std::vector<RankPart>;

void explain(const Roster& roster, const std::string& backend, const Parts& parts, Result& row) {
  Texts messages;
  for (const RankPart& part : parts) {
    const std::string message = part.message.empty() ? "no reason given" : part.message;
    messages.push_back(part.outcome == row.outcome && part.failed_links.empty() ? message : "");
  }
  const bool is_unanimous = all_the_same(messages);
  const bool names_nobody = is_unanimous && row.outcome == Outcome::skipped;
  row.message = names_nobody ? messages[0] : roster.summary(messages, backend);
  if (!is_unanimous || messages.size() <= most_in_full) list_ranks(messages, row);
  if (row.outcome != Outcome::failed) return;
  row.state(std::ranges::find(parts, Outcome::failed, &RankPart::outcome)->cause);
  for (const auto& [rank, message] : row.rank_messages) row.rank_causes[rank] = parts[rank].cause;
}

/// One rank's time in that row, in ns; 0 if it has none.
double own_time(const std::vector<double>& all, const Result& row) {
  if (all.empty() || row.repetition >= std::ssize(all)) return 0;
  const double seconds = row.aggregate == "median" ? median(all)
                         : row.aggregate == "mean" ? std::accumulate(all.begin(), all.end(), 0.0) /
                                                         static_cast<double>(all.size())
                                                   : all[row.repetition];
  // Six digits or so keep the file small. Rounding down keeps every rank within the row's time.
  const double steps = seconds >= 1e-4 ? 1 : 1000;
  return std::floor(seconds * 1e9 * steps) / steps;
}

void add_rank_times(const Roster& roster, const std::string& backend, const Parts& parts,
                    const Result& work, Result& row) {
  std::vector<double> times;
  double runs_per_second = 0;
  // Ranks that take turns on a device each time only their own turn, so their rates do not add up.
  const double wall_time = row.numbers["wall_time"];
  for (std::size_t rank = 0; rank < parts.size(); ++rank) {
    const double time = row.rank_times.emplace_back(own_time(parts[rank].seconds, row));
    if (time <= 0) continue;
    times.push_back(time);
    const bool takes_turns = roster.locations().at(backend)[rank].sharers > 1;
    runs_per_second += 1e9 / (takes_turns && wall_time > 0 ? wall_time : time);
  }
  if (times.empty()) return;

  const auto longest = std::max_element(row.rank_times.begin(), row.rank_times.end());
  const double shortest = *std::min_element(times.begin(), times.end());
  const auto slowest = longest - row.rank_times.begin();
  row.numbers.update({{"min_time", shortest},
                      {"median_time", median(times)},
                      {"max_time", *longest},
                      {"spread", (*longest - shortest) / median(times)},
                      {"slowest_rank", static_cast<double>(slowest)}});
  row.texts.set("slowest_host", roster.ranks()[slowest].host_name);
  row.texts.set("slowest_device", roster.ranks()[slowest].device_name(backend));
  for (const std::string amount : {"bytes", "flops", "items"}) {
    if (const double* each = work.numbers.find(amount); each && !work.is_about_links()) {
      row.numbers.set("aggregate_" + amount + "_per_second", *each * runs_per_second);
    }
  }
}

/// For each rank that is much slower than like devices, by how much.
Texts find_slow_ranks(const Roster& roster, const Parts& parts, const CaseReport& report) {
  Texts remarks(parts.size());
  // Times that involve the host or other ranks say too little about one device.
  if (report.common.texts["clock"] != "device" || report.common.limit() == Limit::latency ||
      report.rows.empty()) {
    return remarks;
  }
  // With no work stated, it is held against like devices alone.
  Result row{.name = report.common.name};
  row.state(report.common.role().value_or(Role::algorithm));
  std::vector<Facts> ranks;
  for (std::size_t rank = 0; rank < parts.size(); ++rank) {
    row.rank_times.push_back(parts[rank].seconds.empty() ? 0 : 1e9 * median(parts[rank].seconds));
    ranks.push_back(roster.ranks()[rank].devices);
  }
  const Runs runs{{.ranks = roster.describe(std::move(ranks)), .cases = {row}}};
  for (const Assessment assessment = assess(runs, {}, {.threshold = much_slower - 1});
       const DeviceHealth& device : assessment.devices) {
    for (const Finding& finding : device.findings) {
      if (finding.trouble != Trouble::slow || device.record->first().sharers() > 1) continue;
      const std::size_t rank = finding.rank.value_or(0);
      if (row.rank_times[rank] * report.rows.front().iterations >= 1e9 * least_telling_seconds)
        remarks[rank] = finding.evidence;
    }
  }
  return remarks;
}

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankPart, outcome, message, warning, seconds, links,
                                   failed_links, cause)

void reduce_over_ranks(Team& team, const std::string& backend,
                       const std::vector<double>& own_seconds, CaseReport& report,
                       const std::vector<Links>& own_links) {
  if (!team.place().is_job) return;
  const Result& own = report.common;
  const Parts parts = gather_values(
      team, RankPart{own.outcome, own.message.substr(0, longest_rank_message), own.texts["warning"],
                     own_seconds, own_links, own.failed_links, own.cause()});
  if (team.is_lead()) reduce_parts(team.roster(), backend, parts, report);
  team.control().forget_waits();
}

void reduce_parts(const Roster& roster, const std::string& backend, const Parts& parts,
                  CaseReport& report) {
  Result& common = report.common;
  for (const RankPart& part : parts) common.outcome = std::max(common.outcome, part.outcome);
  if (!common.measured()) {
    explain(roster, backend, parts, common);
    return explain_failed_links(roster, parts, common);
  }
  reduce_links(roster, parts, report);

  for (Result& row : report.rows) {
    if (!row.is_spread()) add_rank_times(roster, backend, parts, common, row);
  }
  if (parts.size() == 1) return;

  Texts warnings;
  for (const RankPart& part : parts) warnings.push_back(part.warning);
  if (!all_the_same(warnings)) common.texts.set("warning", roster.summary(warnings, backend, "; "));
  append(report.fault, "; ", roster.summary(find_slow_ranks(roster, parts, report), backend, "; "));
  if (!report.fault.empty()) report.warn(report.fault);

  const auto& locations = roster.locations().at(backend);
  if (std::any_of(locations.begin(), locations.end(),
                  [](const mpi::Location& location) { return location.sharers > 1; })) {
    common.texts.set("label", join_nonempty({common.texts["label"], "ranks share a device"}, "; "));
  }
}

}  // namespace assay
