// The Rodinia kernels against references that share nothing with their own checks.
#include <gtest/gtest.h>

#include <numeric>

#include "benchmarks/common/applications/streamcluster.hpp"
#include "benchmarks/common/rows.hpp"
#include "tests/registry/on_each_backend.hpp"
#include "tests/support/null_device.hpp"

namespace assay::test::rodinia_tests {

/// A case's arrays are reached through its Offload.
class Rodinia : public OnEachBackend {
 protected:
  template <class T = float>
  std::vector<T> read(Region region) const {
    std::vector<T> values(region.bytes / sizeof(T));
    device->queue().download(values.data(), region);
    device->finish();
    return values;
  }
  void write(Region region, const std::vector<float>& values) const {
    ASSERT_EQ(region.bytes, values.size() * sizeof(float));
    device->queue().upload(region, values.data());
    device->finish();
  }
};

// Rodinia's own input, with two decay rates so that a transposition shows.
TEST_P(Rodinia, LudFindsFactorsKnownInClosedForm) {
  constexpr int n = 384;
  constexpr double down = 0.995;
  constexpr double across = 0.98;
  const Trial trial = prepare_case(*device, "lud/whole", {{"n", {"384"}}});
  std::vector<float> matrix(std::size_t{n} * n);
  for (int i = 0; i < n * n; ++i) {
    const int offset = i / n - i % n;
    matrix[i] = static_cast<float>(10 * std::pow(offset > 0 ? down : across, std::abs(offset)));
  }
  write(trial.offload.inputs[0], matrix);
  trial.run();
  matrix = read(trial.offload.outputs[0]);
  for (int i = 0; i < n * n; ++i) {
    const int offset = i / n - i % n;
    const double exact = offset > 0
                             ? std::pow(down, offset)
                             : 10 * (i < n ? 1 : 1 - down * across) * std::pow(across, -offset);
    ASSERT_NEAR(matrix[i], exact, 1e-4) << "row " << i / n << ", column " << i % n;
  }
}

TEST_P(Rodinia, BackpropFollowsItsRecurrence) {
  const Trial trial = prepare_case(*device, "backprop", {{"steps", {"3"}}});
  trial.reset();
  const auto inputs = read(trial.offload.inputs[0]);
  const auto errors = read(trial.offload.inputs[1]);
  const auto first = read(trial.offload.inputs[2]);
  trial.run();
  const auto weights = read(trial.offload.outputs[0]);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    double weight = first[i];
    double change = 0;
    for (int step = 0; step < 3; ++step) {
      change = 0.3 * errors[i % 16] * (i < 16 ? 1 : inputs[i / 16 - 1]) + 0.3 * change;
      weight += change;
    }
    ASSERT_NEAR(weights[i], weight, 1e-6) << i;
  }
}

TEST_P(Rodinia, NearestAgreesWithAStableSortWhenManyRecordsTie) {
  constexpr std::size_t n = 16411;
  const Trial trial = prepare_case(*device, "nn/nearest", {{"n", {"16411"}}, {"k", {"40"}}});
  std::vector<float> records(2 * n);
  for (std::size_t i = 0; i < records.size(); ++i) {
    records[i] = Random<float>::integers(Seed{7}, -20, 20)(i) + (i % 2 == 0 ? 30.0F : 90.0F);
  }
  write(trial.offload.inputs[0], records);
  trial.run();

  std::vector<std::uint64_t> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    return std::pow(records[2 * i] - 30, 2) + std::pow(records[2 * i + 1] - 90, 2);
  });
  order.resize(40);
  EXPECT_EQ(read<std::uint64_t>(trial.offload.outputs[0]), order);
}

TEST_P(Rodinia, HotspotAgreesWithADirectStepOnRandomInput) {
  constexpr int n = 512;
  constexpr int layers = 8;
  const Trial trial = prepare_case(*device, "hotspot3d", {{"n", {"512"}}, {"steps", {"1"}}});
  std::vector<float> heat(std::size_t{n} * n * layers);
  for (std::size_t i = 0; i < heat.size(); ++i)
    heat[i] = Random<float>::uniform(Seed{7}, 0, 128)(i);
  write(trial.offload.inputs[0], heat);
  const auto power = read(trial.offload.inputs[1]);
  trial.run();
  const auto next = read(trial.offload.outputs[0]);
  for (int i = 0; i < n * n * layers; ++i) {
    const auto inflow = [&](int stride, int extent) {
      const int place = i / stride % extent;
      return double{heat[place > 0 ? i - stride : i]} + heat[place + 1 < extent ? i + stride : i] -
             2.0 * heat[i];
    };
    const double exact = heat[i] + 0.0341333 * (inflow(1, n) + inflow(n, n)) + 0.341333 * power[i] +
                         0.000533333 * (inflow(n * n, layers) + 80 - heat[i]);
    ASSERT_NEAR(next[i], exact, 1e-4) << i;
  }
}

TEST_P(Rodinia, HotspotIsStableOnAGridFinerThanItsPhysicsAllows) {
  const Trial trial =
      prepare_case(*device, "hotspot3d", {{"n", {"2048"}}, {"layers", {"1"}}, {"steps", {"20"}}});
  trial.run();
  const auto [coldest, hottest] = std::ranges::minmax(read(trial.offload.outputs[0]));
  EXPECT_GE(coldest, 40);
  EXPECT_LE(hottest, 120);
}

TEST_P(Rodinia, OneWrongOutputFailsTheCheck) {
  for (const char* name : {"lud/internal", "lud/whole", "backprop", "streamcluster", "nn/distance",
                           "nn/nearest", "hotspot3d"}) {
    const Trial trial = prepare_case(*device, name);
    for (const Region& output : trial.offload.outputs) {
      for (const std::size_t word : {std::size_t{0}, output.bytes / 12, output.bytes / 4 - 1}) {
        trial.reset();
        trial.run();
        const Region element{output.memory, 4 * word, 4};
        write(element, {read(element)[0] + 0.01F});
        EXPECT_THROW(trial.check(), WrongAnswer) << name << ", word " << word;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, Rodinia, testing::Values("opencl", "cuda"),
                         [](const auto& backend) { return backend.param; });

TEST(RodiniaWork, IsTheCompulsoryCount) {
  NullDevice device;
  const auto expect_work = [&](const char* name, double flops, double bytes) {
    const Work work = prepare_case(device, name, {{"n", {"64"}}}).work;
    EXPECT_EQ(work.flops, flops) << name;
    EXPECT_EQ(work.bytes, bytes) << name;
  };
  expect_work("lud/internal", 73'728, 24'576);
  expect_work("lud/whole", 172'704, 32'768);
  expect_work("backprop", 4 * 4160, 4 * 16'960);
  expect_work("streamcluster", 64 * 770, 64 * 1041);
  expect_work("nn/distance", 384, 768);
  expect_work("hotspot3d", 4 * 17 * 32'768, 4 * 12 * 32'768);
}

// Points on a line at 0, 1, 10, 11, 12 and 30, served by those at 0 and 30. The candidate is at 11.
TEST(Pgain, DecidesAsASearchOfEveryChoiceDoes) {
  const std::array<float, 6> places{0, 1, 10, 11, 12, 30};
  const std::array<std::uint32_t, 6> centres{0, 0, 0, 0, 0, 5};
  const auto cost = [&](std::size_t i, std::size_t centre) {
    return (places[i] - places[centre]) * (places[i] - places[centre]);
  };
  std::array<float, 6> changes{};
  std::array<std::uint8_t, 6> flags{};
  for (std::size_t i = 0; i < places.size(); ++i) {
    changes[i] = cost(i, 3) - cost(i, centres[i]);
    flags[i] = changes[i] < 0;
  }
  for (const double price : {0.0, 100.0, 300.0, 1000.0}) {
    double best = std::numeric_limits<double>::infinity();
    for (const int closed : {0, 1, 2, 3}) {
      double change = price * (1 - closed % 2 - (closed >> 1));
      for (std::size_t i = 0; i < places.size(); ++i) {
        const bool must_move = (closed & (centres[i] == 0 ? 1 : 2)) != 0;
        change += must_move ? changes[i] : std::min(changes[i], 0.0F);
      }
      best = std::min(best, change);
    }
    const auto decision = streamcluster::decide({changes, flags, centres}, price);
    EXPECT_EQ(decision.change, best) << price;
    EXPECT_EQ(decision.closes(0), price > 220);
    EXPECT_EQ(decision.closes(5), price > 361);
  }
}

TEST(Pgain, KeepsACandidateClosedThatSavesLessThanItCosts) {
  const std::array<float, 2> changes{9, -4};
  const std::array<std::uint8_t, 2> flags{0, 1};
  const std::array<std::uint32_t, 2> centres{0, 0};
  EXPECT_TRUE(streamcluster::decide({changes, flags, centres}, 3).opens());
  EXPECT_FALSE(streamcluster::decide({changes, flags, centres}, 5).opens());
}

TEST(RowLength, PlacesBothEndsOfARowAsDivisionDoes) {
  for (std::size_t length = 1; length <= 128_Ki; length += 1 + length / 100) {
    for (const std::size_t row : {0UL, 1UL, 1_Mi + 1, (1UL << 50) / length - 1}) {
      for (const std::size_t column : {0UL, length - 1}) {
        const auto place = RowLength(length).place_of(row * length + column);
        ASSERT_EQ(std::pair(place.row, place.column), std::pair(row, column)) << length;
      }
    }
  }
}

}  // namespace assay::test::rodinia_tests
