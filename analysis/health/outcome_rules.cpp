// The rules that read how the cases ended, and whether the device could be tested at all.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/case_name.hpp"
#include "analysis/health/rules.hpp"

namespace assay {
namespace {

bool has_passed_on_a_like_device(const CaseReading& failed, const Peers& peers) {
  const auto has_passed = [&](const DeviceRecord* device) {
    return std::ranges::any_of(device->readings, [&](const CaseReading& one) {
      return one.outcome == Outcome::measured && one.row->name == failed.row->name;
    });
  };
  return std::ranges::any_of(peers.devices, has_passed) ||
         std::ranges::any_of(peers.known_good, has_passed);
}

Finding failure_of(const CaseReading& reading, const Peers& peers) {
  const auto role = reading.row->role();
  const Party party = party_of(reading.cause);
  const auto finding = [&](Health verdict, std::string cause, std::string action) {
    Finding one{verdict,
                Trouble::failed,
                fmt::format("failed: {}", reading.message.substr(0, reading.message.find('\n'))),
                std::move(cause),
                std::move(action),
                reading.row->name};
    one.rank = reading.source->rank;
    return one;
  };
  // A stability test repeats its own work, so its errors are no kernel's mistake.
  if (reading.own("errors") > 0) {
    return finding(Health::unhealthy,
                   reading.source->state.has(field::edited_kernels)
                       ? "the device corrupts data, or the edited kernel files are wrong"
                       : "the device corrupts data",
                   "drain it, and distrust what it has computed");
  }
  if (reading.cause == Cause::too_slow)
    return finding(Health::unknown, "a time limit that is too short for it", "raise --timeout");
  if (reading.cause == Cause::busy)
    return finding(Health::unknown, "another program holds the device",
                   "test again when it is idle");
  if (party == Party::host)
    return finding(Health::unknown, "the host, not the device", "mend that, and test again");
  if (reading.cause == Cause::input)
    return finding(Health::unknown, "the file that it read, not the device", "mend the file");
  if (party == Party::workload)
    return finding(Health::unknown, "the workload, not the device", "mend the workload");
  if (role == Role::parallel || role == Role::contention) {
    return finding(Health::unknown, "any rank that took part, or the network",
                   "run assay --health on each host");
  }
  if (reading.row->texts["origin"] == "custom" && !has_passed_on_a_like_device(reading, peers)) {
    return finding(Health::unknown, "the workload, or else the device or its driver",
                   "check the workload; assay --health judges the device");
  }
  if (!reading.as_shipped) {
    return finding(Health::unknown,
                   "the device or its driver, or the kernels, knobs or build options that this "
                   "run was given",
                   "run the case without them");
  }
  if (reading.source->state.has(field::other_programs) && reading.cause != Cause::wrong_answer) {
    return finding(Health::unknown,
                   "the other program may have taken the memory or the time that it needed",
                   "test again when the device is idle");
  }
  return finding(Health::unhealthy,
                 party == Party::device ? "the device or its driver" : "its driver, or the device",
                 "run the case on a like device: if it passes there, drain this one");
}

std::string why_cut_short(const DeviceRecord& device) {
  for (const RecordedDevice* source : device.current) {
    if (std::string why = source->run->why_incomplete(); !why.empty()) return why;
  }
  return "";
}

}  // namespace

Findings out_of_reach(const DeviceRecord& device, const Peers& /*peers*/) {
  if (device.state.has(field::unusable)) {
    return {{Health::unhealthy, Trouble::faulty, device.state[field::unusable],
             "the device or its driver", "look at the kernel's log, and restart the host"}};
  }
  if (!device.state.has(field::host_trouble)) return {};
  return {{Health::unknown, Trouble::host, device.state[field::host_trouble],
           "the host, not the device", "mend that, and test again"}};
}

Findings failed_cases(const DeviceRecord& device, const Peers& peers) {
  Findings findings;
  for (const CaseReading& reading : device.readings) {
    if (reading.outcome == Outcome::failed) findings.push_back(failure_of(reading, peers));
  }
  return findings;
}

Findings unfinished_runs(const DeviceRecord& device, const Peers& /*peers*/) {
  if (const std::string why = why_cut_short(device); !why.empty()) {
    // A job ends as a whole, and the inventory says so once.
    if (device.first().rank) return {};
    return {
        {Health::unknown, Trouble::incomplete, "the run ended early: " + why, "", "run it again"}};
  }
  const auto was_tried = [](const CaseReading& one) { return one.outcome != Outcome::skipped; };
  const DeviceState& state = device.state;
  const bool is_explained = state.has(field::other_programs) || state.has(field::unusable) ||
                            state.has(field::host_trouble);
  if (is_explained || std::ranges::any_of(device.readings, was_tried)) return {};
  if (device.first().run->check() == Check::passive) {
    const auto is_counted = [](const auto& entry) {
      return std::holds_alternative<Count>(entry.second);
    };
    if (std::ranges::any_of(state, is_counted)) return {};
    return {{Health::unknown, Trouble::unjudged, "its driver keeps no counts of errors", "",
             "run assay --health"}};
  }
  return {{Health::unknown, Trouble::unjudged, "no case ran on it", "", "run assay --health"}};
}

Findings cases_not_run(const DeviceRecord& device, const Peers& peers) {
  Findings findings;
  const auto add = [&](Trouble trouble, std::string_view name, std::string evidence) {
    findings.push_back({Health::healthy, trouble, std::move(evidence), "", "", std::string(name)});
  };
  const auto who_has = [](const Peers::Attendance& attendance) {
    return attendance.is_expected ? "the expected result has it" : "like devices ran it";
  };
  for (const CaseReading& reading : device.readings) {
    if (reading.outcome != Outcome::skipped) continue;
    const auto others = peers.cases.find(reading.row->name);
    if (others == peers.cases.end()) continue;
    add(Trouble::skipped, reading.row->name,
        fmt::format("skipped, though {}: {}", who_has(others->second), reading.message));
  }
  if (peers.expectations->allow_missing || device.readings.empty() ||
      !why_cut_short(device).empty())
    return findings;
  for (const auto& [backend, count] : peers.on_backend) {
    // A host whose OpenCL driver is not registered still looks healthy through CUDA.
    if (!device.uses(backend) && peers.on_host.size() > 1 && 2 * count >= peers.devices.size() &&
        peers.on_backend.at(device.first().backend) > 1) {
      add(Trouble::missing, "",
          fmt::format("not reached through {}, though like devices were", backend_title(backend)));
    }
  }
  for (const auto& [name, attendance] : peers.cases) {
    if (attendance.is_due && !device.has_run(name) && device.uses(backend_of(name)))
      add(Trouble::missing, name, fmt::format("not run, though {}", who_has(attendance)));
  }
  return findings;
}

Findings another_program(const DeviceRecord& device, const Peers& /*peers*/) {
  if (!device.state.has(field::other_programs) || device.first().run->check() == Check::passive)
    return {};
  return {{Health::unknown, Trouble::unjudged,
           "another program is using the device: " + device.state[field::other_programs],
           "a job that is still running, or one that left a process behind",
           "test again when the device is idle"}};
}

Findings not_covered(const DeviceRecord& device, const Peers& peers) {
  if (!peers.has_expected_results || peers.expectations->allow_missing || device.readings.empty())
    return {};
  const auto is_probe = [](const CaseReading& one) { return one.probed().has_value(); };
  const auto has_probes = [&](const DeviceRecord* one) {
    return std::ranges::any_of(one->readings, is_probe);
  };
  const bool needs_probe = has_probes(&device) && std::ranges::any_of(peers.known_good, has_probes);
  const bool is_covered = std::ranges::any_of(device.readings, [&](const CaseReading& one) {
    if (needs_probe) return is_probe(one) && peers.expected_for(one);
    const auto attendance = peers.cases.find(one.row->name);
    return attendance != peers.cases.end() && attendance->second.is_expected;
  });
  if (is_covered) return {};
  return {{Health::unknown, Trouble::unjudged, "the expected result does not cover this device",
           "it is of another model, or has other cases or sizes",
           "give --expect a result of the same command on a healthy " + device.name()}};
}

}  // namespace assay
