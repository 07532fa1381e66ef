// Who is in the job: each rank's host and devices, as rank 0 knows them.
#pragma once

#include "analysis/result.hpp"
#include "fixtures/device/device_info.hpp"
#include "fixtures/mpi/location.hpp"

namespace assay {

struct Rank {
  std::string host_name;
  int host = 0;
  /// What is known of them before they are opened, as in a result's context.
  Facts devices;
  /// Why it has no device.
  std::string problem;

  /// Empty if it has none on that back end.
  std::string device_name(const std::string& backend) const;
  /// "rank 2 on HOST (DEVICE, SELECTOR, PCI ADDRESS)". An empty `backend` stands for any.
  std::string name(std::size_t number, const std::string& backend) const;
};

Facts device_keys(const std::vector<DeviceInfo>& devices);

class Roster {
 public:
  Roster() = default;
  Roster(std::vector<Rank> ranks, const std::vector<std::string>& backends);

  const std::vector<Rank>& ranks() const { return ranks_; }
  const mpi::Locations& locations() const { return locations_; }

  /// Each rank's host, as `hosts_of` gives them for the result.
  std::vector<std::string> hosts() const;

  /// The first few of `messages` that are not empty, each after its rank's name, and a count of
  /// the rest.
  std::string list(const std::vector<std::string>& messages, const std::string& backend,
                   std::string_view separator = "\n") const;
  /// The same, but in one sentence if all say the same.
  std::string summary(const std::vector<std::string>& messages, const std::string& backend,
                      std::string_view separator = "\n") const;
  /// "16 ranks on 2 hosts", then a line for each kind of device.
  std::vector<std::string> banner() const;
  /// `context.ranks`, from each rank's own keys.
  std::vector<Facts> describe(std::vector<Facts> own_keys) const;

 private:
  std::vector<Rank> ranks_;
  mpi::Locations locations_;
};

/// Puts those of `messages` that are not empty in `failed_ranks` or `skipped_ranks`.
void list_ranks(const std::vector<std::string>& messages, Result& row);
/// Beyond this many ranks, what they repeat is cut short, to keep a large job's file small.
inline constexpr std::size_t most_in_full = 64;

bool all_the_same(const std::vector<std::string>& messages);

}  // namespace assay
