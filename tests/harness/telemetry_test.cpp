// Sensors, and what the monitor makes of their readings.
#include <gtest/gtest.h>

#include <atomic>
#include <cmath>

#include "fixtures/device/host.hpp"
#include "harness/telemetry/monitor.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/process.hpp"

namespace assay::test {
namespace {

TEST(Sysfs, ReadsAPciDeviceAndLeavesOutWhatItLacks) {
  const ScratchFolder root;
  const std::string card = root / "bus/pci/devices/0000:3b:00.0/";
  write_file(card + "current_link_speed", "8.0 GT/s PCIe\n");
  write_file(card + "max_link_speed", "Unknown\n");
  write_file(card + "current_link_width", "4\n");
  write_file(card + "max_link_width", "0\n");
  write_file(card + "numa_node", "-1\n");
  write_file(card + "hwmon/hwmon3/temp1_input", "61000\n");
  write_file(card + "hwmon/hwmon3/power1_cap", "300000000\n");
  const auto sensors = sysfs_sensors({.pci_address = "0000:3b:00.0"}, root.path());
  const Reading reading = sensors->read(true);
  EXPECT_EQ(reading.pcie_generation, 3);
  EXPECT_EQ(reading.pcie_width, 4);
  EXPECT_EQ(reading.temperature_c, 61);
  EXPECT_FALSE(reading.watts || reading.joules || reading.clock_mhz);
  EXPECT_EQ(sensors->state().facts(""), (Facts{{"power_limit_watts", "300"}}));
}

TEST(Sysfs, ReadsTheErrorsThatAmdsDriverCounts) {
  const ScratchFolder root;
  const std::string card = root / "bus/pci/devices/0000:3b:00.0/ras/";
  write_file(card + "../mem_info_vram_used", "4096\n");
  write_file(card + "umc_err_count", "ue: 1\nce: 40\n");
  write_file(card + "gfx_err_count", "ue: 0\nce: 2\n");
  write_file(card + "xgmi_wafl_err_count", "ue: 0\nce: 5\n");
  write_file(card + "gpu_vram_bad_pages",
             "0x00000001 : 0x00001000 : R\n0x00000002 : 0x00001000 : P\n");
  const DeviceState state = sysfs_sensors({.pci_address = "0000:3b:00.0"}, root.path())->state();
  EXPECT_EQ(state[field::ecc_uncorrected].total, 1);
  EXPECT_EQ(state[field::ecc_corrected].total, 42);
  EXPECT_EQ(state[field::xgmi_errors].total, 5);
  EXPECT_EQ(state[field::bad_pages].total, 2);
  EXPECT_TRUE(state[field::retirement_pending]);
}

TEST(Sysfs, RaplCountsPackagesOnceAndSurvivesAWrap) {
  const ScratchFolder root;
  const std::string zone = root / "class/powercap/intel-rapl:0";
  write_file(zone + "/name", "package-0\n");
  write_file(zone + "/max_energy_range_uj", "10000000\n");
  write_file(zone + "/energy_uj", "9000000\n");
  write_file(zone + ":0/name", "core\n");
  write_file(zone + ":0/energy_uj", "5000000\n");
  const auto sensors = sysfs_sensors({.kind = DeviceKind::cpu}, root.path());
  EXPECT_EQ(sensors->read(true).joules, 9);
  write_file(zone + "/energy_uj", "2000000\n");
  EXPECT_EQ(sensors->read(true).joules, 12);
}

/// A counter that steps ten times a second while the device draws 300 W.
std::vector<Sample> stepping_counter(int hundredths) {
  std::vector<Sample> samples;
  samples.reserve(hundredths);
  for (int i = 0; i < hundredths; ++i) {
    samples.push_back({0.01 * i, {.joules = 30 * std::floor((i + 3) / 10.0)}});
  }
  return samples;
}

TEST(Window, PowerIsExactBetweenStepsAndAbsentWhenTooShort) {
  EXPECT_NEAR(summarise(stepping_counter(195)).mean_watts.value_or(0), 300, 1e-9);
  EXPECT_EQ(summarise(stepping_counter(40)).mean_watts, std::nullopt);
  EXPECT_EQ(summarise({}).median_clock_mhz, std::nullopt);
}

struct StrugglingCard final : Sensors {
  explicit StrugglingCard(std::atomic<int>& counter) : readings(&counter) {}
  Reading read(bool) override {
    ++*readings;
    return {.clock_mhz = 900,
            .temperature_c = 91,
            .joules = 200 * host_seconds(),
            .pcie_generation = 5,
            .pcie_width = 8,
            .throttled = {.thermal = true}};
  }
  DeviceState state() override { return DeviceState::from({{"power_limit_watts", "400"}}, ""); }
  std::atomic<int>* readings;
};

TEST(Monitor, ExplainsASlowCardAndMeasuresItsEnergy) {
  std::atomic<int> readings = 0;
  Monitor monitor(std::make_unique<StrugglingCard>(readings), {.energy = true});
  EXPECT_EQ(monitor.shortest_window(), energy_window_seconds);
  monitor.begin();
  while (readings < 200) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  Figures figures{.seconds = 0.01};
  monitor.end({.flops = 1e10}, figures);
  EXPECT_NEAR(figures.numbers["watts"], 200, 20);
  EXPECT_DOUBLE_EQ(figures.numbers["joules"], figures.numbers["watts"] * 0.01);
  EXPECT_DOUBLE_EQ(figures.numbers["flops_per_joule"], 1e10 / figures.numbers["joules"]);
  EXPECT_DOUBLE_EQ(figures.numbers["flops_per_rated_watt"], 1e12 / 400);
  EXPECT_FALSE(figures.numbers.contains("bytes_per_joule"));
  EXPECT_EQ(figures.texts["throttled"], "thermal");
  EXPECT_EQ(monitor.state()[field::loaded_clock_mhz], 900);
  EXPECT_EQ(monitor.state()[field::pcie_width], 8);
  EXPECT_FALSE(monitor.state().has(field::ecc_corrected));
}

TEST(Monitor, SaysWhenThereIsNoSensor) {
  const ScratchFolder empty;
  Monitor monitor(sysfs_sensors({}, empty.path()), {.energy = true, .rated_watts = 100});
  EXPECT_EQ(monitor.notes().size(), 1U);
  EXPECT_EQ(monitor.shortest_window(), 0);
  monitor.begin();
  Figures figures{.seconds = 1};
  monitor.end({.flops = 1e9}, figures);
  EXPECT_EQ(figures.numbers, (std::map<std::string, double>{{"flops_per_rated_watt", 1e7}}));
  EXPECT_TRUE(monitor.state().facts("").empty());
}

TEST(Nvml, KnowsTheCardUnderEitherBackEnd) {
  if (default_device("cuda") == nullptr) GTEST_SKIP() << "needs an NVIDIA GPU";
  for (const char* backend : {"cuda", "opencl"}) {
    const DeviceInfo& info = default_device(backend)->info();
    if (info.kind != DeviceKind::gpu) continue;
    const auto sensors = nvml_sensors(info);
    ASSERT_NE(sensors, nullptr);
    EXPECT_GT(sensors->read(true).temperature_c.value_or(0), 0);
  }
}

}  // namespace
}  // namespace assay::test
