// Ranks laid out in rows and columns, as near to a square as their number allows.
#pragma once

#include <optional>

namespace assay::mpi {

struct RankGrid {
  RankGrid(int rank, int ranks) {
    for (int divisor = 1; divisor * divisor <= ranks; ++divisor) {
      if (ranks % divisor == 0) columns = divisor;
    }
    rows = ranks / columns;
    row = rank / columns;
    column = rank % columns;
  }

  /// The rank that lies so many places down and to the right. The grid does not wrap around.
  std::optional<int> neighbour(int down, int right) const {
    const int to_row = row + down;
    const int to_column = column + right;
    if (to_row < 0 || to_row >= rows || to_column < 0 || to_column >= columns) return std::nullopt;
    return to_row * columns + to_column;
  }

  int rows = 1, columns = 1;
  /// This rank's.
  int row = 0, column = 0;
};

}  // namespace assay::mpi
