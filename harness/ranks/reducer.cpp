#include "harness/ranks/reducer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/message.hpp"
#include "analysis/slow_devices.hpp"
#include "analysis/statistics.hpp"
#include "analysis/support/wording.hpp"
#include "harness/ranks/link_reducer.hpp"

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
    const bool takes_turns = roster.seats().at(backend)[rank].sharers > 1;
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

/// For each rank that is much slower than the devices of its model, by how much.
Texts find_slow_ranks(const Roster& roster, const std::string& backend, const Parts& parts,
                      const CaseReport& report) {
  Texts remarks(parts.size());
  // Times that involve the host or other ranks say too little about one device.
  if (report.common.texts["clock"] != "device" || report.common.limit() == Limit::latency ||
      report.rows.empty()) {
    return remarks;
  }
  struct Peers {
    std::vector<std::size_t> ranks;
    std::vector<double> times;
  };
  std::map<std::string, Peers> by_model;
  for (std::size_t rank = 0; rank < parts.size(); ++rank) {
    const double time = parts[rank].seconds.empty() ? 0 : median(parts[rank].seconds);
    if (roster.seats().at(backend)[rank].sharers != 1 || time <= 0) continue;
    Peers& peers = by_model[roster.ranks()[rank].device_name(backend)];
    peers.ranks.push_back(rank);
    peers.times.push_back(time);
  }
  for (const auto& [model, peers] : by_model) {
    const HealthyTimes healthy = healthy_times(
        peers.times, much_slower - 1, false_alarm_rate / static_cast<double>(parts.size()));
    for (std::size_t i = 0; i < peers.ranks.size(); ++i) {
      const double time = peers.times[i];
      if (!healthy.is_slow(time) || time * report.rows.front().iterations < least_telling_seconds)
        continue;
      remarks[peers.ranks[i]] =
          fmt::format("takes {:.1f} times as long as like devices", time / healthy.typical);
    }
  }
  return remarks;
}

}  // namespace

void reduce_over_ranks(Team& team, const std::string& backend,
                       const std::vector<double>& own_seconds, CaseReport& report,
                       const std::vector<Links>& own_links) {
  if (!team.place().is_job) return;
  const Result& own = report.common;
  const Texts own_part{std::to_string(static_cast<int>(own.outcome)),
                       own.message.substr(0, longest_rank_message),
                       own.texts["warning"],
                       encode(own_seconds),
                       encode(own_links),
                       encode(own.failed_links)};
  Parts parts;
  for (const auto& bytes : team.gather(encode(own_part))) {
    const auto texts = decode<Texts>(bytes);
    parts.push_back({static_cast<Outcome>(std::stoi(texts.at(0))), texts.at(1), texts.at(2),
                     decode<std::vector<double>>(texts.at(3)),
                     decode<std::vector<Links>>(texts.at(4)), decode<FailedLinks>(texts.at(5))});
  }
  if (team.is_lead()) reduce_parts(team.roster(), backend, parts, report);
  team.control().forget_waits();
}

void list_rank_clocks(Team& team, double own_mhz, Result& row) {
  if (!team.place().is_job || !team.any(own_mhz > 0)) return;
  for (const auto& bytes : team.gather(encode(std::vector{own_mhz}))) {
    const double mhz = decode<std::vector<double>>(bytes).at(0);
    row.rank_numbers["rank_clock_mhz"].push_back(mhz > 0 ? mhz : NAN);
  }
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
  append(report.fault, "; ",
         roster.summary(find_slow_ranks(roster, backend, parts, report), backend, "; "));
  if (!report.fault.empty()) report.warn(report.fault);

  const auto& seats = roster.seats().at(backend);
  if (std::any_of(seats.begin(), seats.end(),
                  [](const mpi::Seat& seat) { return seat.sharers > 1; })) {
    common.texts.set("label", join_nonempty({common.texts["label"], "ranks share a device"}, "; "));
  }
}

}  // namespace assay
