// --export-kernels and --kernel-binaries, with the OpenCL driver as the offline compiler.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "base/text.hpp"
#include "fixtures/device/host.hpp"
#include "fixtures/device/offline_kernels.hpp"
#include "fixtures/opencl/device.hpp"
#include "harness/supervisor/program.hpp"
#include "programs/backends.hpp"
#include "tests/support/devices.hpp"

namespace assay::test::offline {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// The default OpenCL device, describing itself as a vendor's FPGA. Its compiler passes over the
/// vendors' attributes.
class PretendFpga final : public Backend {
 public:
  static inline std::string vendor;

  std::string name() const override { return "opencl"; }
  Inventory discover() override {
    DeviceInfo info = default_device("opencl")->info();
    info.kind = DeviceKind::accelerator;
    info.vendor = vendor;
    info.compute_capability = 0;
    return {.devices = {info}};
  }
  std::unique_ptr<Device> open(const DeviceInfo& info, const DeviceSettings& settings) override {
    const auto& real = opencl::OpenClDevice::of(*default_device("opencl"));
    return std::make_unique<opencl::OpenClDevice>(info, settings, real.native(), real.context());
  }
};

Suite fpga_of(const std::string& vendor) {
  PretendFpga::vendor = vendor;
  const auto make_backends = [] {
    Backends backends;
    backends.push_back(std::make_unique<PretendFpga>());
    return backends;
  };
  return {make_backends, registry};
}

std::string contents(const fs::path& path) { return read_system_file(path).value_or(""); }

class OfflineKernels : public testing::Test {
 protected:
  OfflineKernels() {
    std::string pattern = testing::TempDir() + "assay kernels XXXXXX";
    folder = mkdtemp(pattern.data());
  }
  ~OfflineKernels() override { fs::remove_all(folder); }

  /// Returns the exit status, and keeps what was printed.
  int assay(const std::string& flag, Words words, const Suite& suite = {built_backends, registry}) {
    words.insert(words.begin(), {"assay", "--size=tiny", "--in-process"});
    if (!flag.empty()) words.push_back(flag + "=" + folder.string());
    Communicator alone;
    JobControl control;
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const int status = run_program(words, suite, alone, control);
    output = testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr();
    return status;
  }
  bool says(const std::string& text) const { return output.find(text) != std::string::npos; }

  std::vector<fs::path> files(const std::string& extension) const {
    std::vector<fs::path> found;
    for (const auto& entry : fs::directory_iterator(folder)) {
      if (entry.path().extension() == extension) found.push_back(entry.path());
    }
    return found;
  }

  /// Makes NAME.bin of each NAME.cl and NAME.flags, from the files alone.
  void compile_folder() const {
    const auto& device = opencl::OpenClDevice::of(*default_device("opencl"));
    for (fs::path path : files(".cl")) {
      ProgramSource source{.file = path, .text = contents(path), .options = {"-w"}};
      for (const auto& flag : split(contents(path.replace_extension(".flags")), '\n')) {
        if (flag.starts_with("-D") || flag.starts_with("-cl-")) source.options.push_back(flag);
      }
      const cl::Program program = device.create_program(source);
      device.build_program(program, source);
      const auto binary = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
      std::ofstream(path.replace_extension(".bin"), std::ios::binary)
          << std::string(binary.begin(), binary.end());
    }
  }

  fs::path folder;
  std::string output;
};

TEST_F(OfflineKernels, RoundTripRunsTheBinariesAndNotTheSource) {
  const Words triad{"--benchmark_filter=opencl/stream/(copy|triad)_flat/f32"};
  ASSERT_EQ(assay("--export-kernels", triad), 0) << output;
  EXPECT_EQ(assay("--kernel-binaries", triad), 1);
  EXPECT_TRUE(says("has no readable stream_loop-")) << output;

  compile_folder();
  EXPECT_EQ(assay("--kernel-binaries", triad), 0) << output;
  EXPECT_TRUE(says("2 measured")) << output;

  std::vector<fs::path> loops = files(".bin");
  std::erase_if(loops,
                [](const fs::path& path) { return !path.stem().string().starts_with("stream"); });
  ASSERT_EQ(loops.size(), 2U);
  fs::copy_file(loops[0], loops[1], fs::copy_options::overwrite_existing);
  EXPECT_EQ(assay("--kernel-binaries", triad), 1);
  EXPECT_TRUE(says("wrong answer")) << output;

  std::ofstream(loops[1]) << "this is not a program";
  EXPECT_EQ(assay("--kernel-binaries", triad), 1);
  EXPECT_TRUE(says("CL_INVALID_BINARY")) << output;
}

TEST_F(OfflineKernels, VendorCasesSkipOnOtherDevicesAndAreExportedAllTheSame) {
  const Words intel{"--benchmark_filter=opencl/stream/triad/f32", "--axis=simd=4",
                    "--axis=units=2"};
  EXPECT_EQ(assay("", intel), 0);
  EXPECT_TRUE(says("needs an FPGA with Intel's")) << output;
  EXPECT_EQ(assay("", intel, fpga_of("Xilinx")), 0);
  EXPECT_TRUE(says("needs an FPGA with Intel's")) << output;

  ASSERT_EQ(assay("--export-kernels", intel), 0) << output;
  ASSERT_EQ(files(".cl").size(), 1U);
  const std::string flags = contents(files(".flags").at(0));
  for (const char* flag : {"-DSIMD=4\n", "-DUNITS=2\n", "-DGROUP=256"}) {
    EXPECT_NE(flags.find(flag), std::string::npos) << flag;
  }
  EXPECT_EQ(contents(folder / "cases.tsv"),
            "opencl/stream/triad/f32/n:4096/simd:4/units:2/manual_time\t" +
                files(".cl")[0].stem().string());

  compile_folder();
  EXPECT_EQ(assay("--kernel-binaries", intel, fpga_of("Intel(R) Corporation")), 0) << output;
  EXPECT_TRUE(says("1 measured")) << output;
}

TEST_F(OfflineKernels, XilinxCasesAreExportedWithNoDeviceAndNeedTheirBinaries) {
  const Words xilinx{"--benchmark_filter=stream/triad(_nested)?/f32", "--axis=pipeline=on",
                     "--axis=ports=max", "--axis=port_width=512"};
  Words for_fpga = xilinx;
  for_fpga.emplace_back("--device=fpga");
  ASSERT_EQ(assay("--export-kernels", for_fpga, {[] { return Backends(); }, registry}), 0)
      << output;
  ASSERT_EQ(files(".flags").size(), 2U);
  EXPECT_TRUE(contents(files(".flags")[0])
                  .ends_with("--max_memory_ports\nall\n--memory_port_data_width\nall:512"));

  EXPECT_EQ(assay("", xilinx, fpga_of("Xilinx")), 0);
  EXPECT_TRUE(says("needs an offline compiler")) << output;
  if (default_device("opencl")->info().platform != "Portable Computing Language") {
    GTEST_SKIP() << "the rest needs PoCL, which accepts unknown attributes on statements";
  }
  compile_folder();
  EXPECT_EQ(assay("--kernel-binaries", xilinx, fpga_of("Xilinx")), 0) << output;
  EXPECT_TRUE(says("2 measured")) << output;
}

TEST_F(OfflineKernels, CasesThatDifferInAFlagAloneGetTheirOwnProgramsInOneIndex) {
  for (const std::string bits : {"64", "512", "64"}) {
    ASSERT_EQ(assay("--export-kernels", {"--device=fpga", "--benchmark_filter=stream/copy/f32",
                                         "--axis=port_width=" + bits}),
              0);
  }
  EXPECT_EQ(files(".cl").size(), 2U);
  EXPECT_EQ(split(contents(folder / "cases.tsv"), '\n').size(), 2U);
}

TEST(OfflineName, DependsOnTheUsersMacrosAndNotOnTheDriversSubGroups) {
  const auto name = [](const Words& options) { return offline_name({"scan.cl", "text", options}); };
  EXPECT_EQ(name({"-cl-std=CL3.0", "-DWITH_SUB_GROUPS", "-DNARROWEST_SUB_GROUP=8", "-DROWS=2"}),
            name({"-cl-std=CL1.2", "-DROWS=2"}));
  EXPECT_NE(name({"-DNO_SUB_GROUPS"}), name({}));
}

TEST_F(OfflineKernels, EveryCaseCanBeExported) {
  EXPECT_EQ(assay("--export-kernels", {"--device=fpga"}), 0) << output;
  EXPECT_EQ(files(".cl").size(), files(".flags").size());
  EXPECT_GT(files(".cl").size(), 20U);
}

TEST_F(OfflineKernels, UnusableFoldersAreUsageErrors) {
  const std::string file = folder / "file";
  std::ofstream(file) << "kept";
  for (const std::string flag : {"--export-kernels=", "--kernel-binaries="}) {
    EXPECT_EQ(assay("", {"--benchmark_filter=square", flag + file}), 2);
    EXPECT_TRUE(says(flag + file)) << output;
  }
  EXPECT_EQ(contents(file), "kept");
}

}  // namespace assay::test::offline
