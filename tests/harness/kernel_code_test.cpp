// Reading what NVIDIA's compilers make, which needs no GPU.
#include "fixtures/device/kernel_code.hpp"

#include <gtest/gtest.h>

#include "base/text.hpp"
#include "fixtures/device/kernel_source.hpp"
#include "fixtures/workload/dry_run.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/null_device.hpp"
#include "tests/support/process.hpp"
#ifdef ASSAY_WITH_CUDA
#include "fixtures/cuda/backend.hpp"
#include "fixtures/cuda/compiler.hpp"
#endif

namespace assay::test::kernel_code {

TEST(CodeHash, OfPtxLeavesOutCommentsAndRandomNames) {
  const auto hash_of = [](const std::string& comment, const std::string& operation) {
    const std::string name = unseen_kernel_name("sweep");
    return code_hash("// " + comment + "\n.version 8.0\n.target sm_90\n.entry " + name + "()\n{\n" +
                         operation + ".f32 %f1, %f2, [" + name + "_param_0];\n}\n",
                     name);
  };
  EXPECT_EQ(hash_of("today", "add"), hash_of("tomorrow", "add"));
  EXPECT_NE(hash_of("today", "add"), hash_of("today", "mul"));
  EXPECT_EQ(code_hash("a format of some driver's own", "k"), "");
}

TEST(BuildLog, OfNvidiasOpenClPointsIntoTheFiles) {
  const std::string text = "#line 1 \"a.cl\"\nx\n#line 1 \"b.h\"\ny\nz\n#line 3 \"a.cl\"\nw\n";
  EXPECT_EQ(pointing_into_files("<kernel>:5:2: error\n<kernel>:7:1: note", text),
            "b.h:2:2: error\na.cl:3:1: note");
}

TEST(EarlyBuild, LeavesOutAProgramWhoseCompilingIsMeasured) {
  const NullDevice device;
  const Params params = find_case(device, "aqua/own", {}).params(device.info(), {});
  EXPECT_EQ(programs_of(params, {}).size(), 1);
  EXPECT_TRUE(first_programs_of(params, {}).empty());
}

#ifdef ASSAY_WITH_CUDA
struct Compiled {
  std::string cubin, hash;
  KernelCode told;
};

Compiled compile_with(const std::vector<std::string>& options) {
  const std::string name = unseen_kernel_name("k");
  ProgramSource source{"k.cl", kernel_text("dialect.h") + R"(
    __constant__ float table[2] = {1, FACTOR};
    KERNEL void other(float* a) { a[0] = OTHER; }
    KERNEL_FOR(128, 1, 2) void NAME(float* a, int n) {
      a += get_local_id(0) * 40;  // or the values would fit in the uniform registers
      float x[40];
      UNROLL for (int i = 0; i < 40; ++i) x[i] = a[i];
      for (int k = 0; k < n; ++k) UNROLL for (int i = 0; i < 40; ++i) x[i] *= x[(i + 1) % 40] + table[k & 1];
      UNROLL for (int i = 0; i < 40; ++i) a[i] = x[i];
    })",
                       cuda::compiler_options(90)};
  source.options.push_back("-DNAME=" + name);
  source.options.insert(source.options.end(), options.begin(), options.end());
  std::string log;
  Compiled compiled{cuda::compile_module(source, {}, &log)};
  compiled.hash = code_hash(compiled.cubin, name);
  read_ptxas_log(log, name, compiled.told);
  return compiled;
}

TEST(CodeHash, OfACubinFollowsTheKernelsOwnCode) {
  const Compiled plain = compile_with({"-DFACTOR=2", "-DOTHER=1"});
  EXPECT_EQ(code_extension(plain.cubin), "cubin");
  EXPECT_EQ(plain.hash.size(), 16);
  EXPECT_EQ(compile_with({"-DFACTOR=2", "-DOTHER=7"}).hash, plain.hash);
  EXPECT_NE(compile_with({"-DFACTOR=3", "-DOTHER=1"}).hash, plain.hash);

  const Compiled capped =
      compile_with({"-DFACTOR=2", "-DOTHER=1", "-DNO_LAUNCH_BOUNDS", "--maxrregcount=24"});
  EXPECT_NE(capped.hash, plain.hash);
  EXPECT_GT(plain.told.registers, 40);
  EXPECT_EQ(plain.told.spill_bytes, 0);
  EXPECT_EQ(capped.told.registers, 24);
  EXPECT_GT(capped.told.spill_bytes, 0);

  EXPECT_EQ(code_hash(plain.cubin.substr(0, 100), "other"), "");
}

TEST(EarlyBuild, IsTheCodeThatTheCaseWouldCompile) {
  const NullDevice device;
  const Params params = find_case(device, "md/lennard_jones/f32", {}).params(device.info(), {});
  const auto programs = first_programs_of(params, {.extra_options = cuda::compiler_options(90)});
  ASSERT_EQ(programs.size(), 1);
  const EarlyBuild built = cuda::make_backend()->build_early(device.info(), programs[0]);
  EXPECT_EQ(code_hash(built.binary, "lennard_jones"),
            code_hash(cuda::compile_module(programs[0]), "lennard_jones"));
  EXPECT_TRUE(contains(built.log, " registers")) << built.log;
}
#endif

}  // namespace assay::test::kernel_code
