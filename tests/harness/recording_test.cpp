// Recording a reproducer, which needs no driver.
#include <gmock/gmock.h>

#include "harness/reproducer/main_source.hpp"
#include "harness/reproducer/reproducer.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/null_device.hpp"
#include "tests/support/process.hpp"

namespace assay::test::recording {

void record(const std::string& folder, const Case& which, const DeviceInfo& info,
            const std::string& message = "it crashed") {
  write_reproducer(folder, which.params(info), {which.name(), message});
}

TEST(Recording, GivesValidCForEveryCommonBenchmark) {
  DeviceInfo info = h100_info();
  info.backend = "opencl";
  info.compute_capability = 100;  // on 9.0, some kernels come from the driver's own PTX
  const ScratchFolder scratch;
  // One file, since the compiler's start and the headers cost more than all of them.
  std::string all = "#include \"replay.h\"\n";
  std::size_t recorded = 0;
  const Benchmark* last = nullptr;
  for (const Case& which : select_cases(registry(), {.backends = {"opencl"}})) {
    if (!which.benchmark->backend.empty() || which.benchmark->is_on_two_devices ||
        which.benchmark->is_among_peers)
      continue;
    if (std::exchange(last, which.benchmark) == which.benchmark) continue;
    SCOPED_TRACE(which.name());
    record(scratch.path(), which, info);
    const std::string main = read_file(scratch / "main.c");
    EXPECT_TRUE(contains(main, "  expect(") || contains(main, "  save("));
    const std::size_t start = main.find("\nstatic ");
    const std::string body = main.substr(start, main.find("int main(") - start);
    all += "void case" + std::to_string(++recorded) + "(void) {" +
           replaced(replaced(body, "static void ", "// "), "\n}\n", "\n") + "}\n";
  }
  EXPECT_GT(recorded, registry().size() / 2);
  write_file(scratch / "all.c", all);
  const Finished compiled =
      Process({"cc", "-std=c99", "-fsyntax-only", "-Wall", "-Wextra", "-Werror",
               "-Wno-unused-but-set-variable",  // the variables are inside a function only here
               scratch / "all.c"})
          .wait();
  EXPECT_EQ(compiled.status, 0) << compiled.err;
}

TEST(Recording, SaysWhyARewrittenKernelHasNoReproducer) {
  DeviceInfo info = h100_info();
  info.backend = "opencl";
  const NullDevice device(info);
  const ScratchFolder scratch;
  EXPECT_THAT([&] { record(scratch.path(), find_case(device, "flops/tensor/f16"), info); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("--keep-code")));
}

#ifdef ASSAY_WITH_CUDA
TEST(Recording, GivesAProgramThatNvccBuilds) {
  const NullDevice device;
  const ScratchFolder scratch;
  record(scratch.path(), find_case(device, "triad/pipelined"), device.info());
  const Finished built =
      Process({NVCC_PROGRAM, "main.cu", "-lnvrtc", "-lcuda"}, {"-C", scratch.path()}).wait();
  EXPECT_EQ(built.status, 0);
  EXPECT_EQ(built.err, "");
}
#endif

TEST(Recording, OfACaseWithoutOneLeavesNoFolder) {
  const NullDevice device;
  const ScratchFolder scratch;
  Benchmark shared = *find_case(device, "stream/triad/f32").benchmark;
  shared.is_across_ranks = true;
  Case which = find_case(device, "stream/triad/f32");
  which.benchmark = &shared;
  EXPECT_THROW(record(scratch / "case", which, device.info()), std::runtime_error);
  shared.is_across_ranks = false;
  shared.prepare = [](assay::Setup& s) -> Trial {
    s.kernel("fill.cl", "fill_random");
    throw std::bad_cast();
  };
  EXPECT_THROW(record(scratch / "case", which, device.info()), std::runtime_error);
  EXPECT_EQ(Process({"ls", "-A", scratch.path()}).wait().out, "");
}

TEST(Recording, MakesAnIdentifierOfATemplatesName) {
  EXPECT_EQ(reproducer::Script().declare("Kernel", "kernel_a::b<1, 2>", false),
            "kernel_a__b_1__2_");
}

TEST(Recording, KeepsTextAsText) {
  const std::string awkward = "*/ #error\\\n\"?\?/ %s {0} \xff\r/*\\";
  const ScratchFolder scratch;
  reproducer::Script script;
  script.set_up.push_back("fputs(" + reproducer::c_string(awkward) + ", stdout); exit(0);");
  write_file(scratch / "main.c",
             main_source(script, {.backend = "opencl", .name = awkward}, awkward));
  write_file(scratch / "replay.h",
             "#include <stdio.h>\n#include <stdlib.h>\nenum { is_wrong, EXIT_WRONG };\n"
             "#define start(...) 1\n#define open_device(a, b, name) fputs(name, stdout)\n");
  const Finished ran =
      Process({"sh", "-c", "cc -std=c99 -Wall -Werror main.c && ./a.out"}, {"-C", scratch.path()})
          .wait();
  EXPECT_EQ(ran.out, awkward + awkward) << ran.err;
}

}  // namespace assay::test::recording
