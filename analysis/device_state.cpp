#include "analysis/device_state.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "analysis/fields.hpp"
#include "analysis/support/wording.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

constexpr const char* rise_suffix = "_new";

std::vector<const AnyField*>& declared_fields() {
  static std::vector<const AnyField*> all;
  return all;
}

const AnyField* field_named(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const AnyField*> all;
    for (const AnyField* field : device_fields()) all[field->name] = field;
    return all;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

template <class... Functions>
struct Overloaded : Functions... {
  using Functions::operator()...;
};
template <class... Functions>
Overloaded(Functions...) -> Overloaded<Functions...>;

std::optional<FieldValue> parse_field(const AnyField& field, const std::string& text) {
  if (text.empty()) return std::nullopt;
  if (std::holds_alternative<std::string>(field.blank)) return text;
  if (std::holds_alternative<Throttling>(field.blank)) return Throttling::from(text);
  if (std::holds_alternative<Xids>(field.blank)) {
    Xids xids;
    for (const std::string& word : split(text, ',')) {
      const double xid = parse_number(trimmed(word)).value_or(-1);
      if (xid >= 0 && xid < 1e6) xids.insert(static_cast<int>(xid));
    }
    return xids;
  }
  const auto number = parse_number(trimmed(text));
  if (!number) return std::nullopt;
  if (std::holds_alternative<bool>(field.blank)) return *number > 0;
  if (std::holds_alternative<Count>(field.blank)) return Count{*number};
  return *number;
}

void keep_worse(const AnyField& field, FieldValue& held, const FieldValue& other, bool is_later) {
  const bool is_event = field.lifetime == Lifetime::of_run;
  if (auto* count = std::get_if<Count>(&held)) {
    const auto& more = std::get<Count>(other);
    const double total = is_later ? more.total : std::max(count->total, more.total);
    if (more.rise_per_minute() > count->rise_per_minute()) *count = more;
    count->total = total;
  } else if (is_later && !is_event) {
    held = other;
  } else if (auto* number = std::get_if<double>(&held); number && is_event) {
    *number = std::max(*number, std::get<double>(other));
  } else if (auto* flag = std::get_if<bool>(&held)) {
    *flag = *flag || std::get<bool>(other);
  } else if (auto* reasons = std::get_if<Throttling>(&held)) {
    *reasons |= std::get<Throttling>(other);
  } else if (auto* xids = std::get_if<Xids>(&held)) {
    xids->insert(std::get<Xids>(other).begin(), std::get<Xids>(other).end());
  }
}

}  // namespace

Throttling Throttling::from(std::string_view text) {
  const std::vector<std::string> words = split(text, ',');
  const auto has = [&](const char* word) { return std::ranges::count(words, word) > 0; };
  return {has("power"), has("thermal"), has("hardware")};
}

std::string Throttling::text() const {
  return join_nonempty({hardware ? "hardware" : "", power ? "power" : "", thermal ? "thermal" : ""},
                       ",");
}

Throttling& Throttling::operator|=(const Throttling& other) {
  return *this = {power || other.power, thermal || other.thermal, hardware || other.hardware};
}

AnyField::AnyField(std::string key, std::string_view description, Lifetime span, FieldValue of_type)
    : name(std::move(key)), meaning(description), lifetime(span), blank(std::move(of_type)) {
  declared_fields().push_back(this);
}

const std::vector<const AnyField*>& device_fields() { return declared_fields(); }

std::string text_of(const FieldValue& value) {
  return std::visit(
      Overloaded{[](double number) { return fmt::format("{:.0f}", number); },
                 [](bool flag) { return std::string(flag ? "1" : "0"); },
                 [](const std::string& text) { return text; },
                 [](const Count& count) { return fmt::format("{:.0f}", count.total); },
                 [](const Throttling& reasons) { return reasons.text(); },
                 [](const Xids& xids) { return fmt::to_string(fmt::join(xids, ",")); }},
      value);
}

DeviceState DeviceState::from(const Facts& facts, const std::string& prefix, double run_seconds) {
  const double seconds =
      numeric_fact(facts, prefix + field::watched_seconds.name).value_or(run_seconds);
  DeviceState state;
  for (auto at = facts.lower_bound(prefix); at != facts.end() && at->first.starts_with(prefix);
       ++at) {
    const AnyField* field = field_named(std::string_view(at->first).substr(prefix.size()));
    auto value = field ? parse_field(*field, at->second) : std::nullopt;
    if (!value) continue;
    if (auto* count = std::get_if<Count>(&*value))
      *count = {count->total, numeric_fact(facts, at->first + rise_suffix).value_or(0), seconds};
    state.entries_.emplace_back(field, std::move(*value));
  }
  state.entries_.shrink_to_fit();
  return state;
}

Facts DeviceState::facts(const std::string& prefix) const {
  Facts facts;
  for (const auto& [field, value] : entries_) {
    if (std::string text = text_of(value); !text.empty())
      facts[prefix + field->name] = std::move(text);
    if (const auto* count = std::get_if<Count>(&value); count && count->rise > 0)
      facts[prefix + field->name + rise_suffix] = text_of(count->rise);
  }
  return facts;
}

const FieldValue* DeviceState::find(const AnyField& field) const {
  for (const Entry& entry : entries_) {
    if (entry.first == &field) return &entry.second;
  }
  return nullptr;
}

void DeviceState::erase(std::initializer_list<const AnyField*> fields) {
  std::erase_if(entries_,
                [&](const Entry& entry) { return std::ranges::count(fields, entry.first) > 0; });
}

void DeviceState::put(const AnyField& field, FieldValue value) {
  erase({&field});
  if (const auto* text = std::get_if<std::string>(&value); text && text->empty()) return;
  entries_.emplace_back(&field, std::move(value));
}

void DeviceState::merge(const DeviceState& other, bool is_later) {
  for (const Entry& entry : other) {
    const auto held = std::ranges::find(entries_, entry.first, &Entry::first);
    if (held == entries_.end()) {
      entries_.push_back(entry);
    } else {
      keep_worse(*entry.first, held->second, entry.second, is_later);
    }
  }
}

}  // namespace assay
