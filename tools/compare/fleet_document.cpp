// Puts a Fleet into words and tables.
#include <fmt/format.h>

#include <array>
#include <set>

#include "tools/compare/fleet.hpp"
#include "tools/compare/ordered_groups.hpp"
#include "tools/compare/text.hpp"

namespace assay::compare {
namespace {

std::string_view trouble_name(Trouble trouble) {
  constexpr std::array<std::string_view, 7> names{"absent", "failed",  "faulty", "incomplete",
                                                  "slow",   "skipped", "missing"};
  return names.at(static_cast<std::size_t>(trouble));
}

// People see a device's worst few findings: one slow card is slow in hundreds of cases.
Table findings_table(const Fleet& fleet) {
  constexpr std::size_t shown_per_device = 3;
  Table table{"findings",
              "Findings, worst first",
              {{"host", "Host"},
               {"rank", "Rank"},
               {"device", "Device"},
               {"uuid", ""},
               {"kind", "Finding"},
               {"case", "Case"},
               {"ratio", ""},
               {"reason", "Reason"},
               {"cause", "Likely cause"}}};
  std::map<const Member*, std::size_t> seen;
  for (const Finding& finding : fleet.findings) {
    const Member* member = finding.member;
    table.add({finding.host, member ? Cell::count(member->device.rank) : Cell{},
               member ? member->label() : "", member ? fact(member->device.facts, "uuid") : "",
               trouble_name(finding.trouble), finding.case_name,
               Cell::number(finding.ratio, nullptr), finding.reason, finding.cause},
              !member || seen[member]++ < shown_per_device);
  }
  return table;
}

Table warnings_table(const std::vector<Member>& members) {
  OrderedGroups<std::vector<const Member*>> by_warning;
  std::set<std::string> seen;
  for (const Member& member : members) {
    const std::string warning = state_warning(member.device.facts);
    if (!warning.empty() && seen.insert(member.card()).second)
      by_warning[warning].push_back(&member);
  }
  constexpr std::size_t shown_per_warning = 5;
  Table table{
      "warnings",
      "Device state worth a look",
      {{"host", "Host"}, {"device", "Device"}, {"warning", "Warning"}, {"", "Devices with it"}},
      {},
      false};
  for (const auto& [warning, alike] : by_warning) {
    for (std::size_t i = 0; i < alike.size(); ++i) {
      table.add({alike[i]->device.host, alike[i]->label(), warning,
                 alike.size() > shown_per_warning ? Cell::count(alike.size()) : Cell{}},
                i < shown_per_warning);
    }
  }
  return table;
}

}  // namespace

Document describe_fleet(const Fleet& fleet, const std::vector<Member>& members) {
  Document document{.opening = {fmt::format(
                        "{} on {}; {} compared.", count_of(fleet.devices, "device"),
                        count_of(fleet.hosts, "host"), count_of(fleet.times_compared, "time"))},
                    .tables = {findings_table(fleet), warnings_table(members)},
                    .notes = fleet.notes,
                    .found = !fleet.findings.empty()};
  if (std::ranges::any_of(members, [](const Member& one) {
        return numeric_fact(one.device.facts, "shared_by") > 1.0;
      })) {
    document.notes.emplace_back(
        "Some ranks share a device, so their times also show how it was shared.");
  }
  if (!std::ranges::all_of(document.tables[0].rows, &Row::notable)) {
    document.notes.emplace_back(
        "Only each device's worst findings are listed; --all lists the rest.");
  }
  std::set<std::string> troubled;
  std::map<Trouble, std::size_t> counts;
  for (const Finding& finding : fleet.findings) {
    ++counts[finding.trouble];
    if (finding.member && finding.member->has_device()) troubled.insert(finding.member->card());
  }
  std::string tally;
  for (const auto& [trouble, count] : counts)
    append(tally, ", ", fmt::format("{} {}", count, trouble_name(trouble)));
  document.summary = {{"devices", Cell::count(fleet.devices)},
                      {"hosts", Cell::count(fleet.hosts)},
                      {"times_compared", Cell::count(fleet.times_compared)},
                      {"devices_with_findings", Cell::count(troubled.size())}};
  if (!troubled.empty()) {
    document.conclusion = fmt::format("Findings on {} of {}: {}.", troubled.size(),
                                      count_of(fleet.devices, "device"), tally);
  } else if (document.found) {
    document.conclusion = fmt::format("Findings: {}.", tally);
  } else {
    document.conclusion = fleet.times_compared > 0
                              ? "No device is slow, faulty or absent."
                              : "No device failed, but no speed could be compared.";
  }
  return document;
}

}  // namespace assay::compare
