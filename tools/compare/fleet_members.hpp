// The devices of a cluster, each with its own results, from an MPI job or from separate files.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "tools/compare/results.hpp"

namespace assay::compare {

// One device's part in one case. It points into the runs.
struct Reading {
  const Case* row = nullptr;
  Outcome outcome = Outcome::measured;
  double time_ns = 0;  // 0 where another rank's trouble left this one untimed
  std::string_view message;
};

struct Member {
  Device device;
  std::size_t runs = 0;
  std::string why_incomplete;
  std::unordered_map<std::string_view, Reading> readings;

  std::string label() const;  // the device's name and what finds it in its host
  std::string kind() const;   // equal for devices whose times can be compared
  std::string card() const;   // equal for one physical device, whatever the back end and rank
  double sharers() const;     // the ranks that use the device at once
  bool has_device() const;
};

// Repeated runs of one device become one member, with the median times.
std::vector<Member> members_of(const Runs& runs);

// What a healthy device among `members` is like: medians of numbers, and the commonest texts.
Facts usual_facts(const std::vector<const Member*>& members);

// The differences from `usual` that would slow this case down, or nothing.
std::string likely_cause(const Facts& facts, const Facts& usual, std::string_view case_name);

// What is wrong with a device's state whether or not it is slow, or nothing.
std::string state_warning(const Facts& facts);

}  // namespace assay::compare
