// Complex transforms on the device. Arrays hold real and imaginary parts in turn.
#pragma once

#include <numbers>

#include "fixtures/workload.hpp"

namespace assay::fft {

/// SHOC's, which is also the side of a square.
inline constexpr std::size_t usual_length = 512;
inline constexpr std::size_t values_per_item = 8;

/// The inverse divides by the length.
enum class Direction { forward, inverse };
/// A row's values are consecutive; a column is one of a row-major square.
enum class Along { rows, columns };

/// What fft_line.h takes for a direction.
template <class Real>
Real sign_of(Direction direction) {
  return direction == Direction::forward ? 1 : -1;
}
template <class Real>
Real scale_of(Direction direction, std::size_t length) {
  return direction == Direction::forward ? 1 : 1 / static_cast<Real>(length);
}

/// exp(-2πi k / length), for k below `count`.
template <class Real>
Buffer<Real> roots_of_unity(Setup& s, std::size_t length, std::size_t count) {
  return s.table(tabulate(2 * count, [length](std::size_t i) {
    const std::size_t k = i / 2;
    const long double angle = -2 * std::numbers::pi_v<long double> * k / length;
    return static_cast<Real>(i % 2 == 0 ? std::cos(angle) : std::sin(angle));
  }));
}

template <class Real>
class Transform {
 public:
  Transform(Setup& s, std::size_t length, Along along = Along::rows)
      : length_(length),
        items_(length / values_per_item),
        roots_(roots_of_unity<Real>(s, length, items_)),
        kernel_(compile(s, along)) {}

  /// Queues the transforms of all lines, which for columns must fill whole squares. `in` and `out`
  /// may be the same buffer.
  void operator()(const Buffer<Real>& in, const Buffer<Real>& out, Direction direction) const {
    const std::size_t lines = in.size() / (2 * length_) / lanes_;
    kernel_(Grid::of_groups(ceil_div(lines, lines_), lines_ * items_), in, out, lines, roots_,
            sign_of<Real>(direction), scale_of<Real>(direction, length_));
  }

 private:
  static constexpr std::size_t complex_bytes = 2 * sizeof(Real);

  std::size_t exchange_bytes() const {
    return lanes_ * lines_ * (length_ + length_ / 8) * complex_bytes;
  }

  /// Rows to make 64 work-items, or the knob's columns, if the device has room for them.
  void choose_lines(const Setup& s, Along along) {
    if (along == Along::columns) lanes_ = s.knob_or("lanes", 1);
    if (lanes_ > 1) return;
    lines_ = along == Along::rows ? ceil_div(64, items_) : s.knob_or("columns", 64 / complex_bytes);
    while (lines_ > 1 &&
           (lines_ * items_ > s.info().max_group_size || exchange_bytes() > s.info().local_bytes)) {
      lines_ /= 2;
    }
  }

  Kernel compile(Setup& s, Along along) {
    const bool has_two_rows = 2 * length_ * complex_bytes <= s.info().local_bytes;
    if (along == Along::rows && s.for_cpu() && has_two_rows) {
      items_ = 1;
      return s.kernel("fft_serial.cl", "fft", {{"LENGTH", length_}});
    }
    choose_lines(s, along);
    const bool in_halves = exchange_bytes() > s.info().local_bytes;
    s.needs_group_size(lines_ * items_);
    s.needs_local_memory(bytes_of<u8>(exchange_bytes() / (in_halves ? 2 : 1)));
    return s.kernel("fft.cl", "fft",
                    {{"LENGTH", length_},
                     {"LANES", lanes_},
                     {"LINES", lines_},
                     {"STRIDE", along == Along::rows ? 1 : length_ / lanes_},
                     {"IN_HALVES", in_halves},
                     {"RESIDENT", lines_ * items_ < 256 ? 1 : 2}});
  }

  std::size_t length_;
  std::size_t items_;                  ///< that share a line
  std::size_t lanes_ = 1, lines_ = 1;  ///< a group transforms so many times so many
  Buffer<Real> roots_;
  Kernel kernel_;
};

}  // namespace assay::fft
