// A device that describes itself as an H100 and does nothing.
#pragma once

#include "fixtures/device.hpp"
#include "fixtures/host.hpp"

namespace assay::test {

inline DeviceInfo h100_info() {
  constexpr std::size_t memory = std::size_t{80} << 30;
  DeviceInfo info{.backend = "cuda",
                  .name = "Null H100",
                  .memory_bytes = memory,
                  .max_buffer_bytes = memory,
                  .cache_bytes = 50 << 20,
                  .local_bytes = 48 << 10,
                  .max_group_size = 1024,
                  .compute_units = 132,
                  .compute_capability = 90,
                  .has_f64 = true,
                  .clock_mhz = 1980,
                  .peak_bytes_per_second = 3352e9};
  derive_nvidia_peaks(info);
  return info;
}

class NullDevice : public Device {
 public:
  explicit NullDevice(const DeviceInfo& info = h100_info()) : Device(info, {}) {}

  std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) override {
    return allocate_pageable(bytes);
  }
  std::string compiler() const override { return "none"; }
  double time(const std::function<void()>& enqueue) override {
    const double start = host_seconds();
    enqueue();
    return host_seconds() - start;
  }

 protected:
  std::unique_ptr<Memory> create_memory(std::size_t) override { return std::make_unique<Memory>(); }
  std::unique_ptr<Queue> create_queue() override { return std::make_unique<NullQueue>(); }
  std::unique_ptr<Program> build(const ProgramSource&) override {
    return std::make_unique<NullProgram>(queue());
  }
  std::vector<std::string> backend_options() const override { return {}; }

 private:
  struct NullEvent final : Event {
    void wait() const override {}
  };
  struct NullQueue final : Queue {
    void launch(const Entry&, const Grid&, std::span<const Argument>) override {}
    void copy(Region, Region) override {}
    void fill(Region, std::uint8_t) override {}
    void upload(Region, const void*) override {}
    void download(void*, Region) override {}
    std::shared_ptr<Event> mark() override { return std::make_shared<NullEvent>(); }
    void wait_for(const Event&) override {}
    void finish() override {}
  };
  struct NullProgram final : Program {
    explicit NullProgram(Queue& main_queue) : queue(&main_queue) {}
    Kernel kernel(const std::string&) const override { return {std::make_shared<Entry>(), *queue}; }
    Queue* queue;
  };
};

}  // namespace assay::test
