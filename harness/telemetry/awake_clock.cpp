#include "harness/telemetry/awake_clock.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "fixtures/device/host.hpp"

namespace assay {
namespace {

struct AwakeClock {
  std::mutex mutex;
  double last_read = host_seconds();
  double suspended = 0, longest = 0;
};

AwakeClock& awake_clock() {
  static auto* const clock = new AwakeClock;  // the watchdog reads it until the process has gone
  return *clock;
}

}  // namespace

double awake_seconds() {
  constexpr double longest_gap = 0.25;
  AwakeClock& clock = awake_clock();
  const std::lock_guard lock(clock.mutex);
  const double now = host_seconds();
  const double missed = std::max(now - std::exchange(clock.last_read, now) - longest_gap, 0.0);
  clock.suspended += missed;
  clock.longest = std::max(clock.longest, missed);
  return now - clock.suspended;
}

double suspended_seconds() {
  awake_seconds();
  const std::lock_guard lock(awake_clock().mutex);
  return awake_clock().suspended;
}

double longest_suspension() {
  awake_seconds();
  const std::lock_guard lock(awake_clock().mutex);
  return awake_clock().longest;
}

}  // namespace assay
