// The link between host and device. As in SHOC, "download" goes to the device.
#include "fixtures/workload.hpp"

namespace assay::bus {

using Transfer = Trial (*)(Setup&, Queue&, Pages);

const auto sent = Random<u8>::integers(Seed{1}, 0, poison_byte - 1);

Trial download(Setup& s, Queue& queue, Pages pages) {
  const auto to = s.output<u8>(s.size("bytes"));
  const auto from = s.host_input<u8>(to.size(), sent, pages);
  return {.run = [=, &queue] { queue.upload(to.region(), from.data()); },
          .check = to.equals(sent, "device")};
}

Trial readback(Setup& s, Queue& queue, Pages pages) {
  const auto from = s.input<u8>(s.size("bytes"), sent);
  const auto to = s.host_output<u8>(from.size(), pages);
  return {.run = [=, &queue] { queue.download(to.data(), from.region()); },
          .check = [=] { expect_all("host", to, from.at); }};
}

template <Transfer transfer, Pages pages>
Trial one_way(Setup& s) {
  Trial trial = transfer(s, s.device().queue(), pages);
  trial.work.bytes = bytes_of<u8>(s.size("bytes"));
  trial.limit = Limit::bus;
  // The driver copies pageable memory through a buffer of its own, on the host.
  trial.clock = pages == Pages::pinned ? Clock::device : Clock::host;
  return trial;
}

Trial both_ways(Setup& s) {
  const double bytes = bytes_of<u8>(2, s.size("bytes"));
  s.needs_host_memory(bytes);
  Device& device = s.device();
  const Trial out = download(s, device.queue(0), Pages::pinned);
  const Trial back = readback(s, device.queue(1), Pages::pinned);
  // Without the marks a driver may hold one queue back until the other has finished.
  const auto run = [=, &device] {
    out.run();
    device.queue(0).mark();
    back.run();
    device.queue(1).mark();
  };
  const auto check = [=] {
    out.check();
    back.check();
  };
  return {.work = {bytes}, .limit = Limit::bus, .clock = Clock::host, .run = run, .check = check};
}

template <Transfer transfer>
Trial latency(Setup& s) {
  Trial trial = one_way<transfer, Pages::pinned>(s);
  trial.limit = Limit::latency;
  trial.clock = Clock::host;
  trial.run = [enqueue = trial.run, &queue = s.device().queue()] {
    enqueue();
    queue.finish();
  };
  return trial;
}

void in_bulk(Declaration benchmark) {
  benchmark.role(Role::link)
      .axis("bytes", sizes(16_Ki, 64_Mi, 256_Mi).swept(1_Ki, 512_Mi).tested({1, 4099}));
}

void in_few_bytes(Declaration benchmark) {
  benchmark.role(Role::link).axis("bytes", sizes(4, 4, 4).swept(4, 256_Ki, 4).tested({1}));
}

ASSAY_WORKLOAD("bus/download_pinned", (one_way<download, Pages::pinned>))
    .describe("Sends page-locked host memory to the device.")
    .in_health_check()
    .with(in_bulk);
ASSAY_WORKLOAD("bus/readback_pinned", (one_way<readback, Pages::pinned>))
    .describe("Reads device memory back into page-locked host memory.")
    .in_health_check()
    .with(in_bulk);
ASSAY_WORKLOAD("bus/download_pageable", (one_way<download, Pages::pageable>))
    .describe("Sends ordinary host memory to the device.")
    .with(in_bulk);
ASSAY_WORKLOAD("bus/readback_pageable", (one_way<readback, Pages::pageable>))
    .describe("Reads device memory back into ordinary host memory.")
    .with(in_bulk);
ASSAY_WORKLOAD("bus/bidirectional_pinned", both_ways)
    .describe("Transfers page-locked memory both ways at once, on two queues.")
    .with(in_bulk);
ASSAY_WORKLOAD("bus/download_latency", latency<download>)
    .describe("Sends a few bytes to the device and waits until they are there.")
    .with(in_few_bytes);
ASSAY_WORKLOAD("bus/readback_latency", latency<readback>)
    .describe("Reads a few bytes back from the device and waits for them.")
    .with(in_few_bytes);

}  // namespace assay::bus
