#include "benchmarks/common/sparse/host_matrix.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <numeric>
#include <utility>

#include "fixtures/device/queue.hpp"
#include "fixtures/workload/parallel.hpp"

namespace assay::sparse {
namespace {

constexpr std::size_t short_row = 128;

// An entry's place is the number of smaller columns. Counting them in vectors takes less time than
// the mispredicted branches of a sort.
void sort_short_row(std::span<MatrixEntry> row) {
  constexpr std::size_t lanes = 8;
  std::array<MatrixEntry, short_row> entries;
  std::array<i32, short_row> columns, smaller;
  std::array<u8, short_row> equal{};
  std::ranges::copy(row, entries.begin());
  for (std::size_t i = 0; i < row.size(); ++i) columns[i] = static_cast<i32>(row[i].column);
  for (std::size_t i = row.size(); i % lanes != 0; ++i) columns[i] = 0;
  for (std::size_t first = 0; first < row.size(); first += lanes) {
    std::array<i32, lanes> counts{};
    for (std::size_t other = 0; other < row.size(); ++other) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < lanes; ++i) counts[i] += columns[other] < columns[first + i];
    }
    std::ranges::copy(counts, &smaller[first]);
  }
  for (std::size_t i = 0; i < row.size(); ++i) row[smaller[i] + equal[smaller[i]]++] = entries[i];
}

void sort_row(std::span<MatrixEntry> row) {
  const auto by_column = [](const MatrixEntry& a, const MatrixEntry& b) {
    return a.column < b.column;
  };
  if (std::ranges::is_sorted(row, by_column)) return;
  if (row.size() <= short_row) return sort_short_row(row);
  boost::sort::pdqsort_branchless(row.begin(), row.end(), by_column);
}

void sum_repeats(HostMatrix& matrix) {
  auto& [columns, offsets, entries] = matrix;
  u32 kept = 0;
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    const u32 end = offsets[row + 1];
    for (u32 e = std::exchange(offsets[row], kept), last = UINT32_MAX; e < end; ++e) {
      if (const MatrixEntry entry = entries[e]; std::exchange(last, entry.column) == entry.column) {
        entries[kept - 1].value += entry.value;
      } else {
        entries[kept++] = entry;
      }
    }
  }
  offsets.back() = kept;
  entries.resize(kept);
}

// The faults of small pages would add a sixth to the whole time.
template <class T>
void resize_in_huge_pages(std::vector<T>& array, std::size_t size) {
  array.reserve(size);
  auto* const start = reinterpret_cast<std::byte*>(array.data());
  const std::size_t into_page = reinterpret_cast<std::uintptr_t>(start) % getpagesize();
  madvise(start - into_page, into_page + size * sizeof(T), MADV_HUGEPAGE);
  array.resize(size);
}

}  // namespace

// About 256 bands, or more where 16 bits would not tell their rows apart.
MatrixBuilder::MatrixBuilder(std::size_t rows, std::size_t columns, std::size_t pieces)
    : matrix_{columns, std::vector<u32>(rows + 1)},
      shift_(std::min<std::size_t>(std::bit_width(rows / 256), 16)),
      bands_(ceil_div(rows, band_rows())),
      places_(pieces * bands_) {}

void MatrixBuilder::make_room() {
  u32 place = 0;
  for (std::size_t band = 0; band < bands_; ++band) {
    band_starts_.push_back(place);
    for (std::size_t i = band; i < places_.size(); i += bands_)
      place += std::exchange(places_[i], place);
  }
  band_starts_.push_back(place);
  resize_in_huge_pages(matrix_.entries, place);
  resize_in_huge_pages(rows_in_band_, place);
}

void MatrixBuilder::order_band(std::size_t band) {
  const u32 first = band_starts_[band], size = band_starts_[band + 1] - first;
  const auto entries = std::span(matrix_.entries).subspan(first, size);
  const auto rows = std::span(rows_in_band_).subspan(first, size);
  std::vector<u32> starts(band_rows() + 1);
  for (const std::size_t row : rows) ++starts[row + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  // One field at a time, since a band may be most of the matrix.
  const auto move_to_rows = [&](auto get, auto set) {
    std::vector<decltype(get(entries[0]))> fields(size);
    std::vector<u32> next = starts;
    for (u32 e = 0; e < size; ++e) fields[next[rows[e]]++] = get(entries[e]);
    for (u32 e = 0; e < size; ++e) set(entries[e], fields[e]);
  };
  if (!std::ranges::is_sorted(rows)) {
    move_to_rows([](const MatrixEntry& e) { return e.column; },
                 [](MatrixEntry& e, u32 to) { e.column = to; });
    move_to_rows([](const MatrixEntry& e) { return e.value; },
                 [](MatrixEntry& e, double to) { e.value = to; });
  }
  const std::size_t first_row = band * band_rows();
  for (std::size_t i = 0; i < std::min(band_rows(), matrix_.rows() - first_row); ++i) {
    sort_row(entries.subspan(starts[i], starts[i + 1] - starts[i]));
    matrix_.offsets[first_row + i + 1] = first + starts[i + 1];
  }
}

HostMatrix MatrixBuilder::build() && {
  for_each_index(
      bands_, [&](std::size_t band) { order_band(band); }, 1);
  sum_repeats(matrix_);
  return std::move(matrix_);
}

}  // namespace assay::sparse
