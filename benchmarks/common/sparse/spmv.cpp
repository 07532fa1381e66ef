#include "benchmarks/common/sparse/spmv.hpp"

#include <fmt/format.h>

#include <atomic>

#include "base/text.hpp"

namespace assay::spmv {
namespace {

namespace shared = sparse::shared;
using sparse::Pattern;

int x_at(std::size_t column) { return shared::small_factor(15, column); }

std::vector<int> multiply_on_host(const Pattern& pattern) {
  const auto n = static_cast<u32>(pattern.rows);
  const auto term = [](u32 row, u32 column) {
    return shared::entry_value(row, column) * x_at(column);
  };
  if (pattern.is_stencil()) {
    const auto sum_of = [&](std::size_t index) {
      int sum = 0;
      for (u32 k = 0, row = static_cast<u32>(index); k < shared::STENCIL_POINTS; ++k) {
        const u32 column = shared::stencil_point(n, pattern.shape, row, k);
        if (column != shared::NO_VERTEX) sum += term(row, column);
      }
      return sum;
    };
    return tabulate(n, sum_of, 4096);
  }
  std::vector<int> sums(n);
  in_parallel(pattern.edge_indices(), [&](std::size_t first, std::size_t last) {
    // In batches, since an atomic addition stalls the drawing of the next edge.
    std::array<shared::Edge, 64> batch{};
    for (; first < last; first += batch.size()) {
      const std::span edges(batch.data(), std::min(batch.size(), last - first));
      for (auto index = static_cast<u32>(first); shared::Edge & edge : edges) {
        edge = shared::edge_of_pattern(pattern.kind, n, pattern.shape, index++);
        __builtin_prefetch(&sums[edge.from], 1);
        __builtin_prefetch(&sums[edge.to], 1);
      }
      for (const auto [from, to] : edges) {
        std::atomic_ref(sums[from]).fetch_add(term(from, to), std::memory_order_relaxed);
        std::atomic_ref(sums[to]).fetch_add(term(to, from), std::memory_order_relaxed);
      }
    }
  });
  return sums;
}

/// It takes longer than a case, so the last of each built-in kind is kept.
const std::vector<int>& exact_product(const Pattern& pattern) {
  static std::map<u32, std::pair<std::string, std::vector<int>>> kept;
  auto& [identity, product] = kept[pattern.kind];
  if (identity != pattern.identity) product = multiply_on_host(pattern);
  identity = pattern.identity;
  return product;
}

/// Whole numbers are exact in any order while they are small. Otherwise the signs of x are random,
/// so the errors of a row's additions grow at most with the root of their number.
template <class Real>
Expected product_of_row(std::span<const sparse::MatrixEntry> row) {
  long double sum = 0, magnitude = 0;
  bool is_whole = true;
  for (const sparse::MatrixEntry entry : row) {
    const long double value = static_cast<Real>(entry.value);
    sum += value * x_at(entry.column);
    magnitude += std::abs(value * x_at(entry.column));
    is_whole = is_whole && value == std::trunc(value);
  }
  if (is_whole && magnitude * epsilon<Real> <= 1) return sum;
  const auto terms = static_cast<double>(row.size());
  const double flushed =
      8 * terms * std::numeric_limits<Real>::min();  // a device may drop subnormals
  return {static_cast<double>(sum),
          2 * std::sqrt(terms) * epsilon<Real> * static_cast<double>(magnitude) + flushed};
}

template <class Real>
void require_range(const sparse::HostMatrix& matrix) {
  for_each_index(matrix.rows(), [&](std::size_t row) {
    double magnitude = 0;
    for (const sparse::MatrixEntry entry : matrix.row(row)) magnitude += std::abs(entry.value);
    if (magnitude > std::numeric_limits<Real>::max() / 8)
      throw Skip(fmt::format("the values of row {} are too large for {}", row + 1,
                             type_names<Real>.label));
  });
}

}  // namespace

const Program& compile(Setup& s, const char* file, const Defines& defines) {
  Defines all = defines;
  all.emplace_back("REAL_BYTES", s.element_bytes());
  return s.program(file, std::move(all));
}

template <class Real>
Problem<Real>::Problem(Setup& s)
    : pattern(s),
      offsets(s.input<u32>(pattern.rows + 1)),
      columns(s.input<u32>(pattern.entries)),
      values(s.input<Real>(pattern.entries)),
      x(s.input<Real>(pattern.columns, x_at)),
      y(s.output<Real>(pattern.rows)) {
  if (pattern.file) {
    require_range<Real>(*pattern.file);
    make_ = [*this] {
      const sparse::HostMatrix& file = *pattern.file;
      offsets.write(file.offsets);
      fill(columns, [&](std::size_t e) -> u32 { return file.entries[e].column; });
      fill(values, [&](std::size_t e) { return static_cast<Real>(file.entries[e].value); });
    };
    return;
  }
  const auto make_rows = pattern.is_stencil()
                             ? rows_of_stencil(s, pattern, offsets, columns)
                             : sparse::rows_from_edges(s, {s, pattern}, offsets, columns);
  const sparse::CountedKernel set_values(s, compile(s, "spmv_scalar.cl"), "set_values");
  make_ = [=, *this] {
    make_rows();
    set_values(pattern.entries, rows(), offsets, columns, values);
  };
}

template <class Real>
Trial Problem<Real>::trial(const Method& method) const {
  make_();
  double prepare_seconds = 0;
  // The first time also loads the kernels.
  for (int time = 0; time < 2 && method.prepare; ++time) {
    y.device().finish();
    const double start = host_seconds();
    method.prepare();
    y.device().finish();
    prepare_seconds = host_seconds() - start;
  }
  const auto expect_product = [pattern = pattern, y = y] {
    if (pattern.file) {
      return expect_all(
          "y", y, [&](std::size_t row) { return product_of_row<Real>(pattern.file->row(row)); });
    }
    const std::vector<int>& product = exact_product(pattern);
    expect_all("y", y, [&](std::size_t row) { return product[row]; });
  };
  const auto check = [=, y = y, other_run = method.other_run] {
    expect_product();
    if (!other_run || CheckRecorder::current() == nullptr) return;
    y.poison();
    other_run();
    expect_product();
  };
  const double vector_bytes = x.bytes() + y.bytes();
  const auto report = [=, format = method.format, size = method.format_bytes](Figures& figures) {
    if (prepare_seconds > 0) figures.numbers["prepare_time"] = 1e9 * prepare_seconds;
    if (format.empty()) return;
    figures.texts["format"] = format;
    figures.numbers["format_bytes"] = size;
    figures.numbers["moved_bytes"] = size + vector_bytes;
    figures.notes.push_back(
        fmt::format("{} of {} in {}", format, format_bytes(size), format_seconds(prepare_seconds)));
  };
  const auto entries = static_cast<double>(pattern.entries);
  return {.work = {.bytes = csr_bytes() + vector_bytes, .flops = 2 * entries, .items = entries},
          .run = method.run,
          .check = check,
          .label = method.label ? method.label() : "",
          .working_set = static_cast<std::size_t>(
              (method.format.empty() ? csr_bytes() : method.format_bytes) + vector_bytes),
          .report = report};
}

template struct Problem<f32>;
template struct Problem<f64>;

void axes(Declaration benchmark) {
  Axis matrix = sparse::matrix_axis();
  // To keep a run short, each matrix is timed in one type. The sweep and --axis have the others.
  const bool is_single = benchmark.benchmark().type == "f32";
  matrix.small = matrix.large =
      is_single ? Values{shared::UNIFORM, shared::KRONECKER} : Values{shared::STENCIL};
  // A work-item for each row takes too long over the others.
  if (is_single && benchmark.benchmark().variant == "scalar") {
    matrix.small = {shared::STENCIL};
    matrix.large = {};
  }
  benchmark.axis("matrix", matrix).axis("n", sparse::rows_axis(128_Ki, 4_Mi).tested({131}));
}

}  // namespace assay::spmv
