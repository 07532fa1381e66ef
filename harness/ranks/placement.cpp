#include "harness/ranks/placement.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "analysis/case_name.hpp"
#include "analysis/devices.hpp"
#include "analysis/link_faults.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

/// One kind of remark, by the rank or the host that it is about.
using Remarks = std::map<std::string, std::string>;

// One for each kind, however large the job.
void add_note(const Remarks& remarks, std::string_view noun, std::vector<std::string>& notes) {
  if (remarks.empty()) return;
  notes.push_back(remarks.begin()->first + " " + remarks.begin()->second);
  if (remarks.size() > 1)
    notes.back() += "; likewise " + count_of(remarks.size() - 1, fmt::format("other {}", noun));
}

void note_devices(const std::vector<RecordedDevice>& devices, std::vector<std::string>& notes) {
  std::map<std::pair<std::string, std::string>, std::set<std::string>> used;
  std::map<std::string, double> most;
  for (const RecordedDevice& one : devices) {
    used[{one.host, one.backend}].insert(one.identity());
    most[one.name()] = std::max(most[one.name()], one.state[field::like_devices].value_or(0));
  }
  Remarks unused;
  Remarks fewer;
  for (const RecordedDevice& one : devices) {
    const auto seen = one.state[field::like_devices];
    const auto count = static_cast<double>(used[{one.host, one.backend}].size());
    if (!seen) continue;
    if (count < *seen)
      unused[one.host] = fmt::format("has {} devices, of which the ranks use {}", *seen, count);
    if (*seen < most[one.name()])
      fewer[one.host] = fmt::format("has {} x {}, where another host has {}", *seen, one.name(),
                                    most[one.name()]);
  }
  add_note(unused, "host", notes);
  add_note(fewer, "host", notes);
}

}  // namespace

std::vector<std::string> placement_notes(const Run& job, const std::string& out_path) {
  const std::vector<std::string> hosts = hosts_of(job);
  Run on_every_backend{.ranks = job.ranks};
  for (const std::string_view backend : backend_names)
    on_every_backend.context[fmt::format("{}_device", backend)] = "";
  const std::vector<RecordedDevice> devices = devices_of(on_every_backend);
  Remarks namesakes;
  Remarks far;
  Remarks crowded;
  for (const RecordedDevice& one : devices) {
    const std::string rank = rank_on_host(one.rank.value_or(0), hosts);
    if (plain_host_name(one.host) != one.host) {
      namesakes.emplace(plain_host_name(one.host),
                        "is the name of several hosts, which fleet numbers: " + rank);
    }
    if (one.state.has(field::bound_cpus)) {
      far[rank] = fmt::format(
          "is bound to CPUs {}, but its device is near CPUs {}, so its transfers will be slower",
          one.state[field::bound_cpus], one.state[field::near_cpus]);
    }
    if (one.is_short_of_cpus()) {
      crowded[one.host] = fmt::format("has {} ranks for each CPU, which slows what the host does",
                                      one.state[field::ranks_per_cpu].value_or(1));
    }
  }
  std::vector<std::string> notes;
  add_note(namesakes, "name", notes);
  add_note(far, "rank", notes);
  add_note(crowded, "host", notes);
  note_devices(devices, notes);
  if (!out_path.empty() && std::filesystem::path(out_path).is_relative()) {
    notes.push_back(fmt::format("the result file is {} on {}",
                                std::filesystem::absolute(out_path).string(), hosts.front()));
  }
  return notes;
}

}  // namespace assay
