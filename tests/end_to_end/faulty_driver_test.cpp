// Under a faulty driver, every case of the registry that the fault touches must fail.
#include <regex.h>

#include "tests/end_to_end/assay_program.hpp"

namespace assay::test {
namespace {

struct Fault {
  std::string name;
  /// Matches part of every failure's message.
  std::string symptom;
  /// The cases that never use what is broken, and so must still be measured.
  std::string untouched = "^$";
  /// Whether cases timed by the host's clock are among those.
  bool spares_host_clock = false;
};

void PrintTo(const Fault& fault, std::ostream* out) { *out << fault.name; }

bool matches(const std::string& pattern, const std::string& text) {
  regex_t regex{};
  regcomp(&regex, pattern.c_str(), REG_EXTENDED | REG_NOSUB);
  const bool found = regexec(&regex, text.c_str(), 0, nullptr, 0) == 0;
  regfree(&regex);
  return found;
}

class FaultyDriver : public testing::TestWithParam<Fault> {};

TEST_P(FaultyDriver, IsNeverPraised) {
  const Fault& fault = GetParam();
  const auto run = run_for_json({"--benchmark_dry_run"}, with_fault(fault.name));
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.context["assay_status"], "complete");
  for (const Json& row : run.rows) {
    const std::string name = row["name"];
    SCOPED_TRACE(name);
    if (matches(fault.untouched, name)) {
      EXPECT_FALSE(row.contains("error_occurred")) << row["error_message"];
    } else if (!fault.spares_host_clock || row.value("clock", "") != "host") {
      expect_no_number(row);
      if (!row.contains("skipped")) {
        EXPECT_PRED2(matches, fault.symptom, row.value("error_message", ""));
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Registry, FaultyDriver,
    // A tensor map that was never written stops the queue.
    testing::Values(Fault{"drop_last_groups", "wrong answer|CL_INVALID_COMMAND_QUEUE",
                          "/bus/|/memcpy/"},
                    Fault{"shorten_transfers", "wrong answer"},
                    Fault{"corrupt_readback", "wrong answer"},
                    Fault{"fail_allocation", "CL_MEM_OBJECT_ALLOCATION_FAILURE"},
                    Fault{"slow_clock", "clock contradicts", "^$", true},
                    Fault{"fast_clock", "clock contradicts", "^$", true},
                    Fault{"frozen_clock", "clock contradicts", "^$", true}),
    [](const auto& fault) { return fault.param.name; });

TEST(UnexplainedBuildFailure, IsTriedAgainOnPoclAlone) {
  const auto run = run_for_json({"--benchmark_filter=stream/triad/f32", "--benchmark_dry_run"},
                                with_fault("fail_first_build"));
  const bool is_pocl = run.context["opencl_platform"] == "Portable Computing Language";
  EXPECT_EQ(run.status, is_pocl ? 0 : 1);
}

TEST(UnexplainedBuildFailure, ThatStaysFailsTheCase) {
  const auto run = run_for_json({"--benchmark_filter=stream/triad/f32", "--benchmark_dry_run"},
                                with_fault("fail_builds"));
  EXPECT_EQ(run.status, 1);
  EXPECT_CONTAINS(run.rows.at(0).value("error_message", ""), "CL_BUILD_PROGRAM_FAILURE");
}

}  // namespace
}  // namespace assay::test
