// A user's sparse matrix in the host's memory, and how it is built from entries in any order.
#pragma once

#include <span>
#include <vector>

#include "fixtures/device/element.hpp"

namespace assay::sparse {

struct [[gnu::packed]] MatrixEntry {
  u32 column;
  double value;
};

/// In compressed rows, whose columns ascend. Entries that a file repeats are summed.
struct HostMatrix {
  std::size_t rows() const { return offsets.size() - 1; }
  std::span<const MatrixEntry> row(std::size_t index) const {
    return std::span(entries).subspan(offsets[index], offsets[index + 1] - offsets[index]);
  }

  std::size_t columns = 0;
  std::vector<u32> offsets;
  std::vector<MatrixEntry> entries;
};

/// The entries come in pieces, each from one thread, and come twice: for `count`, and after
/// `make_room` for `add`. They go to bands of rows first. That needs no lock, and a band is then
/// put in order within the cache.
class MatrixBuilder {
 public:
  /// The entry, its row within the band, and a copy of its value while the band is put in order.
  static constexpr std::size_t most_bytes_per_entry = sizeof(MatrixEntry) + 2 + sizeof(double);

  MatrixBuilder(std::size_t rows, std::size_t columns, std::size_t pieces);

  void count(std::size_t piece, u32 row) { ++next_place(piece, row); }
  void make_room();
  void add(std::size_t piece, u32 row, MatrixEntry entry) {
    const u32 place = next_place(piece, row)++;
    rows_in_band_.at(place) = static_cast<std::uint16_t>(row & (band_rows() - 1));
    matrix_.entries[place] = entry;
  }
  HostMatrix build() &&;

 private:
  std::size_t band_rows() const { return std::size_t{1} << shift_; }
  u32& next_place(std::size_t piece, u32 row) { return places_[piece * bands_ + (row >> shift_)]; }
  void order_band(std::size_t band);

  HostMatrix matrix_;
  std::size_t shift_, bands_;
  std::vector<u32> places_, band_starts_;
  std::vector<std::uint16_t> rows_in_band_;
};

}  // namespace assay::sparse
