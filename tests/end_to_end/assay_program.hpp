// The program `assay`, at tiny sizes on the default OpenCL device.
#pragma once

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "tests/support/process.hpp"

namespace assay::test {

using Words = std::vector<std::string>;
using Json = nlohmann::json;

inline Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

inline const std::string triad_name = "opencl/stream/triad/f32/n:4096/manual_time";
inline const std::string only_triad = "--benchmark_filter=^" + triad_name;

inline Words assay_command(const Words& flags) {
  Words command{ASSAY_PROGRAM, "--device=opencl", "--size=tiny"};
  command.insert(command.end(), flags.begin(), flags.end());
  return command;
}

inline Finished run_assay(const Words& flags, const Words& environment = {}) {
  return Process(assay_command(flags), environment).wait();
}

/// The environment in which tests/faulty_driver does this harm.
inline Words with_fault(const std::string& fault) {
  return {"LD_PRELOAD=" FAULTY_DRIVER, "ASSAY_FAULT=" + fault};
}

struct JsonRun {
  int status;
  Json context;
  Json rows;
};

/// Parsing is strict, so this also shows that standard output holds JSON and nothing else.
inline JsonRun run_for_json(Words flags, const Words& environment = {}) {
  flags.emplace_back("--benchmark_format=json");
  const Finished finished = run_assay(flags, environment);
  const Json document = Json::parse(finished.out.empty() ? finished.err : finished.out);
  return {finished.status, document.at("context"), document.at("benchmarks")};
}

inline std::string last_line_of(const std::string& text) {
  return split(trimmed(text), '\n').back();
}

inline void expect_no_number(const Json& row) {
  EXPECT_EQ(row.at("real_time"), 0);
  for (const auto& field : row.items()) EXPECT_FALSE(field.key().ends_with("_per_second")) << row;
}

}  // namespace assay::test
