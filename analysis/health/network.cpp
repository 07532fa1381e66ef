// The findings that are no one device's: of links, of hosts that fell silent, and of whole jobs.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "analysis/case_name.hpp"
#include "analysis/health/assessment.hpp"
#include "analysis/link_faults.hpp"
#include "analysis/lost_contact.hpp"
#include "analysis/slow_devices.hpp"
#include "analysis/statistics.hpp"
#include "analysis/support/wording.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

void add_link_finding(LinkFault fault, const std::string& case_name, Assessment& assessment,
                      Trouble trouble = Trouble::link) {
  assessment.other_findings.push_back({.trouble = trouble,
                                       .evidence = std::move(fault.reason),
                                       .case_name = case_name,
                                       .ratio = fault.ratio,
                                       .host = std::move(fault.host),
                                       .rank = fault.rank,
                                       .peer = std::move(fault.peer),
                                       .peer_rank = fault.peer_rank});
}

// Says which cards the ranks of the findings from `first` on are.
void name_cards(const Run& run, std::size_t first, Assessment& assessment) {
  if (first == assessment.other_findings.size()) return;
  std::map<std::size_t, std::string> cards;
  for (const RecordedDevice& one : devices_of(run)) {
    if (one.rank && !whereabouts(one.state).empty()) cards[*one.rank] = whereabouts(one.state);
  }
  for (Finding& finding : std::span(assessment.other_findings).subspan(first)) {
    for (const auto rank : {finding.rank, finding.peer_rank}) {
      if (rank && cards.contains(*rank))
        append(finding.cause, "; ", fmt::format("rank {} is the card at {}", *rank, cards[*rank]));
    }
  }
}

void check_contact(const LostContact& lost, const std::vector<std::string>& hosts,
                   Assessment& assessment) {
  const auto host = [&](std::size_t rank) { return rank < hosts.size() ? hosts[rank] : ""; };
  for (const std::size_t rank : lost.dead) {
    add_link_finding({.host = host(rank),
                      .rank = rank,
                      .reason = rank_on_host(rank, hosts) + " died during the run"},
                     "", assessment, Trouble::absent);
  }
  std::map<std::string, std::vector<std::size_t>> silent;
  for (const std::size_t rank : lost.silent) silent[host(rank)].push_back(rank);
  for (const auto& [name, ranks] : silent) {
    if (!name.empty() && std::ranges::count(hosts, name) == std::ssize(ranks)) {
      add_link_finding(
          {.host = name, .reason = "no other host had word of it: it or its link is down"}, "",
          assessment);
      continue;
    }
    for (const std::size_t rank : ranks) {
      add_link_finding(
          {.host = name, .rank = rank, .reason = rank_on_host(rank, hosts) + " stopped answering"},
          "", assessment, Trouble::absent);
    }
  }
  for (LinkFault& fault : blame_broken_links(lost.broken_links(), hosts))
    add_link_finding(std::move(fault), "", assessment);
}

void check_failure(const Result& row, const LostContact& lost,
                   const std::vector<std::string>& hosts, Assessment& assessment) {
  if (row.outcome != Outcome::failed || !row.failed_links.empty()) return;
  if (row.rank_messages.empty() && lost.broken.empty() && lost.silent.empty())
    add_link_finding({.reason = "failed: " + row.message}, row.name, assessment, Trouble::failed);
  for (const auto& [rank, message] : row.rank_messages) {
    if (lost.silent.contains(rank) || rank >= hosts.size()) continue;
    add_link_finding({.host = hosts[rank], .rank = rank, .reason = "failed: " + message}, row.name,
                     assessment, Trouble::failed);
  }
}

std::vector<double> link_times(const Result& row) {
  std::vector<double> times;
  times.reserve(row.links.size());
  for (const Link& link : row.links) times.push_back(link.time_ns);
  return times;
}

// What is slow throughout shows only against a known-good result.
void check_against_expected(const Run& run, const Result& row, const Runs& expected,
                            double threshold, Assessment& assessment) {
  std::vector<double> good;
  for (const Run& other : expected) {
    const auto found = std::ranges::find(other.cases, row.name, &Result::name);
    if (found == other.cases.end() || !found->measured() || !other.is_timed()) continue;
    if (!found->links.empty() && !row.links.empty()) good.push_back(median(link_times(*found)));
    if (row.links.empty() && other.ranks.size() == run.ranks.size()) good.push_back(found->time_ns);
  }
  if (good.empty()) return;
  const bool has_links = !row.links.empty();
  const double time = has_links ? std::ranges::min(link_times(row)) : row.time_ns;
  const double ratio = time / median(good);
  ++assessment.times_compared;
  if (ratio <= (has_links ? 1 + link_threshold(row, threshold)
                          : std::max(1 + threshold, host_allowance(row))))
    return;
  add_link_finding({.reason = fmt::format("{} takes {:.2f}× as long as expected ({} against {})",
                                          has_links ? "even the fastest link" : "the whole job",
                                          ratio, format_time(time), format_time(median(good))),
                    .ratio = ratio},
                   row.name, assessment, has_links ? Trouble::link : Trouble::slow);
}

// A link within a host has its like in the same place on every host that has the same devices.
class LikeHosts {
 public:
  void add(const Run& run, const Result& row, const std::vector<std::string>& hosts) {
    std::map<std::string, std::string> devices;
    std::map<std::string, std::size_t> counts;
    std::vector<std::size_t> places;
    for (std::size_t rank = 0; rank < hosts.size(); ++rank) {
      places.push_back(counts[hosts[rank]]++);
      devices[hosts[rank]] += fact(run.ranks[rank], fmt::format("{}_device", backend_of(row.name)));
    }
    for (const Link& link : row.links) {
      if (std::max(link.from, link.to) >= hosts.size() || hosts[link.from] != hosts[link.to])
        continue;
      by_place_[{row.name, devices[hosts[link.from]], places[link.from], places[link.to]}]
          .push_back({&row, &link, hosts[link.from]});
    }
  }

  void examine(double threshold, Assessment& assessment) const {
    std::set<std::pair<std::string, std::string>> named;
    for (const Finding& finding : assessment.other_findings)
      named.emplace(finding.host, finding.case_name);
    for (const auto& [place, all] : by_place_) {
      if (all.size() < 2) continue;
      std::vector<double> times;
      for (const Sighting& one : all) times.push_back(one.link->time_ns);
      const HealthyTimes healthy =
          healthy_times(times, link_threshold(*all.front().row, threshold),
                        false_alarm_rate / static_cast<double>(by_place_.size() * all.size()));
      for (const auto& [row, link, host] : all) {
        if (!healthy.is_slow(link->time_ns - link->cpu_wait_ns)) continue;
        if (!named.emplace(host, row->name).second) continue;
        const double ratio = link->time_ns / healthy.typical;
        const std::string reason = fmt::format(
            "the link from rank {} to rank {} takes {:.2f}× as long as on like hosts ({} against "
            "{})",
            link->from, link->to, ratio, link_speed(*row, link->time_ns),
            link_speed(*row, healthy.typical));
        add_link_finding({host, link->from, host, link->to, reason, ratio}, row->name, assessment);
      }
    }
  }

 private:
  struct Sighting {
    const Result* row;
    const Link* link;
    std::string host;
  };
  std::map<std::tuple<std::string, std::string, std::size_t, std::size_t>, std::vector<Sighting>>
      by_place_;
};

void check_links(const Result& row, const std::vector<std::string>& hosts, double threshold,
                 std::map<std::string, std::set<std::string>>& remarks, Assessment& assessment) {
  LinkVerdict verdict = judge_links(row, hosts, threshold);
  assessment.links_compared += verdict.compared;
  for (LinkFault& fault : verdict.faults) add_link_finding(std::move(fault), row.name, assessment);
  const std::string name = CaseName(row.name).brief();
  if (!verdict.topology.empty())
    remarks["links fall into tiers, which were taken to be by design: " + verdict.topology].insert(
        name);
  for (const std::string& doubt : verdict.doubts) {
    remarks[doubt].insert(name);
    assessment.fully_judged = false;
  }
}

}  // namespace

double link_threshold_in(const Run& run, double threshold) {
  const bool is_crowded = std::ranges::any_of(
      devices_of(run), [](const RecordedDevice& device) { return device.is_short_of_cpus(); });
  return is_crowded ? std::max(threshold, 2.0) : threshold;
}

void examine_links(const Runs& expected, const Expectations& wanted, Assessment& assessment) {
  LikeHosts like_hosts;
  std::map<std::string, std::set<std::string>> remarks;  // with the cases that each is about
  for (const Run* counted : assessment.records.runs) {
    const Run& run = *counted;
    const std::vector<std::string> hosts = hosts_of(run);
    const LostContact lost = LostContact::from(run.context);
    const std::size_t first = assessment.other_findings.size();
    check_contact(lost, hosts, assessment);
    const double threshold = link_threshold_in(run, wanted.case_threshold());
    const bool is_crowded = threshold > wanted.case_threshold();
    for (const Result& row : run.cases) {
      if (row.is_about_links()) check_failure(row, lost, hosts, assessment);
      if (row.measured() && !run.is_timed()) continue;
      if (is_crowded && !row.links.empty()) {
        remarks["ranks had less than a CPU each, so only a link 3× as slow would show"].insert(
            CaseName(row.name).brief());
        assessment.fully_judged = false;
      }
      check_links(row, hosts, threshold, remarks, assessment);
      if (!is_crowded && !row.links.empty()) like_hosts.add(run, row, hosts);
      if (row.measured() && (row.is_about_links() || row.role() == Role::parallel))
        check_against_expected(run, row, expected, wanted.case_threshold(), assessment);
    }
    name_cards(run, first, assessment);
  }
  like_hosts.examine(wanted.case_threshold(), assessment);
  constexpr std::size_t most_remarks = 8;
  std::size_t count = 0;
  for (const auto& [remark, cases] : remarks) {
    if (++count > most_remarks) break;
    assessment.notes.push_back(fmt::format(
        "{}{}: {}.", *cases.begin(),
        cases.size() > 1 ? " and " + count_of(cases.size() - 1, "other case") : "", remark));
  }
  if (count > most_remarks) {
    assessment.notes.push_back(fmt::format(
        "There are {} remarks on links in all; --filter selects cases.", remarks.size()));
  }
}

}  // namespace assay
