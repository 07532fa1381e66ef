// Reads Matrix Market's coordinate files, on all cores and a piece at a time.
#pragma once

#include "benchmarks/common/sparse/host_matrix.hpp"
#include "fixtures/workload/input_file.hpp"

namespace assay::sparse {

/// With these, 32 bits hold every index, and the sum of a row and an entry.
inline constexpr std::size_t most_rows = 1 << 29, most_entries = std::size_t{1} << 31;

struct MarketHeader {
  enum class Symmetry { general, symmetric, skew };

  /// With those that a symmetric file leaves out.
  std::size_t entries_at_most() const {
    return symmetry == Symmetry::general ? stored : 2 * stored;
  }
  /// What `read_matrix` takes at most.
  double host_bytes() const;

  std::size_t rows = 0, columns = 0, stored = 0;
  bool has_values = true;
  Symmetry symmetry = Symmetry::general;
  std::size_t body = 0;  ///< where the size line ends
};

// These refuse a file with the line of its first fault.

MarketHeader read_header(const InputFile& file);
/// Goes through the whole file, and keeps nothing.
void vet_matrix(const InputFile& file);
HostMatrix read_matrix(const InputFile& file);

}  // namespace assay::sparse
