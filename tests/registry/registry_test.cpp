// Every case is right on every device at hand, and its check can fail.
#include <algorithm>
#include <set>

#include "tests/registry/workload_suite.hpp"
#include "tests/support/null_device.hpp"

#ifdef ASSAY_WITH_CUDA
#include "fixtures/cuda/compiler.hpp"
#endif

namespace assay::test {

std::vector<Case> Workload::cases(const std::string& backend) {
  const char* part = std::getenv("ASSAY_TEST_CASES");
  std::vector<Case> all;
  std::set<std::string> names;
  for (const SizeSet size : {SizeSet::tiny, SizeSet::awkward}) {
    for (const Case& found : select_cases(registry(), {.backends = {backend}, .size = size})) {
      if (found.benchmark->workload != GetParam()) continue;
      const std::string name = found.name();
      if (names.insert(name).second && (part == nullptr || name.find(part) != std::string::npos)) {
        all.push_back(found);
      }
    }
  }
  return all;
}

namespace {

std::set<std::string> workload_names() {
  std::set<std::string> names;
  for (const auto& benchmark : registry()) names.insert(benchmark.workload);
  return names;
}

/// At these sizes, nothing else may keep a case from running.
bool is_for_lack_of_a_feature(std::string_view reason) {
  return reason.starts_with("the device has no ") ||
         reason.find("tensor cores") != std::string::npos;
}

void exercise(Device& device, const Trial& trial) {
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

struct DryRun {
  double work = 0;
  std::string programs;
};

DryRun dry_run(const DeviceInfo& info, const Case& one, const Tuning& tuning) {
  struct Listener final : NullDevice {
    using NullDevice::NullDevice;
    std::unique_ptr<Program> build(const ProgramSource& source) override {
      programs += source.file + source.joined_options();
      return NullDevice::build(source);
    }
    std::string programs;
  } dry(info);
  Work work;
  try {
    if (one.benchmark->backend.empty()) work = prepare_case(dry, one, tuning).work;
  } catch (const Skip&) {  // NOLINT(bugprone-empty-catch): the real run judges the reason
  }
  return {std::max({work.flops, work.bytes, work.items}), dry.programs};
}

/// The small cases, and the smallest of a variant that has none. In the other shape, only those
/// whose kernels are then different, and only the small ones.
std::vector<Case> within_reach_of(const DeviceInfo& simulator, const std::vector<Case>& cases,
                                  const Tuning& tuning) {
  const bool is_other_shape = tuning.for_cpu.has_value();
  std::multimap<double, Case> by_work;
  for (const Case& one : cases) {
    if (one.benchmark->role == Role::library) continue;
    const DryRun dry = dry_run(simulator, one, tuning);
    if (is_other_shape && dry.programs == dry_run(simulator, one, {}).programs) continue;
    by_work.emplace(dry.work, one);
  }
  std::vector<Case> reached;
  std::set<std::string> variants;
  for (const auto& [work, one] : by_work) {
    const bool is_small = work < (is_other_shape ? 1e6 : 5e6);
    if (variants.insert(one.benchmark->variant).second || is_small) reached.push_back(one);
  }
  return reached;
}

void run_all(Device& device, std::vector<Case> cases, const Tuning& tuning = {}) {
  int ran = 0;
  const bool is_simulated = is_simulator(device.info());
  if (is_simulated) cases = within_reach_of(device.info(), cases, tuning);
  if (cases.empty()) GTEST_SKIP() << "no case is left to run";
  for (const Case& selected : cases) {
    SCOPED_TRACE(selected.name());
    try {
      const Trial trial = prepare_case(device, selected, tuning);
      is_simulated ? run_and_check(device, trial) : exercise(device, trial);
      ++ran;
    } catch (const Skip& skip) {
      EXPECT_PRED1(is_for_lack_of_a_feature, skip.what());
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what();
    }
    device.finish();
    EXPECT_EQ(device.live_bytes(), 0U) << "the case's buffers outlive it";
  }
  EXPECT_GT(ran, 0) << "every case was skipped";
}

TEST_P(Workload, IsRightOnOpenCl) {
  Device* device = default_device("opencl");
  ASSERT_NE(device, nullptr) << "the tests need an OpenCL device; PoCL will do";
  run_all(*device, cases(device->info().backend));
}

TEST_P(Workload, IsRightInTheOtherShape) {
  Device* device = default_device("opencl");
  ASSERT_NE(device, nullptr);
  const bool is_cpu = device->info().kind == DeviceKind::cpu;
  if (!is_cpu && !is_simulator(device->info())) GTEST_SKIP() << "CPU shapes are tested on a CPU";
  run_all(*device, cases("opencl"), {.for_cpu = !is_cpu});
}

TEST_P(Workload, IsRightOnCuda) {
  Device* device = default_device("cuda");
  if (device == nullptr) GTEST_SKIP() << "needs an NVIDIA GPU";
  run_all(*device, cases(device->info().backend));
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
    EXPECT_NO_THROW(prepare_case(device, selected));
  }
  if (device.modules == 0) GTEST_SKIP() << "no kernel is shared between the back ends";
}

// The tested shapes are so small that most would take no ring.
TEST(GemmRing, CompilesWithNvrtcInEveryType) {
  NvrtcDevice device;
  for (const std::string type : {"f16", "bf16", "tf32", "f8", "i8", "f64"})
    EXPECT_NO_THROW(
        prepare_case(device, "gemm/tensor/" + type, {}, {.overrides = {{"staging", 1}}}));
  EXPECT_GE(device.modules, 6);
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
      prepare_case(device, selected);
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
