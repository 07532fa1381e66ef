// Each CUDA call is made on its own device, whichever is current. With one GPU at hand, a second
// context on it stands in for another device: nothing of the first is valid there.
#ifdef ASSAY_WITH_CUDA
#include <dlfcn.h>
#include <gtest/gtest.h>

#include "fixtures/cuda/api.hpp"
#include "fixtures/device/host.hpp"
#include "tests/support/devices.hpp"

namespace assay::test::cuda_context {

TEST(CudaCalls, AreMadeOnTheirOwnDeviceWhicheverIsCurrent) {
  Device* device = default_device("cuda");
  if (device == nullptr) GTEST_SKIP() << "needs an NVIDIA GPU";
  CUcontext own = nullptr;
  CUcontext other = nullptr;
  cuda::driver().get_context(&own);
  const auto create = reinterpret_cast<CUresult (*)(CUcontext*, unsigned, CUdevice)>(
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxCreate_v2"));
  ASSERT_EQ(create(&other, 0, static_cast<CUdevice>(device->info().index)), CUDA_SUCCESS);

  const auto from_elsewhere = [&](const char* what, const std::function<void()>& action) {
    cuda::driver().set_context(other);
    action();
    CUcontext current = nullptr;
    cuda::driver().get_context(&current);
    EXPECT_EQ(current, own) << what;
  };
  std::shared_ptr<Memory> memory;
  std::shared_ptr<std::byte> pinned;
  std::shared_ptr<Event> event;
  const Program* program = nullptr;
  Queue* queue = nullptr;
  from_elsewhere("allocate", [&] { memory = device->allocate(64); });
  from_elsewhere("pin", [&] { pinned = device->allocate_pinned(64); });
  from_elsewhere("free_bytes", [&] { device->free_bytes(); });
  from_elsewhere("queue", [&] { queue = &device->queue(5); });
  from_elsewhere("compile", [&] { program = &device->compile("square.cl", {{"ELSEWHERE", 1}}); });
  from_elsewhere("kernel", [&] { program->kernel("square_1d"); });
  const Region half{memory.get(), 0, 32};
  from_elsewhere("fill", [&] { queue->fill(half, 1); });
  from_elsewhere("copy", [&] { queue->copy({memory.get(), 32, 32}, half); });
  from_elsewhere("upload", [&] { queue->upload(half, pinned.get()); });
  from_elsewhere("download", [&] { queue->download(pinned.get(), half); });
  from_elsewhere("mark", [&] { event = queue->mark(); });
  from_elsewhere("wait_for", [&] { device->queue().wait_for(*event); });
  from_elsewhere("wait", [&] { event->wait(); });
  from_elsewhere("hold", [&] { device->hold_for_timing(); });
  from_elsewhere("time", [&] { device->time([] {}); });
  from_elsewhere("finish", [&] { queue->finish(); });
  from_elsewhere("free", [&] { memory.reset(); });
  from_elsewhere("unpin", [&] { pinned.reset(); });
  for (const char* filter : {"square/1d", "read_image_linear", "gemm/cublas/f32", "scan/cub/f32",
                             "fft/cufft/f32", "launch/graph"}) {
    Trial trial;
    from_elsewhere(filter, [&] { trial = prepare_case(*device, filter); });
    from_elsewhere(filter, [&] { run_and_check(*device, trial); });
  }
}

TEST(CudaClock, LeavesOutTheHostsWorkOnAHeldQueue) {
  Device* device = default_device("cuda");
  if (device == nullptr) GTEST_SKIP() << "needs an NVIDIA GPU";
  constexpr double host_work = 400e-6;
  double least = 1;
  for (int tries = 0; tries < 50; ++tries) {
    device->hold_for_timing();
    least = std::min(least, device->time([&] {
      for (const double start = host_seconds(); host_seconds() < start + host_work;) continue;
    }));
  }
  EXPECT_LT(least, host_work / 2);
}

}  // namespace assay::test::cuda_context
#endif
