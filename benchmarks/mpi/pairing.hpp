// Who plays which part in `contention`. No MPI is called here.
#pragma once

#include <cstdint>
#include <vector>

#include "fixtures/mpi/location.hpp"

namespace assay::mpi {

/// For each rank its partner, or Location::none. The first rank on each device has none, as it
/// loads the device. Partners are on different hosts wherever the numbers allow.
std::vector<int> random_pairs(const std::vector<Location>& locations, std::uint64_t draw);

/// For each rank its turn among the rivals of its host, or Location::none. The rivals are the first
/// rank on each device, on hosts with several; or, if no host has, a host's first two ranks.
std::vector<int> rival_turns(const std::vector<Location>& locations);

}  // namespace assay::mpi
