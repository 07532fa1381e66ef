// The assessment as `health` shows it.
#include <algorithm>

#include "analysis/support/wording.hpp"
#include "base/text.hpp"
#include "tools/compare/health_documents.hpp"

namespace assay::compare {
namespace {

constexpr std::size_t most_cards_in_full = 8;

Table health_of_devices(const Assessment& report) {
  Table table{"devices",
              "Devices",
              {{"host", "Host"},
               {"device", "Device"},
               {"uuid", ""},
               {"verdict", "Verdict"},
               {"cases_passed", "Cases passed"},
               {"speed_judged", ""}},
              {},
              false,
              "healthy devices"};
  for (const DeviceHealth& device : report.devices) {
    const DeviceRecord& record = *device.record;
    table.add({record.host, record.label(), record.state[field::uuid], name_of(device.verdict),
               Cell::count(device.cases_passed), Cell::flag(!device.speeds.empty())},
              report.devices.size() <= most_cards_in_full || device.verdict != Health::healthy);
  }
  return table;
}

Table health_of_speeds(const Assessment& report) {
  Table table{"speeds",
              "Speed",
              {{"host", "Host"},
               {"device", "Device"},
               {"limit", "Of"},
               {"backend", "Through"},
               {"case", ""},
               {"rate", "Rate"},
               {"share", "Share"},
               {"basis", "Held against"}},
              {},
              false};
  for (const DeviceHealth& device : report.devices) {
    for (const SpeedCheck& speed : device.speeds) {
      const CaseReading& reading = *speed.reading;
      table.add({device.record->host, device.record->label(), name_of(speed.limit),
                 reading.source->backend, reading.row->name,
                 Cell::rate(reading.rate(), speed.limit == Limit::memory ? "B/s" : "FLOP/s"),
                 Cell::number(speed.share, format_percent), name_of(speed.basis)},
                report.devices.size() == 1);
    }
  }
  return table;
}

// Warnings, which leave a device healthy, have a table of their own.
Table health_findings(const std::vector<const Finding*>& findings, bool of_warnings) {
  constexpr std::size_t shown_per_device = 5;
  Table table{of_warnings ? "warnings" : "findings",
              of_warnings ? "Warnings" : "Findings, worst first",
              {{"host", "Host"},
               {"rank", ""},
               {"device", "Device"},
               {"uuid", ""},
               {"kind", ""},
               {"case", ""},
               {"ratio", ""},
               {"reason", "Evidence"},
               {"cause", "Likely cause"},
               {"action", "What to do"},
               {"verdict", ""}},
              {},
              !of_warnings,
              "lesser ones on these devices"};
  std::map<const DeviceRecord*, std::size_t> seen;
  for (const Finding* finding : findings) {
    if (finding->is_gap() || finding->is_warning() != of_warnings) continue;
    const DeviceRecord* device = finding->device;
    table.add({finding->host, Cell::count(finding->rank), device ? device->label() : "",
               device ? device->state[field::uuid] : "", name_of(finding->trouble),
               finding->case_name, Cell::number(finding->ratio, nullptr), finding->evidence,
               finding->cause, finding->action, name_of(finding->verdict)},
              !device || seen[device]++ < shown_per_device);
    std::vector<Cell>& cells = table.rows.back().cells;
    if (device)
      cells[2].text =
          join_nonempty({device->state[field::selector], whereabouts(device->state)}, ", ");
    cells[7].text = finding->headline();
  }
  return table;
}

}  // namespace

Document describe_health(const Assessment& report) {
  const std::vector<const Finding*> findings = report.findings();
  const Health verdict = report.verdict();
  Document document{.tables = {health_of_devices(report), health_of_speeds(report),
                               health_findings(findings, false), health_findings(findings, true)},
                    .notes = report.notes,
                    .conclusion = report.line(),
                    .summary = {{"verdict", name_of(verdict)}},
                    .verdict = std::string(name_of(verdict)),
                    .found = verdict != Health::healthy,
                    .is_undecided = verdict == Health::unknown};
  if (const auto gaps = std::ranges::count_if(findings, &Finding::is_gap)) {
    document.notes.push_back("fleet lists " + count_of(gaps, "case") +
                             " that a device did not run, though its like did.");
  }
  return document;
}

Document describe_fields() {
  Table table{"fields", "Fields of a device", {{"name", "Key"}, {"meaning", "Meaning"}}};
  for (const AnyField* field : device_fields()) {
    const std::string meaning(field->meaning);
    table.add({field->name, std::holds_alternative<Count>(field->blank)  ? "Counts each " + meaning
                            : std::holds_alternative<bool>(field->blank) ? meaning + ": 1 or 0"
                                                                         : meaning});
  }
  return {.tables = {table},
          .conclusion = "In a file, each key follows the name of its back end, as in cuda_device."};
}

}  // namespace assay::compare
