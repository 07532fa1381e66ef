#include <functional>
#include <nlohmann/json.hpp>

#include "tests/compare/synthetic.hpp"
#include "tools/compare/documents.hpp"

namespace assay::compare {
namespace {

using Json = nlohmann::json;

const std::string traced_case = "cuda/gemm/tiled";

// Forty nights with 0.3% noise of a case that takes `time` and, after it, one that never changes.
Runs nights(const std::function<double(std::size_t)>& time, const std::string& host = "n1") {
  Noise noise(host.back());
  Runs runs;
  for (std::size_t night = 0; night < 40; ++night) {
    runs.push_back(nightly(night,
                           {timed(traced_case, time(night) * noise.factor(0.003)),
                            timed("cuda/steady/v", 50 * noise.factor(0.003))},
                           host));
  }
  return runs;
}

Runs steady_nights(const std::string& host = "n1") {
  return nights([](auto) { return 100; }, host);
}

Runs slower_from(std::size_t first, const std::string& host = "n1") {
  return nights([=](auto night) { return night < first ? 100 : 110; }, host);
}

Json traced(Runs runs, const HistoryOptions& options = {}) {
  sort_by_date(runs);
  return Json::parse(printed(describe_history(trace_history(runs, options), runs), Format::json));
}

// Each change's file and size, then the exit status.
std::string story_of(const Json& answer) {
  std::string story;
  for (const Json& change : answer["changes"]) {
    story += fmt::format("{} {:.1f}{}, ", change["file"].get<std::string>(),
                         change["ratio"].get<double>(), change["still_slower"] ? " still" : "");
  }
  return story + (answer["found"] ? "exit 1" : "exit 0");
}

std::string story_of(Runs runs) { return story_of(traced(std::move(runs))); }

TEST(CompareHistory, GivesTheRunTheSizeAndWhatElseChanged) {
  Runs runs = slower_from(25);
  for (std::size_t night = 0; night < runs.size(); ++night) {
    Facts& context = runs[night].context;
    context["cuda_driver"] = night < 25 ? "570" : "580";
    context["cuda_libraries"] = night < 25 ? "/a.so 1; /b.so 2" : "/a.so 1; /b.so 3";
    context["num_cpus"] = runs[night].context_json["num_cpus"] = night < 25 ? "4" : "4.0";
    context["cuda_peak_temperature_c"] = context["opencl_driver"] = std::to_string(night);
    runs[night].cases[0].numbers.set("registers", night < 25 ? 128 : 168);
    if (night < 25) continue;  // what was not recorded before has not changed
    context["cuda_platform_version"] = "13.0";
    runs[night].cases[0].texts.set("code_hash", "ab");
  }
  std::ranges::reverse(runs);
  const Json answer = traced(runs);
  ASSERT_EQ(story_of(answer), "n1-25.json 1.1 still, exit 1");
  const Json& change = answer["changes"][0];
  EXPECT_EQ(change["name"], traced_case);
  EXPECT_NEAR(change["ratio"], 1.1, 0.003);
  EXPECT_EQ(change["settings"], Json::parse(R"([
    {"key": "commit", "before": "c24", "after": "c25"},
    {"key": "cuda_driver", "before": "570", "after": "580"},
    {"key": "cuda_libraries", "before": "/a.so 1; /b.so 2", "after": "/a.so 1; /b.so 3"},
    {"key": "registers", "before": "128", "after": "168"}])"));
  sort_by_date(runs);
  EXPECT_TRUE(has(printed(describe_history(trace_history(runs, {}), runs)),
                  "commit c24 → c25; cuda_driver 570 → 580; cuda_libraries /b.so 2 → /b.so 3\n"));
}

TEST(CompareHistory, OneOrTwoBadNightsAreNoChangeAndCountOnlyWhileTheyLast) {
  for (const std::size_t length : {1, 2}) {
    for (std::size_t first = 0; first + length <= 40; ++first) {
      const Json answer =
          traced(nights([&](auto night) { return night - first < length ? 300 : 100; }));
      EXPECT_EQ(story_of(answer), first + length == 40 ? "exit 1" : "exit 0") << first;
    }
  }
}

TEST(CompareHistory, ThreeRunsMakeALevel) {
  EXPECT_EQ(story_of(slower_from(37)), "n1-37.json 1.1 still, exit 1");
  EXPECT_EQ(story_of(slower_from(3)), "n1-3.json 1.1 still, exit 1");
}

TEST(CompareHistory, AStepCountsUntilItIsUndone) {
  const auto story = [](double middle, double last) {
    return story_of(nights([=](auto night) {
      return night < 10 ? 100 : night < 30 ? middle : last;
    }));
  };
  EXPECT_EQ(story(130, 100), "n1-10.json 1.3, n1-30.json 0.8, exit 0");
  EXPECT_EQ(story(140, 110), "n1-10.json 1.4 still, n1-30.json 0.8, exit 1");
  EXPECT_EQ(story(70, 70), "n1-10.json 0.7, exit 0");
  EXPECT_EQ(story(50, 100), "n1-10.json 0.5, n1-30.json 2.0 still, exit 1");
}

TEST(CompareHistory, FindsACreepAndASlowdownThatIsNeverTheSame) {
  EXPECT_EQ(traced(nights([](double night) { return 100 + night / 8; }))["found"], true);
  const Json uneven =
      traced(nights([](auto night) { return night < 30 ? 100 : 150 + night * 37 % 11 * 30; }));
  EXPECT_EQ(uneven["changes"][0]["file"], "n1-30.json");
  EXPECT_EQ(uneven["found"], true);
}

TEST(CompareHistory, FailedRunsWidenTheRangeOfSuspects) {
  Runs runs = slower_from(20);
  runs[19].cases[0] = failed(traced_case);
  runs[20].cases.clear();
  runs[20].set_why_incomplete("killed");
  const Json answer = traced(runs);
  ASSERT_EQ(story_of(answer), "n1-21.json 1.1 still, exit 1");
  EXPECT_EQ(answer["changes"][0]["last_file_before"], "n1-18.json");
  EXPECT_EQ(answer["changes"][0]["settings"][0]["before"], "c18");
  EXPECT_EQ(answer["notes"][0], "1 run ended early, most recently n1-20.json: killed");
}

TEST(CompareHistory, SaysWhatBecameOfACaseInTheLastRuns) {
  const auto after = [](std::size_t first, const std::function<void(OneRun&)>& change) {
    Runs runs = steady_nights();
    std::for_each(runs.begin() + static_cast<std::ptrdiff_t>(first), runs.end(), change);
    const Json answer = traced(runs);
    std::string states;
    for (const Json& row : answer["latest"])
      states += row["state"].get<std::string>() + " since " + row["file"].get<std::string>() + ", ";
    return states + story_of(answer);
  };
  const auto fail = [](OneRun& run) { run.cases[0] = failed(traced_case); };
  EXPECT_EQ(after(39, fail), "failed since n1-39.json, exit 1");
  EXPECT_EQ(after(37, fail), "failing since n1-37.json, exit 1");
  EXPECT_EQ(after(30, [](OneRun& run) { run.cases[0] = skipped(traced_case); }),
            "skipped since n1-30.json, exit 1");
  EXPECT_EQ(after(39, [](OneRun& run) { run.cases.pop_back(); }), "gone since n1-39.json, exit 1");
  EXPECT_EQ(after(39, [](OneRun& run) { run.cases[0] = skipped(traced_case); }),
            "skipped since n1-39.json, exit 1");
  EXPECT_EQ(after(0, [](OneRun& run) { run.cases[0] = skipped(traced_case); }), "exit 0");
  EXPECT_EQ(after(39, [](OneRun& run) { run.cases.push_back(failed("cuda/new/v")); }),
            "failed since n1-39.json, exit 1");
  EXPECT_EQ(after(39,
                  [](OneRun& run) {
                    run.cases.pop_back();
                    run.context["follow_up"] = "1";
                  }),
            "exit 0");
  EXPECT_EQ(after(36, [](OneRun& run) { run.cases.push_back(timed("cuda/new/v", 1)); }),
            "too few runs since n1-36.json, exit 0");
  const auto break_down = [](OneRun& run) {
    run.cases.clear();
    run.set_why_incomplete("killed");
  };
  EXPECT_EQ(after(39, break_down), "exit 1");
  EXPECT_EQ(after(37, break_down), "exit 1");
}

TEST(CompareHistory, FollowsACaseThatRunsOnlyNowAndThen) {
  Runs runs = slower_from(20);
  for (std::size_t night = 0; night < runs.size(); ++night) {
    if (night % 4 != 0) runs[night].cases.erase(runs[night].cases.begin());
  }
  EXPECT_EQ(story_of(runs), "n1-20.json 1.1 still, exit 1");
}

TEST(CompareHistory, ACaseIsGoneWhenItIsLaterThanItsHabit) {
  const auto is_missed = [](const std::function<bool(std::size_t)>& runs_on,
                            const std::string& name = "cuda/extra/v") {
    Runs runs = steady_nights();
    for (std::size_t night = 0; night < runs.size(); ++night) {
      if (runs_on(night)) runs[night].cases.push_back(timed(name, 1));
    }
    return traced(runs)["found"] == true;
  };
  EXPECT_FALSE(is_missed([](auto night) { return night % 7 == 6; }));
  EXPECT_TRUE(is_missed([](auto night) { return night % 7 == 0 && night < 30; }));
  EXPECT_FALSE(is_missed([](auto night) { return (night + 2) % 7 < 5; }));  // not at weekends
  EXPECT_FALSE(is_missed([](auto night) { return night == 12; }));
  EXPECT_TRUE(is_missed([](auto night) { return night < 10 || (night > 20 && night < 39); }));
  EXPECT_TRUE(is_missed([](auto night) { return night < 39; }, "opencl/whole/back_end"));
}

// Forty nights of forty cases, whose times `factor` changes.
std::string last_state(const std::function<double(std::size_t, std::size_t)>& factor) {
  Noise noise(3);
  Runs runs;
  for (std::size_t night = 0; night < 40; ++night) {
    OneRun& run = runs.emplace_back(nightly(night, {}));
    for (std::size_t i = 0; i < 40; ++i)
      run.cases.push_back(
          timed(fmt::format("cuda/c{}", i), 100 * noise.factor(0.003) * factor(night, i)));
  }
  const Json answer = traced(runs);
  return answer["latest"].at(0)["state"].get<std::string>() + ", " + story_of(answer);
}

TEST(CompareHistory, TheLastNightIsHeldAgainstTheOutliersBeforeIt) {
  // Every fifth night, some case is 30% slower.
  const auto erratic = [](std::size_t nights, std::size_t cases, double slowdown) {
    return last_state([=](auto night, auto i) {
      if (night + nights >= 40 && i < cases) return slowdown;
      return night % 5 == 0 && i == night + 4 ? 1.3 : 1;
    });
  };
  EXPECT_EQ(erratic(1, 1, 1.3), "inconclusive, exit 0");
  EXPECT_EQ(erratic(1, 1, 2), "slower, exit 1");
  EXPECT_EQ(erratic(2, 1, 1.1), "slower, exit 1");
  EXPECT_EQ(erratic(1, 6, 1.1), "slower, exit 1");
  EXPECT_EQ(erratic(1, 40, 1.05), "slower, exit 1");
}

TEST(CompareHistory, OneBadNightExcusesOnlyTheCaseThatHadItAlone) {
  const auto after = [](std::size_t first, std::size_t last) {
    return last_state([=](auto night, auto i) {
      return night == 20 && i >= first && i <= last ? 10 : night == 39 && i == 0 ? 2 : 1;
    });
  };
  EXPECT_EQ(after(0, 0), "inconclusive, exit 0");
  EXPECT_EQ(after(1, 1), "slower, exit 1");
  EXPECT_EQ(after(0, 39), "slower, exit 1");
}

TEST(CompareHistory, ALargeSlowdownIsRedOnEveryNightOfAShortHistory) {
  for (std::size_t length = shortest_history; length < 16; ++length) {
    for (std::size_t first = shortest_level; first < length; ++first) {
      Runs runs =
          nights([=](auto night) { return night < first ? 100 : 200; }, fmt::format("n{}", first));
      runs.resize(length);
      EXPECT_TRUE(trace_history(runs, {}).is_worse()) << first << " of " << length;
    }
  }
}

TEST(CompareHistory, OldCommitsMayBeRunLater) {
  const auto ordered_by = [](const std::function<std::string(std::size_t)>& value) {
    Runs runs = slower_from(25);
    for (std::size_t night = 0; night < runs.size(); ++night) {
      runs[night].context["n"] = value(night);
      runs[night].context["date"] = nightly(night * 7 % 40, {}).context["date"];
    }
    sort_by_key(runs, "n");
    return story_of(Json::parse(
        printed(describe_history(trace_history(runs, {.order_by = "n"}), runs), Format::json)));
  };
  const std::string story = "n1-25.json 1.1 still, exit 1";
  EXPECT_EQ(ordered_by([](auto night) { return std::to_string(night); }), story);
  EXPECT_EQ(ordered_by([](auto night) { return fmt::format("v550.{}.1", 5 * night); }), story);
  EXPECT_EQ(
      ordered_by([](auto night) { return fmt::format("2025-06-01 10:{:02}:00 +0200", night); }),
      story);
  EXPECT_TRUE(
      has(error_of([&] { ordered_by([](auto night) { return fmt::format("{}fa7", night); }); }),
          "must all be dates, or all numbers"));
  Runs runs = steady_nights();
  EXPECT_TRUE(has(error_of([&] { sort_by_key(runs, "comit"); }), "n1-0.json lacks it"));
}

TEST(CompareHistory, KeepsMachinesApartAndMissesOneThatFallsSilent) {
  Runs runs = slower_from(15, "n1");
  std::ranges::move(nights([](auto) { return 300; }, "n2"), std::back_inserter(runs));
  runs.resize(70);
  const Json answer = traced(runs);
  EXPECT_EQ(story_of(answer), "n1-15.json 1.1 still, exit 1");
  EXPECT_EQ(answer["notes"], Json({"n2: H100 (CUDA) is in no run after n2-29.json."}));
}

TEST(CompareHistory, ANewCardContinuesAHistoryButCardsThatTakeTurnsDoNot) {
  const auto with_cards = [](const std::function<bool(std::size_t)>& is_second) {
    Runs runs = nights([&](auto night) { return is_second(night) ? 200 : 100; });
    for (std::size_t night = 0; night < runs.size(); ++night)
      runs[night].context["cuda_uuid"] = is_second(night) ? "b" : "a";
    return story_of(runs);
  };
  EXPECT_EQ(with_cards([](auto night) { return night >= 20; }), "n1-20.json 2.0 still, exit 1");
  EXPECT_EQ(with_cards([](auto night) { return night / 5 % 2 == 1; }), "exit 0");
}

TEST(CompareHistory, FollowsEachRanksOwnTime) {
  Runs runs = slower_from(20);
  for (OneRun& run : runs) {
    run.ranks = {{{"host", "a"}, {"cuda_device", "H100"}},
                 {{"host", "b"}, {"cuda_device", "H100"}}};
    run.cases[0].rank_times = {90, run.cases[0].time_ns};
  }
  const Json answer = traced(runs);
  ASSERT_EQ(story_of(answer), "n1-20.json 1.1 still, exit 1");
  EXPECT_EQ(answer["changes"][0]["host"], "b");
}

TEST(CompareHistory, AKeyOfTheUsersJoinsHostsWhoseNamesChange) {
  Runs runs = slower_from(20);
  for (OneRun& run : runs) {
    run.context["host_name"] = run.context["cuda_uuid"] = run.path;
    run.context["pool"] = "h100";
  }
  EXPECT_FALSE(trace_history(runs, {}).is_judged());
  for (const char* key : {"pool", ""})
    EXPECT_EQ(story_of(traced(runs, {.machine_key = key})), "n1-20.json 1.1 still, exit 1");
  EXPECT_TRUE(has(error_of([&] { traced(runs, {.machine_key = "poll"}); }), "no run's context"));
}

TEST(CompareHistory, ReadsDatesAsInstantsAndGuessesAtNone) {
  const auto instant = [](const char* date) { return instant_of(run_of({}, {{"date", date}})); };
  for (const char* date :
       {"2026-03-01T02:00:00+00:00", "2026-02-28T21:00:00-05:00", "2026-03-01T07:30:00+0530",
        "2026-03-01T02:00:00.000Z", "2026-03-01 02:00:00", "03/01/26 02:00:00"})
    EXPECT_EQ(instant(date), 1772330400) << date;
  Runs runs = steady_nights();
  runs[7].context["date"] = "01/03/2026";
  EXPECT_TRUE(has(error_of([&] { traced(runs); }), "n1-7.json has the date \"01/03/2026\""));
}

}  // namespace
}  // namespace assay::compare
