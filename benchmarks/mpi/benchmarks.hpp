// The workloads in which ranks work together.
#pragma once

#include "fixtures/mpi/channel.hpp"

namespace assay::mpi {

std::vector<Benchmark> stencil_benchmarks(RankTeam& team);
std::vector<Benchmark> sum_benchmarks(RankTeam& team);
std::vector<Benchmark> contention_benchmarks(RankTeam& team);

/// The registry's, and then those above.
std::vector<Benchmark> all_benchmarks(RankTeam& team);

/// The single-device benchmark "WORKLOAD/VARIANT[/TYPE]".
const Benchmark& registered(const std::string& family);

}  // namespace assay::mpi
