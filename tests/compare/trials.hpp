// What the seeded trials of diff and history share. Noise is the logarithm of a factor.
#pragma once

#include <cstdlib>

#include "analysis/statistics.hpp"
#include "tests/compare/synthetic.hpp"

namespace assay::compare {

// The manual's figures come from the full count.
inline int trials(int full, int usual) {
  return std::getenv("ASSAY_TEST_ALL_TRIALS") ? full : usual;
}

inline void expect_few(int false_alarms, int count) {
  testing::Test::RecordProperty("false_alarms", fmt::format("{} of {}", false_alarms, count));
  EXPECT_LE(false_alarms, false_alarm_rate * count);
}

// 0.3%, and one time in 50 is 2% to 42% slower.
inline double rare_outliers(Noise& noise) {
  const double outlier = noise.below(50) == 0 ? 0.02 * std::pow(17.5, noise.uniform()) : 0;
  return std::log(noise.factor(0.003)) + outlier;
}

// 1% times Student's t with three degrees of freedom.
inline double heavy_tails(Noise& noise) {
  double squares = 0;
  for (int i = 0; i < 3; ++i) squares += std::pow(std::log(noise.factor(1)), 2);
  return std::log(noise.factor(0.01)) / std::sqrt(squares / 3);
}

}  // namespace assay::compare
