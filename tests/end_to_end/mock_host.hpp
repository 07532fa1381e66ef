// A host whose GPUs are the CPU in disguise, with a mock NVML that knows them.
#pragma once

#include <filesystem>

#include "tests/end_to_end/assay_program.hpp"

namespace assay::test {

class MockHost {
 public:
  explicit MockHost(std::size_t cards = 1) : cards_(cards) {
    std::filesystem::create_symlink(MOCK_NVML, folder / "libnvidia-ml.so.1");
  }

  /// `nvml` is in the words of tests/faulty_driver/nvml.cpp.
  Words environment(const std::string& nvml) const {
    return {std::string("LD_PRELOAD=") + IMPOSTOR_DRIVER,
            "IMPOSTOR=plain",
            "IMPOSTOR_BUS=1",
            "IMPOSTOR_LOG=" + folder / "contexts",
            "OCL_ICD_FILENAMES=",
            "XDG_CACHE_HOME=" + folder.path(),
            std::string("POCL_CACHE_DIR=") + BUILD_ROOT + "/mock-host-cache",
            "POCL_DEVICES=" + join(Words(cards_, "basic"), " "),
            "LD_LIBRARY_PATH=" + folder / "",
            "MOCK_NVML=cards=" + std::to_string(cards_) + " uncorrected=0 " + nvml};
  }
  Finished run(const Words& flags, const std::string& nvml = "", const Words& more = {}) const {
    return Process(Words{ASSAY_PROGRAM, "--size=tiny"} + flags, environment(nvml) + more).wait();
  }
  /// The buses of the cards on which a context was made.
  std::set<std::string> touched() const {
    if (!std::filesystem::exists(folder / "contexts")) return {};
    const Words lines = split(trimmed(read_file(folder / "contexts")), '\n');
    return {lines.begin(), lines.end()};
  }

  ScratchFolder folder;

 private:
  std::size_t cards_;
};

}  // namespace assay::test
