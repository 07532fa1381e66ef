// The link between host and device. As in SHOC, "download" goes to the device.
#include "fixtures/workload.hpp"

namespace assay {
namespace {

using Byte = std::uint8_t;

enum class Direction { download, readback };
enum class Pages { pinned, pageable };

template <Direction direction, Pages pages>
Trial transfer(Device& device, const Params& params) {
  const std::size_t bytes = params.size("bytes");
  device.reserve({.buffers = {bytes_of<Byte>(bytes)}, .host_bytes = bytes_of<Byte>(bytes)});
  const auto data = Random<Byte>::integers(Seed{1}, 0, poison_byte - 1);
  const auto host = pages == Pages::pinned ? HostBuffer<Byte>::pinned(device, bytes)
                                           : HostBuffer<Byte>::pageable(bytes);
  const Buffer<Byte> buffer(device, bytes);
  Queue& queue = device.queue();
  Trial trial{
      .work = {.bytes = bytes_of<Byte>(bytes)},
      .limit = Limit::transfer,
      // The driver copies pageable memory through a buffer of its own, on the host.
      .clock = pages == Pages::pinned ? Clock::device : Clock::host,
      .label = device.info().shares_host_memory ? "no bus is crossed" : "",
  };
  if constexpr (direction == Direction::download) {
    fill(host, data);
    trial.reset = poisoning(buffer);
    trial.run = [=, &queue] { queue.upload(buffer.region(), host.data()); };
    trial.check = [=] { expect_all("device", buffer, data); };
  } else {
    fill(buffer, data);
    trial.reset = poisoning(host);
    trial.run = [=, &queue] { queue.download(host.data(), buffer.region()); };
    trial.check = [=] { expect_all("host", host, data); };
  }
  return trial;
}

const Registration registration([]() -> std::vector<Benchmark> {
  const Axis bytes{.key = "bytes",
                   .tiny = {16 * kibi},
                   .small = {64 * mebi},
                   .large = {256 * mebi},
                   .sweep = geometric(kibi, 512 * mebi),
                   .awkward = {1, 4099}};
  using enum Direction;
  using enum Pages;
  return {{"bus", "download_pinned", "", {bytes}, transfer<download, pinned>},
          {"bus", "readback_pinned", "", {bytes}, transfer<readback, pinned>},
          {"bus", "download_pageable", "", {bytes}, transfer<download, pageable>},
          {"bus", "readback_pageable", "", {bytes}, transfer<readback, pageable>}};
});

}  // namespace
}  // namespace assay
