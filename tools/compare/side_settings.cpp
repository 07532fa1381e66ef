#include "tools/compare/side_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/case_name.hpp"
#include "analysis/support/wording.hpp"
#include "analysis/unrecorded.hpp"
#include "base/text.hpp"
#include "tools/compare/anonymise.hpp"

namespace assay::compare {
namespace {

bool lists_libraries(std::string_view key) { return backend_fact_name(key) == "libraries"; }

std::ptrdiff_t rank_of_key(const std::string& key) {
  constexpr std::array<std::string_view, 7> first{
      "_driver",   "_platform_version", "_device",      "_build_options",
      "_compiler", "_kernel_hash",      "assay_version"};
  return std::ranges::find_if(first, [&](auto end) { return key.ends_with(end); }) - first.begin();
}

// A driver loads dozens of libraries: only those that the other side lacks are given.
std::vector<std::string> own_libraries(const SideSettings& side, const SideSettings& other,
                                       const std::string& key) {
  if (!side.values.contains(key)) return {};
  std::vector<std::string> own(side.values.at(key).begin(), side.values.at(key).end());
  if (!other.values.contains(key)) return own;
  for (const std::string& theirs : other.values.at(key)) {
    // An anonymised result has no folders.
    std::erase_if(own, [&](const std::string& ours) {
      return ours == theirs || ours == theirs.substr(theirs.rfind('/') + 1) ||
             theirs == ours.substr(ours.rfind('/') + 1);
    });
  }
  return own;
}

bool differ_in(const SideSettings& a, const SideSettings& b, const std::string& key) {
  if (!lists_libraries(key)) return a.listed(key) != b.listed(key);
  return !own_libraries(a, b, key).empty() || !own_libraries(b, a, key).empty();
}

Cell setting_cell(const SideSettings& side, const SideSettings& other, const std::string& key) {
  Cell cell(side.listed(key));
  if (lists_libraries(key) && side.values.contains(key)) {
    const std::vector<std::string> own = own_libraries(side, other, key);
    cell = join(own, "; ");
    if (own.size() > 1) cell.text = fmt::format("{} and {} more", own.front(), own.size() - 1);
    if (own.empty()) cell.text = "(no others)";
  }
  if (cell.text.empty()) cell.text = "(none)";
  return cell;
}

}  // namespace

SideSettings::SideSettings(std::string side_name, const Runs& side_runs)
    : name(std::move(side_name)), runs(side_runs.size()) {
  for (const Run& run : side_runs) {
    for (const auto& [key, value] : run.context) {
      // A clock that is sampled under load is never the same twice.
      if (is_incidental(key) || key.ends_with("_loaded_clock_mhz") || value.empty()) continue;
      if (!lists_libraries(key)) {
        values[key].insert(value);
        continue;
      }
      for (const std::string& library : split(value, ';')) values[key].insert(trimmed(library));
    }
  }
}

std::string SideSettings::listed(const std::string& key) const {
  const auto at = values.find(key);
  return at == values.end() ? "" : join({at->second.begin(), at->second.end()}, ", ");
}

std::string SideSettings::description() const {
  std::string text = fmt::format("{}: {}", name, count_of(runs, "run"));
  for (const BackendTraits& traits : known_backends()) {
    const std::string backend(traits.name);
    if (!values.contains(backend + "_device")) continue;
    text += fmt::format("; {} {} on {}", traits.title, listed(backend + "_driver"),
                        listed(backend + "_device"));
  }
  return text;
}

void SideSettings::note_mixed_runs(Document& document) const {
  for (const auto& [key, seen] : values) {
    if (seen.size() > 1 && rank_of_key(key) < rank_of_key("")) {
      document.notes.push_back(fmt::format(
          "The runs of {} differ in {} ({}), which counts as noise.", name, key, listed(key)));
    }
  }
}

Table changes_table(const SideSettings& a, const SideSettings& b) {
  const auto one_side_has = [&](const std::string& key) {
    return a.values.contains(key) != b.values.contains(key);
  };
  std::set<std::string> keys;
  for (const SideSettings* side : {&a, &b}) {
    for (const auto& [key, values] : side->values) {
      // For a back end that only one side has, the device's name says it all.
      const std::string device = key.substr(0, key.find('_')) + "_device";
      if (key != device && one_side_has(device)) continue;
      if (one_side_has(key) && (is_identifying(key) || may_go_unrecorded(key))) continue;
      if (differ_in(a, b, key)) keys.insert(key);
    }
  }
  std::vector<std::string> ordered(keys.begin(), keys.end());
  std::ranges::stable_sort(ordered, {}, rank_of_key);
  Table table{"changes", "What changed", {{"key", "Setting"}, {"a", "A"}, {"b", "B"}}, {}, false};
  for (const std::string& key : ordered) {
    table.add({key, setting_cell(a, b, key), setting_cell(b, a, key)});
  }
  return table;
}

bool have_same_libraries(const SideSettings& a, const SideSettings& b) {
  const auto libraries = [](const SideSettings& side) {
    std::string all;
    for (const auto backend : backend_names)
      all += side.listed(fmt::format("{}_libraries", backend));
    return all;
  };
  return !libraries(a).empty() && libraries(a) == libraries(b);
}

}  // namespace assay::compare
