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

/// What fft_rounds.h takes for a direction.
template <class Real>
Real sign_of(Direction direction) {
  return direction == Direction::forward ? 1 : -1;
}
template <class Real>
Real scale_of(Direction direction, std::size_t length) {
  return direction == Direction::forward ? 1 : 1 / static_cast<Real>(length);
}

/// The real or the imaginary part of exp(-2πi k / length).
template <class Real>
Real part_of_root(std::size_t k, std::size_t length, bool is_imaginary) {
  const long double angle = -2 * std::numbers::pi_v<long double> * k / length;
  return static_cast<Real>(is_imaginary ? std::sin(angle) : std::cos(angle));
}

/// Those for k below `count`.
template <class Real>
Buffer<Real> roots_of_unity(Setup& s, std::size_t length, std::size_t count) {
  return s.table(tabulate(
      2 * count, [&](std::size_t i) { return part_of_root<Real>(i / 2, length, i % 2 == 1); }));
}

/// The `powers` of fft_serial.h.
template <class Real>
Buffer<Real> powers_for_lanes(Setup& s, std::size_t length, std::size_t lanes) {
  return s.table(tabulate(2 * length, [&](std::size_t i) {
    const std::size_t vector = i / lanes, id = vector / 16 * lanes + i % lanes;
    return part_of_root<Real>(id * (vector / 2 % 8), length, vector % 2 == 1);
  }));
}

template <class Real>
class Transform {
 public:
  Transform(Setup& s, std::size_t length, Along along = Along::rows)
      : length_(length), plan_(plan_for(s, along)) {}

  /// Queues the transforms of all lines, which for columns must fill whole squares. `in` and `out`
  /// may be the same buffer.
  void operator()(const Buffer<Real>& in, const Buffer<Real>& out, Direction direction) const {
    const std::size_t lines = in.size() / (2 * length_);
    plan_.kernel(Grid::of_groups(ceil_div(lines, plan_.lines), plan_.group), in, out,
                 plan_.is_serial ? 0 : lines, plan_.roots, sign_of<Real>(direction),
                 scale_of<Real>(direction, length_));
  }

 private:
  static constexpr std::size_t complex_bytes = 2 * sizeof(Real);

  struct Plan {
    std::size_t lines, group;  ///< that a group takes, and its work-items
    Buffer<Real> roots;
    Kernel kernel;
    bool is_serial = false;  ///< that kernel is told its first line, and not their number
  };

  Plan plan_for(Setup& s, Along along) const {
    const bool has_room = 2 * length_ * complex_bytes <= s.info().local_bytes;
    if (!s.for_cpu() || along == Along::columns || !has_room) return parallel_plan(s, along);
    const std::size_t lanes = std::clamp<std::size_t>(s.info().vector_bytes / sizeof(Real), 4, 8);
    return {1, 1, powers_for_lanes<Real>(s, length_, lanes),
            s.kernel("fft_serial.cl", "fft", {{"LENGTH", length_}, {"LANES", lanes}}), true};
  }

  Plan parallel_plan(Setup& s, Along along) const {
    const std::size_t items = length_ / values_per_item;
    const std::size_t exchange_bytes = (length_ + length_ / 8) * complex_bytes;
    // Rows to make 64 work-items, or the knob's columns, if the device has room for them.
    std::size_t lines =
        along == Along::rows ? ceil_div(64, items) : s.knob_or("columns", 64 / complex_bytes);
    const auto is_short_of_memory = [&] { return lines * exchange_bytes > s.info().local_bytes; };
    while (lines > 1 && (lines * items > s.info().max_group_size || is_short_of_memory()))
      lines /= 2;
    s.needs_group_size(lines * items);
    if (is_short_of_memory()) s.needs_local_memory(bytes_of<u8>(exchange_bytes / 2));
    const Defines defines{{"LENGTH", length_},
                          {"LINES", lines},
                          {"STRIDE", along == Along::rows ? 1 : length_},
                          {"IN_HALVES", is_short_of_memory()},
                          {"RESIDENT", lines * items < 256 ? 1 : 2}};
    return {lines, lines * items, roots_of_unity<Real>(s, length_, items),
            s.kernel("fft.cl", "fft", defines)};
  }

  std::size_t length_;
  Plan plan_;
};

}  // namespace assay::fft
