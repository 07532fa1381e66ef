// The two steps of a language model that work along rows: the RMS norm and the softmax.
#include "benchmarks/common/rows.hpp"

#include <numeric>

namespace assay::inference::rowwise {

constexpr f32 least_square = 1e-5F;

std::size_t pack_width(const Params& p) { return p.for_cpu() ? 16 : 8; }
std::size_t packs_in_row(const Params& p) { return ceil_div(p.size("n"), pack_width(p)); }

struct Launch {
  Launch(Setup& s, const char* name)
      : rows(s.size("rows")),
        pitch(packs_in_row(s) * pack_width(s)),
        n(static_cast<u32>(s.size("n"))) {
    const std::size_t width = pack_width(s), packs = packs_in_row(s);
    const std::size_t group = s.knob("group");
    const std::size_t team =
        s.for_cpu() ? 1 : std::min(group, std::bit_ceil(ceil_div(packs, s.knob("loads"))));
    const std::size_t own = ceil_div(packs, team);
    const bool fits_registers = !s.for_cpu() && own * width <= 64;
    grid = Grid::of_groups(ceil_div(rows, group / team), group);
    kernel = s.kernel("rows.cl", name,
                      {"GROUP",
                       {"TEAM", team},
                       {"WIDTH", width},
                       {"PAIRS", width / 2},
                       {"PADDING", pitch - n},
                       {"HELD", fits_registers ? own : 0}});
  }

  /// One read and one write of each value, and so many further ones.
  Work work(std::size_t further_values) const {
    const double values = Extent{rows, n}.exact_count;
    return {.bytes = 2 * bytes_of<bf16>(rows, n) + bytes_of<bf16>(further_values),
            .flops = 4 * values};
  }

  std::size_t rows, pitch;
  u32 n;
  Grid grid;
  std::optional<Kernel> kernel;
};

template <class Term>
double sum_over(const std::vector<bf16>& values, const Term& term) {
  return widened([&] {
    std::array<double, 16> sums{};
    std::size_t i = 0;
    for (; i + sums.size() <= values.size(); i += sums.size()) {
      for (std::size_t j = 0; j < sums.size(); ++j) sums[j] += term(values[i + j]);
    }
    for (; i < values.size(); ++i) sums[0] += term(values[i]);
    return std::reduce(sums.begin(), sums.end());
  });
}

/// `answer(values)` gives the function by which a row's value and its column become its output.
template <class Answer>
std::function<void()> check_rows(const Input<bf16>& in, const Buffer<bf16>& out,
                                 const Launch& launch, const Answer& answer) {
  return [=, n = launch.n, pitch = launch.pitch] {
    for_each_row(out, pitch, ceil_div(4096, pitch), [&](std::size_t row, const bf16* got) {
      const std::size_t start = row * pitch;
      const std::vector<bf16> values = in.at.run(start, n);
      const auto exact = answer(values);
      // A sum in float of up to a million terms, and a few quick instructions.
      constexpr double relative_error = 0x1p-14;
      const auto expected = [&](std::size_t i) {
        const double value = exact(values[i - start], i - start);
        return Expected(value, (epsilon<bf16> / 2 + relative_error) * std::abs(value));
      };
      expect_all("out", std::span(got, n), expected, start);
    });
  };
}

Trial rms_norm(Setup& s) {
  const Launch launch(s, "rms_norm");
  const auto in = s.input<bf16>({launch.rows, launch.pitch}, uniform(-3, 3));
  const auto gains = s.input<bf16>(launch.pitch, uniform(0.5, 1.5));
  const auto out = s.output<bf16>({launch.rows, launch.pitch});
  const auto answer = [gain = gains.at.run(0, launch.n)](const std::vector<bf16>& values) {
    const double square = sum_over(values, [](f32 x) { return x * x; });
    const double factor = 1 / std::sqrt(square / static_cast<double>(values.size()) + least_square);
    return [&gain, factor](f32 x, std::size_t column) { return x * factor * gain[column]; };
  };
  return {.work = launch.work(launch.n),
          .run =
              [=] {
                (*launch.kernel)(launch.grid, out, in, gains, launch.rows, launch.n, least_square);
              },
          .check = check_rows(in, out, launch, answer)};
}

Trial softmax(Setup& s) {
  const Launch launch(s, "softmax");
  // Without the maximum taken off, these would overflow.
  const auto in = s.input<bf16>({launch.rows, launch.pitch}, uniform(88, 104));
  const auto out = s.output<bf16>({launch.rows, launch.pitch});
  const auto answer = [powers = tabulate(1 << 16, [](std::size_t bits) {
                         return std::exp(double{bf16::of_bits(static_cast<u32>(bits))});
                       })](const std::vector<bf16>& values) {
    const double share = 1 / sum_over(values, [&](bf16 x) { return powers[x.bits]; });
    return [&powers, share](bf16 x, std::size_t) { return powers[x.bits] * share; };
  };
  return {.work = launch.work(0),
          .run = [=] { (*launch.kernel)(launch.grid, out, in, launch.rows, launch.n); },
          .check = check_rows(in, out, launch, answer)};
}

/// A long row needs more work-items to stay in their registers.
std::size_t usual_group(const Params& p) {
  if (p.for_cpu()) return 1;
  return std::clamp<std::size_t>(std::bit_ceil(ceil_div(packs_in_row(p), 4)), 256, 1024);
}

void with_rows(Declaration variant) {
  variant.axis("rows", sizes(9, 8_Ki, 32_Ki).tested({1, 257}).within(between(1, 1_Gi)))
      .axis("n", sizes(256, 4_Ki, 8_Ki)
                     .swept(128, 32_Ki, 4)
                     .tested({1, 1001, 160'000})
                     .within(between(1, 1_Mi)))
      .knob("group", "work-items in a group", powers_of_two(1, 1024), usual_group)
      .knob("loads", "loads that a work-item should have in flight", between(1, 8), {.gpu = 4})
      .without_transfers();
}

ASSAY_WORKLOAD("norm/rms/bf16", rms_norm)
    .describe("Divides each row by its root mean square, and multiplies it by gains.")
    .with(with_rows);
ASSAY_WORKLOAD("softmax/rows/bf16", softmax)
    .describe("Turns each row into probabilities.")
    .with(with_rows);

}  // namespace assay::inference::rowwise
