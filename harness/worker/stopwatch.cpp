#include "harness/worker/stopwatch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "fixtures/device/host.hpp"

namespace assay {
namespace {

void refuse_impossible(const Elapsed& elapsed) {
  const bool too_long = elapsed.seconds > 1.02 * elapsed.host_seconds + 20e-6;
  // Written so that NaN is refused. Zero may only mean a coarse clock; the audit decides.
  if (too_long || !(elapsed.seconds >= 0)) throw FalseClock(elapsed);
}

template <class Enqueue>
Elapsed time_on_device(Device& device, const Enqueue& enqueue) {
  const double start = host_seconds();
  const double seconds = device.time(enqueue);
  const Elapsed elapsed{seconds, host_seconds() - start};
  refuse_impossible(elapsed);
  return elapsed;
}

RoundTrip time_round_trip(Device& device, const Region& whole) {
  Queue& queue = device.queue();
  std::byte* const staged = device.staging();
  RoundTrip trip;
  for (std::size_t done = 0; done < whole.bytes; done += Device::staging_bytes) {
    const Region piece{whole.memory, whole.offset + done,
                       std::min(Device::staging_bytes, whole.bytes - done)};
    trip.to_host += time_on_device(device, [&] { queue.download(staged, piece); }).seconds;
    trip.to_device += time_on_device(device, [&] { queue.upload(piece, staged); }).seconds;
  }
  return trip;
}

}  // namespace

FalseClock::FalseClock(const Elapsed& elapsed)
    : std::runtime_error(fmt::format(
          "the host's clock contradicts the device's: the device reports {} for work that took {}",
          format_seconds(elapsed.seconds), format_seconds(elapsed.host_seconds))) {}

Elapsed time_batch(Device& device, const Trial& trial, std::size_t runs) {
  const auto enqueue = [&] {
    for (std::size_t i = 0; i < runs; ++i) trial.run();
  };
  device.finish();
  if (trial.clock == Clock::device) {
    // In a batch, the device's work hides the host's calls.
    const bool is_single = runs == 1 && (trial.in_place || device.settings().is_cache_cold);
    if (is_single && !device.settings().uses_host_clock) device.hold_for_timing();
    return time_on_device(device, enqueue);
  }

  Elapsed elapsed;
  const double start = host_seconds();
  if (trial.clock == Clock::host) {
    enqueue();
    device.finish();
  } else {
    for (std::size_t i = 0; i < runs; ++i) {
      trial.run();
      device.finish();
      elapsed.seconds += trial.reported_seconds();
    }
  }
  elapsed.host_seconds = host_seconds() - start;
  if (trial.clock == Clock::host) elapsed.seconds = elapsed.host_seconds;
  refuse_impossible(elapsed);
  return elapsed;
}

double time_offload(Device& device, const Offload& offload, TransferTimes& known) {
  const auto trip_of = [&](const Region& region) {
    if (!known.contains(region.bytes)) known[region.bytes] = time_round_trip(device, region);
    return known[region.bytes];
  };
  double seconds = 0;
  for (const auto& region : offload.inputs) seconds += trip_of(region).to_device;
  for (const auto& region : offload.outputs) seconds += trip_of(region).to_host;
  return seconds;
}

double offload_bytes(const Offload& offload) {
  std::size_t bytes = 0;
  for (const auto& region : offload.inputs) bytes += region.bytes;
  for (const auto& region : offload.outputs) bytes += region.bytes;
  return static_cast<double>(bytes);
}

}  // namespace assay
