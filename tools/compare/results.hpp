// What a result file holds, once its spelling and its repetitions are dealt with.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace assay::compare {

// A view of `name` that stays valid for ever. A few field names recur in millions of rows.
std::string_view intern(std::string_view name);

// The named values of one row. An absent name reads as zero or as empty text.
template <class Value>
class Fields {
 public:
  using Entry = std::pair<std::string_view, Value>;

  void set(std::string_view name, Value value) {
    const auto at = std::ranges::lower_bound(entries_, name, {}, &Entry::first);
    if (at != entries_.end() && at->first == name) {
      at->second = std::move(value);
    } else {
      entries_.emplace(at, intern(name), std::move(value));
    }
  }
  const Value* find(std::string_view name) const {
    const auto at = std::ranges::lower_bound(entries_, name, {}, &Entry::first);
    return at != entries_.end() && at->first == name ? &at->second : nullptr;
  }
  Value operator[](std::string_view name) const {
    const Value* value = find(name);
    return value ? *value : Value{};
  }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  std::vector<Entry> entries_;
};

enum class Outcome { measured, skipped, failed };  // from best to worst

struct Case {
  std::string name;
  Outcome outcome = Outcome::measured;
  std::string message;  // why it failed or was skipped
  double time_ns = 0;
  double iterations = 0;
  Fields<double> numbers;
  Fields<std::string> texts;
  std::vector<double> rank_times;                    // 0 where a rank has none
  std::map<std::size_t, std::string> rank_messages;  // the ranks that failed or skipped

  bool measured() const { return outcome == Outcome::measured; }
  bool fits_in_cache() const { return texts["label"].find("fits in cache") != std::string::npos; }
};

using Facts = std::map<std::string, std::string, std::less<>>;

// One process's results.
struct Run {
  std::string path;
  Facts context;
  Facts context_json;  // the context's values that are not strings, as JSON text
  std::vector<Facts> ranks;
  std::vector<Case> cases;  // one per name

  // Empty for a run that reached its end.
  std::string why_incomplete() const;
};
using Runs = std::vector<Run>;

// One device as one back end saw it. Other projects' files have one, with no back end.
struct Device {
  std::string backend;
  std::string host;
  std::optional<std::size_t> rank;
  Facts facts;  // keys without the back end's prefix

  std::string name() const;
  // Tells a host's cards apart, and is the same for one card on both back ends where it can be.
  std::string identity() const;
};

// All that was measured on one model of device through one back end and driver.
struct Platform {
  Device device;
  std::string card;   // equal for the platforms that are one model of device
  std::string label;  // unique among the platforms
  std::size_t runs = 0;
  std::vector<Case> cases;  // medians over the runs
};

struct CaseName {
  std::string backend;
  std::string workload;
  std::string variant;
  std::string type;
  std::vector<std::pair<std::string, std::string>> axes;

  explicit CaseName(std::string_view name);
  bool is_library() const;
  std::string axes_text() const;
  std::string kernel() const;    // WORKLOAD/VARIANT/TYPE
  std::string portable() const;  // the name without back end and Google Benchmark's suffixes
  std::string brief() const;     // the same with the back end
  std::string problem() const;   // equal for the rows that differ in back end and variant only
};

struct Rate {
  double value = 0;
  std::string_view unit;  // "B/s", "FLOP/s" or "items/s"
};

std::string_view outcome_name(Outcome outcome);
std::string fact(const Facts& facts, std::string_view key);
std::optional<double> numeric_fact(const Facts& facts, std::string_view key);
std::string_view backend_of(std::string_view case_name);
std::string_view backend_title(std::string_view backend);

// The rate to show first; none for a case that is about time.
std::optional<Rate> headline_rate(const Case& result);

// One case from several measurements of it: the medians, unless any of them failed or was skipped.
Case merge(const std::vector<const Case*>& measurements);

std::vector<Device> devices_of(const Run& run);
std::vector<Platform> platforms_of(const Runs& runs);

}  // namespace assay::compare
