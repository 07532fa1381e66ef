// Sharing host work among the cores.
#include "fixtures/workload/parallel.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

namespace assay::test {
namespace {

TEST(InParallel, VisitsEveryIndexOnceInEachOfManyCalls) {
  for (std::size_t count = 0; count < 2000; ++count) {
    std::vector<int> visits(count);
    const auto visit = [&](std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last; ++i) ++visits.at(i);
    };
    const auto call = [&] { in_parallel(count, visit, 3); };
    count % 100 < 50 ? call() : with_cores_awake(call);
    ASSERT_EQ(static_cast<std::size_t>(std::ranges::count(visits, 1)), count);
  }
}

TEST(InParallel, NestsAndServesTwoCallersAtOnce) {
  std::atomic<std::size_t> total = 0;
  const auto add = [&](std::size_t first, std::size_t last) { total += last - first; };
  const auto nest = [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) in_parallel(100, add, 1);
  };
  std::thread other([&] { in_parallel(500, nest, 1); });
  in_parallel(500, nest, 1);
  other.join();
  EXPECT_EQ(total, 100'000U);
}

TEST(InParallel, RethrowsTheEarliestRangeThoughALaterOneThrewFirst) {
  const auto fail = [](std::size_t first, std::size_t /*last*/) {
    if (first > 0) throw std::range_error("later");
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    throw std::length_error("earliest");
  };
  EXPECT_THROW(in_parallel(1000, fail, 1), std::length_error);
}

}  // namespace
}  // namespace assay::test
