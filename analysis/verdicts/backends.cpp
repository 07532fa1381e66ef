#include "analysis/verdicts/backends.hpp"

#include <fmt/format.h>

#include <set>

#include "analysis/support/ordered_groups.hpp"

namespace assay {
namespace {

void pair_cases(const Platform& cuda, const Platform& opencl, const std::string& device,
                BackendComparison& backends) {
  OrderedGroups<BackendPair> by_name;
  for (const Result& one : cuda.cases) by_name[CaseName(one.name).portable()].cuda = &one;
  for (const Result& one : opencl.cases) by_name[CaseName(one.name).portable()].opencl = &one;
  for (auto& [name, pair] : by_name) {
    const bool belongs_to_one = !pair.cuda || !pair.opencl;
    if (belongs_to_one && (pair.cuda ? pair.cuda : pair.opencl)->role() == Role::library) continue;
    pair.device = device;
    backends.pairs.push_back(pair);
  }
}

// For each platform, the same card's platform through the other back end: the one that ran with
// it, or else the one with its driver, or else the last. Pairing all with all would grow with the
// square of the number of drivers.
std::vector<const Platform*> counterparts_of(const std::vector<Platform>& platforms) {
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
  std::vector<const Platform*> counterparts;
  for (const Platform& one : platforms) {
    const Platform*& found = counterparts.emplace_back();
    if (one.device.backend.empty()) continue;
    for (const std::string& key : keys_of(one, one.device.backend == "cuda" ? "opencl" : "cuda")) {
      if (!found) found = by_key[key];
    }
  }
  return counterparts;
}

void pair_platforms(const std::vector<Platform>& platforms,
                    const std::vector<const Platform*>& counterparts, BackendComparison& backends) {
  std::vector<const Platform*> cuda;
  std::vector<const Platform*> opencl;
  std::set<std::pair<const Platform*, const Platform*>> pairs;
  for (std::size_t i = 0; i < platforms.size(); ++i) {
    const Platform* one = &platforms[i];
    const bool is_cuda = one->device.backend == "cuda";
    if (!one->device.backend.empty()) (is_cuda ? cuda : opencl).push_back(one);
    if (const Platform* other = counterparts[i])
      pairs.emplace(is_cuda ? one : other, is_cuda ? other : one);
  }
  if (cuda.size() == 1 && opencl.size() == 1) pairs.emplace(cuda.front(), opencl.front());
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

// An OpenCL kernel is also held against CUDA's libraries on the same card, and the reverse.
void hold_against_libraries(const Platform& platform, const Platform* counterpart,
                            std::vector<LibraryPair>& pairs) {
  std::map<std::string, std::map<std::string, const Result*>> by_problem;
  for (const Platform* source : {counterpart, &platform}) {
    if (!source) continue;
    for (const Result& row : source->cases) {
      if (row.role() != Role::library || !row.measured()) continue;
      const CaseName name(row.name);
      by_problem[name.problem()][name.variant] = &row;
    }
  }
  for (const Result& kernel : platform.cases) {
    if (kernel.role() == Role::library || !kernel.measured()) continue;
    for (const auto& [variant, library] : by_problem[CaseName(kernel.name).problem()]) {
      pairs.push_back({&platform, &kernel, library, relative_speed(kernel, *library)});
    }
  }
}

}  // namespace

BackendComparison compare_backends(const std::vector<Platform>& platforms) {
  BackendComparison backends;
  const std::vector<const Platform*> counterparts = counterparts_of(platforms);
  pair_platforms(platforms, counterparts, backends);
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
