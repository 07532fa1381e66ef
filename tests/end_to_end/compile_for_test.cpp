// `--compile-for`, which needs no device.
#include "tests/end_to_end/assay_program.hpp"

namespace assay::test::compile_for {

#if BUILT_WITH_CUDA
TEST(CompileFor, CompilesForEachTargetAndKeepsTheCode) {
  const ScratchFolder folder;
  const Finished run = run_assay({"--compile-for=sm_80,sm_120", "--keep-code=" + folder.path(),
                                  "--benchmark_filter=stream/triad/f32|fft/cufft/f32"});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_CONTAINS(run.out, "sm_120 cuda/stream/triad/f32/n:4096/manual_time: compiled; ");
  EXPECT_CONTAINS(last_line_of(run.out), "2 compiled, ");
  EXPECT_CONTAINS(Process({"grep", "-rh", "Compiling entry", folder.path()}).wait().out, "'sm_80'");
}

TEST(CompileFor, NamesTheFileAndLineThatFailOnOneTarget) {
  const ScratchFolder folder;
  write_file(folder / "square.cl", "#if COMPUTE_CAPABILITY < 90\nint i = unknown;\n#endif\n" +
                                       read_file(SOURCE_ROOT "/kernels/feeds/square.cl"));
  const Finished run = run_assay(
      {"--compile-for=sm_80,sm_90", "--kernels=" + folder.path(), "--benchmark_filter=square/1d"});
  EXPECT_EQ(run.status, 1);
  EXPECT_CONTAINS(run.out, "square.cl(2): error");
  EXPECT_CONTAINS(last_line_of(run.out), "1 compiled, 0 skipped, 1 failed");
}
#endif

TEST(CompileFor, RefusesATargetThatNothingCompilesFor) {
  for (const std::string target : {"sm_9x", "90", "sm_90,", "sm_500", "sm_-1"}) {
    const Finished run = run_assay({"--compile-for=" + target});
    EXPECT_EQ(run.status, 2) << target;
    EXPECT_CONTAINS(run.err, "--compile-for");
    EXPECT_EQ(run.out, "");
  }
}

}  // namespace assay::test::compile_for
