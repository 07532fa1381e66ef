// What is known of one device, as typed values. fields.hpp declares the fields.
#pragma once

#include <set>
#include <variant>

#include "analysis/result.hpp"

namespace assay {

/// Errors or repairs. A file has the rise under the field's name with "_new".
struct Count {
  double total = 0;
  double rise = 0;     ///< during the run
  double seconds = 0;  ///< over which it rose

  /// A shorter run gets the allowance of a whole minute.
  double rise_per_minute() const { return rise / std::max(seconds / 60, 1.0); }
};

/// Why a device held its clock down.
struct Throttling {
  bool power = false;
  bool thermal = false;
  bool hardware = false;

  static Throttling from(std::string_view text);
  /// As files spell it: "power,thermal".
  std::string text() const;
  /// Without `power`, since working at the power limit is no fault.
  Throttling harmful() const { return {false, thermal, hardware}; }
  explicit operator bool() const { return power || thermal || hardware; }
  Throttling& operator|=(const Throttling& other);
  bool operator==(const Throttling&) const = default;
};

using Xids = std::set<int>;
using FieldValue = std::variant<double, bool, std::string, Count, Throttling, Xids>;

enum class Lifetime {
  lasting,  ///< a later reading replaces it
  of_run,   ///< it happened during a run, and holds for as long as that run counts
};

struct AnyField {
  AnyField(std::string key, std::string_view description, Lifetime span, FieldValue of_type);
  AnyField(const AnyField&) = delete;
  AnyField& operator=(const AnyField&) = delete;

  std::string name;  ///< in a file, after the back end's. It ends in the unit
  std::string_view meaning;
  Lifetime lifetime;
  FieldValue blank;
};

/// Declaring one adds it to `device_fields`.
template <class Value>
struct Field : AnyField {
  Field(std::string key, std::string_view description, Lifetime span = Lifetime::lasting)
      : AnyField(std::move(key), description, span, Value{}) {}
};

/// In the order of their declarations.
const std::vector<const AnyField*>& device_fields();

class DeviceState {
 public:
  using Entry = std::pair<const AnyField*, FieldValue>;

  /// From the keys that start with `prefix`. `run_seconds` serves a file that does not say for how
  /// long its counters were watched.
  static DeviceState from(const Facts& facts, const std::string& prefix, double run_seconds = 0);
  Facts facts(const std::string& prefix) const;

  bool has(const AnyField& field) const { return find(field) != nullptr; }
  std::optional<double> operator[](const Field<double>& field) const {
    const FieldValue* value = find(field);
    return value ? std::optional(std::get<double>(*value)) : std::nullopt;
  }
  /// What is absent reads as false, empty or none.
  template <class Value>
  const Value& operator[](const Field<Value>& field) const {
    const FieldValue* value = find(field);
    return std::get<Value>(value ? *value : field.blank);
  }

  template <class Value>
  void set(const Field<Value>& field, std::type_identity_t<Value> value) {
    put(field, std::move(value));
  }
  void set(const Field<double>& field, std::optional<double> value) {
    if (value) put(field, *value);
  }
  /// Adds to its total, if there is anything to add.
  void count(const Field<Count>& field, std::optional<double> more) {
    if (more) put(field, Count{(*this)[field].total + *more});
  }
  void put(const AnyField& field, FieldValue value);
  void erase(std::initializer_list<const AnyField*> fields);
  /// Adds another record of the device. What lasts is replaced if that one is later. Otherwise the
  /// worse of each counter, flag and event is kept.
  void merge(const DeviceState& other, bool is_later);

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  const FieldValue* find(const AnyField& field) const;

  std::vector<Entry> entries_;
};

/// As a file spells it. Of a Count, the total.
std::string text_of(const FieldValue& value);

}  // namespace assay
