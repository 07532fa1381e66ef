#include "tools/compare/policy_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/json/mending.hpp"
#include "analysis/result_files.hpp"
#include "analysis/support/wording.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "tools/compare/flag_values.hpp"

namespace assay::compare {
namespace {

// The parser would keep the last of two equal keys, and so drop entries without a word.
nlohmann::json parse_policy(std::string text) {
  using Event = nlohmann::json::parse_event_t;
  std::vector<std::set<std::string>> keys;
  const auto check = [&](int depth, Event event, const nlohmann::json& parsed) {
    if (depth > deepest_nesting) throw UsageError("it is nested too deeply");
    if (event == Event::object_start) keys.emplace_back();
    if (event == Event::object_end) keys.pop_back();
    if (event == Event::key && !keys.back().insert(parsed.get<std::string>()).second)
      throw UsageError(fmt::format("the key {} is there twice", parsed.dump()));
    return true;
  };
  for (;; keys.clear()) {
    try {
      return nlohmann::json::parse(text, check, true, /*ignore_comments=*/true);
    } catch (const nlohmann::json::parse_error& error) {
      // Deleting a list's last entry leaves a comma behind.
      const std::size_t comma = text.find_last_not_of(" \t\r\n", error.byte - 2);
      if (comma >= text.size() || text[comma] != ',' ||
          !is_one_of(text.substr(error.byte - 1, 1), {"]", "}"})) {
        const std::string_view reason = error.what();  // after the library's code in brackets
        throw UsageError(
            fmt::format("it is not JSON: {}", reason.substr(reason.find(' ') + 1, 200)));
      }
      text[comma] = ' ';
    }
  }
}

void allow_keys(const nlohmann::json& object, std::initializer_list<std::string_view> known) {
  if (!object.is_object()) throw UsageError("it is not an object in { }");
  for (const auto& [key, value] : object.items()) {
    if (!is_one_of(key, known))
      throw UsageError(fmt::format("the key \"{}\" is none of {}", key,
                                   fmt::join(known.begin(), known.end(), ", ")));
  }
}

std::string text_at(const nlohmann::json& entry, const char* key) {
  const nlohmann::json value = entry.value(key, nlohmann::json(""));
  if (!value.is_string() && !value.is_number())
    throw UsageError(fmt::format("\"{}\" is not text", key));
  std::string text = trimmed(value.is_string() ? value.get<std::string>() : value.dump());
  if (text.empty()) throw UsageError(fmt::format("it needs \"{}\"", key));
  return text;
}

NameFilter pattern_at(const nlohmann::json& entry, const char* key) {
  return NameFilter(text_at(entry, key), key);
}

Policy::Threshold threshold_from(const nlohmann::json& entry) {
  allow_keys(entry, {"cases", "threshold", "reason"});
  return {pattern_at(entry, "cases"), parse_threshold(text_at(entry, "threshold"), "threshold")};
}

Policy::Acceptance acceptance_from(const nlohmann::json& entry) {
  allow_keys(entry, {"cases", "verdict", "up_to", "hosts", "until", "reason"});
  Policy::Acceptance one{
      .cases = pattern_at(entry, "cases"),
      .verdict = entry.contains("verdict") ? lower_case(text_at(entry, "verdict")) : "slower",
      .reason = text_at(entry, "reason")};
  // These are history's words for them.
  if (is_one_of(one.verdict, {"skipped", "gone"})) one.verdict = "missing";
  if (one.verdict == "failing") one.verdict = "failed";
  if (one.verdict == "slower") {
    one.up_to = parse_threshold(text_at(entry, "up_to"), "up_to");
  } else if (!is_one_of(one.verdict, {"failed", "missing", "incomparable"})) {
    throw UsageError(fmt::format(
        "the verdict \"{}\" is none of slower, failed, missing, incomparable", one.verdict));
  } else if (entry.contains("up_to")) {
    throw UsageError("\"up_to\" goes only with the verdict slower");
  }
  if (entry.contains("hosts")) one.hosts = pattern_at(entry, "hosts");
  if (!entry.contains("until")) return one;
  one.until = text_at(entry, "until");
  if (one.until.size() != std::string_view("2026-03-01").size() ||
      !instant_of({.context = {{"date", one.until}}})) {
    throw UsageError(fmt::format("until={} is not a day; write 2026-03-01", one.until));
  }
  return one;
}

template <class Entry>
std::vector<Entry> entries_of(const nlohmann::json& document, const char* key,
                              Entry (*read)(const nlohmann::json&)) {
  const nlohmann::json list = document.value(key, nlohmann::json::array());
  if (!list.is_array()) throw UsageError(fmt::format("\"{}\" is not a list in [ ]", key));
  std::vector<Entry> entries;
  for (const nlohmann::json& entry : list) {
    try {
      entries.push_back(read(entry));
    } catch (const UsageError& error) {
      throw UsageError(
          fmt::format("entry {} of \"{}\": {}", entries.size() + 1, key, error.what()));
    }
  }
  return entries;
}

}  // namespace

Policy read_policy(const std::string& path) {
  std::string bytes = read_bytes(path);
  try {
    convert_to_utf8(bytes);
    const nlohmann::json document = parse_policy(bytes);
    allow_keys(document, {"thresholds", "accepted"});
    return {path, entries_of(document, "thresholds", threshold_from),
            entries_of(document, "accepted", acceptance_from)};
  } catch (const std::exception& error) {
    throw UsageError(fmt::format("--policy={}: {}", path, error.what()));
  }
}

}  // namespace assay::compare
