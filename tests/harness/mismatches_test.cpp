// What the message of a wrong answer says.
#include <gtest/gtest.h>

#include "fixtures/workload.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/process.hpp"

namespace assay::test::mismatches {

std::string complaint_of(const std::function<void()>& check) {
  try {
    check();
  } catch (const WrongAnswer& wrong) {
    return wrong.what();
  }
  return "right";
}

/// Of ones, enough for several threads, that are 0 where `is_wrong` says.
std::string complaint_where(const std::function<bool(std::size_t)>& is_wrong) {
  std::vector<float> values(256_Ki);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = is_wrong(i) ? 0 : 1;
  return complaint_of([&] { expect_all<float>("a", values, [](std::size_t) { return 1; }); });
}

TEST(WrongAnswer, SaysHowManyAndWhere) {
  EXPECT_EQ(complaint_where([](auto) { return false; }), "right");
  EXPECT_EQ(complaint_where([](auto i) { return i == 7; }),
            "wrong answer: a[7] is 0, expected 1 (tolerance 0); wrong elements: 1 of 262144");
  EXPECT_EQ(complaint_where([](auto i) { return i >= 65535; }),
            "wrong answer: a[65535] is 0, expected 1 (tolerance 0); wrong elements: 196609 of "
            "262144, first 65535, last 262143, in one block; all are 0");
}

TEST(WrongAnswer, NamesAPatternOnlyIfThereIsOne) {
  EXPECT_CONTAINS(complaint_where([](auto i) { return i % 1000 == 3; }),
                  "last 262003, at steps of 1000;");
  EXPECT_CONTAINS(complaint_where([](auto i) { return i % 32 >= 28; }),
                  "only where index % 32 is 28 to 31;");
  EXPECT_CONTAINS(complaint_where([](auto i) { return i == 4 || i == 36 || i == 99'996; }),
                  "last 99996; all are 0");
  const std::string scattered =
      complaint_where([](auto i) { return random_bits(Seed{1}, i) % 999 == 0; });
  EXPECT_FALSE(contains(scattered, "only where") || contains(scattered, "steps")) << scattered;
}

TEST(WrongAnswer, CountsOverEveryPieceOfABuffer) {
  Device& device = *default_device("opencl");
  constexpr std::size_t n = Device::staging_bytes / sizeof(f64) + 10;
  device.reserve({.buffers = {bytes_of<f64>(n)}});
  const Buffer<f64> buffer(device, n);
  buffer.zero();
  buffer.write(std::vector{2.0}, 5);
  buffer.write(std::vector{-3.0}, n - 1);
  EXPECT_EQ(complaint_of([&] { expect_all("b", buffer, [](auto) { return Expected(0, 0.25); }); }),
            "wrong answer: b[5] is 2, expected 0 (tolerance 0.25); wrong elements: 2 of 4194314, "
            "first 5, last 4194313; the largest error is 3");
}

TEST(Pieces, EachIsWholeWhileTheNextArrivesAndAFailedVisitLeavesNoTransferBehind) {
  Device& device = *default_device("opencl");
  const Buffer<u32> buffer(device, 1000);
  buffer.write(tabulate(1000, [](std::size_t i) { return static_cast<u32>(i); }));
  std::vector<u32> seen;
  download_in_pieces(device, buffer.region(10, 990), 400, [&](std::size_t offset, auto bytes) {
    device.finish();
    EXPECT_EQ(offset, seen.size() * sizeof(u32));
    seen.resize(seen.size() + bytes.size() / sizeof(u32));
    std::memcpy(&seen[offset / sizeof(u32)], bytes.data(), bytes.size());
  });
  EXPECT_EQ(seen, buffer.read(10, 990));

  const auto refuse = [](auto, auto) { throw WrongAnswer("at once"); };
  EXPECT_THROW(download_in_pieces(device, buffer.region(), 400, refuse), WrongAnswer);
  EXPECT_EQ(std::memcmp(device.staging(1), &seen[90], 400), 0);
}

TEST(WrongAnswer, ThatEndsACountEarlyMakesItALowerBound) {
  const auto check = [] {
    reject("rows", 4, [] { return "row 4 is odd"; });
    reject("rows", 3, [] { return "row 3 is odd"; });
    throw WrongAnswer("and so on");
  };
  EXPECT_EQ(complaint_of([&] { count_mismatches(check); }),
            "wrong answer: row 3 is odd; wrong rows: at least 2, first 3, last 4, in one block");
  EXPECT_EQ(complaint_of(check), "wrong answer: row 4 is odd");
}

TEST(WrongAnswer, IsFoundByChecksThatRunSideBySide) {
  const std::vector<float> values(1000, 0);
  const auto check_some = [&](std::size_t first, std::size_t last) {
    for (std::size_t k = first; k < last; ++k) {
      expect_all<float>("a", values, [&](std::size_t i) { return k == 150 && i > 0; });
    }
  };
  EXPECT_CONTAINS(complaint_of([&] { in_parallel(200, check_some, 1); }), "elements: 999 of 1000,");
}

}  // namespace assay::test::mismatches
