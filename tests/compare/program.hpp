// Runs assay-compare as a user does, in a folder of its own.
#pragma once

#include <filesystem>
#include <fstream>

#include "analysis/support/escape.hpp"
#include "tests/compare/synthetic.hpp"
#include "tests/support/process.hpp"
#include "tools/compare/export.hpp"

namespace assay::compare {

namespace fs = std::filesystem;

using test::Finished;

class CompareProgram : public testing::Test {
 protected:
  void SetUp() override {
    write("fast.json",
          R"({"benchmarks": [{"name": "x", "real_time": 100}, {"name": "y", "real_time": 100}]})");
    write("slow.json",
          R"({"benchmarks": [{"name": "x", "real_time": 200}, {"name": "y", "real_time": 100}]})");
    fs::copy_file(FAKE_BENCHMARK, path("fake"));
  }

  std::string path(const std::string& name) const { return folder_ / ("with a space/" + name); }
  void write(const std::string& name, const std::string& text) const {
    test::write_file(path(name), text);
  }
  std::string read(const std::string& name) const { return test::read_file(path(name)); }
  Finished shell(const std::string& command) const {
    return test::Process({"sh", "-c", fmt::format("cd {} && ({})", shell_word(path("")), command)})
        .wait();
  }
  Finished compare(const std::string& arguments) const {
    return shell("'" ASSAY_COMPARE "' " + arguments);
  }

  void save(const std::string& name, const OneRun& run) const {
    std::ofstream file(path(name));
    export_assay({run}, file);
  }

 private:
  test::ScratchFolder folder_;
};

}  // namespace assay::compare
