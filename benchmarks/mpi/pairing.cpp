#include "benchmarks/mpi/pairing.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "fixtures/workload/inputs.hpp"

namespace assay::mpi {

std::vector<int> random_pairs(const std::vector<Location>& locations, std::uint64_t draw) {
  std::vector<int> ranks;
  for (int rank = 0; rank < std::ssize(locations); ++rank) {
    if (locations[rank].device != rank) ranks.push_back(rank);
  }
  // The same rank sits out every draw, so that each of the others has a time in all rounds.
  if (ranks.size() % 2 != 0) ranks.pop_back();
  // Hosts come in a random order and stay together, so ranks half the list apart are not on one.
  const auto place = [&](int rank) {
    const int host = locations[rank].host;
    return std::tuple(random_bits(Seed{2 * draw}, host), host,
                      random_bits(Seed{2 * draw + 1}, rank), rank);
  };
  std::sort(ranks.begin(), ranks.end(), [&](int a, int b) { return place(a) < place(b); });
  std::vector<int> partners(locations.size(), Location::none);
  const std::size_t apart = ranks.size() / 2;
  for (std::size_t i = 0; i < apart; ++i) {
    partners[ranks[i]] = ranks[i + apart];
    partners[ranks[i + apart]] = ranks[i];
  }
  return partners;
}

std::vector<int> rival_turns(const std::vector<Location>& locations) {
  std::vector<int> turns(locations.size(), Location::none);
  for (const bool needs_own_device : {true, false}) {
    std::map<int, std::vector<int>> by_host;
    for (int rank = 0; rank < std::ssize(locations); ++rank) {
      auto& rivals = by_host[locations[rank].host];
      if (needs_own_device ? locations[rank].device == rank : rivals.size() < 2)
        rivals.push_back(rank);
    }
    std::erase_if(by_host, [](const auto& host) { return host.second.size() < 2; });
    for (const auto& [host, rivals] : by_host) {
      for (int turn = 0; turn < std::ssize(rivals); ++turn) turns[rivals[turn]] = turn;
    }
    if (!by_host.empty()) break;
  }
  return turns;
}

}  // namespace assay::mpi
