// examples/own-workload, built as its readers would: against an installed assay alone.
#include "base/text.hpp"
#include "tests/end_to_end/assay_program.hpp"

namespace assay::test::own_workload {

const std::string example = SOURCE_ROOT "/examples/own-workload/";

Finished succeed(const Words& command) {
  Finished finished = Process(command).wait();
  EXPECT_EQ(finished.status, 0) << command.front() << " " << command.at(1) << "\n"
                                << finished.out << finished.err;
  return finished;
}

TEST(OwnWorkload, BuildsAgainstAnInstalledCopyAndHasAllOfAssay) {
  const ScratchFolder folder;
  succeed({CMAKE_PROGRAM, "--install", BUILD_ROOT, "--prefix", folder / "made here"});
  succeed({"mv", folder / "made here", folder / "moved here"});
  const std::string mpi = BUILT_WITH_MPI ? " MPI)" : ")";
  write_file(folder / "mine/CMakeLists.txt",
             replaced(read_file(example + "CMakeLists.txt"), "silu.cl)", "silu.cl" + mpi));
  for (const std::string file : {"cube.cpp", "cube.cu", "silu.cpp", "silu.cl"})
    write_file(folder / ("mine/" + file), read_file(example + file));
  // As an editor on Windows saves it, and with text that would end a C++ literal.
  write_file(folder / "mine/cube.cl", "\xef\xbb\xbf// )\" ; \\n ${x}\r\n" +
                                          replaced(read_file(example + "cube.cl"), "\n", "\r\n"));
  succeed({CMAKE_PROGRAM, "-S", folder / "mine", "-B", folder / "build",
           "-DCMAKE_PREFIX_PATH=" + folder / "moved here",
           std::string("-DCMAKE_CXX_COMPILER=") + CXX_PROGRAM,
           std::string("-DCMAKE_CXX_FLAGS=") + CXX_FLAGS});
  succeed({CMAKE_PROGRAM, "--build", folder / "build"});
  ASSERT_FALSE(HasFailure());

  const std::string program = folder / "build/my-suite";
  succeed({program, "--size=tiny", "--tune=group=48", "--benchmark_filter=cube/plain",
           "--benchmark_out=" + folder / "r.json"});
  const Json rows = Json::parse(read_file(folder / "r.json"))["benchmarks"];
  ASSERT_GE(rows.size(), 2U);
  EXPECT_EQ(rows[0]["name"], "opencl/cube/plain/f32/n:4096/manual_time");
  for (const Json& row : rows) {
    EXPECT_CONTAINS(row["name"], "/cube/plain/");
    EXPECT_EQ(row["role"], "algorithm");
    EXPECT_EQ(row["tuning"], "group=48");
    EXPECT_EQ(row["transfer_bytes"], row["bytes"]);
    EXPECT_GT(row["bytes_per_second"], 0);
  }
  // Every finite bf16 value.
  std::string values;
  for (unsigned bits = 0; bits < 0x10000; ++bits) {
    if ((bits & 0x7f80) != 0x7f80)
      values += {static_cast<char>(bits), static_cast<char>(bits >> 8)};
  }
  write_file(folder / "all.bin", values);
  const std::string data = "--axis=data=" + folder / "all.bin";
  EXPECT_CONTAINS(succeed({program, "--size=tiny", data}).out, "opencl/silu/plain/bf16/data:all ");
  if (BUILT_WITH_CUDA) {
    EXPECT_CONTAINS(succeed({program, "--compile-for=sm_80", data}).out, "4 compiled, 0 skipped");
  }
  EXPECT_CONTAINS(succeed({program, "--list-workloads"}).out, "Cubes each element");
  EXPECT_CONTAINS(succeed({program, "--stress=0.1s", "--stress-memory=0.001"}).out, "0 errors");
  EXPECT_CONTAINS(
      Process({program, "--size=tiny", "--device=opencl"}, with_fault("drop_last_groups"))
          .wait()
          .out,
      "wrong answer: out[");
  EXPECT_CONTAINS(succeed({folder / "moved here/bin/assay-compare", "portability", "--bandwidth=1T",
                           "--flops-f32=1T", folder / "r.json"})
                      .out,
                  "cube/plain/f32");
  EXPECT_EQ(read_file(program + "-mpi").empty(), !BUILT_WITH_MPI);
}

TEST(OwnWorkload, IsTheTutorialsCode) {
  const std::string code = read_file(example + "cube.cl") + read_file(example + "cube.cpp") +
                           read_file(example + "CMakeLists.txt");
  const std::string page = read_file(SOURCE_ROOT "/docs/adding-a-workload.md");
  int blocks = 0;
  for (auto fence = page.find("```c"); fence != std::string::npos;
       fence = page.find("```c", fence + 1), ++blocks) {
    const auto start = page.find('\n', fence) + 1;
    EXPECT_CONTAINS(code, page.substr(start, page.find("```", start) - start));
  }
  EXPECT_EQ(blocks, 4);
}

}  // namespace assay::test::own_workload
