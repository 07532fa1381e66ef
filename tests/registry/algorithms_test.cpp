// SHOC's algorithms against known values and plain host versions, and their checks against faults.
#include <gtest/gtest.h>

#include <bit>
#include <complex>
#include <numbers>
#include <numeric>

#include "benchmarks/common/algorithms/fft.hpp"
#include "benchmarks/common/algorithms/scan.hpp"
#include "benchmarks/common/algorithms/sort.hpp"
#include "benchmarks/common/algorithms/stencil2d.hpp"
#include "tests/support/devices.hpp"

namespace assay::test::algorithms {

using std::numbers::pi;

/// Runs on each back end, and on a CPU in both shapes.
class Algorithm : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    device_ = default_device(GetParam() == "cuda" ? "cuda" : "opencl");
    if (device_ == nullptr) GTEST_SKIP() << "needs a device of this back end";
    if (GetParam() != "other_shape") return;
    if (device_->info().kind != DeviceKind::cpu) GTEST_SKIP() << "CPU shapes are tested on a CPU";
    tuning_.for_cpu = false;
  }

  Device& device() const { return *device_; }
  const Tuning& tuning() const { return tuning_; }
  assay::Setup setup_of(const std::string& filter, const AxisValues& axes = {}) const {
    return {find_case(device(), filter, axes).params(device().info(), tuning_), device()};
  }

 private:
  Device* device_ = nullptr;
  Tuning tuning_;
};

template <class T>
void overwrite(const Buffer<T>& buffer, std::size_t index, T value) {
  buffer.write({&value, 1}, index);
}

TEST_P(Algorithm, ReductionAndScanAddUpOnesFromEitherKindOfOffset) {
  constexpr std::size_t n = 70001;
  auto for_sum = setup_of("/reduction/two_pass/f32");
  const auto ones = for_sum.table(std::vector<f32>(n, 1));
  const auto sum = for_sum.output<f32>(1);
  reduction::TwoPass<f32>(for_sum, n)(ones, sum);
  EXPECT_EQ(sum.read()[0], n);

  auto for_scan = setup_of("/scan/single_pass/f32");
  const auto out = for_scan.output<f32>(n);
  const scan::SinglePass<f32> scan(for_scan, n);
  scan(ones, out, -5.0F);
  expect_all("out", out, [](std::size_t i) { return static_cast<double>(i) - 4; });
  scan(ones, out, sum);
  expect_all("out", out, [](std::size_t i) { return n + i + 1; });
}

TEST_P(Algorithm, ScanEndsWhenItsSumsAreNotNumbers) {
  constexpr std::size_t n = 70001;
  auto s = setup_of("/scan/single_pass/f32");
  const auto in = s.buffer<f32>(n);
  const auto out = s.buffer<f32>(n);
  in.poison();
  out.zero();
  scan::SinglePass<f32>(s, n)(in, out);
  EXPECT_TRUE(std::isnan(out.read().back()));
}

TEST_P(Algorithm, SortOrdersEveryKindOfKeyAndKeepsTies) {
  using Limits = std::numeric_limits<float>;
  const std::vector<float> ascending{
      -Limits::infinity(),  Limits::lowest(), -1.5F, -1,        -Limits::denorm_min(), -0.0F, 0,
      Limits::denorm_min(), Limits::min(),    1,     1.000001F, Limits::infinity()};
  constexpr std::size_t n = 40009;
  const auto rank = [&](std::size_t i) { return random_bits(Seed{7}, i) % ascending.size(); };
  std::vector<std::uint32_t> order(n);
  std::iota(order.begin(), order.end(), 0);
  auto s = setup_of("/sort/radix/");
  const sort::Pairs in{s.input<f32>(n, [&](std::size_t i) { return ascending[rank(i)]; }),
                       s.table(order)};
  const sort::Pairs out{s.output<f32>(n), s.output<u32>(n)};
  sort::Onesweep(s, n)(in, out);

  EXPECT_EQ(in.values.read(), order) << "the next run would sort sorted data";
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return rank(a) < rank(b); });
  EXPECT_EQ(out.values.read(), order);
  const auto keys = out.keys.read();
  for (std::size_t i = 0; i < n; ++i) {
    ASSERT_EQ(std::bit_cast<std::uint32_t>(keys[i]),
              std::bit_cast<std::uint32_t>(ascending[rank(order[i])]));
  }
}

TEST_P(Algorithm, SortCheckRefusesSwappedTiesAndRepeatedPairs) {
  auto s = setup_of("/sort/radix/", {{"n", {"1000"}}});
  const sort::Problem problem(s);
  sort::Onesweep(s, problem.n)(problem.in, problem.out);
  problem.check();
  const auto keys = problem.out.keys.read();
  const auto values = problem.out.values.read();
  EXPECT_LT(keys.front(), 0);
  const std::size_t tie = std::adjacent_find(keys.begin(), keys.end()) - keys.begin();
  ASSERT_LT(tie, problem.n);
  overwrite(problem.out.values, tie, values[tie + 1]);
  EXPECT_THROW(problem.check(), WrongAnswer);
  overwrite(problem.out.values, tie + 1, values[tie]);
  EXPECT_THROW(problem.check(), WrongAnswer);
}

TEST_P(Algorithm, StencilInStripsScalesASineModeByItsEigenvalue) {
  constexpr stencil2d::PaddedGrid grid{.rows = 37, .columns = 83};
  constexpr double a = 3 * pi / (grid.rows + 1);
  constexpr double b = 5 * pi / (grid.columns + 1);
  std::vector<double> mode(grid.size());
  for (std::size_t i = 1; i <= grid.rows; ++i) {
    for (std::size_t j = 1; j <= grid.columns; ++j) {
      mode[grid.index(i, j)] = std::sin(a * double(i)) * std::sin(b * double(j));
    }
  }
  const double gain = 0.25 + 0.3 * (std::cos(a) + std::cos(b)) + 0.2 * std::cos(a) * std::cos(b);
  for (const auto& [filter, variant] :
       {std::pair{"/stencil2d/registers/f64", stencil2d::Variant::registers},
        {"/stencil2d/tile/f64", stencil2d::Variant::tile}}) {
    auto s = setup_of(filter);
    const auto in = s.table(mode);
    const auto out = s.buffer<f64>(grid.size());
    const stencil2d::Stencil<f64> step(s, grid, variant);
    out.zero();
    step(device().queue(), in, out, {2, 2, 35, 81});
    const auto interior = out.read();
    EXPECT_EQ(std::count(interior.begin(), interior.end(), 0.0), grid.size() - 35 * 81);
    for (const auto& strip : {stencil2d::Rectangle{1, 1, 1, 83},
                              {37, 1, 1, 83},
                              {2, 1, 35, 1},
                              {2, 83, 35, 1},
                              {5, 5, 0, 9}}) {
      step(device().queue(1), in, out, strip);
    }
    device().finish();
    expect_all("out", out, [&](std::size_t i) { return Expected(gain * mode[i], 1e-14); });
  }
}

TEST_P(Algorithm, FftMatchesTheDefinitionAndInvertsInPlace) {
  const auto x = Random<double>::uniform(Seed{9}, -1, 1);
  for (const std::size_t length : {64, 256, 512, 1024, 4096}) {  // the others are awkward sizes
    SCOPED_TRACE(length);
    auto s = setup_of("/fft/radix8/f64");
    const auto data = s.input<f64>(2 * length, x);
    const fft::Transform<f64> transform(s, length);
    transform(data, data, fft::Direction::forward);
    const auto values =
        tabulate(length, [&](std::size_t j) { return std::complex(x(2 * j), x(2 * j + 1)); });
    const auto roots = tabulate(length, [&](std::size_t j) {
      return std::polar(1.0, -2 * pi * double(j) / double(length));
    });
    expect_all("spectrum", data, [&](std::size_t i) {
      std::complex<double> sum;
      for (std::size_t j = 0; j < length; ++j) sum += values[j] * roots[i / 2 * j % length];
      return Expected(i % 2 == 0 ? sum.real() : sum.imag(), 1e-12);
    });
    transform(data, data, fft::Direction::inverse);
    expect_all("round trip", data, [&](std::size_t i) { return Expected(x(i), 1e-14); });
  }
}

TEST_P(Algorithm, FftCheckOfASquareNeedsBothPassesAndEveryElement) {
  auto s = setup_of("/fft2d/radix8/f32");
  const fft::Problem<f32> problem(s, 2);
  const fft::Transform<f32> along_rows(s, problem.length, fft::Along::rows);
  const fft::Transform<f32> along_columns(s, problem.length, fft::Along::columns);
  along_rows(problem.in, problem.out, problem.direction);
  EXPECT_THROW(problem.check(), WrongAnswer);
  along_columns(problem.out, problem.out, problem.direction);
  problem.check();
  // An element is about 400 in size.
  overwrite(problem.out, 123457, problem.out.read(123457, 1)[0] + 4);
  EXPECT_THROW(problem.check(), WrongAnswer);
}

// These sizes would be too slow for the simulator that also runs the awkward ones.
TEST_P(Algorithm, IsRightAroundTheEndOfEveryTile) {
  const std::vector<std::string> lengths{"3", "2049", "8192", "8193", "9217", "32769", "300007"};
  for (const auto& [filter, sizes] : {std::pair{"/two_pass/f32", lengths},
                                      {"/single_pass/f32", lengths},
                                      {"/sort/radix/", lengths},
                                      {"/stencil2d/.*/f32", {"257", "1025"}}}) {
    const Selection selection{
        .backends = {device().info().backend}, .axes = {{"n", sizes}}, .filter = filter};
    for (const Case& selected : select_cases(registry(), selection)) {
      EXPECT_NO_THROW(run_and_check(device(), prepare_case(device(), selected, tuning())))
          << selected.name();
    }
  }
}

// A row is checked in whole blocks, then cell by cell, and then its padding.
TEST_P(Algorithm, StencilCheckNeedsEveryElementOfARow) {
  const stencil2d::PaddedGrid grid{70, 70};
  const Trial trial = prepare_case(device(), "/stencil2d/tile/f32", {{"n", {"70"}}}, tuning());
  for (const std::size_t column : {0, 1, 33, 64, 65, 70, 71, 95}) {
    run_and_check(device(), trial);
    const f32 wrong = 2;
    const Memory* out = trial.offload.outputs.at(0).memory;
    device().queue().upload({out, sizeof wrong * grid.index(9, column), sizeof wrong}, &wrong);
    device().finish();
    EXPECT_THROW(trial.check(), WrongAnswer) << column;
  }
}

// The cells beside a tile are loaded in pairs, which an odd group splits between two rounds.
TEST_P(Algorithm, StencilTileIsRightInGroupsOfOddSize) {
  Tuning odd = tuning();
  odd.overrides = {{"group_x", 5}, {"group_y", 3}, {"rows", 4}};
  EXPECT_NO_THROW(run_and_check(device(), prepare_case(device(), "/stencil2d/tile/f32", {}, odd)));
}

TEST_P(Algorithm, IsRightPastTwoToThe31Elements) {
  if (device().info().kind != DeviceKind::gpu || device().free_bytes() < 60 * gibi) {
    GTEST_SKIP() << "needs a GPU with 60 GiB free";
  }
  const std::string past = std::to_string(2 * gibi + 3);
  for (const auto& [filter, n] : {std::pair{"/reduction/two_pass/f32", past},
                                  {"/scan/single_pass/f32", past},
                                  {"/sort/radix/f32", past},
                                  {"/stencil2d/registers/f32", "46349"},
                                  {"/stencil2d/tile/f32", "46349"}}) {
    EXPECT_NO_THROW(run_and_check(device(), prepare_case(device(), filter, {{"n", {n}}})))
        << filter;
  }
}

INSTANTIATE_TEST_SUITE_P(Shoc, Algorithm, testing::Values("opencl", "other_shape", "cuda"),
                         [](const auto& where) { return where.param; });

TEST(AlgorithmSizes, OneThatCannotBeTakenIsRefusedWithTheRule) {
  for (const auto& [filter, key, value, rule] : {std::array{"/fft/", "n", "1000", "512"},
                                                 {"/fft2d/", "n", "256", "512"},
                                                 {"/sort/", "n", "4Gi", "to 4000000000"}}) {
    try {
      prepare_case(*default_device("opencl"), filter, {{key, {value}}});
      ADD_FAILURE() << filter << " took " << value;
    } catch (const UsageError& error) {
      EXPECT_NE(std::string(error.what()).find(rule), std::string::npos) << error.what();
    }
  }
}

}  // namespace assay::test::algorithms
