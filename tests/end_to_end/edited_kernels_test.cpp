// `--kernels`
#include "base/text.hpp"
#include "tests/end_to_end/assay_program.hpp"

namespace assay::test::edited_kernels {

const std::string only_square = "--benchmark_filter=square/1d/f32";

std::string square() { return read_file(SOURCE_ROOT "/kernels/feeds/square.cl"); }

TEST(EditedKernels, RunWithNoRebuildAndAreNamedInTheResult) {
  const ScratchFolder folder;
  const auto run = [&] {
    return run_for_json({only_square, "--check-only", "--kernels=" + folder.path()});
  };
  write_file(folder / "feeds/square.cl", "\xef\xbb\xbf" + replaced(square(), "\n", "\r\n"));
  const JsonRun unchanged = run();
  EXPECT_EQ(unchanged.status, 0);
  EXPECT_FALSE(unchanged.context.contains("opencl_edited_kernels"));

  // As UTF-16, with no end to its last line, beside an editor's leavings.
  std::string wide = "\xff\xfe";
  for (const char c : "#  include \"../lib/mine.h\"\r\n" + trimmed(square())) wide += {c, '\0'};
  write_file(folder / "feeds/square.cl", wide);
  write_file(folder / "lib/mine.h", "#define get_global_id(d) (get_global_id(d) | 1)");
  for (const char* name : {"feeds/square.cl~", ".square.cl.swp", ".git/square.cl"}) {
    write_file(folder / name, "#error");
  }
  const JsonRun changed = run();
  EXPECT_EQ(changed.status, 1);
  EXPECT_CONTAINS(changed.rows.at(0).value("error_message", ""), "wrong answer");
  EXPECT_EQ(changed.context["opencl_edited_kernels"], "mine.h, square.cl");
  EXPECT_NE(changed.context["opencl_kernel_hash"], unchanged.context["opencl_kernel_hash"]);
}

TEST(EditedKernels, ThatLoseOrMisplaceOneRandomUpdateFail) {
  for (const char* update :
       {"if (access != 77) atomic_xor(table + ", "atomic_xor(table + (access == 77) + "}) {
    const ScratchFolder folder;
    write_file(folder / "memory_random.cl",
               replaced(read_file(SOURCE_ROOT "/kernels/feeds/memory_random.cl"),
                        "atomic_xor(table + ", update));
    const Finished run = run_assay({"--benchmark_filter=update_random", "--axis=bytes=1Mi",
                                    "--check-only", "--kernels=" + folder.path()});
    EXPECT_EQ(run.status, 1);
    EXPECT_CONTAINS(run.out, "wrong answer");
  }
}

TEST(EditedKernels, AreExportedAndBuildLogsPointIntoThem) {
  const ScratchFolder folder;
  const ScratchFolder exported;
  write_file(folder / "square.cl", "\n#include \"absent.h\"\n" + square());
  const Finished run = run_assay({only_square, "--kernels=" + folder.path()});
  EXPECT_CONTAINS(run.out, "edited kernels: square.cl");
  EXPECT_CONTAINS(run.out, "square.cl:2:");
  EXPECT_CONTAINS(run.out, "absent.h is neither in the folder");

  run_assay({only_square, "--kernels=" + folder.path(), "--export-kernels=" + exported.path()});
  EXPECT_EQ(Process({"grep", "-rq", "absent.h", exported.path()}).wait().status, 0);
}

TEST(EditedKernels, ThatWouldNotBeUsedAreRefused) {
  const auto refusal = [](const Words& names) {
    const ScratchFolder folder;
    for (const auto& name : names) write_file(folder / name, square() + "\n");
    const Finished run = run_assay({only_square, "--kernels=" + folder.path()});
    EXPECT_EQ(run.status, 2);
    return run.err;
  };
  EXPECT_CONTAINS(refusal({"sqare.cl", "square.cl"}), "sqare.cl replaces no built-in file");
  EXPECT_CONTAINS(refusal({"Square.cl.txt"}), "did you mean square.cl?");
  EXPECT_CONTAINS(refusal({"a/square.cl", "b/square.cl"}), "have the same name");
  EXPECT_CONTAINS(refusal({}), "no file there");
  EXPECT_CONTAINS(run_assay({"--kernels=/no/such/folder"}).err, "No such file or directory");
}

}  // namespace assay::test::edited_kernels
