// Is every device there, and did its run come to an end?
#include <fmt/format.h>

#include <algorithm>

#include "analysis/health/assessment.hpp"
#include "analysis/support/wording.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

using HostCounts = std::map<std::string, std::size_t>;
using HostsByModel = std::map<std::string, std::set<std::string>>;

void add_absence(Assessment& assessment, const std::string& host, std::string evidence) {
  Finding& finding = assessment.other_findings.emplace_back(
      Finding{Health::unhealthy, Trouble::absent, std::move(evidence),
              "a device that is off the bus, hidden from this process, or without a working driver",
              "look at assay --list-devices and the kernel's log"});
  finding.host = host;
}

std::string too_few(std::size_t expected, std::size_t found) {
  return fmt::format("{} absent: {} expected, {} found", count_of(expected - found, "device"),
                     expected, found);
}

void check_runs(const Expectations& wanted, Assessment& assessment) {
  std::map<const Run*, std::size_t> devices;
  for (const DeviceRecord& device : assessment.records.devices) {
    const Run* last = nullptr;
    for (const RecordedDevice* source : device.current) {
      if (std::exchange(last, source->run) != last) ++devices[last];
    }
  }
  for (const Run* run : assessment.records.runs) {
    const std::string host = fact(run->context, "host_name");
    const std::string why = run->why_incomplete();
    const std::string absent = fact(run->context, "assay_absent");
    if (!absent.empty()) add_absence(assessment, host, absent);
    if (const std::string trouble = fact(run->context, "assay_host_trouble"); !trouble.empty()) {
      assessment.other_findings.push_back({Health::unknown, Trouble::host, trouble,
                                           "the host, not a device", "mend that, and test again"});
      assessment.other_findings.back().host = host;
      if (devices[run] == 0) continue;  // they may all be there
    }
    // A job ends as a whole, so no one rank is to blame.
    if (devices[run] == 0 ? absent.empty() : !why.empty() && !run->ranks.empty()) {
      Finding& finding = assessment.other_findings.emplace_back(Finding{
          Health::unknown, Trouble::incomplete,
          join_nonempty({devices[run] == 0 ? "no device was tested" : "the run ended early", why},
                        ": "),
          "", devices[run] == 0 ? "see what assay --list-devices says" : "run it again"});
      if (run->ranks.empty()) finding.host = host;
    }
    const double asked_for = numeric_fact(run->context, "assay_expected_devices").value_or(0);
    if (wanted.devices == 0 && asked_for > static_cast<double>(devices[run]) && asked_for < 1e9) {
      const std::vector<std::string> hosts = hosts_of(*run);
      add_absence(assessment, std::set(hosts.begin(), hosts.end()).size() > 1 ? "" : host,
                  too_few(static_cast<std::size_t>(asked_for), devices[run]));
    }
  }
  for (const RecordedDevice& rank : assessment.records.ranks_without_device) {
    add_absence(assessment, rank.host,
                fmt::format("rank {} found no device", rank.rank.value_or(0)));
    assessment.other_findings.back().rank = rank.rank;
  }
}

// Unlike devices beside a CPU are a study of them, unless the flags say what is expected.
bool is_fleet_of_gpus(const HostsByModel& gpu_hosts, const Expectations& wanted,
                      const Assessment& assessment) {
  const auto& known_good = assessment.known_good.devices;
  if (gpu_hosts.empty()) return false;
  if (!known_good.empty()) return std::ranges::none_of(known_good, &DeviceRecord::is_cpu);
  return wanted.devices > 0 ||
         std::ranges::any_of(gpu_hosts, [](const auto& model) { return model.second.size() > 1; });
}

// Without a GPU, assay runs on the host's CPU. Returns the hosts on which it did.
std::set<std::string> check_hosts_have_gpus(const HostsByModel& gpu_hosts, Assessment& assessment) {
  std::set<std::string> with_gpu;
  std::set<std::string> without;
  for (const auto& [model, hosts] : gpu_hosts) with_gpu.insert(hosts.begin(), hosts.end());
  for (const DeviceRecord& device : assessment.records.devices) {
    if (device.is_cpu() && !with_gpu.contains(device.host) && without.insert(device.host).second) {
      add_absence(assessment, device.host,
                  fmt::format("has no GPU: it ran on its CPU ({})", device.name()));
    }
  }
  return without;
}

// "node7" stands for "node7.example.org", and the other way round.
void check_expected_hosts(const HostCounts& counts, const std::vector<std::string>& expected,
                          Assessment& assessment) {
  const auto without_domain = [](const std::string& host) {
    return host.substr(0, host.find('.'));
  };
  std::set<std::string> present;
  std::set<std::string> shortened;
  for (const auto& [name, count] : counts) {
    const std::string host = lower_case(plain_host_name(name));
    present.insert(host);
    shortened.insert(without_domain(host));
  }
  for (const std::string& given : std::set(expected.begin(), expected.end())) {
    const std::string host = lower_case(given);
    if (!present.contains(host) && !shortened.contains(host) &&
        !present.contains(without_domain(host)))
      add_absence(assessment, given, "was expected, and has no result");
  }
}

/// The devices of each host.
struct Census {
  HostCounts used;
  HostCounts present;  ///< whether or not a rank used them
  std::set<std::string> in_jobs;
  HostsByModel hosts;
};

Census count_devices(const Records& records, bool gpus_only) {
  Census census;
  std::map<std::string, HostCounts> by_backend;
  for (const RecordedDevice& rank : records.ranks_without_device) by_backend[rank.host];
  for (const DeviceRecord& device : records.devices) {
    if (device.first().rank) census.in_jobs.insert(device.host);
    census.hosts[device.name()].insert(device.host);
    const double seen = std::clamp(device.state[field::like_devices].value_or(0), 0.0, 1e6);
    std::size_t& most = census.present[device.host];
    most = std::max(most, static_cast<std::size_t>(seen));
    std::set<std::string> backends;
    for (const RecordedDevice* source : device.current) backends.insert(source->backend);
    for (const std::string& backend : backends)
      by_backend[device.host][backend] += gpus_only && device.is_cpu() ? 0 : 1;
  }
  // The most that one back end sees, since not every driver says which card it is on.
  for (const auto& [host, counts] : by_backend) {
    std::size_t& used = census.used[host];
    for (const auto& [backend, count] : counts) used = std::max(used, count);
    census.present[host] = std::max(census.present[host], used);
  }
  return census;
}

// Among the hosts with one model, the most devices that at least half of them have.
HostCounts usual_counts(const Census& census) {
  HostCounts usual;
  for (const auto& [model, hosts] : census.hosts) {
    std::vector<std::size_t> all;
    for (const std::string& host : hosts) all.push_back(census.present.at(host));
    std::ranges::sort(all);
    for (const std::string& host : hosts) usual[host] = std::max(usual[host], all[all.size() / 2]);
  }
  return usual;
}

void note_unused_devices(const Census& census, Assessment& assessment) {
  std::vector<std::string> hosts;
  for (const auto& [host, count] : census.present) {
    if (count > census.used.at(host)) hosts.push_back(host);
  }
  if (hosts.empty()) return;
  const std::size_t present = census.present.at(hosts[0]);
  assessment.note_gap(fmt::format(
      "No rank used {} of the {} devices of {}{}.", present - census.used.at(hosts[0]), present,
      hosts[0],
      hosts.size() > 1 ? ", and likewise on " + count_of(hosts.size() - 1, "other host") : ""));
}

void check_counts(const Census& census, const std::set<std::string>& named,
                  const Expectations& wanted, Assessment& assessment) {
  const auto add_shortfall = [&](const std::string& host, std::size_t usual) {
    add_absence(assessment, host,
                fmt::format("has {}, where other hosts have {}",
                            count_of(census.present.at(host), "device"), usual));
  };
  if (wanted.devices > assessment.device_count) {
    add_absence(assessment, "", too_few(wanted.devices, assessment.device_count));
    std::size_t fullest = 0;
    for (const auto& [host, count] : census.used) fullest = std::max(fullest, count);
    for (const auto& [host, count] : census.present) {
      if (count < fullest && !named.contains(host)) add_shortfall(host, fullest);
    }
  }
  if (wanted.devices > 0 || wanted.allow_missing) return;
  std::vector<std::string> with_fewer_files;
  for (const auto& [host, usual] : usual_counts(census)) {
    if (census.present.at(host) >= usual) continue;
    // Files of one device each do not tell what else their host has.
    census.in_jobs.contains(host) ? add_shortfall(host, usual) : with_fewer_files.push_back(host);
  }
  if (with_fewer_files.empty()) return;
  assessment.note_gap(fmt::format("{} had fewer devices run than the others, such as {}.",
                                  count_of(with_fewer_files.size(), "host"), with_fewer_files[0]));
}

}  // namespace

void take_inventory(const Expectations& wanted, Assessment& assessment) {
  HostsByModel gpu_hosts;
  for (const DeviceRecord& device : assessment.records.devices) {
    if (device.state.has(field::device) && !device.is_cpu())
      gpu_hosts[device.name()].insert(device.host);
  }
  const bool gpus_only = is_fleet_of_gpus(gpu_hosts, wanted, assessment);
  const Census census = count_devices(assessment.records, gpus_only);
  assessment.host_count = census.used.size();
  for (const auto& [host, count] : census.used) assessment.device_count += count;
  check_runs(wanted, assessment);
  note_unused_devices(census, assessment);
  check_counts(census,
               gpus_only ? check_hosts_have_gpus(gpu_hosts, assessment) : std::set<std::string>(),
               wanted, assessment);
  // A job that could not start says nothing of which hosts are there.
  if (!census.used.empty()) check_expected_hosts(census.used, wanted.hosts, assessment);
}

}  // namespace assay
