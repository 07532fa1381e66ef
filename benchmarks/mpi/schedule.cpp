#include "benchmarks/mpi/schedule.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "fixtures/workload/inputs.hpp"

namespace assay::mpi {
namespace {

using HostOrder = std::vector<std::size_t>;

constexpr std::size_t retest_pairings = 3;
constexpr double suspect_ratio = 1.15;

// The last host stays where it is, and the others turn around it. An odd number has a bye.
HostOrder round_robin(std::size_t hosts, std::size_t round) {
  const std::size_t turning = round_up(hosts, 2) - 1;
  HostOrder order{turning, round};
  for (std::size_t i = 1; 2 * i < turning; ++i)
    order.insert(order.end(), {(round + i) % turning, (round + turning - i) % turning});
  return order;
}

// Four rounds join each host with the two before and after it, which are likely to share its rack.
constexpr std::size_t neighbourly_rounds = 4;
HostOrder neighbours(std::size_t hosts, std::size_t round) {
  const std::size_t distance = round / 2 + 1;
  HostOrder order;
  for (std::size_t host = 0; host + distance < hosts; ++host) {
    if (host / distance % 2 == round % 2) order.insert(order.end(), {host, host + distance});
  }
  return order;
}

HostOrder shuffled(std::size_t hosts, std::size_t round) {
  HostOrder order(hosts);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](std::size_t host) { return random_bits(Seed{round}, host); });
  return order;
}

}  // namespace

Schedule::Schedule(const std::vector<Location>& locations, std::size_t most_rounds)
    : crosses_hosts_(locations.front().host !=
                     std::ranges::max(locations, {}, &Location::host).host) {
  std::map<int, std::size_t> numbers;
  for (int rank = 0; rank < std::ssize(locations); ++rank) {
    const int key = crosses_hosts_ ? locations[rank].host : rank;
    host_of_rank_.push_back(numbers.emplace(key, numbers.size()).first->second);
    ranks_of_host_.resize(numbers.size());
    ranks_of_host_[host_of_rank_.back()].push_back(rank);
  }
  const std::size_t hosts = numbers.size();
  const std::size_t all_rounds = round_up(hosts, 2) - 1;
  covers_all_pairs_ = all_rounds <= most_rounds;
  for (std::size_t round = 0; round < std::min(all_rounds, most_rounds); ++round) {
    add_round(covers_all_pairs_            ? round_robin(hosts, round)
              : round < neighbourly_rounds ? neighbours(hosts, round)
                                           : shuffled(hosts, round));
  }
}

void Schedule::add_round(const HostOrder& hosts_in_pairs) {
  const std::size_t first = pairings_.size();
  for (std::size_t i = 0; i + 1 < hosts_in_pairs.size(); i += 2) {
    if (std::max(hosts_in_pairs[i], hosts_in_pairs[i + 1]) >= ranks_of_host_.size()) continue;
    const auto& left = ranks_of_host_[hosts_in_pairs[i]];
    const auto& right = ranks_of_host_[hosts_in_pairs[i + 1]];
    for (std::size_t turn = 0; turn < std::max(left.size(), right.size()); ++turn) {
      if (first + turn == pairings_.size())
        pairings_.emplace_back(host_of_rank_.size(), Location::none);
      const int one = left[turn % left.size()];
      const int other = right[turn % right.size()];
      pairings_[first + turn][one] = other;
      pairings_[first + turn][other] = one;
    }
  }
}

bool Schedule::fit(std::size_t one, std::size_t other, std::vector<Pairing>& pairings) const {
  for (Pairing& pairing : pairings) {
    const auto is_free = [&](std::size_t rank) {
      return std::ranges::all_of(ranks_of_host_[host_of_rank_[rank]],
                                 [&](int mate) { return pairing[mate] == Location::none; });
    };
    if (pairing[one] == static_cast<int>(other)) return false;
    if (!is_free(one) || !is_free(other)) continue;
    pairing[one] = static_cast<int>(other);
    pairing[other] = static_cast<int>(one);
    return true;
  }
  return false;
}

void Schedule::pair_with_passed(const Links& links, double limit,
                                std::vector<Pairing>& pairings) const {
  std::vector<int> balance(host_of_rank_.size());
  std::set<std::pair<std::size_t, std::size_t>> met;
  for (const Link& link : links) {
    for (const std::size_t rank : {link.from, link.to})
      balance[rank] += link.time_ns > limit ? 1 : -1;
    met.emplace(link.from, link.to);
  }
  const std::size_t hosts = ranks_of_host_.size();
  for (std::size_t rank = 0; rank < balance.size(); ++rank) {
    if (balance[rank] < 0) continue;
    const auto& mates = ranks_of_host_[host_of_rank_[rank]];
    const auto turn =
        static_cast<std::size_t>(std::ranges::find(mates, static_cast<int>(rank)) - mates.begin());
    for (std::size_t step = 1, found = 0; step < hosts && found < pairings.size(); ++step) {
      const auto& others = ranks_of_host_[(host_of_rank_[rank] + step) % hosts];
      const std::size_t other = others[turn % others.size()];
      if (balance[other] < 0 && !met.contains({rank, other}) && fit(rank, other, pairings)) ++found;
    }
  }
}

std::vector<Pairing> Schedule::retests(Links links) const {
  if (links.size() <= 2) return {};
  std::ranges::stable_sort(links, std::greater(), &Link::time_ns);
  const Pairing nobody(host_of_rank_.size(), Location::none);
  // The fast quarter sets the limit, since one slow host of four has half the links.
  const double limit = suspect_ratio * links[links.size() * 3 / 4].time_ns;
  std::vector<Pairing> again(retest_pairings, nobody);
  for (const Link& link : links) {
    if (link.time_ns > limit) fit(link.from, link.to, again);
  }
  std::vector<Pairing> anew(covers_all_pairs_ ? 0 : retest_pairings, nobody);
  pair_with_passed(links, suspect_ratio * links[links.size() / 2].time_ns, anew);
  again.insert(again.end(), anew.begin(), anew.end());
  std::erase(again, nobody);
  return again;
}

}  // namespace assay::mpi
