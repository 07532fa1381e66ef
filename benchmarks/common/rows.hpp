// The rows of a matrix that lies on the device.
#pragma once

#include "fixtures/workload.hpp"

namespace assay {

/// Finds an element's place without dividing, which would take most of a loop over gigabytes.
class RowLength {
 public:
  struct Place {
    std::size_t row, column;
  };

  explicit RowLength(std::size_t elements)
      : elements_(elements), inverse_(1 / static_cast<double>(elements)) {}

  /// Exact below 2⁵⁰, where rounding moves the product by less than the half that is added.
  Place place_of(std::size_t index) const {
    const double middle = static_cast<double>(static_cast<std::int64_t>(index)) + 0.5;
    const auto row = static_cast<std::size_t>(static_cast<std::int64_t>(middle * inverse_));
    return {row, index - row * elements_};
  }

 private:
  std::size_t elements_;
  double inverse_;
};

/// Calls each of `passes` with (index, first element) for every row of `pitch` elements, on all
/// cores and at least `grain` rows to a thread. A pass has seen a row and all above it before the
/// next pass sees that row.
template <class T, class... Passes>
void for_each_row(const Buffer<T>& matrix, std::size_t pitch, std::size_t grain,
                  const Passes&... passes) {
  const auto visit_piece = [&](std::size_t start, std::span<const T> piece) {
    const auto make = [&](const auto& pass) {
      const auto visit = [&](std::size_t i) { pass(start / pitch + i, &piece[i * pitch]); };
      for_each_index(piece.size() / pitch, visit, grain);
    };
    (make(passes), ...);
  };
  for_each_piece(matrix, visit_piece, pitch);
}

}  // namespace assay
