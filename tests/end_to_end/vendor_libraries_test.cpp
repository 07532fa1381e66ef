// Drivers and libraries are found at run time, and one that is absent costs only its rows.
#include <filesystem>

#include "fixtures/cuda/driver/cards.hpp"
#include "tests/end_to_end/assay_program.hpp"

namespace assay::test::vendor_libraries {

class VendorLibraries : public testing::Test {
 protected:
  /// Puts a library at that path below the folder.
  void place(const std::string& library, const std::string& path) const {
    write_file(folder / path, "");
    std::filesystem::remove(folder / path);
    std::filesystem::create_symlink(library, folder / path);
  }

  /// It runs in the folder, and the driver's libraries are in driver/.
  std::string devices(const Words& environment) const {
    return Process({ASSAY_PROGRAM, "--list-devices"},
                   Words{"-C", folder.path(), "LD_LIBRARY_PATH=" + folder / "driver"} + environment)
        .wait()
        .out;
  }

  ScratchFolder folder;
};

TEST_F(VendorLibraries, NoneIsNeededToStart) {
  const std::string needed = Process({"ldd", ASSAY_PROGRAM}).wait().out;
  EXPECT_CONTAINS(needed, "libOpenCL");
  for (const char* name : {"nvrtc", "cublas", "cufft", "cusparse", "libcuda", "clblast"})
    EXPECT_FALSE(contains(needed, name)) << needed;
}

#if BUILT_WITH_CLBLAST
TEST_F(VendorLibraries, OneThatDoesNotLoadCostsOnlyItsRows) {
  write_file(folder / "libclblast.so.1", "not a library");
  const JsonRun run = run_for_json({"--benchmark_filter=gemm/(clblast|naive)/f32"},
                                   {"LD_LIBRARY_PATH=" + folder.path()});
  EXPECT_EQ(run.status, 0);
  ASSERT_GE(run.rows.size(), 2U);
  for (const Json& row : run.rows) {
    EXPECT_EQ(contains(row.dump(), "install CLBlast"), contains(row.at("name"), "clblast")) << row;
  }
}
#endif

// Oclgrind's driver stands in for NVIDIA's.
TEST_F(VendorLibraries, NvidiasOpenClNeedsNoRegistration) {
  if (!std::filesystem::exists(OCLGRIND_DRIVER)) GTEST_SKIP() << "needs Oclgrind";
  place(OCLGRIND_DRIVER, "driver/libnvidia-opencl.so.1");
  const Words unchosen{
      "OCL_ICD_VENDORS=", "OCL_ICD_FILENAMES=", "LD_LIBRARY_PATH=" + folder / "driver"};
  const JsonRun run = run_for_json({only_triad}, unchosen);
  EXPECT_EQ(run.status, 0);
  EXPECT_CONTAINS(run.context.at("opencl_device"), "Oclgrind");

  EXPECT_FALSE(
      contains(devices({"OCL_ICD_FILENAMES=", "OCL_ICD_VENDORS=" + folder.path()}), "Oclgrind"))
      << "the user has chosen no driver";
}

#ifdef ASSAY_WITH_CUDA
class MockCard : public VendorLibraries {
 protected:
  MockCard() { place(MOCK_CUDA, "driver/libcuda.so.1"); }

  const Words future_card{"MOCK_CUDA=13000", "MOCK_CAPABILITY=500"};
};

// The test runs itself again, since a process loads one driver.
TEST_F(MockCard, HasTheFactsThatTheDriversHeaderNames) {
  if (std::getenv("MOCK_CUDA") == nullptr) {
    const Finished again =
        Process({std::filesystem::read_symlink("/proc/self/exe"),
                 "--gtest_filter=MockCard.HasTheFacts*"},
                {"LD_LIBRARY_PATH=" + folder / "driver", "MOCK_CUDA=12040", "MOCK_CAPABILITY=89"})
            .wait();
    EXPECT_CONTAINS(again.out, "[  PASSED  ] 1 test");
    return;
  }
  const DeviceInfo card = cuda::list_cards().devices.at(0);
  EXPECT_EQ(card.platform, "CUDA 12.4");
  EXPECT_EQ(card.uuid, "abababab-abab-abab-abab-abababababab");
  EXPECT_EQ(card.pci_address, "0001:3b:02.0");
  EXPECT_EQ(card.compute_capability, 89);
  EXPECT_EQ(card.compute_units, 132U);
  EXPECT_EQ(card.max_group_size, 1024U);
  EXPECT_EQ(card.local_bytes, 48U << 10);
  EXPECT_EQ(card.cache_bytes, 50U << 20);
  EXPECT_EQ(card.memory_bytes, std::size_t{80} << 30);
  EXPECT_EQ(card.clock_mhz, 1980);
  EXPECT_EQ(card.peak_bytes_per_second, 3.2e12);
}

TEST_F(MockCard, ThatCannotBeUsedGetsAReasonAndTheRunGoesOn) {
  EXPECT_CONTAINS(devices({"MOCK_CUDA=13000", "MOCK_CAPABILITY=0"}),
                  "cuda: the mock has no card (error 100)");
  EXPECT_CONTAINS(devices({"MOCK_CUDA=11080", "MOCK_CAPABILITY=90"}),
                  "supports CUDA 11.8, but this build needs");
  const Finished run = Process({ASSAY_PROGRAM, "--size=tiny", only_triad},
                               Words{"LD_LIBRARY_PATH=" + folder / "driver"} + future_card)
                           .wait();
  EXPECT_EQ(run.status, 0);
  EXPECT_CONTAINS(run.out + run.err,
                  "too old for compute capability 50.0; run `pip install -U nvidia-cuda-nvrtc`");
}

TEST_F(MockCard, GetsAnNvrtcThatFitsFromWhereverPeopleHaveOne) {
  const std::map<std::string, std::string> places{{"CUDA_HOME", "lib64/libnvrtc.so.13"},
                                                  {"CUDA_PATH", "lib64/libnvrtc.so.12"},
                                                  {"CONDA_PREFIX", "lib/libnvrtc.so.12"},
                                                  {"PYTHONPATH", "nvidia/cu13/lib/libnvrtc.so.13"}};
  for (const auto& [variable, file] : places) {
    const std::string home = variable + " [of {any} name]";
    const std::string setting = variable + "=";
    place(MOCK_NVRTC, std::filesystem::path(home) / file);
    EXPECT_CONTAINS(devices(future_card + Words{setting + folder / home}), "cuda:0    Mock GPU")
        << variable;
    EXPECT_CONTAINS(devices(future_card + Words{setting + home}), "cuda: no NVRTC fits")
        << variable;
  }
}

TEST_F(MockCard, GetsNoNvrtcFromAFolderThatStrangersMayWrite) {
  place(MOCK_NVRTC, "lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12");
  std::filesystem::create_directory(folder / "bin");
  std::filesystem::copy_file(ASSAY_PROGRAM, folder / "bin/assay");
  const auto listed = [&] {
    return Process({folder / "bin/assay", "--list-devices"},
                   Words{"-C", folder.path(), "LD_LIBRARY_PATH=" + folder / "driver"} + future_card)
        .wait()
        .out;
  };
  EXPECT_CONTAINS(listed(), "cuda:0    Mock GPU");
  std::filesystem::permissions(folder.path(),
                               std::filesystem::perms::all | std::filesystem::perms::sticky_bit);
  EXPECT_CONTAINS(listed(), "cuda: no NVRTC fits");
}
#endif

}  // namespace assay::test::vendor_libraries
