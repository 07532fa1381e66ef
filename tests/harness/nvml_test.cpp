// From NVML's answers to a verdict, on a card that is made up.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include "analysis/health/assessment.hpp"
#include "harness/telemetry/monitor.hpp"
#include "tests/support/process.hpp"

namespace assay::test {
namespace {

using Answers = std::map<std::string, unsigned long long>;

void tell_nvml(const Answers& answers, bool starts_afresh) {
  auto& held = *static_cast<Answers*>(dlsym(dlopen(MOCK_NVML, RTLD_NOW), "mock_nvml"));
  if (starts_afresh) {
    held = {{"limit", 700'000}, {"default_limit", 700'000},
            {"corrected", 0},   {"uncorrected", 0},
            {"replays", 500},   {"rows", 1},
            {"links_up", 4},    {"field_163", 0}};
  }
  for (const auto& [key, value] : answers) held[key] = value;
}

std::unique_ptr<Sensors> mock_card(const Answers& answers) {
  tell_nvml(answers, true);
  return nvml_sensors({.uuid = "mock", .compute_capability = 90}, MOCK_NVML);
}

std::string verdict_from(const Monitor& monitor) {
  Runs runs{{.context = {{"host_name", "n1"}}, .cases = {{.name = "cuda/any/case", .time_ns = 1}}}};
  runs[0].context.merge(monitor.state().facts("cuda_"));
  return assess(runs).line();
}

TEST(MockNvml, EachCounterReachesTheVerdict) {
  struct Ailment {
    Answers before, after;
    std::string line;
  };
  const std::string well =
      "no fault found: 1 device (unnamed device) passed 1 case; speed not judged";
  const std::vector<Ailment> faults{
      {{}, {}, well},
      {{{"corrected", 90}}, {}, well + "; 1 warning"},
      {{{"limit", 400'000}}, {}, well + "; 1 warning"},
      {{}, {{"xid", 31}}, well + "; 1 warning"},
      {{},
       {{"corrected", 90}},
       "unhealthy: n1: 90 corrected memory errors during the run, 90 in all"},
      {{{"uncorrected", 2}}, {}, "unhealthy: n1: 2 uncorrected memory errors"},
      {{}, {{"replays", 520}}, "unhealthy: n1: 20 PCIe replays during the run, 520 in all"},
      {{}, {{"rows", 2}}, "unhealthy: n1: 1 remapped memory row during the run, 2 in all"},
      {{{"pending", 1}}, {}, "unhealthy: n1: a memory row is waiting to be remapped"},
      {{{"failed", 1}}, {}, "unhealthy: n1: a memory row could not be remapped"},
      {{{"pages", 40}, {"corrected_pages", 22}}, {}, "unhealthy: n1: 62 retired memory pages"},
      {{{"pages_pending", 1}}, {}, "unhealthy: n1: a memory page is waiting to be retired"},
      {{}, {{"field_163", 3}}, "unhealthy: n1: 12 NVLink errors during the run, 12 in all"},
      {{}, {{"links_up", 3}}, "unhealthy: n1: an NVLink went down during the run"},
      {{}, {{"xid", 48}}, "unhealthy: n1: Xid 48 during the run"},
      {{}, {{"lost", 1}}, "unhealthy: n1: the driver has lost the device"},
      {{}, {{"processes", 2}}, "unknown: n1: another program is using the device: 1 other process"},
  };
  for (const auto& [before, after, line] : faults) {
    Monitor monitor(mock_card(before), {});
    tell_nvml(after, false);
    monitor.look_for_others(1);
    monitor.recount();
    EXPECT_EQ(verdict_from(monitor), line);
  }
}

TEST(MockNvml, NoticesAnotherProgramEvenIfItIsNotListed) {
  const auto seen = [](const Answers& answers) {
    return others_before_opening(mock_card(answers)->occupancy());
  };
  EXPECT_EQ(seen({{"processes", 1}, {"used", 1U << 30}, {"busy", 99}}),
            "1 other process, 1 GiB in use, 99% busy");
  EXPECT_CONTAINS(seen({{"processes", 0}, {"used", 1U << 29}}), "a process that is not listed");
  EXPECT_EQ(seen({{"used", 4U << 20}, {"busy", 100}}), "") << "the load of the program before";
  EXPECT_EQ(seen({{"used", 1U << 29}, {"displays", 1}, {"busy", 3}}), "") << "a desktop";
}

TEST(MockNvml, ASlowdownForOneReadingIsAChangeOfClocks) {
  const auto card = mock_card({{"reasons", 0x8}});
  EXPECT_FALSE(card->read(false).throttled);
  EXPECT_EQ(card->read(false).throttled.text(), "hardware");
  EXPECT_EQ(mock_card({{"reasons", 0x24}})->read(false).throttled.text(), "power,thermal");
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
