#include <numeric>

#include "benchmarks/common/inference/attention.hpp"
#include "benchmarks/common/rows.hpp"

namespace assay::inference {
namespace {

using Row = ExactAttention::Row;
using Shape = AttentionProblem::Shape;

template <std::size_t head>
Row widened_row(const bf16* values) {
  Row row;
  for (std::size_t i = 0; i < head; ++i) row[i] = values[i];
  return row;
}

/// A double holds the exponential of any score here, and its square, so there is no maximum to
/// keep.
template <std::size_t head, class Query>
void add_key(std::vector<Query>& queries, const bf16* narrow_key, const bf16* narrow_value) {
  const Row key = widened_row<head>(narrow_key);
  const Row value = widened_row<head>(narrow_value);
  for (Query& query : queries) {
    std::array<double, 16> parts{};
    for (std::size_t i = 0; i < head; i += parts.size()) {
      for (std::size_t j = 0; j < parts.size(); ++j) parts[j] += query.columns[i + j] * key[i + j];
    }
    const double weight = std::exp(std::reduce(parts.begin(), parts.end()));
    query.total += weight;
    for (std::size_t i = 0; i < head; ++i) {
      const double term = weight * value[i];
      query.sums[i] += term;
      query.squares[i] += term * term;
    }
  }
}

/// With keys in [-1, 1), the scores of the others have a deviation of 1.
bf16 query_value(const Shape& shape, std::size_t head, std::size_t query, std::size_t column) {
  static const auto values = Random<bf16>::uniform(Seed{100}, -3, 3);
  const bf16 value = values((head * shape.distinct_queries + query) * shape.head + column);
  return query == 0 ? bf16(32 * value) : value;
}

std::vector<bf16> distinct_queries_of(const Shape& shape, std::size_t head) {
  std::vector<bf16> all;
  for (std::size_t i = 0; i < shape.distinct_queries * shape.head; ++i)
    all.push_back(query_value(shape, head, i / shape.head, i % shape.head));
  return all;
}

/// As attention_keys.cl does.
void plant_key(std::vector<bf16>& keys, std::size_t block, const std::vector<bf16>& queries,
               const Shape& shape) {
  const std::size_t first = 5 * block % 16 * shape.head;
  if (first >= keys.size() || shape.distinct_queries == 1) return;
  const std::size_t query = 1 + block % (shape.distinct_queries - 1);
  for (std::size_t i = 0; i < shape.head; ++i)
    keys[first + i] = queries[query * shape.head + i] / 4;
}

}  // namespace

ExactAttention::ExactAttention(std::span<const bf16> queries, std::size_t head)
    : head_(head), queries_(queries.size() / head) {
  for (std::size_t i = 0; i < queries.size(); ++i)
    queries_[i / head].columns[i % head] = queries[i] / std::sqrt(head);
}

void ExactAttention::add(std::span<const bf16> keys, std::span<const bf16> values) {
  widened([&] {
    for (std::size_t at = 0; at < keys.size(); at += head_) {
      if (head_ == 64) {
        add_key<64>(queries_, &keys[at], &values[at]);
      } else {
        add_key<128>(queries_, &keys[at], &values[at]);
      }
    }
  });
}

void ExactAttention::expect_output(const char* array, std::size_t first, std::size_t query,
                                   const bf16* got) const {
  const Query& own = queries_[query];
  const double share = 1 / own.total;
  // Each weight is off by up to half an epsilon. Those errors are independent, and four times their
  // norm is nine deviations. Equal weights err together, and the output is rounded too.
  const auto allowed = [&](std::size_t i) { return epsilon<bf16> * std::abs(own.sums[i]) * share; };
  const auto spread_squared = [&](std::size_t i) {
    return 4 * epsilon<bf16> * epsilon<bf16> * own.squares[i] * share * share + 0x1p-60;
  };
  const auto is_right = [&](std::size_t i) {  // without a root, so that it is vectorised
    const double excess = std::abs(got[i] - own.sums[i] * share) - allowed(i);
    return excess * std::abs(excess) <= spread_squared(i);
  };
  for (std::size_t i = skip_right_blocks(0, head_, is_right); i < head_; ++i)
    expect(array, first + i, got[i],
           {own.sums[i] * share, allowed(i) + std::sqrt(spread_squared(i))});
}

AttentionProblem::AttentionProblem(Setup& s, const Shape& given)
    : shape(given),
      queries(
          s.input<bf16>({shape.heads, shape.head_queries, shape.head},
                        [given, rows = RowLength(given.head), heads = RowLength(given.head_queries),
                         repeats = RowLength(given.distinct_queries)](std::size_t i) {
                          const auto [row, column] = rows.place_of(i);
                          const auto [head, query] = heads.place_of(row);
                          return query_value(given, head, repeats.place_of(query).column, column);
                        })),
      keys(s.input<bf16>({shape.heads, shape.length, shape.head}, uniform(-1, 1))),
      values(s.input<bf16>({shape.heads, shape.length, shape.head}, uniform(-1, 1))),
      out(s.output<bf16>({shape.heads, shape.head_queries, shape.head})) {
  const std::size_t planted = shape.heads * ceil_div(shape.length, 16) * shape.head;
  s.kernel("attention_keys.cl", "plant_keys", {{"HEAD", shape.head}})(
      Grid::covering(planted), keys, queries, planted, static_cast<u32>(shape.length),
      static_cast<u32>(shape.head_queries), static_cast<u32>(shape.distinct_queries));
}

void AttentionProblem::check(bool is_causal) const {
  std::vector<bf16> got(out.size());
  for_each_piece(out, [&](std::size_t start, std::span<const bf16> piece) {
    std::ranges::copy(piece, &got[start]);
  });
  const auto check_head = [&](std::size_t head) {
    const std::vector<bf16> distinct = distinct_queries_of(shape, head);
    ExactAttention exact(distinct, shape.head);
    const auto expect_query = [&](std::size_t query) {
      const std::size_t first = (head * shape.head_queries + query) * shape.head;
      exact.expect_output("out", first, query % shape.distinct_queries, &got[first]);
    };
    for (std::size_t first = 0; first < shape.length; first += 16) {
      const std::size_t start = (head * shape.length + first) * shape.head;
      const std::size_t count = std::min<std::size_t>(16, shape.length - first);
      std::vector<bf16> block = keys.at.run(start, count * shape.head);
      const std::vector<bf16> of_block = values.at.run(start, count * shape.head);
      plant_key(block, first / 16, distinct, shape);
      for (std::size_t key = 0; key < count; ++key) {
        exact.add({&block[key * shape.head], shape.head},
                  {&of_block[key * shape.head], shape.head});
        if (is_causal) expect_query(first + key);
      }
    }
    for (std::size_t query = 0; !is_causal && query < shape.head_queries; ++query)
      expect_query(query);
  };
  count_mismatches([&] {
    note_compared("out", out.size());
    for_each_index(shape.heads, check_head, 1);
  });
}

}  // namespace assay::inference
