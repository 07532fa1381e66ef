// The table that a person reads.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/case_name.hpp"
#include "base/text.hpp"
#include "fixtures/device/peaks.hpp"
#include "harness/report/format.hpp"

namespace assay {
namespace {

constexpr std::string_view name_suffix = "/manual_time";
constexpr std::size_t widest_name = 56;
constexpr int red = 31;
constexpr int yellow = 33;
constexpr int bold = 1;

std::string short_name(const std::string& name) { return name.substr(0, name.rfind(name_suffix)); }

/// The case's headline rate, from the field that starts with `prefix`.
std::string rate_text(const Result& row, const std::string& prefix) {
  const std::string headline = row.texts["headline"];
  const double* rate = row.numbers.find(prefix + headline + "_per_second");
  if (rate == nullptr) return {};
  if (headline == "bytes") return format_figure(*rate / 1e9) + " GB/s";
  if (headline == "flops") return format_figure(*rate / 1e9) + " GFLOP/s";
  return *rate >= 1e8 ? format_figure(*rate / 1e9) + " G/s" : format_figure(*rate / 1e6) + " M/s";
}

/// Rates are compared where there are any, since triad moves more bytes than memcpy.
double speed(const Result& row) {
  return row.headline_rate().value_or(Rate{1 / row.time_ns}).value;
}

std::string device_banner(const DeviceInfo& device) {
  std::vector<std::string> facts{fmt::format("{} units", device.compute_units),
                                 format_bytes(static_cast<double>(device.memory_bytes))};
  if (device.clock_mhz > 0) facts.front() += fmt::format(" at {:.0f} MHz", device.clock_mhz);
  if (!device.pci_address.empty()) facts.push_back("PCI " + device.pci_address);
  std::vector<std::string> peaks;
  const auto add_peak = [&](double peak, const char* unit) {
    if (peak > 0) peaks.push_back(format_figure(peak / 1e9) + unit);
  };
  add_peak(device.peak_bytes_per_second, " GB/s");
  add_peak(specified_flops(device, Limit::f32), " GFLOP/s f32");
  add_peak(specified_flops(device, Limit::f64), " GFLOP/s f64");
  add_peak(specified_flops(device, Limit::tensor_f16), " GFLOP/s f16 on tensor cores");
  std::string text =
      fmt::format("{:<9} {} ({}, driver {})\n{:9} {}\n", device.selector(), device.name,
                  device.platform, device.driver, "", join(facts, ", "));
  if (!peaks.empty()) text += fmt::format("{:9} peak {}\n", "", join(peaks, ", "));
  return printable(text);
}

/// The line below a row that several ranks ran.
std::string over_ranks(const Result& row) {
  const double* slowest = row.numbers.find("slowest_rank");
  if (slowest == nullptr) return {};
  const auto time = [&](const char* key) { return format_seconds(1e-9 * row.numbers[key]); };
  const std::string total = rate_text(row, "aggregate_");
  return printable(
      fmt::format("    {}min {}, median {}, max {}, spread {:.1f}%; slowest: rank {} on {} ({})\n",
                  total.empty() ? "" : total + " in all; ", time("min_time"), time("median_time"),
                  time("max_time"), 100 * row.numbers["spread"], *slowest,
                  row.texts["slowest_host"], row.texts["slowest_device"]));
}

class ConsoleFormat final : public Format {
 public:
  using Format::Format;

  std::unique_ptr<Format> copy() const override { return std::make_unique<ConsoleFormat>(*this); }

  std::string head(const Context& context) override {
    const Facts& facts = context.run.context;
    has_ranks_ = context.run.ranks.size() > 1;
    for (const auto& name : context.case_names) {
      name_width_ = std::clamp(short_name(name).size(), name_width_, widest_name);
    }
    std::string text =
        printable(fmt::format("assay {} on {}, --size={}\n", fact(facts, "assay_version"),
                              fact(facts, "host_name"), fact(facts, "assay_size")));
    if (fact(facts, "assay_check") == name_of(Check::passive)) return "";
    for (const auto& device : context.devices) text += device_banner(device);
    for (const auto& note : context.banner) text += printable(note) + "\n";
    if (context.case_names.empty()) return text;
    return text + "\n" + painted(bold, line("Case", "Time", "Noise", "Rate", "Peak", "Notes")) +
           "\n";
  }

  std::string body(const CaseReport& report) override {
    std::string details;
    for (const auto& detail : report.details) details += "    " + printable(detail) + "\n";
    if (!report.common.measured()) return unmeasured(report) + details;

    std::string text;
    for (const Result& row : report.whole_rows(style.aggregates_only)) {
      text += measured(report, row) + "\n";
      if (has_ranks_ && details.empty()) text += over_ranks(row);
    }
    if (report.common.role() == Role::library) {
      libraries_[report.task] = {CaseName(report.common.name).variant,
                                 speed(report.whole_rows(false).front())};
    }
    const CaseName name(report.common.name);
    const double own_speed = speed(report.whole_rows(false).front());
    speeds_[{report.task, name.variant}][name.backend] = own_speed;
    return text + details;
  }

  std::string tail(const Tally& tally) override {
    const bool is_clean = tally.failed + tally.faults == 0 && tally.incomplete_reason.empty();
    std::string count = "\n" + painted(is_clean ? bold : red, printable(tally.summary())) + "\n";
    if (tally.verdict.empty()) return count;
    return (is_clean && tally.measured + tally.skipped == 0 ? "" : count + "\n") + tally.overview +
           painted(tally.health == Health::healthy ? bold : red, tally.verdict) + "\n";
  }

 private:
  struct LibraryRow {
    std::string variant;
    double speed;
  };

  std::string painted(int code, const std::string& text) const {
    return style.colour ? fmt::format("\033[{}m{}\033[0m", code, text) : text;
  }

  std::string line(const std::string& name, const std::string& time, const std::string& noise,
                   const std::string& rate, const std::string& share,
                   const std::string& notes) const {
    return trimmed(fmt::format("{:<{}} {:>10} {:>6} {:>15} {:>5}  {}", name, name_width_, time,
                               noise, rate, share, notes));
  }

  std::string unmeasured(const CaseReport& report) const {
    const Result& result = report.common;
    if (report.was_not_run && result.rank_messages.empty())
      return fmt::format("{:<{}} {}\n", short_name(result.name), name_width_,
                         painted(yellow, "not run"));
    const bool failed = result.outcome == Outcome::failed;
    const std::string message = replaced(printable(result.message), "\n", "\n    ");
    return fmt::format(
        "{:<{}} {}\n", short_name(result.name), name_width_,
        painted(failed ? red : yellow, (failed ? "FAILED: " : "skipped: ") + message));
  }

  std::string time_text(const Result& row) const {
    if (row.aggregate == "cv") return fmt::format("{:.2f} %", 100 * row.time_ns);
    if (style.time_unit.empty()) return format_seconds(1e-9 * row.time_ns);
    return format_figure(row.time_ns / nanoseconds_in(style.time_unit)) + " " + style.time_unit;
  }

  std::string measured(const CaseReport& report, const Result& row) const {
    const std::string name = row.aggregate.empty()   ? short_name(row.name)
                             : style.aggregates_only ? short_name(row.name) + "_" + row.aggregate
                                                     : "  " + row.aggregate;
    const std::string indent(name.find_first_not_of(' '), ' ');
    if (row.is_spread()) return indent + line(name, time_text(row), "", "", "", "");
    const double* share = row.numbers.find("roofline_share");
    const double* noise = row.numbers.find("noise");
    return indent +
           line(name, time_text(row), noise != nullptr ? fmt::format("{:.1f}%", 100 * *noise) : "",
                rate_text(row, ""), share != nullptr ? fmt::format("{:.0f}%", 100 * *share) : "",
                notes(report, row));
  }

  std::string notes(const CaseReport& report, const Result& row) const {
    std::vector<std::string> all;
    const auto library = libraries_.find(report.task);
    if (library != libraries_.end() && library->second.variant != CaseName(row.name).variant) {
      all.push_back(
          fmt::format("{:.2f} x {}", speed(row) / library->second.speed, library->second.variant));
    }
    const std::string baseline = row.texts["baseline"];
    if (const auto found = speeds_.find({report.task, baseline});
        found != speeds_.end() &&
        (library == libraries_.end() || library->second.variant != baseline)) {
      const auto& by_backend = found->second;
      const auto same = by_backend.find(CaseName(row.name).backend);
      all.push_back(fmt::format(
          "{:.2f} x {}",
          speed(row) / (same != by_backend.end() ? same : by_backend.begin())->second, baseline));
    }
    const std::string inclusive = rate_text(row, "inclusive_");
    if (!inclusive.empty()) all.push_back(inclusive + " with transfer");
    all.insert(all.end(), report.notes.begin(), report.notes.end());
    all.push_back(row.texts["label"]);
    for (const auto& [key, number] : row.numbers) {
      if (style.all_fields) all.push_back(fmt::format("{}={:.6g}", key, number));
    }
    for (auto& note : all) note = printable(note);
    if (const std::string warning = row.texts["warning"]; !warning.empty()) {
      all.push_back(painted(yellow, "warning: " + printable(warning)));
    }
    std::erase(all, "");
    return join(all, "; ");
  }

  std::size_t name_width_ = 4;
  bool has_ranks_ = false;
  /// The latest library row of each task.
  std::map<std::string, LibraryRow> libraries_;
  /// By task and variant, and then by back end.
  std::map<std::pair<std::string, std::string>, std::map<std::string, double>> speeds_;
};

}  // namespace

std::unique_ptr<Format> make_console_format(const Style& style) {
  return std::make_unique<ConsoleFormat>(style);
}

}  // namespace assay
