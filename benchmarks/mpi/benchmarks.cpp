#include "benchmarks/mpi/benchmarks.hpp"

namespace assay::mpi {

std::vector<Benchmark> all_benchmarks(RankTeam& team) {
  std::vector<Benchmark> all = registry();
  for (const auto list : {stencil_benchmarks, sum_benchmarks, contention_benchmarks}) {
    for (auto& benchmark : list(team)) all.push_back(std::move(benchmark));
  }
  return all;
}

const Benchmark& registered(const std::string& family) {
  for (const Benchmark& benchmark : registry()) {
    if (benchmark.family() == family) return benchmark;
  }
  throw std::logic_error("there is no benchmark " + family);
}

}  // namespace assay::mpi
