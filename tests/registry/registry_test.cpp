// Walks the registry, so that every workload is tested without a test of its own.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "fixtures/checks.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/null_device.hpp"

#ifdef ASSAY_WITH_CUDA
#include "fixtures/cuda/compiler.hpp"
#endif

namespace assay::test {
namespace {

std::set<std::string> workload_names() {
  std::set<std::string> names;
  for (const auto& benchmark : registry()) names.insert(benchmark.workload);
  return names;
}

class Workload : public testing::TestWithParam<std::string> {
 protected:
  /// At tiny and awkward sizes. ASSAY_TEST_CASES narrows them to names that contain it.
  static std::vector<Case> cases(const std::string& backend) {
    const char* part = std::getenv("ASSAY_TEST_CASES");
    std::vector<Case> all;
    std::set<std::string> names;
    for (const SizeSet size : {SizeSet::tiny, SizeSet::awkward}) {
      for (const Case& found : select_cases(registry(), {.backends = {backend}, .size = size})) {
        const std::string name = found.name();
        if (found.benchmark->workload == GetParam() && names.insert(name).second &&
            (part == nullptr || name.find(part) != std::string::npos)) {
          all.push_back(found);
        }
      }
    }
    return all;
  }

  static void run_all(Device& device, const Tuning& tuning) {
    // A simulator runs about a million instructions a second.
    const bool is_simulated = device.info().name.starts_with("Oclgrind");
    int ran = 0;
    for (const Case& selected : cases(device.info().backend)) {
      SCOPED_TRACE(selected.name());
      if (is_simulated && selected.benchmark->is_library()) continue;
      try {
        const Trial trial = selected.benchmark->prepare(device, Params(selected.point, tuning));
        if (!is_simulated) {
          exercise(device, trial);
        } else if (std::max({trial.work.flops, trial.work.bytes, trial.work.items}) < 5e6) {
          run_and_check(device, trial);
        }
        ++ran;
      } catch (const Skip& skip) {
        std::printf("skipped %s: %s\n", selected.name().c_str(), skip.what());
      } catch (const std::exception& error) {
        ADD_FAILURE() << error.what();
      }
      device.finish();
      EXPECT_EQ(device.live_bytes(), 0U) << "the case's buffers outlive it";
    }
    EXPECT_GT(ran, 0) << "every case was skipped";
  }

 private:
  static void run_and_check(Device& device, const Trial& trial, int runs = 1) {
    trial.reset();
    device.finish();
    for (int i = 0; i < runs; ++i) trial.run();
    device.finish();
    trial.check();
  }

  static void exercise(Device& device, const Trial& trial) {
    EXPECT_TRUE(trial.limit == Limit::latency ||
                trial.work.bytes + trial.work.flops + trial.work.items > 0);
    run_and_check(device, trial);
    EXPECT_THROW(run_and_check(device, trial, 0), WrongAnswer) << "passes without a run";
    if (trial.in_place) {
      trial.run();  // as the harness does while it audits the clock
      trial.run();
      device.finish();
    }
    run_and_check(device, trial, trial.in_place ? 1 : 3);
  }
};

TEST_P(Workload, IsRightOnOpenCl) {
  Device* device = default_device("opencl");
  ASSERT_NE(device, nullptr) << "the tests need an OpenCL device; PoCL will do";
  run_all(*device, natural_tuning(*device));
}

TEST_P(Workload, IsRightInTheOtherShape) {
  Device* device = default_device("opencl");
  ASSERT_NE(device, nullptr);
  if (device->info().kind != DeviceKind::cpu) GTEST_SKIP() << "CPU shapes are tested on a CPU";
  run_all(*device, {.for_cpu = false});
}

TEST_P(Workload, IsRightOnCuda) {
  Device* device = default_device("cuda");
  if (device == nullptr) GTEST_SKIP() << "needs an NVIDIA GPU";
  run_all(*device, natural_tuning(*device));
}

#ifdef ASSAY_WITH_CUDA
class NvrtcDevice final : public NullDevice {
 public:
  int modules = 0;

 private:
  std::vector<std::string> backend_options() const override {
    return cuda::compiler_options(info().compute_capability);
  }
  std::unique_ptr<Program> build(const ProgramSource& source) override {
    EXPECT_EQ(cuda::compile_module(source).substr(1, 3), "ELF");
    ++modules;
    return NullDevice::build(source);
  }
};

TEST_P(Workload, CompilesWithNvrtc) {
  NvrtcDevice device;
  for (const Case& selected : cases("cuda")) {
    if (!selected.benchmark->backend.empty()) continue;  // these call CUDA itself
    SCOPED_TRACE(selected.name());
    try {
      selected.benchmark->prepare(device, Params(selected.point, {}));
    } catch (const Skip& skip) {
      std::printf("skipped %s: %s\n", selected.name().c_str(), skip.what());
    }
  }
  if (device.modules == 0) GTEST_SKIP() << "no kernel is shared between the back ends";
}
#endif

// The room is checked first: a case that allocated before reserving would end differently.
TEST_P(Workload, SkipsWithoutAllocatingOnADeviceWithNoRoom) {
  struct FullDevice final : NullDevice {
    std::size_t free_bytes() const override { return 1; }
    std::unique_ptr<Memory> create_memory(std::size_t bytes) override {
      largest = std::max(largest, bytes);
      return NullDevice::create_memory(bytes);
    }
    std::size_t largest = 0;
  } device;
  for (const Case& selected :
       select_cases(registry(), {.backends = {"cuda"}, .size = SizeSet::large})) {
    if (selected.benchmark->workload != GetParam() || !selected.benchmark->backend.empty())
      continue;
    SCOPED_TRACE(selected.name());
    device.largest = 0;
    try {
      selected.benchmark->prepare(device, Params(selected.point, {}));
      EXPECT_LE(device.largest, 4U << 20);
    } catch (const Skip&) {
      EXPECT_EQ(device.largest, 0U);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Registry, Workload, testing::ValuesIn(workload_names()),
                         [](const auto& workload) { return workload.param; });

}  // namespace
}  // namespace assay::test
