// A lone run's time leaves out the host's work on queueing it.
#include "fixtures/device/host.hpp"
#include "tests/registry/on_each_backend.hpp"

namespace assay::test::held_queue {

using HeldQueue = OnEachBackend;

TEST_P(HeldQueue, LeavesOutTheHostsWorkBetweenCommands) {
  if (device->info().compute_capability == 0) GTEST_SKIP() << "needs an NVIDIA GPU";
  constexpr double host_work = 60e-6;
  const Buffer<u32> buffer(*device, 1);
  const Kernel kernel = device->compile("launch.cl").kernel("count_0");
  double least = 1;
  for (int tries = 0; tries < 200; ++tries) {
    device->hold_for_timing();
    least = std::min(least, device->time([&] {
      kernel(Grid{}, buffer);
      for (const double start = host_seconds(); host_seconds() < start + host_work;) continue;
      kernel(Grid{}, buffer);
    }));
  }
  EXPECT_LT(least, 0.7 * host_work);
}

INSTANTIATE_TEST_SUITE_P(Backends, HeldQueue, testing::Values("opencl", "cuda"),
                         [](const auto& backend) { return backend.param; });

}  // namespace assay::test::held_queue
