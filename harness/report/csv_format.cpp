// Google Benchmark's CSV columns, then ours. They are fixed for a run, so that every row has the
// same.
#include <fmt/format.h>

#include <array>

#include "analysis/json/writer.hpp"
#include "analysis/support/escape.hpp"
#include "base/text.hpp"
#include "harness/report/format.hpp"

namespace assay {
namespace {

constexpr std::array field_columns{"bytes_per_second",
                                   "items_per_second",
                                   "label",
                                   "error_occurred",
                                   "error_message",
                                   "flops_per_second",
                                   "bytes",
                                   "flops",
                                   "items",
                                   "peak_share",
                                   "transfer_time",
                                   "joules",
                                   "watts",
                                   "warning",
                                   "skipped",
                                   "skip_message",
                                   "noise"};

constexpr std::array rank_columns{"min_time",
                                  "median_time",
                                  "max_time",
                                  "spread",
                                  "aggregate_bytes_per_second",
                                  "aggregate_flops_per_second",
                                  "aggregate_items_per_second",
                                  "slowest_rank",
                                  "slowest_host",
                                  "slowest_device",
                                  "kernel_time",
                                  "mpi_time",
                                  "alone_time",
                                  "together_time",
                                  "penalty"};
constexpr std::array stress_columns{"errors",        "checked_bytes", "covered_bytes",
                                    "covered_share", "temperature_c", "peak_watts",
                                    "throttled"};

std::string quoted(const std::string& text) { return csv_field(printable(text), Quoting::always); }

std::string cell(const Result& row, const std::string& column) {
  if (column == "error_occurred") return row.outcome == Outcome::failed ? "true" : "";
  if (column == "skipped") return row.outcome == Outcome::skipped ? "true" : "";
  if (column == "error_message") return row.outcome == Outcome::failed ? quoted(row.message) : "";
  if (column == "skip_message") return row.outcome == Outcome::skipped ? quoted(row.message) : "";
  if (const auto* text = row.texts.find(column)) return quoted(*text);
  const double* number = row.numbers.find(column);
  return number != nullptr ? to_json_text(*number) : "";
}

class CsvFormat final : public Format {
 public:
  using Format::Format;

  std::unique_ptr<Format> copy() const override { return std::make_unique<CsvFormat>(*this); }

  std::string head(const Context& context) override {
    columns_.assign(field_columns.begin(), field_columns.end());
    if (context.run.context.contains("assay_ranks")) {
      columns_.insert(columns_.end(), rank_columns.begin(), rank_columns.end());
    }
    if (context.run.context.contains("assay_stress_seconds")) {
      columns_.insert(columns_.end(), stress_columns.begin(), stress_columns.end());
    }
    columns_.emplace_back("roofline_share");  // last, since scripts may count columns
    return "name,iterations,real_time,cpu_time,time_unit," + join(columns_, ",") + "\n";
  }

  std::string body(const CaseReport& report) override {
    std::string text;
    for (const Result& row : report.whole_rows(style.aggregates_only)) {
      const double unit = row.aggregate == "cv" ? 1 : nanoseconds_in(style.fixed_unit());
      text += quoted(row.row_name());
      text += !row.measured() ? ",,,,"
                              : fmt::format(",{:.0f},{},{},{}", row.iterations, row.time_ns / unit,
                                            row.cpu_time_ns / unit, style.fixed_unit());
      for (const std::string& column : columns_) text += ',' + cell(row, column);
      text += '\n';
    }
    return text;
  }

  std::string tail(const Tally& /*tally*/) override { return {}; }

 private:
  std::vector<std::string> columns_{field_columns.begin(), field_columns.end()};
};

}  // namespace

std::unique_ptr<Format> make_csv_format(const Style& style) {
  return std::make_unique<CsvFormat>(style);
}

}  // namespace assay
