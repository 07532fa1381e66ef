// Values that the ranks tell each other.
#pragma once

#include "harness/ranks/team.hpp"
#include "harness/worker/json_fields.hpp"

namespace assay {

template <class Value>
void to_json(nlohmann::json& json, const NamedValues<Value>& values) {
  json = nlohmann::json::object();
  for (const auto& [name, value] : values) json[std::string(name)] = value;
}

template <class Value>
void from_json(const nlohmann::json& json, NamedValues<Value>& values) {
  for (auto at = json.begin(); at != json.end(); ++at) values.set(at.key(), at->get<Value>());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Result, name, aggregate, repetition, outcome, message, time_ns,
                                   cpu_time_ns, iterations, numbers, texts, rank_times,
                                   rank_messages, rank_causes, rank_numbers, links, failed_links,
                                   tables)

template <class Value>
std::string encode(const Value& value) {
  std::string bytes;
  nlohmann::json::to_cbor(nlohmann::json(value), bytes);
  return bytes;
}

template <class Value>
Value decode(std::string_view bytes) {
  return nlohmann::json::from_cbor(bytes).get<Value>();
}

/// On the lead, each rank's value. Elsewhere nothing.
template <class Value>
std::vector<Value> gather_values(Team& team, const Value& own) {
  std::vector<Value> all;
  for (const std::string& bytes : team.gather(encode(own))) all.push_back(decode<Value>(bytes));
  return all;
}

/// The value of `root`, on every rank.
template <class Value>
Value broadcast_value(Team& team, const Value& own, std::size_t root = 0) {
  return decode<Value>(team.broadcast(encode(own), root));
}

}  // namespace assay
