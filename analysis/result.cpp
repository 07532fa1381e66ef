#include "analysis/result.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <mutex>
#include <set>

#include "analysis/statistics.hpp"
#include "analysis/support/wording.hpp"

namespace assay {
namespace {

// A view of `name` that stays valid for ever. A few field names recur in millions of rows.
std::string_view intern(std::string_view name) {
  static std::mutex mutex;
  static std::set<std::string> names;
  // An array needs no destructor. The C library aborts if it has no memory to register one.
  thread_local std::array<std::string_view, 1024> recent;
  std::string_view& known = recent[std::hash<std::string_view>{}(name) % recent.size()];
  if (known == name) return known;
  const std::scoped_lock lock(mutex);
  return known = *names.emplace(name).first;
}

// The values of each rank, from several lists by rank in which `absent` marks a gap.
class RankColumns {
 public:
  void add(const std::vector<double>& list, double absent) {
    columns_.resize(std::max(columns_.size(), list.size()));
    for (std::size_t rank = 0; rank < list.size(); ++rank) {
      if (list[rank] != absent && !std::isnan(list[rank])) columns_[rank].push_back(list[rank]);
    }
  }
  std::vector<double> medians(double absent) const {
    std::vector<double> list;
    list.reserve(columns_.size());
    for (const auto& values : columns_) list.push_back(values.empty() ? absent : median(values));
    return list;
  }

 private:
  std::vector<std::vector<double>> columns_;
};

}  // namespace

template <class Value>
NamedValues<Value>::NamedValues(std::initializer_list<Entry> entries) {
  for (const auto& [name, value] : entries) set(name, value);
}

template <class Value>
std::size_t NamedValues<Value>::place_of(std::string_view name) const {
  const auto is_before = [name](const Entry& entry) { return entry.first < name; };
  return std::partition_point(begin(), end(), is_before) - begin();
}

template <class Value>
void NamedValues<Value>::set(std::string_view name, Value value) {
  const auto at = entries_.begin() + place_of(name);
  if (at != end() && at->first == name) {
    at->second = std::move(value);
  } else {
    entries_.emplace(at, intern(name), std::move(value));
  }
}

template <class Value>
void NamedValues<Value>::update(const NamedValues& others) {
  for (const auto& [name, value] : others) set(name, value);
}

template <class Value>
void NamedValues<Value>::erase(std::string_view name) {
  if (find(name)) entries_.erase(begin() + place_of(name));
}

template <class Value>
const Value* NamedValues<Value>::find(std::string_view name) const {
  const auto at = begin() + place_of(name);
  return at != end() && at->first == name ? &at->second : nullptr;
}

template <class Value>
Value NamedValues<Value>::operator[](std::string_view name) const {
  const Value* value = find(name);
  return value ? *value : Value{};
}

template class NamedValues<double>;
template class NamedValues<std::string>;

std::string_view name_of(Outcome outcome) {
  constexpr std::array<std::string_view, 3> names{"measured", "skipped", "failed"};
  return names.at(static_cast<std::size_t>(outcome));
}

std::string Result::row_name() const { return aggregate.empty() ? name : name + "_" + aggregate; }

std::optional<Rate> Result::headline_rate() const {
  constexpr std::array<std::array<std::string_view, 3>, 3> kinds{{
      {"flops", "flops_per_second", "FLOP/s"},
      {"bytes", "bytes_per_second", "B/s"},
      {"items", "items_per_second", "items/s"},
  }};
  const std::string headline = texts["headline"];
  for (const auto& [kind, field, unit] : kinds) {
    const double rate = numbers[field];
    if (rate > 0 && (headline.empty() || headline == kind)) return Rate{rate, unit};
  }
  return std::nullopt;
}

void Result::state(Role role) { texts.set("role", std::string(name_of(role))); }

void Result::state(Limit limit) {
  texts.set("limit", std::string(name_of(limit)));
  texts.set("headline", std::string(headline_of(limit)));
}

void Result::state(Residence residence) { texts.set("residence", std::string(name_of(residence))); }

void Result::state(Cause cause) { texts.set("cause", std::string(name_of(cause))); }

void Result::state_as_shipped(bool is_as_shipped) {
  texts.set("setup", is_as_shipped ? "shipped" : "altered");
}

Result merge(const std::vector<const Result*>& measurements) {
  const Result* worst = std::ranges::max(measurements, {}, &Result::outcome);
  if (measurements.size() == 1 || !worst->measured()) return *worst;

  Result merged{.name = worst->name};
  for (const auto field : {&Result::time_ns, &Result::cpu_time_ns, &Result::iterations}) {
    std::vector<double> values;
    values.reserve(measurements.size());
    for (const Result* one : measurements) values.push_back(one->*field);
    merged.*field = median(values);
  }
  std::map<std::string_view, std::vector<double>> numbers;
  RankColumns rank_times;
  std::vector<const Links*> links;
  std::map<std::string, RankColumns> rank_numbers;
  for (const Result* one : measurements) {
    merged.texts.update(one->texts);
    for (const auto& [name, value] : one->numbers) numbers[name].push_back(value);
    rank_times.add(one->rank_times, 0);
    links.push_back(&one->links);
    for (const auto& [name, list] : one->rank_numbers) rank_numbers[name].add(list, NAN);
  }
  for (const auto& [name, values] : numbers) merged.numbers.set(name, median(values));
  merged.rank_times = rank_times.medians(0);
  merged.links = merge_links(links);
  merged.tables = measurements.back()->tables;
  for (const auto& [name, columns] : rank_numbers) merged.rank_numbers[name] = columns.medians(NAN);
  // A rank's number has no median: keep the one that goes with the host and device above.
  for (const char* name : {"slowest_rank", "slowest_multiprocessor"}) {
    if (const double* number = measurements.back()->numbers.find(name))
      merged.numbers.set(name, *number);
  }
  return merged;
}

Links merge_links(const std::vector<const Links*>& measurements) {
  std::map<std::pair<std::size_t, std::size_t>, std::vector<const Link*>> by_ends;
  for (const Links* links : measurements) {
    for (const Link& link : *links) by_ends[{link.from, link.to}].push_back(&link);
  }
  Links merged;
  for (auto& [ends, all] : by_ends) {
    std::ranges::sort(all, {}, &Link::time_ns);
    merged.push_back(*all[(all.size() - 1) / 2]);
  }
  return merged;
}

double nanoseconds_in(std::string_view time_unit) {
  if (time_unit == "ns") return 1;
  if (time_unit == "us" || time_unit == "µs") return 1e3;
  if (time_unit == "ms") return 1e6;
  return time_unit == "s" ? 1e9 : 0;
}

std::string fact(const Facts& facts, std::string_view key) {
  const auto at = facts.find(key);
  return at == facts.end() ? "" : at->second;
}

std::optional<double> numeric_fact(const Facts& facts, std::string_view key) {
  return parse_number(fact(facts, key));
}

std::string_view name_of(Check check) {
  constexpr std::array<std::string_view, 4> names{"", "stress", "health", "passive"};
  return names.at(static_cast<std::size_t>(check));
}

Check Run::check() const {
  for (const Check one : {Check::burn_in, Check::health, Check::passive}) {
    if (fact(context, "assay_check") == name_of(one)) return one;
  }
  return Check::none;
}

std::string Run::why_incomplete() const {
  if (fact(context, "assay_status") != "incomplete") return "";
  const std::string reason = fact(context, "assay_incomplete_reason");
  return reason.empty() ? "no reason recorded" : reason;
}

void Run::set_why_incomplete(const std::string& reason) {
  context["assay_status"] = reason.empty() ? "complete" : "incomplete";
  context["assay_incomplete_reason"] = reason;
  if (reason.empty()) context.erase("assay_incomplete_reason");
}

std::optional<double> instant_of(const Run& run) {
  const std::string date = fact(run.context, "date");
  // The later forms are those of Google Benchmark's older releases.
  for (const char* form : {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M", "%Y-%m-%d",
                           "%m/%d/%y %H:%M:%S", "%Y/%m/%d-%H:%M:%S"}) {
    std::tm parts{};
    const char* rest = strptime(date.c_str(), form, &parts);
    if (!rest) continue;
    const std::size_t digits =
        *rest == '.' ? std::string_view(rest).find_first_not_of(".0123456789") : 0;
    const std::string_view fraction = std::string_view(rest).substr(0, digits);
    rest += fraction.size();
    std::tm zone{};
    if (*rest != '\0') rest = strptime(rest, " %z", &zone);
    if (!rest || *rest != '\0') continue;
    return static_cast<double>(timegm(&parts) - zone.tm_gmtoff) +
           parse_number(fraction).value_or(0);
  }
  return std::nullopt;
}

std::string shortcoming_of(const Run& run) {
  if (const std::string reason = run.why_incomplete(); !reason.empty())
    return run.path + " ended early: " + reason;
  return run.is_timed() ? "" : run.path + " is from --check-only, which measures no time";
}

}  // namespace assay
