#include "benchmarks/common/algorithms/gemm.hpp"

#include "benchmarks/common/rows.hpp"
#include "benchmarks/common/tensor_cores.hpp"

namespace assay::gemm {

Axis order(const Values& small, const Values& large) {
  return size_lists({32}, small, large)
      .swept(64, std::min<std::uint64_t>(large.back(), 4096))
      .tested({1, 37, 129, 256})
      .within(between(1, 256_Ki));
}

Axis library_order() { return order({512, 1024}, {2048, 8192}); }

void tensor_axes(Declaration variant) {
  const Axis side = option(0, {16, 128}, between(0, 256_Ki));  // 0 stands for n
  variant.axis("m", side.tested({1, 400})).axis("k", side.tested({3, 1200}));
  variant.axis("products", option(1, {}, one_of({1, 3, 9, 27})).tested({3}));
}

Axis layout_of_b() { return choice({"plain", "transposed"}).in_every_set(); }

Axis transposed_b() { return layout_of_b().swept({1}).in_every_set(); }

Shape::Shape(const Params& params)
    : m(params.size_or("m", params.size("n"))),
      n(params.size("n")),
      k(params.size_or("k", n)),
      b_transposed(params.is("b", "transposed")),
      products(params.size_or("products", 1)) {}

template <class Sum>
Problem<Sum> tensor_problem(const Params& params) {
  const tensor_cores::Type& type = tensor_cores::type_of(params);
  Problem<Sum> problem(params);
  problem.operand_bytes = type.bytes;
  if constexpr (std::is_same_v<Sum, f32>) {
    const int most = (1 << type.significant_bits) - 1;
    for (auto* operand : {&problem.a_at, &problem.b_at}) {
      *operand = Random<f32>::integers(operand->seed, -most, most);
      operand->step = std::ldexp(1.0F, -type.significant_bits);
    }
    problem.truncates = true;
  }
  return problem;
}

template <class Sum>
Matrices<Sum, u8> Problem<Sum>::state_narrow(Setup& s) const {
  return {tensor_cores::input(s, m, k, a_at), tensor_cores::input(s, k, n, b_at),
          s.updated<Sum>({m, n}, c_at)};
}

template <class Sum>
Trial Problem<Sum>::trial(const Buffer<Sum>& c, std::function<void()> run) const {
  const auto times = static_cast<double>(products);
  return {.work = {.bytes = times * (bytes_of<std::byte>(operand_bytes, m + n, k) + 2 * c.bytes()),
                   .flops = times * 2 * static_cast<double>(m * n) * static_cast<double>(k)},
          .limit = arithmetic<Sum>,
          .run =
              [run = std::move(run), count = products] {
                for (std::size_t i = 0; i < count; ++i) run();
              },
          .check = [c, *this] { check(c); }};
}

template <class Sum>
void Problem<Sum>::check(const Buffer<Sum>& c) const {
  const auto b_element = [&](std::size_t depth, std::size_t j) {
    return b_at(b_transposed ? j * k + depth : depth * n + j);
  };
  // No weight is near zero, so every element of C counts. Whole ones keep integers exact.
  const auto magnitude = std::is_integral_v<Sum> ? Random<double>::integers(Seed{4}, 512, 1024)
                                                 : Random<double>::uniform(Seed{4}, 0.5, 1);
  const auto v = tabulate(n, [&](std::size_t j) {
    return random_bits(Seed{5}, j) % 2 == 0 ? magnitude(j) : -magnitude(j);
  });
  const auto row_of_b_times_v = [&](std::size_t depth) {
    if (!b_transposed) return dot(v, b_at.run(depth * n, n).data());
    return dot(v, tabulate(n, [&](std::size_t j) { return b_element(depth, j); }).data());
  };
  const auto bv = tabulate(k, row_of_b_times_v, 64);
  // An element's k roundings act on sums near √k and add at random, and so do a row's n elements.
  // That gives a deviation of about 0.05 ε k √n, for the host's own sums in double too.
  const auto terms = static_cast<double>(k);
  const double root = std::sqrt(terms);
  const auto times = static_cast<double>(products);  // each adds its roundings to C
  const double of_element = times * epsilon<Sum> * (terms * (truncates ? root / 4 : 1) + 8 * root);
  // The host's sums over a long row grow larger than any element.
  const auto width = static_cast<double>(n);
  const double of_host = std::is_integral_v<Sum> ? 0 : epsilon<double> * width * root;
  const double tolerance = std::max(of_element * std::sqrt(width), of_host);

  const double scale = beta == 1 ? alpha * times : alpha;
  const auto element = [&](std::size_t at) {
    double sum = 0;
    for (std::size_t depth = 0; depth < k; ++depth) {
      sum += static_cast<double>(a_at(at / n * k + depth)) *
             static_cast<double>(b_element(depth, at % n));
    }
    return Expected(scale * sum + beta * static_cast<double>(c_at(at)), of_element);
  };
  offer_samples("c", c, element);

  for_each_row(c, n, 16, [&](std::size_t i, const Sum* row) {
    note_compared("rows", 1);
    const double expected =
        scale * dot(bv, a_at.run(i * k, k).data()) + beta * dot(v, c_at.run(i * n, n).data());
    const double got = dot(v, row);
    if (Expected(expected, tolerance).admits(got)) return;
    // Recomputing the row names an element.
    reject("rows", i, [&] {
      for (std::size_t j = 0; j < n; ++j) {
        const Expected exact = element(i * n + j);
        if (!exact.admits(row[j])) return mismatch_text("c", i * n + j, row[j], exact);
      }
      return mismatch_text("(C v)", i, got, {expected, tolerance});
    });
  });
}

template struct Problem<f32>;
template struct Problem<f64>;
template struct Problem<i32>;
template Problem<f32> tensor_problem(const Params&);
template Problem<f64> tensor_problem(const Params&);
template Problem<i32> tensor_problem(const Params&);

}  // namespace assay::gemm
