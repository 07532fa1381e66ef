#include "analysis/verdicts/backends.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/support/ordered_groups.hpp"

namespace assay {
namespace {

using PlatformList = std::vector<const Platform*>;

std::string title_of(const std::string& backend) {
  const std::string_view title = backend_title(backend);
  return title.empty() ? backend : std::string(title);
}

/// From the highest priority down.
std::vector<std::string> backends_among(const std::vector<Platform>& platforms) {
  std::set<std::string> found;
  for (const Platform& one : platforms) found.insert(one.device.backend);
  found.erase("");
  for (const auto name : backend_names) {
    if (found.size() < 2) found.emplace(name);
  }
  std::vector<std::string> names(found.begin(), found.end());
  std::ranges::stable_sort(names, std::greater(),
                           [](const auto& name) { return traits_of(name).priority; });
  return names;
}

void pair_cases(const Platform& base, const Platform& other, const std::string& device,
                BackendComparison& backends) {
  const auto name_on = [](const Platform& platform, const Result& row) {
    return CaseName(row.name.substr(platform.device.backend.size() + 1)).portable();
  };
  OrderedGroups<BackendPair> by_name;
  for (const Result& one : base.cases) by_name[name_on(base, one)].base = &one;
  for (const Result& one : other.cases) by_name[name_on(other, one)].other = &one;
  for (const auto& [name, pair] : by_name) {
    const bool belongs_to_one = !pair.base || !pair.other;
    if (belongs_to_one && (pair.base ? pair.base : pair.other)->role() == Role::library) continue;
    backends.pairs.push_back(
        {{base.device.backend, other.device.backend}, device, name, pair.base, pair.other});
  }
}

// For each platform, the same card's platform through each other back end: the one that ran with
// it, or else the one with its driver, or else the last. Pairing all with all would grow with the
// square of the number of drivers.
std::vector<PlatformList> counterparts_of(const std::vector<Platform>& platforms,
                                          const std::vector<std::string>& backends) {
  const auto keys_of = [](const Platform& one, std::string_view backend) {
    const std::string model = fmt::format("{}\n{}", one.card, backend);
    std::vector<std::string> keys;
    for (const std::size_t run : one.runs) keys.push_back(fmt::format("{}\nrun {}", model, run));
    keys.insert(keys.end(), {model + "\ndriver " + one.device.state[field::driver], model});
    return keys;
  };
  std::map<std::string, const Platform*> by_key;
  for (const Platform& one : platforms) {
    for (const std::string& key : keys_of(one, one.device.backend)) by_key[key] = &one;
  }
  std::vector<PlatformList> counterparts;
  for (const Platform& one : platforms) {
    PlatformList& found = counterparts.emplace_back();
    for (const std::string& backend : backends) {
      if (one.device.backend.empty() || one.device.backend == backend) continue;
      const auto keys = keys_of(one, backend);
      const auto key =
          std::ranges::find_if(keys, [&](const auto& k) { return by_key.contains(k); });
      if (key != keys.end()) found.push_back(by_key[*key]);
    }
  }
  return counterparts;
}

void pair_platforms(const std::vector<Platform>& platforms,
                    const std::vector<PlatformList>& counterparts, const BackendNames& names,
                    BackendComparison& backends) {
  std::map<std::string, PlatformList> by_backend;
  std::set<std::pair<const Platform*, const Platform*>> pairs;
  const auto add_if_named = [&](const Platform* base, const Platform* other) {
    if (BackendNames{base->device.backend, other->device.backend} == names)
      pairs.emplace(base, other);
  };
  for (const Platform& one : platforms) {
    by_backend[one.device.backend].push_back(&one);
    for (const Platform* counterpart : counterparts[&one - platforms.data()]) {
      add_if_named(&one, counterpart);
      add_if_named(counterpart, &one);
    }
  }
  if (by_backend[names.base].size() == 1 && by_backend[names.other].size() == 1)
    pairs.emplace(by_backend[names.base].front(), by_backend[names.other].front());
  for (const auto& [left, right] : pairs) {
    const std::string both = fmt::format("{} and {}", left->label, right->label);
    const bool plain =
        left->card == right->card && left->version().empty() && right->version().empty();
    pair_cases(*left, *right, plain ? left->card : both, backends);
    if (left->card != right->card)
      backends.notes.push_back(both +
                               " are different devices, so the back end is not all that differs.");
  }
}

// Rates, where the rows have them: a triad moves half as much again as the copy it is held against.
double relative_speed(const Result& kernel, const Result& library) {
  const auto ours = kernel.headline_rate();
  const auto theirs = library.headline_rate();
  if (ours && theirs && ours->unit == theirs->unit) return ours->value / theirs->value;
  return library.time_ns / kernel.time_ns;
}

// A kernel is also held against the libraries and baselines of the same card's other back ends.
void hold_against_libraries(const Platform& platform, PlatformList sources,
                            std::vector<LibraryPair>& pairs) {
  std::map<std::string, std::map<std::string, const Result*>> by_problem;
  sources.push_back(&platform);
  for (const Platform* source : sources) {
    for (const Result& row : source->cases) {
      if (!row.measured()) continue;
      const CaseName name(row.name);
      by_problem[name.problem()][name.variant] = &row;
    }
  }
  for (const Result& kernel : platform.cases) {
    if (!kernel.measured()) continue;
    for (const auto& [variant, library] : by_problem[CaseName(kernel.name).problem()]) {
      const bool is_library = library->role() == Role::library && kernel.role() != Role::library;
      if (!is_library && (variant.empty() || variant != kernel.texts["baseline"])) continue;
      pairs.push_back({&platform, &kernel, library, relative_speed(kernel, *library)});
    }
  }
}

}  // namespace

std::string BackendNames::base_title() const { return title_of(base); }
std::string BackendNames::other_title() const { return title_of(other); }

BackendComparison compare_backends(const std::vector<Platform>& platforms) {
  BackendComparison backends;
  const std::vector<std::string> names = backends_among(platforms);
  const std::vector<PlatformList> counterparts = counterparts_of(platforms, names);
  for (auto base = names.begin(); base != names.end(); ++base) {
    for (auto other = base + 1; other != names.end(); ++other) {
      backends.compared.push_back({*base, *other});
      pair_platforms(platforms, counterparts, {*base, *other}, backends);
    }
  }
  for (const Platform& platform : platforms) {
    hold_against_libraries(platform, counterparts[&platform - platforms.data()],
                           backends.libraries);
    for (const Result& result : platform.cases) {
      if (result.outcome != Outcome::failed) continue;
      backends.any_failed = true;
      backends.notes.push_back(fmt::format("{} failed on {}: {}", result.name,
                                           platform.card + platform.version(), result.message));
    }
  }
  return backends;
}

}  // namespace assay
