// Who exchanges messages with whom in `network`, and when. No MPI is called here.
#pragma once

#include <cstddef>
#include <vector>

#include "base/link.hpp"
#include "fixtures/mpi/location.hpp"

namespace assay::mpi {

/// For each rank its partner, or Location::none. A host has one pair at a time, so that its ranks
/// do not compete for an adapter.
using Pairing = std::vector<int>;

class Schedule {
 public:
  /// If the ranks are all on one host, each counts as a host.
  Schedule(const std::vector<Location>& locations, std::size_t most_rounds);

  bool crosses_hosts() const { return crosses_hosts_; }
  bool covers_all_pairs() const { return covers_all_pairs_; }
  /// In a round each host meets one other, their first ranks first, then their second, and so on.
  const std::vector<Pairing>& pairings() const { return pairings_; }

  /// What to do after those times: the slowest pairs again and, unless all pairs have met, ranks
  /// that were slow with everyone against others that were not.
  std::vector<Pairing> retests(Links links) const;

 private:
  void add_round(const std::vector<std::size_t>& hosts_in_pairs);
  /// Into the first of `pairings` in which both hosts are free, if there is one.
  bool fit(std::size_t one, std::size_t other, std::vector<Pairing>& pairings) const;
  void pair_with_passed(const Links& links, double limit, std::vector<Pairing>& pairings) const;

  std::vector<std::vector<int>> ranks_of_host_;
  std::vector<std::size_t> host_of_rank_;
  bool crosses_hosts_ = false;
  bool covers_all_pairs_ = false;
  std::vector<Pairing> pairings_;
};

}  // namespace assay::mpi
