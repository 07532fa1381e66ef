// The assessment as `fleet` shows it.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/case_name.hpp"
#include "analysis/support/ordered_groups.hpp"
#include "analysis/support/wording.hpp"
#include "base/text.hpp"
#include "tools/compare/health_documents.hpp"

namespace assay::compare {
namespace {

// Counts each kind of finding; absent devices are counted in their reasons.
std::string tally_of(const std::vector<const Finding*>& findings) {
  std::map<Trouble, std::size_t> counts;
  for (const Finding* finding : findings) ++counts[finding->trouble];
  std::string tally;
  for (const auto& [trouble, count] : counts) {
    const std::string name(name_of(trouble));
    append(tally, ", ",
           trouble == Trouble::absent     ? "devices absent"
           : trouble == Trouble::unjudged ? "speed not judged"
           : trouble == Trouble::host     ? "trouble of a host's"
           : trouble == Trouble::link     ? count_of(count, "link fault")
           : trouble == Trouble::faulty
               ? count_of(count, "faulty device")
               : count_of(count, name + (trouble == Trouble::incomplete ? " run" : " case")));
  }
  return tally;
}

Table devices_table(const std::vector<const Finding*>& all) {
  std::map<const DeviceRecord*, std::size_t> places;
  std::vector<std::vector<const Finding*>> by_device;
  for (const Finding* finding : all) {
    if (finding->device == nullptr) continue;
    const std::size_t place = places.emplace(finding->device, places.size()).first->second;
    (place < by_device.size() ? by_device[place] : by_device.emplace_back()).push_back(finding);
  }
  Table table{"",
              "Devices with findings",
              {{"", "Host"}, {"", "Device"}, {"", "Findings"}, {"", "Likely cause"}}};
  for (const auto& findings : by_device) {
    // A bus case has every cause that another case has, and the link besides.
    const Finding* fullest =
        std::ranges::max(findings, {}, [](const Finding* one) { return one->cause.size(); });
    table.add({fullest->host, fullest->device->label(), tally_of(findings), fullest->cause});
  }
  return table;
}

// People see a device's worst few findings: one slow card is slow in hundreds of cases.
Table findings_table(const std::vector<const Finding*>& findings) {
  constexpr std::size_t shown_per_device = 3;
  Table table{"findings",
              "Findings, worst first",
              {{"host", "Host"},
               {"rank", "Rank"},
               {"device", "Device"},
               {"uuid", ""},
               {"kind", ""},
               {"case", "Case"},
               {"ratio", ""},
               {"reason", "Reason"},
               {"cause", ""},
               {"peer", ""},
               {"peer_rank", ""},
               {"verdict", ""}}};
  table.rest = "lesser findings on these devices";
  std::map<const DeviceRecord*, std::size_t> seen;
  for (const Finding* finding : findings) {
    const DeviceRecord* device = finding->device;
    table.add({finding->host, Cell::count(finding->rank), device ? device->label() : "",
               device ? device->state[field::uuid] : "", name_of(finding->trouble),
               finding->case_name, Cell::number(finding->ratio, nullptr), finding->evidence,
               finding->cause, finding->peer_rank ? Cell(finding->peer) : Cell{},
               Cell::count(finding->peer_rank), name_of(finding->verdict)},
              !device || seen[device]++ < shown_per_device);
    // The table of devices has the full label.
    std::vector<Cell>& cells = table.rows.back().cells;
    if (device)
      cells[2].text =
          join_nonempty({device->state[field::selector], whereabouts(device->state)}, ", ");
    cells[5].text = CaseName(finding->case_name).brief();
  }
  return table;
}

Table warnings_table(const std::vector<const Finding*>& findings) {
  OrderedGroups<std::vector<const DeviceRecord*>> by_warning;
  for (const Finding* finding : findings) {
    if (finding->is_warning() && finding->device)
      by_warning[finding->evidence].push_back(finding->device);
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
      table.add({alike[i]->host, alike[i]->label(), warning,
                 alike.size() > shown_per_warning ? Cell::count(alike.size()) : Cell{}},
                i < shown_per_warning);
    }
  }
  return table;
}

}  // namespace

Document describe_fleet(const Assessment& fleet) {
  const std::vector<const Finding*> all = fleet.findings();
  std::vector<const Finding*> findings = all;
  std::erase_if(findings, [](const Finding* one) { return one->is_warning(); });
  Document document{
      .opening = {fmt::format(
          "{} on {}; {} compared.", count_of(fleet.device_count, "device"),
          count_of(fleet.host_count, "host"),
          count_of(fleet.times_compared, "time") +
              (fleet.links_compared > 0 ? " and " + count_of(fleet.links_compared, "link") : ""))},
      .tables = {devices_table(findings), findings_table(findings), warnings_table(all)},
      .notes = fleet.notes,
      .found = !findings.empty()};
  const auto is_shared = [](const DeviceRecord& one) { return one.first().sharers() > 1; };
  if (std::ranges::any_of(fleet.records.devices, is_shared))
    document.notes.emplace_back("Where ranks share a device, their median time stands for it.");

  const std::set<std::string> to_drain = fleet.hosts_to_drain();
  document.hosts.assign(to_drain.begin(), to_drain.end());
  if (std::ranges::any_of(findings, &Finding::is_between_hosts))
    document.notes.emplace_back(
        "A link between two hosts is laid on neither: look at the path between them.");

  const std::size_t troubled = document.tables.front().rows.size();
  const std::string tally = tally_of(findings);
  document.summary = {{"devices", Cell::count(fleet.device_count)},
                      {"hosts", Cell::count(fleet.host_count)},
                      {"times_compared", Cell::count(fleet.times_compared)},
                      {"links_compared", Cell::count(fleet.links_compared)},
                      {"devices_with_findings", Cell::count(troubled)},
                      {"fully_judged", Cell::flag(fleet.fully_judged)}};
  if (troubled > 0) {
    document.conclusion = fmt::format("Findings on {} of {}: {}.", troubled,
                                      count_of(fleet.device_count, "device"), tally);
  } else if (document.found) {
    document.conclusion = fmt::format("Findings: {}.", tally);
  } else if (fleet.times_compared + fleet.links_compared == 0) {
    document.conclusion = "No device failed, but no speed could be compared.";
  } else {
    document.conclusion = fleet.fully_judged
                              ? fmt::format("No {} is slow, faulty or absent.",
                                            fleet.links_compared > 0 ? "device or link" : "device")
                              : "No finding, but not every speed could be judged.";
  }
  return document;
}

}  // namespace assay::compare
