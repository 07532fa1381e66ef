// A text file for node-exporter: no time stamps, base units, and each series once.
#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "analysis/case_name.hpp"
#include "analysis/support/escape.hpp"
#include "analysis/support/ordered_groups.hpp"
#include "base/text.hpp"
#include "tools/compare/export.hpp"

namespace assay::compare {
namespace {

std::string prometheus_label(std::string_view name, std::string_view value) {
  return fmt::format("{}=\"{}\"", name,
                     replaced(replaced(terminal_text(value), "\\", "\\\\"), "\"", "\\\""));
}

struct Metric {
  std::string_view name, help;
};

class Gauges {
 public:
  void set(const Metric& metric, const std::vector<std::string>& labels, double value) {
    Family& family = families_[std::string(metric.name)];
    family.help = metric.help;
    family.series[labels.empty() ? "" : "{" + join(labels, ",") + "}"] = value;
  }
  void write(std::ostream& out) const {
    for (const auto& [name, family] : families_) {
      out << fmt::format("# HELP assay_{0} {1}\n# TYPE assay_{0} gauge\n", name, family.help);
      for (const auto& [labels, value] : family.series)
        out << fmt::format("assay_{}{} {}\n", name, labels, value);
    }
  }

 private:
  struct Family {
    std::string_view help;
    std::map<std::string, double> series;
  };
  OrderedGroups<Family> families_;
};

using Labels = std::vector<std::string>;

Labels labelled(Labels labels, std::string_view name, std::string_view value) {
  labels.push_back(prometheus_label(name, value));
  return labels;
}

void set_verdict(Gauges& gauges, const Metric& metric, const Labels& labels, Health verdict) {
  for (const Health one : {Health::healthy, Health::unknown, Health::unhealthy})
    gauges.set(metric, labelled(labels, "verdict", name_of(one)), one == verdict ? 1 : 0);
}

void set_state(Gauges& gauges, const Labels& labels, const DeviceState& state) {
  for (const auto& [field, value] : state) {
    if (const auto* count = std::get_if<Count>(&value)) {
      gauges.set({"device_errors", "The driver's error counts at the end of the run."},
                 labelled(labels, "counter", field->name), count->total);
    } else if (const auto* is_raised = std::get_if<bool>(&value)) {
      gauges.set({"device_flag", "1 for each flag that the driver has raised."},
                 labelled(labels, "flag", field->name), *is_raised ? 1 : 0);
    }
  }
  if (const auto celsius = state[field::peak_temperature_c])
    gauges.set({"device_temperature_celsius", "The highest during the run."}, labels, *celsius);
  if (const auto mhz = state[field::loaded_clock_mhz])
    gauges.set({"device_clock_hertz", "The median under load."}, labels, 1e6 * *mhz);
  if (const auto watts = state[field::power_limit_watts])
    gauges.set({"device_power_limit_watts", "The enforced limit."}, labels, *watts);
}

void set_cases(Gauges& gauges, const Labels& device, const DeviceRecord& record) {
  for (const CaseReading& reading : record.readings) {
    if (reading.outcome == Outcome::skipped) continue;
    const Labels labels = labelled(device, "case", CaseName(reading.row->name).brief());
    gauges.set({"case_failed", "1 if the case failed on the device."}, labels,
               reading.outcome == Outcome::failed ? 1 : 0);
    if (reading.time_ns <= 0) continue;
    gauges.set({"case_duration_seconds", "The time of one run."}, labels, reading.time_ns / 1e9);
    const auto rate = reading.row->headline_rate();
    if (!rate) continue;
    const Metric metric = rate->unit == "B/s"      ? Metric{"case_bytes_per_second", "Its rate."}
                          : rate->unit == "FLOP/s" ? Metric{"case_flops_per_second", "Its rate."}
                                                   : Metric{"case_items_per_second", "Its rate."};
    gauges.set(metric, labels, rate->value * reading.row->time_ns / reading.time_ns);
  }
}

}  // namespace

void export_prometheus(const Assessment& assessment, std::ostream& out) {
  Gauges gauges;
  // A host may keep a file for each kind of check, and node-exporter refuses a series twice.
  const auto& runs = assessment.records.runs;
  const Check check = runs.empty() ? Check::none : runs.back()->check();
  const Labels of_run = check == Check::none ? Labels() : labelled({}, "check", name_of(check));
  set_verdict(gauges, {"health", "1 for the verdict on all devices, absent ones included."}, of_run,
              assessment.verdict());
  gauges.set({"devices", "The devices that were found."}, of_run,
             static_cast<double>(assessment.devices.size()));
  std::optional<double> latest;
  for (const Run* run : assessment.records.runs) latest = std::max(latest, instant_of(*run));
  if (latest) gauges.set({"run_timestamp_seconds", "When the last run began."}, of_run, *latest);

  for (const DeviceHealth& health : assessment.devices) {
    const RecordedDevice& device = health.record->first();
    const std::string identity = device.identity();
    Labels labels{
        prometheus_label("host", device.host), prometheus_label("model", device.name()),
        prometheus_label("device",
                         identity.empty() ? std::to_string(device.rank.value_or(0)) : identity)};
    labels.insert(labels.end(), of_run.begin(), of_run.end());
    Labels names = labels;
    for (field::Text* name :
         {&field::pci_address, &field::uuid, &field::serial, &field::vbios, &field::driver})
      names = labelled(names, name->name, health.record->state[*name]);
    gauges.set({"device_info", "1, with what names the device."}, names, 1);
    set_verdict(gauges, {"device_health", "1 for the verdict on the device."}, labels,
                health.verdict);
    const auto is_listed = [](const Finding& finding) { return !finding.is_gap(); };
    gauges.set({"device_findings", "Its findings and warnings."}, labels,
               static_cast<double>(std::ranges::count_if(health.findings, is_listed)));
    // Of a unit's back ends, the slower comes last and so stands.
    std::vector<SpeedCheck> speeds = health.speeds;
    std::ranges::stable_sort(speeds, std::greater(), &SpeedCheck::share);
    for (const SpeedCheck& speed : speeds) {
      gauges.set(
          {"device_speed_ratio", "Its speed over that of the basis."},
          labelled(labelled(labels, "limit", name_of(speed.limit)), "basis", name_of(speed.basis)),
          speed.share);
    }
    set_state(gauges, labels, health.record->state);
    set_cases(gauges, labels, *health.record);
  }
  gauges.write(out);
}

}  // namespace assay::compare
