// What is made of the facts of devices that cannot be imitated on a CPU.
#include <gtest/gtest.h>

#include <filesystem>

#include "fixtures/device/misreports.hpp"
#include "fixtures/device/peaks.hpp"
#include "harness/supervisor/rates.hpp"
#include "harness/telemetry/sensors.hpp"
#include "tests/support/null_device.hpp"
#include "tests/support/process.hpp"
#ifdef ASSAY_WITH_CUDA
#include "fixtures/cuda/compiler.hpp"
#endif

namespace assay::test::device_facts {

DeviceInfo named(const std::string& name) {
  DeviceInfo info = h100_info();
  info.name = name;
  return info;
}

TEST(DeviceFacts, ACardThatBoostsIsNotFasterThanItsPeak) {
  const auto is_warned = [](const std::string& name, double share) {
    const DeviceInfo card = named(name);
    Figures figures{.seconds = 1};
    add_rates({.work = {.flops = share * specified_flops(card, Limit::f32)}, .limit = Limit::f32},
              card, figures);
    return !figures.warnings.empty();
  };
  EXPECT_FALSE(is_warned("NVIDIA GeForce RTX 4090", 1.45));
  EXPECT_TRUE(is_warned("NVIDIA GeForce RTX 4090", 2));
  EXPECT_FALSE(is_warned("NVIDIA H100 PCIe", 1.003));
  EXPECT_TRUE(is_warned("NVIDIA H100 PCIe", 1.02));
}

TEST(DeviceFacts, AUnitThatAModelHasCutHasNoPeak) {
  EXPECT_EQ(specified_flops(named("NVIDIA H800 PCIe"), Limit::f64), 0);
  EXPECT_GT(specified_flops(named("NVIDIA H800 PCIe"), Limit::tensor_bf16), 0);
  EXPECT_EQ(specified_flops(named("NVIDIA H20-3e"), Limit::tensor_bf16), 0);
  EXPECT_GT(specified_flops(named("NVIDIA H20"), Limit::f32), 0);
  EXPECT_GT(specified_flops(named("NVIDIA H200"), Limit::f64), 0);
}

TEST(DeviceFacts, AnIntegratedCardHasNoPeakOfMemory) {
  DeviceInfo info = named("NVIDIA GB10");
  EXPECT_GT(without_misreports(info).peak_bytes_per_second, 0);
  info.shares_host_memory = true;
  EXPECT_EQ(without_misreports(info).peak_bytes_per_second, 0);
}

TEST(DeviceFacts, TheLinkIsThatOfTheSlotAndNotOfABridgeInsideTheCard) {
  const ScratchFolder root;
  std::string folder = root / "devices/pci0000:00";
  for (const auto& [address, speed, width, most] : {std::tuple("/0000:00:01.0", "8.0", "16", "8.0"),
                                                    {"/0000:01:00.0", "8.0", "16", "16.0"},
                                                    {"/0000:02:01.0", "2.5", "1", "2.5"},
                                                    {"/0000:03:00.0", "2.5", "1", "2.5"}}) {
    folder += address;
    write_file(folder + "/vendor", "0x8086\n");
    write_file(folder + "/current_link_speed", speed + std::string(" GT/s PCIe\n"));
    write_file(folder + "/current_link_width", width);
    write_file(folder + "/max_link_speed", most + std::string(" GT/s PCIe\n"));
  }
  std::filesystem::create_directories(root / "bus/pci/devices");
  std::filesystem::create_symlink(folder, root / "bus/pci/devices/0000:03:00.0");
  const auto sensors = sysfs_sensors({.pci_address = "0000:03:00.0"}, root.path());
  EXPECT_EQ(sensors->read(false).pcie_generation, 3);
  EXPECT_EQ(sensors->read(false).pcie_width, 16);
  EXPECT_EQ(sensors->state()[field::pcie_generation_max], 3);
}

#ifdef ASSAY_WITH_CUDA
TEST(Toolkit, NamesACardThatItDoesNotFit) {
  EXPECT_CONTAINS(cuda::why_no_compiler(35), "has dropped compute capability 3.5");
  EXPECT_CONTAINS(cuda::why_no_compiler(990), "too old for compute capability 99.0");
  EXPECT_EQ(cuda::why_no_compiler(90), "");
  EXPECT_EQ(cuda::compiler_options(93).front(), "--gpu-architecture=sm_90");
}

TEST(Toolkit, CompilesOnlyForTargetsThatItHas) {
  const auto targets_for = [](const std::string& cards) {
    const ScratchFolder bin;
    write_file(bin / "nvidia-smi", "#!/bin/sh\nprintf '" + cards + "'\n");
    write_file(bin / "nvcc", "#!/bin/sh\nprintf 'sm_75\\nsm_80\\nsm_100\\nsm_90\\n'\n");
    Process({"chmod", "+x", bin / "nvidia-smi", bin / "nvcc"}).wait();
    const std::string out =
        Process({CMAKE_PROGRAM, "-DCUDAToolkit_NVCC_EXECUTABLE=" + bin / "nvcc", "-P",
                 SOURCE_ROOT + std::string("/cmake/CudaArchitectures.cmake")},
                {"PATH=" + bin.path()})
            .wait()
            .out;
    return out.substr(out.rfind(' ') + 1);
  };
  EXPECT_EQ(targets_for("7.0\\n"), "80\n");
  EXPECT_EQ(targets_for("12.0\\n9.0\\n7.0\\n9.0\\n"), "100;90\n");
}
#endif

}  // namespace assay::test::device_facts
