#include <fmt/format.h>

#include "benchmarks/common/sparse/bfs.hpp"

namespace assay::bfs {

// In the order of bfs_check.cl.
constexpr std::array faults{"has no valid parent", "has ancestors that do not lead to the root",
                            "was not reached, though a neighbour was",
                            "is more than one level below a neighbour",
                            "has a parent that is no neighbour"};

TreeCheck::TreeCheck(Setup& s, Problem problem)
    : p_(std::move(problem)),
      links_{s.buffer<std::uint64_t>(p_.trees.size()), s.buffer<std::uint64_t>(p_.trees.size())},
      has_edge_(s.buffer<u8>(p_.trees.size())),
      faults_(s.buffer<u32>(faults.size())),
      falls_short_(s.buffer<u32>(1)),
      degrees_(s.buffer<u32>(p_.tree_count)),
      program_(&s.program("bfs_check.cl")),
      link_to_parents_(s, *program_, "link_to_parents"),
      jump_(s, *program_, "jump"),
      restore_parents_(s, *program_, "restore_parents"),
      check_edges_(s, *program_, "check_edges"),
      check_parents_(s, *program_, "check_parents"),
      count_reached_(s, *program_, "count_reached") {}

// Levels are the depths in the tree, so each parent is one level nearer by construction.
void TreeCheck::operator()() const {
  const auto for_each_link = [&](const sparse::CountedKernel& kernel, const auto&... more) {
    kernel(p_.trees.size(), p_.tree_count, p_.trees, p_.roots, faults_, more...);
  };
  faults_.poison();
  for_each_link(link_to_parents_, links_[0]);
  refuse_faults();
  std::size_t side = 0;
  for (std::size_t reach = 1; reach < p_.vertices(); reach *= 2) {
    falls_short_.zero();
    for_each_link(jump_, links_.at(side), links_.at(1 - side), falls_short_);
    side = 1 - side;
    if (!sparse::is_dry(p_.trees.device()) && falls_short_.read().front() == 0) break;
  }
  for_each_link(restore_parents_, links_.at(side));
  has_edge_.zero();
  p_.edges.for_each(check_edges_, p_.tree_count, links_.at(side), has_edge_, faults_);
  check_parents_(p_.trees.size(), links_.at(side), has_edge_, faults_);
  refuse_faults();
}

void TreeCheck::refuse_faults() const {
  if (CheckRecorder::current() != nullptr)
    return expect_all("first_fault", faults_, [](std::size_t) { return UINT32_MAX; });
  const std::vector<u32> first = faults_.read();
  for (std::size_t kind = 0; kind < faults.size(); ++kind) {
    if (first[kind] == UINT32_MAX) continue;
    throw WrongAnswer(fmt::format("in search {}, vertex {} {}", first[kind] % p_.tree_count,
                                  first[kind] / p_.tree_count, faults.at(kind)));
  }
}

std::size_t TreeCheck::edges_reached() const {
  if (sparse::is_dry(p_.trees.device())) return p_.tree_count * p_.edges.edges;
  degrees_.zero();
  count_reached_(p_.tree_count * ceil_div(p_.vertices(), 256), p_.vertices(), p_.tree_count,
                 p_.trees, p_.offsets, degrees_);
  std::size_t edges = 0;
  for (const u32 degrees : degrees_.read()) edges += degrees / 2;
  return edges;
}

}  // namespace assay::bfs
