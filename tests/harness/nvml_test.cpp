// From NVML's answers to a verdict, on a card that is made up.
#include <gtest/gtest.h>

#include "analysis/health/assessment.hpp"
#include "base/text.hpp"
#include "harness/telemetry/monitor.hpp"
#include "tests/support/process.hpp"

namespace assay::test {
namespace {

void tell_nvml(const std::string& words) {
  const std::string sound =
      "limit=700000 default_limit=700000 corrected=0 uncorrected=0 replays=500 rows=1 links_up=4 "
      "field_163=0 field_270=0 ";
  setenv("MOCK_NVML", (sound + words).c_str(), 1);
}

std::unique_ptr<Sensors> mock_card(const std::string& words, const char* uuid = "mock-0") {
  tell_nvml(words);
  return nvml_sensors({.uuid = uuid, .pci_address = "0000:01:00.0"}, MOCK_NVML);
}

std::string verdict_from(const Monitor& monitor) {
  Runs runs{{.context = {{"host_name", "n1"}}, .cases = {{.name = "cuda/any/case", .time_ns = 1}}}};
  runs[0].context.merge(monitor.state().facts("cuda_"));
  return assess(runs).line();
}

TEST(MockNvml, EachCounterReachesTheVerdict) {
  struct Ailment {
    std::string before, after, line;
  };
  const std::string well =
      "no fault found: 1 device (unnamed device) passed 1 case; speed not judged";
  const std::string warned = well + "; 1 warning";
  const std::vector<Ailment> faults{
      {"", "", well},
      {"corrected=90", "", warned},
      {"limit=400000", "", warned},
      {"", "xid=31", warned},
      {"", "corrected=90", "unhealthy: n1: 90 corrected memory errors during the run, 90 in all"},
      {"uncorrected=2", "", "unhealthy: n1: 2 uncorrected memory errors"},
      {"", "replays=520", "unhealthy: n1: 20 PCIe replays during the run, 520 in all"},
      {"", "rows=2", "unhealthy: n1: 1 remapped memory row during the run, 2 in all"},
      {"pending=1", "", "unhealthy: n1: a memory row is waiting to be remapped"},
      {"failed=1", "", "unhealthy: n1: a memory row could not be remapped"},
      {"pages=40 corrected_pages=22", "", "unhealthy: n1: 62 retired memory pages"},
      {"pages_pending=1", "", "unhealthy: n1: a memory page is waiting to be retired"},
      {"", "field_163=3", "unhealthy: n1: 12 NVLink errors during the run, 12 in all"},
      {"field_163= field_211=0", "field_211=2",
       "unhealthy: n1: 8 NVLink errors during the run, 8 in all"},
      {"field_221=40", "", well},
      {"", "links_up=3", "unhealthy: n1: an NVLink went down during the run"},
      {"", "xid=48", "unhealthy: n1: Xid 48 during the run"},
      {"", "status=15", "unhealthy: n1: the driver has lost the device"},
      {"", "status=16", "unhealthy: n1: the driver says that it needs a reset"},
      {"", "status=8", "unhealthy: n1: the driver says that it lacks power"},
      {"field_230=0", "", well},
      {"field_230=1", "", "unhealthy: n1: the driver asks for it to be reset"},
      {"field_230=2", "", "unhealthy: n1: the driver asks for the host to be restarted"},
      {"field_230=3", "", warned},
      {"fabric=3 fabric_summary=1", "", well},
      {"fabric=3 fabric_summary=3", "", warned},
      {"fabric=3 fabric_status=9", "", "unhealthy: n1: its NVLink fabric has failed"},
      {"unrepairable=1", "", "unhealthy: n1: some of its memory is beyond repair"},
      {"repair=1", "", "unhealthy: n1: a part of it is waiting to be replaced by a spare"},
      {"sram=1", "", "unhealthy: n1: its on-chip memory has passed NVIDIA's limit for errors"},
      {"lifetime_uncorrected=1 lifetime_corrected=5000", "", well},
      {"lifetime_uncorrected=40", "", warned},
      {"inforom=14", "", "unhealthy: n1: its InfoROM is corrupt"},
      {"ecc=0 default_ecc=1", "", warned},
      {"field_271=90000000000", "", warned},
      {"", "field_270=20000000", warned},
      {"", "processes=2", "unknown: n1: another program is using the device: 1 other process"},
  };
  for (const auto& [before, after, line] : faults) {
    Monitor monitor(mock_card(before), {});
    monitor.recount();  // no query is under way after this
    tell_nvml(join({before, after}, " "));
    monitor.look_for_others(1);
    monitor.recount();
    EXPECT_EQ(verdict_from(monitor), line) << before << " then " << after;
  }
}

TEST(MockNvml, SaysWhatItCouldNotRead) {
  const std::string unread = mock_card("sram=0")->state()[field::unread];
  EXPECT_CONTAINS(unread, "the recovery action");
  EXPECT_FALSE(contains(unread, "SRAM") || contains(unread, "ECC")) << unread;
}

TEST(MockNvml, NoticesAnotherProgramEvenIfItIsNotListed) {
  const auto seen = [](const std::string& words, const char* uuid = "mock-0") {
    return others_before_opening(mock_card(words, uuid)->occupancy());
  };
  EXPECT_EQ(seen("processes=1 used=1073741824 busy=99"), "1 other process, 1 GiB in use, 99% busy");
  EXPECT_CONTAINS(seen("used=500000000"), "a process that is not listed");
  EXPECT_EQ(seen("used=4000000 busy=100"), "") << "the load of the program before";
  EXPECT_EQ(seen("used=500000000 displays=1 busy=3"), "") << "a desktop";
  EXPECT_EQ(seen("used=500000000 displays=1 processes=1 busy=3"), "") << "a desktop that computes";
  EXPECT_NE(seen("used=9000000000 displays=1 processes=1 busy=3"), "") << "a renderer";
  EXPECT_EQ(seen("used=2000000000 listing=3"), "") << "Windows under WSL";
  EXPECT_EQ(seen("0:processes=1 0:used=9000000000", "instance"), "") << "another MIG instance";
  EXPECT_NE(seen("16:processes=1", "instance"), "") << "its own MIG instance";
}

TEST(MockNvml, ASlowdownForOneReadingIsAChangeOfClocks) {
  const auto card = mock_card("reasons=8");
  EXPECT_FALSE(card->read(false).throttled);
  EXPECT_EQ(card->read(false).throttled.text(), "hardware");
  EXPECT_EQ(mock_card("reasons=36")->read(false).throttled.text(), "power,thermal");
}

TEST(PowerLimit, IsNotCarriedOverToTheNextCase) {
  const Reading at_limit{.throttled = {.power = true}};
  double until = 0;
  const auto is_marked = [&](std::vector<Sample> samples) {
    forget_earlier_power_limit(samples, until);
    return summarise(samples).throttled.power;
  };
  EXPECT_TRUE(is_marked({{10.0, at_limit}, {10.1, at_limit}}));
  EXPECT_FALSE(is_marked({{10.2, at_limit}, {10.3, {}}}));
  EXPECT_TRUE(is_marked({{10.4, at_limit}, {11.0, at_limit}}));
}

}  // namespace
}  // namespace assay::test
