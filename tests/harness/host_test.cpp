// What is read of the host: its memory, its bus, and the ways between its cards.
#include <gmock/gmock.h>

#include <filesystem>

#include "fixtures/device/dry_device.hpp"
#include "fixtures/device/host.hpp"
#include "fixtures/workload/routes.hpp"
#include "harness/devices/card_survey.hpp"
#include "tests/support/process.hpp"

namespace assay::test {
namespace {

void write_files(const ScratchFolder& root, const std::map<std::string, std::string>& files) {
  for (const auto& [path, text] : files) write_file(root / path, text);
}

TEST(HostMemory, HeedsTheLimitOfTheJobsOwnCgroup) {
  const ScratchFolder root;
  write_files(root, {{"proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n"},
                     {"proc/self/cgroup", "0::/job_7/step_0\n"},
                     {"sys/fs/cgroup/job_7/step_0/memory.max", "max\n"}});
  EXPECT_EQ(available_host_bytes(root / ""), 8000U * 1024);
  write_files(root, {{"sys/fs/cgroup/job_7/memory.max", "5000\n"},
                     {"sys/fs/cgroup/job_7/memory.current", "3000\n"},
                     {"sys/fs/cgroup/job_7/memory.stat", "anon 2500\ninactive_file 500\n"}});
  EXPECT_EQ(available_host_bytes(root / ""), 2500U);
  write_files(root, {{"proc/self/cgroup", "5:cpu:/other\n4:memory:/slurm/job_7\n"},
                     {"sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes", "700\n"}});
  EXPECT_EQ(available_host_bytes(root / ""), 700U);
}

TEST(CardSurvey, AGpuOnTheBusWithoutItsDriverIsAbsent) {
  const Options options = parse_options({"assay", "--health", "--in-process"});
  if (count_nvml_cards() > 0) GTEST_SKIP() << "the host has a real card";
  const auto absent = [&](const std::string& driver) {
    Workers workers({[] { return Backends(); }, nullptr}, options);
    return survey_cards(workers, {{.address = "0000:ee:00.0", .driver = driver}}).absent;
  };
  EXPECT_EQ(absent(""), "the GPU at 0000:ee:00.0 has no driver");
  EXPECT_EQ(absent("nouveau"), "the GPU at 0000:ee:00.0 has only the driver nouveau");
  EXPECT_EQ(absent("amdgpu"), "") << "it may be another container's";
}

TEST(PciBus, HasTheGpusThatAreTheHostsOwn) {
  const ScratchFolder root;
  const auto plug_in = [&](const std::string& address, const char* vendor, const char* kind,
                           const std::string& driver) {
    const std::string folder = "bus/pci/devices/" + address;
    write_files(root, {{folder + "/vendor", vendor}, {folder + "/class", kind}});
    if (!driver.empty())
      std::filesystem::create_symlink("../drivers/" + driver, root / folder + "/driver");
  };
  plug_in("0000:01:00.0", "0x10de\n", "0x030200\n", "");
  plug_in("0000:01:00.1", "0x10de\n", "0x040300\n", "");          // its sound
  plug_in("0000:02:00.0", "0x10de\n", "0x030200\n", "vfio-pci");  // a virtual machine's
  plug_in("0000:03:00.0", "0x1a03\n", "0x030000\n", "ast");       // the server's console
  const auto gpus = gpus_on_the_bus(root.path());
  ASSERT_EQ(gpus.size(), 1U);
  EXPECT_EQ(gpus[0].address, "0000:01:00.0");
}

TEST(Routes, EveryPairComesOnceAndNoDeviceTwiceInARound) {
  for (std::size_t devices = 2; devices <= 16; ++devices) {
    const auto pairs = pairs_in_rounds(devices);
    EXPECT_EQ(pairs.size(), devices * (devices - 1) / 2);
    EXPECT_EQ(std::set(pairs.begin(), pairs.end()).size(), pairs.size());
    std::set<std::size_t> busy;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      if (i % (devices / 2) == 0) busy.clear();
      EXPECT_LT(pairs[i].first, pairs[i].second);
      EXPECT_TRUE(busy.insert(pairs[i].first).second && busy.insert(pairs[i].second).second);
    }
  }
}

class PcieCard final : public DryDevice {
 public:
  PcieCard() : DryDevice({}, {}) {}
  Route reach(Device& other) override {
    if (peers_.size() == 8) return {false, "through the host"};
    peers_.insert(&other);
    return {true, "direct"};
  }
  void leave(Device& other) override { peers_.erase(&other); }

 private:
  std::set<Device*> peers_;
};

TEST(Routes, TenCardsWithEightPeersEachAllMeetDirectly) {
  std::array<PcieCard, 10> cards;
  std::vector<Device*> devices(cards.size());
  std::ranges::transform(cards, devices.begin(), [](Device& card) { return &card; });
  Routes routes(devices);
  for (int run = 0; run < 3; ++run) {
    for (const auto& [one, other] : pairs_in_rounds(cards.size())) {
      EXPECT_EQ(routes.open(one, other).description, "direct");
      EXPECT_EQ(routes.open(other, one).description, "direct");
    }
  }
}

}  // namespace
}  // namespace assay::test
