#include "benchmarks/mpi/benchmarks.hpp"
#include "fixtures/harness/suite.hpp"
#include "fixtures/harness/watchdog.hpp"
#include "programs/backends.hpp"

int main(int argc, char** argv) {
  assay::Watchdog::claim_signals();
  assay::mpi::RankTeam ranks;
  return assay::run_suite({argv, argv + argc}, assay::built_backends(),
                          assay::mpi::all_benchmarks(ranks), ranks);
}
