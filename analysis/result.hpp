// Results as data, for writing and for reading. docs/results.md names the fields.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/cause.hpp"
#include "base/case_kind.hpp"
#include "base/columns.hpp"
#include "base/link.hpp"

namespace assay {

/// The numbers or the texts of a row, in the order of their names. An absent name reads as zero or
/// as empty text.
template <class Value>
class NamedValues {
 public:
  using Entry = std::pair<std::string_view, Value>;

  NamedValues() = default;
  NamedValues(std::initializer_list<Entry> entries);

  void set(std::string_view name, Value value);
  /// Sets each of `others`.
  void update(const NamedValues& others);
  void erase(std::string_view name);
  const Value* find(std::string_view name) const;
  Value operator[](std::string_view name) const;

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  std::size_t place_of(std::string_view name) const;

  std::vector<Entry> entries_;
};
extern template class NamedValues<double>;
extern template class NamedValues<std::string>;

/// From best to worst.
enum class Outcome { measured, skipped, failed };
std::string_view name_of(Outcome outcome);

struct Rate {
  double value = 0;
  std::string_view unit;  ///< "B/s", "FLOP/s" or "items/s"
};

/// One entry of "benchmarks": a repetition of a case, or a statistic over its repetitions.
struct Result {
  std::string name;       ///< of the case
  std::string aggregate;  ///< "mean", "median", "stddev", "cv", or empty for a repetition
  std::int64_t repetition = 0;
  Outcome outcome = Outcome::measured;
  std::string message;  ///< why it failed or was skipped
  double time_ns = 0;   ///< of one run; a fraction in a "cv" row
  double cpu_time_ns = 0;
  double iterations = 0;
  /// Once read: the relative standard error of `time_ns`, by its repetitions or batches, or 0.
  double repetition_error = 0;
  NamedValues<double> numbers;
  NamedValues<std::string> texts;
  std::vector<double> rank_times;                    ///< in ns; 0 where a rank has none
  std::map<std::size_t, std::string> rank_messages;  ///< of the ranks that failed or skipped
  std::map<std::size_t, Cause> rank_causes;          ///< of those that failed
  /// Other lists by rank, under names that start with "rank_". NaN where a rank has no value.
  std::map<std::string, std::vector<double>> rank_numbers;
  Links links;
  FailedLinks failed_links;
  /// "multiprocessors" and "timeline". In a job of several ranks, each has the column "rank".
  NamedColumns tables;

  bool measured() const { return outcome == Outcome::measured; }
  bool is_spread() const { return aggregate == "stddev" || aggregate == "cv"; }
  /// The case's name, with the aggregate's.
  std::string row_name() const;
  /// The rate to show first; none for a case that is about time.
  std::optional<Rate> headline_rate() const;

  /// These go into `texts`. A limit brings its `headline`.
  void state(Role role);
  void state(Limit limit);
  void state(Residence residence);
  void state(Cause cause);
  void state_as_shipped(bool is_as_shipped);
  /// What the row states, or what follows from its name if release 1.0 wrote it. Nothing for
  /// another project's row.
  std::optional<Role> role() const;
  std::optional<Limit> limit() const;
  std::optional<Residence> residence() const;
  /// Of a failed row, or of one rank that it names.
  Cause cause(std::optional<std::size_t> rank = {}) const;
  /// Neither its times nor its failure can be laid on one device.
  bool is_about_links() const { return texts["subject"] == "links" || !links.empty(); }
  bool fits_in_cache() const { return residence() == Residence::cache; }
};

/// One row from several measurements of a case: the medians, unless any failed or was skipped.
Result merge(const std::vector<const Result*>& measurements);

/// Each link that any of these has, as it was in its median measurement.
Links merge_links(const std::vector<const Links*>& measurements);

/// How many nanoseconds "ns", "us", "ms" or "s" is; 0 for another word.
double nanoseconds_in(std::string_view time_unit);

using Facts = std::map<std::string, std::string, std::less<>>;

/// Empty if there is none.
std::string fact(const Facts& facts, std::string_view key);
std::optional<double> numeric_fact(const Facts& facts, std::string_view key);

/// What kind of verdict a run was made for.
enum class Check { none, burn_in, health, passive };
std::string_view name_of(Check check);

/// One process's results, or one MPI job's.
struct Run {
  std::string path;
  Facts context;
  /// The context's values that are not strings, as JSON text. They are written in place of the
  /// same keys of `context`.
  Facts context_json;
  std::vector<Facts> ranks;
  std::vector<Result> cases;  ///< once read, one for each name

  /// False under --check-only, whose rows passed or failed but hold no measurement.
  bool is_timed() const { return fact(context, "assay_clock") != "none"; }
  Check check() const;
  /// Whether the row ran with no other kernels, knobs or compiler options than assay's own.
  bool ran_as_shipped(const Result& row) const;
  /// Empty for a run that reached its end.
  std::string why_incomplete() const;
  void set_why_incomplete(const std::string& reason);
};
using Runs = std::vector<Run>;

/// `context.date` in seconds since 1970. A date with no zone is taken as UTC.
std::optional<double> instant_of(const Run& run);

/// A sentence for a run that ended early or has no times; empty for any other.
std::string shortcoming_of(const Run& run);

}  // namespace assay
