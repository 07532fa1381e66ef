// Flags, their values, and the cases and devices that they select.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "analysis/support/quantities.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "harness/cli/cases.hpp"
#include "harness/cli/device_selection.hpp"
#include "harness/cli/options.hpp"
#include "tests/support/process.hpp"

namespace assay::test {
namespace {

using Words = std::vector<std::string>;

Options parse(Words flags) {
  flags.insert(flags.begin(), "assay");
  return parse_options(flags);
}

template <class Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const UsageError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Quantities, Counts) {
  EXPECT_EQ(parse_count("4096"), 4096U);
  EXPECT_EQ(parse_count("64Mi"), 64U << 20);
  EXPECT_EQ(parse_count("1.5GiB"), 3U << 29);
  EXPECT_EQ(parse_count("1e6"), 1'000'000U);
  EXPECT_EQ(parse_count("1.1k"), 1100U);
  EXPECT_EQ(parse_count("2147483651"), (1ULL << 31) + 3);
  for (const char* bad :
       {"", "-1", "1.5", "nan", "inf", "1e30", "0x10", "4 096", "64mi", "Mi", "B"}) {
    EXPECT_EQ(parse_count(bad), std::nullopt) << bad;
  }
}

TEST(Quantities, DurationsAndShares) {
  EXPECT_EQ(parse_duration("90"), 90);
  EXPECT_EQ(parse_duration("10m"), 600);
  EXPECT_EQ(parse_duration("10ms"), 0.01);
  for (const char* bad : {"", "-1s", "ten", "5d", "inf", "1e99"})
    EXPECT_FALSE(parse_duration(bad)) << bad;
  EXPECT_EQ(parse_share("50%"), 0.5);
  for (const char* bad : {"0", "50", "101%"}) EXPECT_FALSE(parse_share(bad)) << bad;
}

TEST(Quantities, EveryCountSurvivesBeingSpelled) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 10'000; ++i) {
    const std::uint64_t count = random() >> (24 + random() % 40);
    ASSERT_EQ(parse_count(std::to_string(count)), count);
    ASSERT_EQ(parse_count(fmt::format("{}Ki", count)), count << 10);
    ASSERT_EQ(parse_count(fmt::format("{}.{:03}k", count / 1000, count % 1000)), count);
  }
}

TEST(Options, MinimumTimeTakesEverySpelling) {
  EXPECT_EQ(parse({"--benchmark_min_time=0.25"}).effort.min_seconds, 0.25);
  EXPECT_EQ(parse({"--benchmark_min_time=0.25s"}).effort.min_seconds, 0.25);
  EXPECT_EQ(parse({"--benchmark_min_time=10ms"}).effort.min_seconds, 0.01);
  EXPECT_EQ(parse({"--benchmark_min_time=3x"}).effort.runs, 3U);
  EXPECT_EQ(parse({"--benchmark_min_time=3x", "--benchmark_min_time=1s"}).effort.runs, 0U);
}

TEST(Options, EmptyValueDoesNotSwallowTheNextFlag) {
  const Options options = parse({"--benchmark_filter=", "--size=large", "--build-options=-DA -DB"});
  EXPECT_EQ(options.filter, "");
  EXPECT_EQ(options.size, SizeSet::large);
  EXPECT_EQ(options.build_options, (Words{"-DA", "-DB"}));
}

TEST(Options, ValuesWithBracketsAndCommasStayWhole) {
  EXPECT_EQ(parse({"--benchmark_filter=[a,b]"}).filter, "[a,b]");
  EXPECT_EQ(parse({"--benchmark_filter=a b'c"}).command_line,
            "assay '--benchmark_filter=a b'\\''c'");
}

TEST(Options, BadValuesNameTheFlag) {
  for (const std::string flag :
       {"--timeout=soon", "--timeout=0", "--axis=n", "--axis=n=1,,2", "--benchmark_repetitions=0",
        "--benchmark_min_time=0x", "--benchmark_format=xml", "--benchmark_time_unit=h", "--device=",
        "--benchmark_context=date=x", "--tune=shape=round", "--benchmark_list_tests=maybe"}) {
    EXPECT_CONTAINS(refusal([&] { parse({flag}); }), split(flag, '=').front());
  }
}

TEST(Options, AnyTextIsAcceptedOrRefusedCleanly) {
  const Words flags{"--axis",
                    "--timeout",
                    "--tune",
                    "--size",
                    "--benchmark_min_time",
                    "--stress",
                    "--benchmark_context",
                    "--benchmark_repetitions",
                    "--energy",
                    "--device",
                    ""};
  const Words pieces{"=", ",", "n", "1", "0",    "e", "99999999999", "Mi", "x",
                     "s", "-", ".", " ", "\xff", "[", "]",           "{}"};
  std::mt19937 random(2);
  int accepted = 0;
  for (int i = 0; i < 2000; ++i) {
    std::string word = flags[random() % flags.size()] + "=";
    for (auto count = random() % 5; count > 0; --count) word += pieces[random() % pieces.size()];
    accepted += static_cast<int>(refusal([&] { parse({word}); }) == "accepted");
  }
  EXPECT_GT(accepted, 50);
  EXPECT_LT(accepted, 1000);
}

Words selected(Selection selection) {
  static const std::vector<Benchmark> benchmarks{
      {"w",
       "v",
       "f32",
       nullptr,
       "",
       Role::algorithm,
       {{.key = "n", .tiny = {4}, .small = {8}, .sweep = {2, 8}, .rule = multiples_of(2, 64)},
        [] {
          Axis order = choice({"rows", "columns"});
          order.key = "order";
          return order;
        }()}},
      {.workload = "x",
       .variant = "library",
       .axes = {{.key = "n", .tiny = {1}}},
       .backend = "cuda"}};
  if (selection.backends.empty()) selection.backends = {"opencl"};
  Words names;
  for (const Case& found : select_cases(benchmarks, selection)) {
    names.push_back(found.name().substr(0, found.name().rfind('/')));
  }
  return names;
}

TEST(Cases, NamesLeaveOutDefaultsAndMissingTypes) {
  EXPECT_EQ(selected({.backends = {"opencl", "cuda"}}),
            (Words{"opencl/w/v/f32/n:4", "cuda/w/v/f32/n:4", "cuda/x/library/n:1"}));
}

TEST(Cases, AreAllSelectedByTheWordAll) { EXPECT_EQ(selected({.filter = "all"}), selected({})); }

TEST(Cases, SweepVariesOneAxisAtATime) {
  EXPECT_EQ(selected({.size = SizeSet::sweep}), (Words{"opencl/w/v/f32/n:2", "opencl/w/v/f32/n:8",
                                                       "opencl/w/v/f32/n:8/order:columns"}));
}

TEST(Cases, AxisGivesTheCrossProduct) {
  EXPECT_EQ(selected({.axes = {{"n", {"2", "6", "2"}}, {"order", {"columns", "rows"}}}}),
            (Words{"opencl/w/v/f32/n:2/order:columns", "opencl/w/v/f32/n:2",
                   "opencl/w/v/f32/n:6/order:columns", "opencl/w/v/f32/n:6"}));
}

TEST(Cases, RuleAppliesOnlyToSelectedCases) {
  Selection selection{.backends = {"cuda"}, .axes = {{"n", {"3"}}}};
  EXPECT_CONTAINS(refusal([&] { selected(selection); }),
                  "w/v/f32 cannot take n=3; n must be a multiple of 2");
  selection.filter = "-/w/";
  EXPECT_EQ(selected(selection), Words{"cuda/x/library/n:3"});
  EXPECT_CONTAINS(refusal([] {
                    selected({.axes = {{"order", {"diagonal"}}}});
                  }),
                  "one of rows, columns");
}

Discovery two_cards_and_a_cpu() {
  const auto card = [](const char* backend, std::size_t index, const char* address) {
    return DeviceInfo{
        .backend = backend, .index = index, .name = "Big GPU", .pci_address = address};
  };
  return {.devices = {{.backend = "opencl", .name = "Big CPU", .kind = DeviceKind::cpu},
                      card("opencl", 1, "0000:3b:00.0"),
                      card("opencl", 2, "0000:5e:00.0"),
                      card("cuda", 0, "0000:5e:00.0"),
                      card("cuda", 1, "0000:3b:00.0")}};
}

Words picked(const Words& specs, std::size_t turn = 0,
             const Discovery& found = two_cards_and_a_cpu()) {
  Words selectors;
  for (const auto& device : select_devices(found, specs, turn))
    selectors.push_back(device.selector());
  return selectors;
}

TEST(Devices, DefaultIsOneCardThroughBothBackEnds) {
  EXPECT_EQ(picked({}), (Words{"opencl:2", "cuda:0"}));
  EXPECT_EQ(picked({}, 3), (Words{"opencl:1", "cuda:1"}));
  Discovery only_cpu = two_cards_and_a_cpu();
  only_cpu.devices.resize(1);
  EXPECT_EQ(picked({}, 0, only_cpu), Words{"opencl:0"});
  EXPECT_CONTAINS(refusal([&] { picked({"cuda:0"}, 0, only_cpu); }), "no device matches");
}

TEST(Devices, SpecsPickExactlyWhatTheyName) {
  EXPECT_EQ(picked({"opencl:0", "cuda:1"}), (Words{"opencl:0", "cuda:1"}));
  EXPECT_EQ(picked({"cpu"}), Words{"opencl:0"});
  EXPECT_EQ(picked({"opencl"}), Words{"opencl:1"});
  for (const char* address : {"3b:00.0", "0000:3b:00.0", "00000000:3B:00.0"}) {
    EXPECT_EQ(picked({address}), (Words{"opencl:1", "cuda:1"}));
  }
  EXPECT_CONTAINS(refusal([] { picked({"big"}); }), "unlike devices");
  EXPECT_CONTAINS(refusal([] { picked({"cuda:0", "cuda:1"}); }), "one per back end");
}

TEST(Devices, SeveralAreGroupedByCard) {
  const auto spelled = [](const std::vector<std::vector<DeviceInfo>>& cards) {
    std::string text;
    for (const auto& card : cards) {
      for (const auto& device : card) text += device.selector() + " ";
      text += "| ";
    }
    return text;
  };
  const Discovery found = two_cards_and_a_cpu();
  EXPECT_EQ(spelled(all_cards(found)), "opencl:1 cuda:1 | opencl:2 cuda:0 | ");
  EXPECT_EQ(spelled(select_cards(found, {"cpu", "3b:00.0"})), "opencl:0 | opencl:1 cuda:1 | ");
  EXPECT_EQ(spelled(select_cards(found, {"opencl:0", "cuda:1"})), "opencl:0 cuda:1 | ");
}

TEST(Devices, ACardThatABackEndCannotUseStillLendsItsFacts) {
  const DeviceInfo through_cuda{
      .backend = "cuda", .uuid = "a", .cache_bytes = 50, .peak_bytes_per_second = 3e12};
  const DeviceInfo through_opencl{.backend = "opencl", .uuid = "a", .is_cache_known = false};
  const Discovery found =
      combine_inventories({{"opencl", {.devices = {through_opencl}}},
                           {"cuda", {.problem = "no NVRTC", .unusable = {through_cuda}}}});
  ASSERT_EQ(found.devices.size(), 1U);
  EXPECT_EQ(found.devices[0].peak_bytes_per_second, 3e12);
  EXPECT_EQ(found.devices[0].cache_bytes, 50U);
  EXPECT_TRUE(found.devices[0].is_cache_known);
  EXPECT_CONTAINS(device_table(found), "cuda: no NVRTC");
}

}  // namespace
}  // namespace assay::test
