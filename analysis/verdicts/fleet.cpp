#include "analysis/verdicts/fleet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <set>
#include <tuple>

#include "analysis/case_name.hpp"
#include "analysis/slow_devices.hpp"
#include "analysis/statistics.hpp"
#include "analysis/support/ordered_groups.hpp"
#include "analysis/support/wording.hpp"
#include "analysis/verdicts/causes.hpp"
#include "analysis/verdicts/fleet_inventory.hpp"
#include "analysis/verdicts/health.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

using Members = std::vector<const FleetMember*>;
using Entries = std::vector<std::pair<const FleetMember*, const CaseReading*>>;

/// The physical devices behind those members, or pointers to them, that `counts` accepts.
template <class Range, class Predicate>
std::size_t count_cards(const Range& members, const Predicate& counts) {
  std::set<std::string> cards;
  for (const auto& member : members) {
    if (counts(member)) cards.insert(std::invoke(&FleetMember::card, member));
  }
  return cards.size();
}

// Like devices, and what they read in each case.
struct Group {
  Members members;
  std::map<std::string_view, Entries> cases;

  Entries entries(std::string_view name) const {
    return cases.contains(name) ? cases.at(name) : Entries{};
  }
  std::size_t count_run(std::string_view name) const {
    return std::ranges::count_if(
        entries(name), [](const auto& entry) { return entry.second->outcome != Outcome::skipped; });
  }
};

OrderedGroups<Group> group_by_kind(const std::vector<FleetMember>& members) {
  OrderedGroups<Group> groups;
  for (const FleetMember& member : members) {
    if (!member.has_device()) continue;
    Group& group = groups[member.kind()];
    group.members.push_back(&member);
    for (const auto& [name, reading] : member.readings)
      group.cases[name].emplace_back(&member, &reading);
  }
  return groups;
}

// The ranks that share a device wait for each other, so their median is the device's time.
double time_of(const Entries& ranks) {
  return std::midpoint(ranks[(ranks.size() - 1) / 2].second->time_ns,
                       ranks[ranks.size() / 2].second->time_ns);
}

// Each device's ranks, fastest first.
std::vector<Entries> devices_timed(Entries entries) {
  if (entries.empty()) return {};
  // Ranks play different parts in contention, and a stress test runs for a set time.
  // In a parallel case, each waits for the network and for the slowest.
  const auto role = entries.front().second->row->role();
  if (role == Role::contention || role == Role::stress || role == Role::parallel) return {};
  std::erase_if(entries, [](const auto& entry) {
    const auto& [member, reading] = entry;
    const bool needs_cpu = member->is_cpu() || reading->row->texts["clock"] == "host";
    return reading->time_ns <= 0 || (needs_cpu && member->is_short_of_cpus());
  });
  std::ranges::stable_sort(entries, {}, [](const auto& entry) { return entry.second->time_ns; });
  std::vector<Entries> devices;
  std::map<std::string, std::size_t> shared;
  for (const auto& entry : entries) {
    std::size_t place = devices.size();
    if (entry.first->sharers() > 1)
      place = shared.try_emplace(entry.first->card(), place).first->second;
    if (place == devices.size()) devices.emplace_back();
    devices[place].push_back(entry);
  }
  return devices;
}

std::vector<double> times_of(const std::vector<Entries>& devices) {
  std::vector<double> times;
  times.reserve(devices.size());
  for (const Entries& device : devices) times.push_back(time_of(device));
  return times;
}

struct GroupExaminer {
  const Group& group;
  const Group& known_good;  // empty if there is none
  const FleetOptions& options;
  double miss_rate;
  Fleet& fleet;
  bool compared = false;
  bool has_device_times = false;
  std::size_t noisy_cases = 0;
  std::size_t lone_cases = 0;  // with nothing to be held against
  std::vector<std::string> uneven_cases;
  std::map<std::string_view, Scatter> scatters;
  std::set<std::size_t> behind_expected;  // findings that only the expected result shows

  void examine() {
    const std::size_t first_finding = fleet.findings.size();
    std::set<std::string_view> names;
    for (const Group* one : {&group, &known_good}) {
      for (const auto& [name, entries] : one->cases) names.insert(name);
    }
    estimate_scatters();
    for (const std::string_view name : names) {
      check_outcomes(name);
      check_times(name);
    }
    name_causes(first_finding);
    say_what_was_not_judged();
  }

  void estimate_scatters() {
    std::map<bool, std::vector<Scatter*>> by_kind;
    for (const auto& [name, entries] : group.cases) {
      scatters[name] = scatter_among_fastest(times_of(devices_timed(entries)));
      by_kind[host_allowance(*entries.front().second->row) > 1].push_back(&scatters[name]);
    }
    for (const auto& [kind, alike] : by_kind) moderate(alike);
  }

  void say_what_was_not_judged() {
    const std::string kind = group.members.front()->kind();
    const auto note = [&](std::string text) {
      fleet.notes.push_back(std::move(text));
      fleet.fully_judged = false;
    };
    const auto untimed =
        count_cards(group.members, [](const FleetMember* one) { return !one->is_timed; });
    if (untimed > 0) {
      note(fmt::format("{}: {} ran only --check-only, which measures no time.", kind,
                       count_of(untimed, "device")));
    } else if (!compared && group.members.size() > 1 && !has_device_times) {
      note(fmt::format("{}: no case timed a device on its own.", kind));
    } else if (!compared) {
      note(fmt::format(
          "Speed not checked: {} has no like device; give a known-good result with --expect.",
          kind));
    } else if (lone_cases > 0) {
      note(fmt::format("{}: {} had no {} to be held against.", kind, count_of(lone_cases, "case"),
                       known_good.members.empty() ? "like device" : "expected time"));
    }
    if (const auto crowded = std::ranges::count_if(group.members, &FleetMember::is_short_of_cpus)) {
      note(fmt::format("{}: {} had less than a CPU each, so times that need one were not judged.",
                       kind, count_of(crowded, "rank")));
    }
    if (noisy_cases > 0) {
      note(fmt::format("{}: in {} a device is beyond the threshold, but within the case's noise.",
                       kind, count_of(noisy_cases, "case")));
    }
    if (uneven_cases.empty()) return;
    fleet.fully_judged = false;
    fleet.findings.push_back(
        {.trouble = Trouble::unjudged,
         .reason =
             fmt::format("{}: in {} the devices differ too much to tell which are healthy ({})",
                         kind, count_of(uneven_cases.size(), "case"), uneven_cases.front())});
  }

  void check_outcomes(std::string_view name) {
    const std::size_t peers = group.count_run(name);
    const bool expected = known_good.count_run(name) > 0;
    const char* const others = expected ? "the expected result has it" : "like devices ran it";
    const bool due = !options.allow_missing && (expected || 2 * peers >= group.members.size());
    const auto check = [&](const FleetMember& member) {
      const auto at = member.readings.find(name);
      if (at == member.readings.end()) {
        if (member.why_incomplete.empty())
          fleet.add(Trouble::missing, member, name, fmt::format("not run, though {}", others));
      } else if (at->second.outcome == Outcome::failed) {
        fleet.add(Trouble::failed, member, name, fmt::format("failed: {}", at->second.message));
      } else if (at->second.outcome == Outcome::skipped && (expected || peers > 0)) {
        fleet.add(Trouble::skipped, member, name,
                  fmt::format("skipped, though {}: {}", others, at->second.message));
      }
    };
    if (due) {
      for (const FleetMember* member : group.members) check(*member);
    } else {
      for (const auto& [member, reading] : group.entries(name)) check(*member);
    }
  }

  void add_slow(const FleetMember& member, std::string_view name, double time, double healthy,
                std::string_view against) {
    fleet.add(Trouble::slow, member, name,
              fmt::format("takes {:.2f}× as long as {} ({} against {})", time / healthy, against,
                          format_time(time), format_time(healthy)));
    fleet.findings.back().ratio = time / healthy;
  }

  // A rank may wait one turn for each of the others. However short the kernel, a turn can last a
  // whole time slice of the scheduler.
  void check_sharing(const Entries& device, std::string_view name) {
    constexpr double time_slice_ns = 10e6;
    const double fastest = device.front().second->time_ns;
    const double turn = std::max(fastest, time_slice_ns);
    for (const auto& [member, reading] : device) {
      const double explained = fastest + (turn * (member->sharers() - 1));
      if (reading->time_ns <= explained * (1 + options.threshold)) continue;
      add_slow(*member, name, reading->time_ns, fastest, "another rank on its device");
    }
  }

  // With under a quarter of the devices healthy, or very noisy ones, the limit means nothing.
  void check_evenness(std::string_view name, const std::vector<double>& times,
                      const HealthyTimes& peers, double allowance) {
    constexpr double widest_noise = 2;
    const auto [fastest, slowest] = std::ranges::minmax(times);
    const double margin = peers.limit / peers.fast_quartile;
    if (peers.fast_quartile > fastest * margin ||
        (peers.noisy && margin > widest_noise * allowance)) {
      uneven_cases.push_back(fmt::format("{} takes from {} to {}", CaseName(name).brief(),
                                         format_time(fastest), format_time(slowest)));
    }
  }

  void check_times(std::string_view name) {
    const std::vector<Entries> devices = devices_timed(group.entries(name));
    if (devices.empty()) return;
    has_device_times = true;
    const std::vector<double> expected_times = times_of(devices_timed(known_good.entries(name)));
    const double expected = expected_times.empty() ? 0 : median(expected_times);
    if (devices.size() > 1 || expected > 0) {
      fleet.times_compared += devices.size();
      compared = true;
    }
    if (expected == 0 && (devices.size() == 1 || !known_good.members.empty())) ++lone_cases;
    const double allowance = host_allowance(*devices.front().front().second->row);
    const auto threshold_against = [&](std::size_t others) {
      return std::max(options.threshold, std::expm1(log_allowance(allowance, others)));
    };
    const std::vector<double> times = times_of(devices);
    const HealthyTimes peers =
        healthy_times(times, threshold_against(times.size() - 1), miss_rate, scatters.at(name));
    check_evenness(name, times, peers, allowance);
    bool excused = false;
    const FleetMember& any = *group.members.front();
    Spread spread{any.kind(), std::string(name), peers.typical, peers.limit * any.sharers()};
    for (const Entries& device : devices) {
      const FleetMember& member = *device.back().first;
      const double time = time_of(device);
      if (peers.is_slow(time)) {
        add_slow(member, name, time, peers.typical, "like devices");
      } else if (expected > 0 && time > expected * (1 + threshold_against(expected_times.size()))) {
        behind_expected.insert(fleet.findings.size());
        add_slow(member, name, time, expected, "expected");
      } else {
        const double healthy = expected > 0 ? std::min(expected, peers.typical) : peers.typical;
        excused = excused || time > healthy * (1 + options.threshold);
        if (device.size() > 1) check_sharing(device, name);
      }
      for (const auto& [rank, reading] : device) spread.times.push_back(reading->time_ns);
    }
    if (excused) ++noisy_cases;
    std::ranges::sort(spread.times);
    if (spread.times.size() > 1) fleet.spreads.push_back(std::move(spread));
  }

  void name_causes(std::size_t first_finding) {
    std::set<const FleetMember*> slow;
    for (std::size_t i = first_finding; i < fleet.findings.size(); ++i) {
      if (fleet.findings[i].ratio && !behind_expected.contains(i))
        slow.insert(fleet.findings[i].member);
    }
    Members healthy = group.members;
    if (slow.size() < healthy.size())
      std::erase_if(healthy, [&](const FleetMember* one) { return slow.contains(one); });
    const Facts among_peers = usual_facts(healthy);
    const Facts as_expected = usual_facts(known_good.members);
    for (std::size_t i = first_finding; i < fleet.findings.size(); ++i) {
      Finding& finding = fleet.findings[i];
      if (finding.trouble == Trouble::missing) continue;
      finding.cause = likely_cause(finding.member->device.facts,
                                   behind_expected.contains(i) ? as_expected : among_peers,
                                   *finding.member->readings.at(finding.case_name).row);
    }
  }
};

// A card counts as covered if one of its back ends is. A CPU in place of a GPU is found as such.
void check_coverage(const std::vector<FleetMember>& members, std::set<std::string> covered_cards,
                    Fleet& fleet) {
  for (const FleetMember& member : members) {
    if (member.has_device() && !member.is_cpu() && covered_cards.insert(member.card()).second) {
      fleet.add(Trouble::unjudged, member, "", "the expected result does not cover this device");
    }
  }
}

}  // namespace

void Fleet::add(Trouble trouble, const FleetMember& member, std::string_view case_name,
                std::string reason) {
  findings.push_back({.trouble = trouble,
                      .member = &member,
                      .case_name = std::string(case_name),
                      .reason = std::move(reason),
                      .host = member.device.host});
}

void Fleet::sort_findings() {
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::tuple(finding.trouble, -finding.ratio.value_or(0));
  });
}

std::set<std::string> Fleet::hosts_to_drain() const {
  std::set<std::string> names;
  for (const Finding& finding : findings) {
    const bool is_between_hosts = finding.peer_rank && finding.peer != finding.host;
    if (!finding.host.empty() && finding.trouble != Trouble::unjudged && !is_between_hosts)
      names.insert(plain_host_name(finding.host));
  }
  return names;
}

std::string_view name_of(Trouble trouble) {
  constexpr std::array<std::string_view, 9> names{
      "absent", "failed", "faulty", "link", "incomplete", "slow", "skipped", "missing", "unjudged"};
  return names.at(static_cast<std::size_t>(trouble));
}

Fleet examine_fleet(const std::vector<FleetMember>& members,
                    const std::vector<FleetMember>& expected, const FleetOptions& options) {
  Fleet fleet;
  take_inventory(members, expected, options, fleet);

  std::size_t readings = 1;
  for (const FleetMember& member : members) readings += member.readings.size();
  const auto expected_groups = group_by_kind(expected);
  std::set<std::string> covered_cards;
  for (const auto& [kind, group] : group_by_kind(members)) {
    const Group* known_good = expected_groups.find(kind);
    const auto is_known = [&](const auto& entry) {
      return known_good->cases.contains(entry.first);
    };
    if (known_good && std::ranges::none_of(group.cases, is_known)) known_good = nullptr;
    if (known_good) {
      for (const FleetMember* member : group.members) covered_cards.insert(member->card());
    } else if (!expected.empty()) {
      fleet.notes.push_back(fmt::format("The expected result has no case of {}.", kind));
      fleet.fully_judged = false;
    }
    const Group none;
    const double miss_rate = false_alarm_rate / static_cast<double>(readings);
    GroupExaminer{group, known_good ? *known_good : none, options, miss_rate, fleet}.examine();
  }
  if (!expected.empty() && covered_cards.empty()) {
    throw UsageError(fmt::format(
        "--expect is of {}, and the fleet has {}; it needs the same model, back end and cases",
        expected.front().kind(), members.front().kind()));
  }
  if (!expected.empty() && !options.allow_missing) check_coverage(members, covered_cards, fleet);
  apply_health_rules(members, expected, options, fleet);
  if (const auto repeated =
          count_cards(members, [](const FleetMember& one) { return one.runs > 1; })) {
    fleet.notes.push_back(
        fmt::format("Medians stand for {} with several runs: the same host name and identity.",
                    count_of(repeated, "device")));
  }
  fleet.sort_findings();
  return fleet;
}

}  // namespace assay
