// --autotune and --tuning, on a workload from outside the suite whose knobs only do harm.
#include <csignal>

#include "base/text.hpp"
#include "tests/end_to_end/assay_program.hpp"

namespace assay::test::autotune {

const std::string name = "opencl/knobs/dawdle/manual_time";

class Autotune : public testing::Test {
 protected:
  static Words command(const Words& flags) {
    return Words{ODD_WORKLOADS, "--device=opencl", "--benchmark_filter=dawdle"} + flags;
  }
  static Finished run(const Words& flags) { return Process(command(flags)).wait(); }

  /// As the tuner would write it on this device.
  Json tuning_with(const Json& knobs) {
    const Json context =
        Json::parse(run({"--check-only", "--benchmark_format=json"}).out)["context"];
    const Json basis{{"device", context["opencl_device"]},
                     {"driver", context["opencl_driver"]},
                     {"kernel_hash", context["opencl_kernel_hash"]}};
    return {{"assay_tuning", 1},
            {"devices", {{"opencl", basis}}},
            {"cases", {{name, {{"shape", "gpu"}, {"knobs", knobs}}}}}};
  }
  Finished run_with(const Json& tuning, const Words& flags = {}) {
    write_file(file_, tuning.dump());
    return run(flags + Words{"--tuning=" + file_});
  }

  ScratchFolder folder_;
  std::string file_ = folder_ / "tuned.json";
};

TEST_F(Autotune, OnlyARightSettingWinsAndTheOthersAreReported) {
  const Finished tuned = run({"--autotune=10m", "--tuning-out=" + file_, "--timeout=5", "--v=1"});
  EXPECT_EQ(tuned.status, 1);
  EXPECT_CONTAINS(tuned.out, "timed --tune=flaw=1,rounds=");
  EXPECT_CONTAINS(tuned.out, "x as fast, ");
  EXPECT_CONTAINS(tuned.out, "FAILED with --tune=flaw=3");
  EXPECT_CONTAINS(tuned.out, "dropped --tune=flaw=4");
  const Json found = Json::parse(read_file(file_))["cases"][name];
  EXPECT_EQ(found["knobs"]["flaw"], 1);
  EXPECT_LT(found["knobs"]["rounds"], 40000);
  EXPECT_EQ(found["confirmed"], true);
  const Json timed = Json::parse(read_file(file_))["timed"][name];
  EXPECT_EQ(timed.size(), split(replaced(tuned.out, "  timed --tune", "\1"), '\1').size())
      << "with the start";
  EXPECT_EQ(timed.at(0)["knobs"]["rounds"], 40000);
  for (const Json& setting : timed) {
    EXPECT_GT(setting["time_ns"], 0);
    EXPECT_NE(setting["answer"], setting["knobs"]["flaw"] == 1 ? "wrong" : "right") << setting;
  }

  const Finished used = run({"--tuning=" + file_, "--benchmark_format=json"});
  EXPECT_EQ(used.err.find("warning"), std::string::npos) << used.err;
  EXPECT_CONTAINS(Json::parse(used.out)["benchmarks"][0].value("tuning", ""),
                  "rounds=" + found["knobs"]["rounds"].dump());
}

TEST_F(Autotune, AWrongStartIsNotTuned) {
  const Finished tuned = run({"--autotune=10m", "--tuning-out=" + file_, "--tune=flaw=2"});
  EXPECT_EQ(tuned.status, 1);
  EXPECT_CONTAINS(tuned.out, "not tuned: its first setting failed");
  EXPECT_TRUE(Json::parse(read_file(file_))["cases"].empty());
}

TEST_F(Autotune, ASearchAddsToItsFileAndReplacesNoOther) {
  const auto search_into = [&](const std::string& content) {
    write_file(file_, content);
    return run({"--autotune=10m", "--tuning-out=" + file_, "--tune=flaw=2"});
  };
  Json earlier = tuning_with({{"rounds", 7}});
  earlier["cases"]["opencl/other/case"] = earlier["cases"][name];
  earlier["devices"]["opencl"]["driver"] = "old";
  earlier["timed"][name] = Json::parse(R"([{"shape": "gpu", "knobs": {"rounds": 7}, "time_ns": 5,
      "answer": "right", "driver": "old", "kernel_hash": "0"}])");
  EXPECT_EQ(search_into(earlier.dump()).status, 1);
  const Json merged = Json::parse(read_file(file_));
  EXPECT_EQ(merged["cases"]["opencl/other/case"]["knobs"]["rounds"], 7);
  EXPECT_EQ(merged["cases"][name]["knobs"]["rounds"], 7);
  EXPECT_EQ(merged["devices"], earlier["devices"]);
  EXPECT_EQ(merged["timed"], earlier["timed"]);

  earlier["devices"]["opencl"]["device"] = "another card";
  for (const std::string& content : {earlier.dump(), std::string("my notes")}) {
    const Finished refused = search_into(content);
    EXPECT_EQ(refused.status, 2);
    EXPECT_CONTAINS(refused.err, "--tuning-out=" + file_);
    EXPECT_EQ(read_file(file_), content);
  }
}

TEST_F(Autotune, TheResultNeverReplacesAnInput) {
  const Json tuning = tuning_with({{"rounds", 1}});
  const Finished refused = run_with(tuning, {"--benchmark_out=" + (folder_ / "./tuned.json")});
  EXPECT_EQ(refused.status, 2);
  EXPECT_CONTAINS(refused.err, "is one of the inputs");
  EXPECT_EQ(read_file(file_), tuning.dump());

  const std::string known_good = R"({"benchmarks": [{"name": "x", "real_time": 1}]})";
  write_file(file_, known_good);
  for (const std::string& expected : {file_, std::string(folder_.path())}) {
    EXPECT_CONTAINS(run({"--health", "--expect=" + expected, "--benchmark_out=" + file_}).err,
                    "is one of the inputs");
    EXPECT_EQ(read_file(file_), known_good);
  }
}

TEST_F(Autotune, AnInterruptionKeepsTheBestSoFar) {
  Process tuner(command({"--autotune=10m", "--tuning-out=" + file_}));
  while (!contains(read_file(file_), name)) usleep(10000);
  tuner.signal(SIGINT);
  EXPECT_EQ(tuner.wait().status, 128 + SIGINT);
  const Json found = Json::parse(read_file(file_))["cases"][name];
  EXPECT_EQ(found["knobs"]["flaw"], 1);
  EXPECT_EQ(found["confirmed"], false);
}

TEST_F(Autotune, AFileForAnotherDeviceIsRefusedAndForOtherKernelsIsDoubted) {
  Json tuning = tuning_with({{"rounds", 1}});
  tuning["devices"]["opencl"]["kernel_hash"] = "0";
  const Finished doubted = run_with(tuning);
  EXPECT_EQ(doubted.status, 0);
  EXPECT_CONTAINS(doubted.out + doubted.err, "the kernels have changed since --tuning was made");
  tuning["devices"]["opencl"]["device"] = "Voodoo";
  const Finished refused = run_with(tuning);
  EXPECT_EQ(refused.status, 2);
  EXPECT_CONTAINS(refused.err, "--tuning is for Voodoo");
}

TEST_F(Autotune, AValueThatTheKnobCannotTakeIsRefused) {
  const Finished refused = run_with(tuning_with({{"rounds", 7}}));
  EXPECT_EQ(refused.status, 2);
  EXPECT_CONTAINS(refused.err, "rounds");
}

TEST_F(Autotune, DiffShowsADifferenceInTuning) {
  run({"--benchmark_out=" + folder_ / "a.json"});
  run_with(tuning_with({{"rounds", 1}}), {"--benchmark_out=" + folder_ / "b.json"});
  EXPECT_CONTAINS(
      Process({COMPARE_PROGRAM, "diff", folder_ / "a.json", folder_ / "b.json"}).wait().out,
      "tuning [flaw=1 rounds=40000] became [flaw=1 rounds=1]");
}

}  // namespace assay::test::autotune
