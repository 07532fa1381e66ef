// --policy, from its file to the exit status.
#include "tests/compare/program.hpp"

namespace assay::compare {
namespace {

class ComparePolicy : public CompareProgram {
 protected:
  Finished with(const std::string& policy,
                const std::string& command = "diff fast.json slow.json") const {
    write("policy.json", policy);
    return compare(command + " --policy=policy.json");
  }
  Finished accepting(const std::string& fields,
                     const std::string& command = "diff fast.json slow.json") const {
    return with(R"({"accepted": [{"reason": "the price of a fix", )" + fields + "}]}", command);
  }
  void save_nights(const std::function<std::vector<Result>(std::size_t)>& cases) const {
    fs::create_directory(path("nights"));
    for (std::size_t night = 0; night < 24; ++night)
      save(fmt::format("nights/{}.json", night), nightly(night, cases(night)));
  }
};

TEST_F(ComparePolicy, TheFirstThresholdThatMatchesCounts) {
  EXPECT_EQ(with(R"({"thresholds": [{"cases": "x", "threshold": "150%"}]})").status, 0);
  EXPECT_EQ(with(R"({"thresholds": [{"cases": "y", "threshold": "150%"}]})").status, 1);
  const Finished shadowed = with(
      R"({"thresholds": [{"cases": ".", "threshold": 0.05}, {"cases": "x", "threshold": "150%"}]})");
  EXPECT_EQ(shadowed.status, 1);
  EXPECT_TRUE(
      has(shadowed.out, R"(entry 2 of "thresholds", for "x", matches only cases that an earlier)"));
}

TEST_F(ComparePolicy, AcceptsASlowdownOnlyUpToItsSize) {
  const Finished accepted = accepting(R"("cases": "x", "up_to": "110%")");
  EXPECT_EQ(accepted.status, 0);
  EXPECT_TRUE(has(accepted.out, "accepted: the price of a fix"));
  EXPECT_TRUE(has(accepted.out, "No regression found: 1 same, 1 accepted."));
  EXPECT_FALSE(has(accepted.out, "Unused"));
  for (const char* fields :
       {R"("cases": "x", "up_to": "90%")", R"("cases": "x", "verdict": "failed")",
        R"("cases": "x", "up_to": "110%", "hosts": "n7")",
        R"("cases": "x", "up_to": "110%", "until": "2026-01-01")"}) {
    const Finished refused = accepting(fields);
    EXPECT_EQ(refused.status, 1) << fields;
    EXPECT_TRUE(has(refused.out, "covers no regression"));
  }
  EXPECT_TRUE(
      has(accepting(R"("cases": "z", "up_to": "110%")").out, R"(for "z", matches no case)"));
}

TEST_F(ComparePolicy, AnAcceptedFailureHidesNoSlowdown) {
  for (const double time : {100, 300}) {
    fs::create_directories(path("b"));
    save("b/1.json", run_of({failed("x"), timed("y", 100)}));
    save("b/2.json", run_of({timed("x", time), timed("y", 100)}));
    EXPECT_EQ(accepting(R"("cases": "x", "verdict": "failed")", "diff fast.json b").status,
              time > 100 ? 1 : 0);
  }
}

TEST_F(ComparePolicy, InAHistoryAnAllowanceIsSpentOnce) {
  const std::string eight_percent = R"("cases": "x", "up_to": "10%")";
  save_nights([](auto night) { return std::vector{timed("cuda/x", night < 8 ? 100 : 108)}; });
  EXPECT_EQ(compare("history nights").status, 1);
  EXPECT_EQ(accepting(eight_percent, "history nights").status, 0);
  EXPECT_EQ(accepting(eight_percent + R"(, "until": "2026-01-09")", "history nights").status, 0);
  EXPECT_EQ(accepting(eight_percent + R"(, "until": "2026-01-08")", "history nights").status, 1);
  EXPECT_EQ(with(R"({"thresholds": [{"cases": "x", "threshold": "9%"}]})", "history nights").status,
            0);
  for (const std::size_t again : {16, 23}) {
    save_nights([=](auto night) {
      return std::vector{timed("cuda/x", night < 8 ? 100 : night < again ? 108 : 114)};
    });
    EXPECT_EQ(accepting(eight_percent, "history nights").status, 1) << again;
  }
}

TEST_F(ComparePolicy, AcceptsThatACaseIsGone) {
  save_nights([](auto night) {
    return night < 20 ? std::vector{timed("cuda/x", 1), timed("cuda/y", 1)}
                      : std::vector{timed("cuda/y", 1)};
  });
  EXPECT_EQ(accepting(R"("cases": "x", "verdict": "failed")", "history nights").status, 1);
  EXPECT_EQ(accepting(R"("cases": "x", "verdict": "gone")", "history nights").status, 0);
}

TEST_F(ComparePolicy, NamesWhatIsMistyped) {
  const std::map<std::string, std::string> errors{
      {R"({"threshold": []})", R"(the key "threshold" is none of thresholds, accepted)"},
      {R"({"accepted": [], "accepted": []})", R"(the key "accepted" is there twice)"},
      {R"({"accepted": {}})", "is not a list"},
      {R"({"accepted": [{"cases": "x", "up_to": "5%"}]})",
       R"(entry 1 of "accepted": it needs "reason")"},
      {R"({"accepted": [{"cases": "x", "reason": "r"}]})", R"(it needs "up_to")"},
      {R"({"accepted": [{"cases": "x", "reason": "r", "verdict": "slow"}]})",
       R"(the verdict "slow")"},
      {R"({"accepted": [{"cases": "x", "reason": "r", "up_to": 0.1, "until": "01/02/2026"}]})",
       "is not a day"},
      {R"({"thresholds": [{"cases": "(", "threshold": "5%"}]})", "is not a regular expression"},
      {R"({"thresholds": [{"cases": "x", "threshold": 5}]})", "threshold=5 is ambiguous"},
      {R"({"accepted": [],)", "it is not JSON"},
      {"", "it is not JSON"},
      {"x = 5%", "it is not JSON: parse error at line 1"}};
  for (const auto& [policy, error] : errors) {
    const Finished ending = with(policy);
    EXPECT_EQ(ending.status, 2) << policy;
    EXPECT_TRUE(has(ending.err, error));
  }
  EXPECT_EQ(
      with("\xef\xbb\xbf// ours\r\n{\"accepted\": [],\r\n}\r\n", "diff fast.json fast.json").status,
      0);
  EXPECT_TRUE(
      has(with("{}", "diff fast.json fast.json -o policy.json").err, "is one of the inputs"));
}

}  // namespace
}  // namespace assay::compare
