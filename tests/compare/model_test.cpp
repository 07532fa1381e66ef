// Results on their way into a file.
#include <gtest/gtest.h>

#include <cmath>

#include "analysis/json/writer.hpp"
#include "analysis/slow_devices.hpp"
#include "tests/support/process.hpp"

namespace assay {
namespace {

Result full_row() {
  return {.name = "cuda/a\xff",
          .aggregate = "median",
          .repetition = 2,
          .outcome = Outcome::failed,
          .message = "bad\x01",
          .time_ns = 1500,
          .cpu_time_ns = INFINITY,
          .iterations = 7,
          .numbers = {{"bytes", 3422760468480}, {"share", 0.1}, {"broken", NAN}},
          .texts = {{"role", "stress"}},
          .rank_times = {1500, 0, 2.5},
          .rank_messages = {{1, "hot"}},
          .rank_numbers = {{"rank_errors", {0, NAN, 3}}}};
}

TEST(ResultWriter, KeepsWholeNumbersWholeAndListsOnOneLine) {
  ResultWriter writer("us");
  EXPECT_TRUE(writer.rows({{.name = "first"}}).starts_with("\n    {"));
  EXPECT_EQ(writer.rows({full_row()}, 3), R"(,
    {
      "name": "cuda/a\ufffd_median",
      "family_index": 1,
      "per_family_instance_index": 0,
      "run_name": "cuda/a\ufffd",
      "run_type": "aggregate",
      "repetitions": 3,
      "threads": 1,
      "aggregate_name": "median",
      "aggregate_unit": "time",
      "iterations": 7,
      "real_time": 1.5,
      "cpu_time": 0,
      "time_unit": "us",
      "broken": null,
      "bytes": 3422760468480,
      "error_message": "bad\u0001",
      "error_occurred": true,
      "failed_ranks": [{"rank":1,"message":"hot"}],
      "rank_errors": [0,null,3],
      "rank_times": [1500,null,2.5],
      "role": "stress",
      "share": 0.1
    })");
  EXPECT_CONTAINS(writer.rows({{.aggregate = "cv", .time_ns = 0.25}}), "\"real_time\": 0.25,");
}

TEST(ResultWriter, GivesEachRankOneLine) {
  assay::Run run{.context = {{"num_cpus", "4"}},
                 .context_json = {{"num_cpus", "4"}},
                 .ranks = {{{"cuda_device", "H100"}, {"host", "n0"}}, {{"host", "n1"}}}};
  run.set_why_incomplete("killed");
  run.set_why_incomplete("");
  EXPECT_EQ(ResultWriter::head(run) + ResultWriter::tail(), R"({
  "context": {
    "assay_status": "complete",
    "num_cpus": 4,
    "ranks": [
      {"rank":0,"host":"n0","cuda_device":"H100"},
      {"rank":1,"host":"n1"}
    ]
  },
  "benchmarks": [
  ]
}
)");
}

TEST(Merge, TakesEachRanksMedianOverTheRunsThatHaveIt) {
  const Result a{.rank_times = {1, 0}, .rank_numbers = {{"rank_bytes", {0, NAN}}}};
  const Result b{.rank_times = {3, 8}, .rank_numbers = {{"rank_bytes", {4, 6}}}};
  const Result merged = merge({&a, &b});
  EXPECT_EQ(merged.rank_times, (std::vector<double>{2, 8}));
  EXPECT_EQ(merged.rank_numbers.at("rank_bytes"), (std::vector<double>{2, 6}));
}

TEST(SlowDevices, ThreeTimesAsLongIsFoundAmongFew) {
  const auto slow = [](const std::vector<double>& times) {
    std::vector<double> found;
    for (const double time : times) {
      if (healthy_times(times, 2, 0.01).is_slow(time)) found.push_back(time);
    }
    return found;
  };
  EXPECT_EQ(slow({1, 3.1}), std::vector{3.1});
  EXPECT_EQ(slow({1, 4, 5}), (std::vector{4.0, 5.0}));
  EXPECT_TRUE(slow({1, 2.9}).empty());
  EXPECT_TRUE(slow({0.5, 0.25, 1, 0.5}).empty());
}

}  // namespace
}  // namespace assay
