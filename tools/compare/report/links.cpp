// Each case's links as a matrix of senders and receivers.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/case_name.hpp"
#include "analysis/link_faults.hpp"
#include "analysis/support/ordered_groups.hpp"
#include "tools/compare/report/sections.hpp"

namespace assay::compare {
namespace {

constexpr std::size_t most_matrices = 16;
constexpr std::size_t most_ranks_drawn = 64;
constexpr std::size_t most_matrix_cells = 20'000;

// Each rank's line of the matrix. Many ranks share lines: by host, or by their place in a host if
// no link leaves it.
std::vector<std::string> line_names(const Result& row, const std::vector<std::string>& hosts) {
  const bool stays_in_hosts = std::ranges::all_of(
      row.links, [&](const Link& link) { return hosts[link.from] == hosts[link.to]; });
  std::map<std::string, std::size_t> counts;
  std::vector<std::string> names;
  names.reserve(hosts.size());
  for (const std::string& host : hosts) {
    names.push_back(hosts.size() <= most_ranks_drawn ? fmt::format("{} · {}", host, names.size())
                    : stays_in_hosts                 ? fmt::format("place {}", counts[host]++)
                                                     : host);
  }
  return names;
}

Matrix matrix_of(Result row, const std::vector<std::string>& hosts, double threshold) {
  std::erase_if(row.links,
                [&](const Link& link) { return std::max(link.from, link.to) >= hosts.size(); });
  const std::vector<LinkFault> faults = judge_links(row, hosts, threshold).faults;
  std::set<std::pair<std::size_t, std::size_t>> named_pairs;
  std::vector<bool> is_named(hosts.size());
  for (const LinkFault& fault : faults) {
    if (fault.rank && fault.peer_rank)
      named_pairs.insert(std::minmax(*fault.rank, *fault.peer_rank));
    for (std::size_t rank = 0; rank < hosts.size() && !fault.peer_rank; ++rank) {
      if (hosts[rank] == fault.host && fault.rank.value_or(rank) == rank) is_named[rank] = true;
    }
  }

  Matrix matrix{CaseName(row.name).brief()};
  if (hosts.size() > most_ranks_drawn) matrix.title += ", the slowest link of each cell";
  std::map<std::string, std::size_t> numbers;
  std::vector<std::size_t> lines;
  for (const std::string& name : line_names(row, hosts)) {
    lines.push_back(numbers.emplace(name, numbers.size()).first->second);
    if (numbers.size() > matrix.names.size()) matrix.names.push_back(name);
  }
  std::ranges::stable_sort(row.links, std::greater(), &Link::time_ns);
  std::set<std::pair<std::size_t, std::size_t>> filled;
  for (const Link& link : row.links) {
    if (!filled.emplace(lines[link.from], lines[link.to]).second) continue;
    const bool is_marked = is_named[link.from] || is_named[link.to] ||
                           named_pairs.contains(std::minmax(link.from, link.to));
    if (!is_marked && matrix.cells.size() >= most_matrix_cells) continue;
    matrix.cells.push_back(
        {lines[link.from], lines[link.to], row.links.back().time_ns / link.time_ns,
         link_speed(row, link.time_ns) + (link.path.empty() ? "" : "\n" + link.path), is_marked});
  }
  if (matrix.cells.size() < filled.size()) matrix.title += "; only the slowest cells are drawn";
  return matrix;
}

}  // namespace

Section links_section(const Runs& runs, const Expectations& wanted) {
  Section section{
      "Links",
      "From the sender on the left to the receiver at the top. Paler is slower, and red "
      "is a link that fleet names."};
  for (const Run& run : runs) {
    const std::vector<std::string> hosts = hosts_of(run);
    OrderedGroups<const Result*> largest;  // of a sweep, or the smallest for a latency
    for (const Result& row : run.cases) {
      if (row.links.empty()) continue;
      const CaseName name(row.name);
      const Result*& chosen = largest[name.backend + name.kernel()];
      if (chosen == nullptr ||
          (row.numbers["bytes"] > chosen->numbers["bytes"]) != (row.limit() == Limit::latency))
        chosen = &row;
    }
    for (const auto& [kernel, row] : largest) {
      Matrix matrix = matrix_of(*row, hosts, link_threshold_in(run, wanted.case_threshold()));
      if (!matrix.cells.empty()) section.matrices.push_back(std::move(matrix));
    }
  }
  const auto unmarked = std::stable_partition(
      section.matrices.begin(), section.matrices.end(), [](const Matrix& matrix) {
        return std::ranges::any_of(matrix.cells, &Matrix::Cell::is_marked);
      });
  section.alarming = unmarked != section.matrices.begin();
  if (section.matrices.size() > most_matrices) {
    section.notes.push_back(fmt::format("These are {} of {} matrices; --filter selects cases.",
                                        most_matrices, section.matrices.size()));
    section.matrices.resize(most_matrices);
  }
  return section;
}

}  // namespace assay::compare
