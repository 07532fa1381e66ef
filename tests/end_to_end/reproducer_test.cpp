// `--reproducer`, from the failed case to the exit status of the program that it writes.
#include <csignal>

#include "base/text.hpp"
#include "tests/end_to_end/assay_program.hpp"
#include "tests/support/devices.hpp"

namespace assay::test::reproducers {

/// The reproducer of the one case that the flags select, built as its header says.
class Reproducer {
 public:
  Reproducer(const std::string& backend, Words flags, const Words& environment) {
    flags.insert(flags.begin(), {ASSAY_PROGRAM, "--device=" + backend, "--size=tiny",
                                 "--check-only", "--reproducer=" + scratch_.path()});
    failure = Process(flags, environment).wait();
    EXPECT_EQ(failure.status, 1) << failure.out << failure.err;
    folder = scratch_ / trimmed(Process({"ls", scratch_.path()}).wait().out);
    const Finished built = in_folder(backend == "cuda" ? nvcc_command : "cc main.c -lOpenCL -lm");
    EXPECT_EQ(built.status, 0) << failure.err << built.err;
  }

  Finished in_folder(const std::string& command, Words environment = {}) const {
    environment.insert(environment.begin(), {"-C", folder});
    return Process({"sh", "-c", command}, environment).wait();
  }
  Finished run(const Words& environment = {}) const {
    return in_folder("exec ./a.out", environment);
  }

  static constexpr const char* nvcc_command =
      "'" NVCC_PROGRAM "' main.cu -lnvrtc -lcuda -Xlinker -rpath='" CUDA_LIBRARY_FOLDER "'";
  Finished failure;
  std::string folder;

 private:
  ScratchFolder scratch_;
};

struct Failure {
  std::string title, filter, fault;
  Words flags;
};

void PrintTo(const Failure& failure, std::ostream* out) { *out << failure.title; }

class Reproduces : public testing::TestWithParam<Failure> {};

TEST_P(Reproduces, ExactlyWhileTheDriverIsFaulty) {
  auto [title, filter, fault, flags] = GetParam();
  flags.push_back("--benchmark_filter=" + filter);
  const Reproducer reproducer("opencl", flags, with_fault(fault));
  EXPECT_CONTAINS(reproducer.failure.err, reproducer.folder);
  const Finished faulty = reproducer.run(with_fault(fault));
  EXPECT_EQ(faulty.status, 1) << faulty.out << faulty.err;
  const Finished sound = reproducer.in_folder("./a.out 0 2");
  EXPECT_EQ(sound.status, 0) << sound.err;
  EXPECT_TRUE(sound.out.ends_with("\nright\n")) << sound.out;
}

INSTANTIATE_TEST_SUITE_P(
    Reproducer, Reproduces,
    testing::Values(Failure{"stream", "stream/triad/f32", "drop_last_groups"},
                    Failure{"pageable_transfer", "bus/download_pageable", "shorten_transfers"},
                    Failure{"two_queues", "triad/pipelined", "corrupt_readback"},
                    Failure{"image", "memory/read_image_linear", "drop_last_groups"},
                    Failure{"in_place_and_sampled", "gemm/naive/f32/n:32/manual",
                            "drop_last_groups"},
                    Failure{"sampled_with_a_border", "stencil2d/tile/f32", "drop_last_groups"},
                    Failure{"sampled_sums", "scan/single_pass/f32", "corrupt_readback"},
                    // With groups missing, it would follow stray indices and at times crash.
                    Failure{"search_of_many_levels",
                            "bfs/hybrid/matrix:stencil",
                            "corrupt_readback",
                            {"--axis=n=27000"}}),
    [](const auto& failure) { return failure.param.title; });

// A fault that is not where assay saw one is found by the hashes and sums alone.
TEST(Reproducer, OfALargeCaseIsSmallAndStillCoversEveryElement) {
  for (const char* filter : {"stream/triad/f32", "backprop"}) {
    const Reproducer reproducer("opencl",
                                {std::string("--benchmark_filter=") + filter,
                                 filter[0] == 's' ? "--axis=n=9Mi" : "--axis=n=32Ki"},
                                with_fault("fail_builds"));
    EXPECT_LT(std::stoi(reproducer.in_folder("du -ks --exclude=a.out").out), 500);
    EXPECT_EQ(reproducer.run().status, 0);
    const Finished faulty = reproducer.run(with_fault("corrupt_readback"));
    EXPECT_EQ(faulty.status, 1);
    EXPECT_CONTAINS(faulty.out, "are not all right");
  }
}

TEST(Reproducer, OfAnIndirectCheckSavesTheOutputsAndDoesNotJudge) {
  const Words fault = with_fault("corrupt_readback");
  const Reproducer reproducer("opencl", {"--benchmark_filter=sort/radix"}, fault);
  const auto outputs = [&](const Words& environment) {
    const Finished ran = reproducer.run(environment);
    EXPECT_EQ(ran.status, 0);
    EXPECT_CONTAINS(ran.out, "NOT JUDGED");
    return reproducer.in_folder("cksum buffer*.out").out;
  };
  const std::string sound = outputs({});
  EXPECT_EQ(split(trimmed(sound), '\n').size(), 2) << "keys and values";
  EXPECT_EQ(outputs({}), sound);
  EXPECT_NE(outputs(fault), sound);
}

TEST(Reproducer, JudgesBothKernelsBetweenWhichTheDeviceChooses) {
  if (default_device("opencl")->info().compute_capability == 90)
    GTEST_SKIP() << "a kernel that is rewritten for sm_90a has no reproducer";
  const Reproducer reproducer("opencl",
                              {"--benchmark_filter=spmv/csr/f32/matrix:kronecker", "--axis=n=20000",
                               "--tune=shape=gpu,hot_kib=2"},
                              with_fault("fail_builds"));
  EXPECT_TRUE(reproducer.run().out.ends_with("\nright\n"));
  for (const std::string file : {"spmv_csr.cl", "spmv_csr_hot.cl"}) {
    const std::string sound = read_file(reproducer.folder + "/" + file);
    write_file(reproducer.folder + "/" + file, "#define get_group_id(d) 0\n" + sound);
    EXPECT_TRUE(reproducer.run().out.ends_with("\nWRONG\n")) << file;
    write_file(reproducer.folder + "/" + file, sound);
  }
}

TEST(Reproducer, OfASearchIsRefusedWhereItsStepsAreUnknown) {
  const ScratchFolder scratch;
  write_file(scratch / "m.mtx",
             "%%MatrixMarket matrix coordinate pattern general\n512 512 1\n1 2\n");
  const Finished run =
      run_assay({"--benchmark_filter=bfs/hybrid", "--axis=matrix=" + scratch / "m.mtx",
                 "--reproducer=" + scratch.path()},
                with_fault("fail_builds"));
  EXPECT_CONTAINS(run.err, "how many steps this graph takes");
  EXPECT_EQ(Process({"ls", scratch.path()}).wait().out, "m.mtx\n");
}

TEST(Reproducer, OfAHangHangsInTheSamePlace) {
  const Words fault = with_fault("hang_in_flops");
  const Reproducer reproducer("opencl", {"--benchmark_filter=flops/fma/f32", "--timeout=2"}, fault);
  Words environment{"-C", reproducer.folder};
  environment.insert(environment.end(), fault.begin(), fault.end());
  Process hung({"./a.out"}, environment);
  EXPECT_TRUE(hung.wait_until_it_says("the driver hangs"));
  hung.signal(SIGKILL);
  EXPECT_TRUE(hung.wait().out.ends_with("running\n"));
  EXPECT_EQ(reproducer.run().status, 0);

  const Finished lost = reproducer.in_folder("./a.out 'no such device'");
  EXPECT_EQ(lost.status, 2);
  EXPECT_CONTAINS(lost.err, "device 0: ");
}

TEST(Reproducer, IsExplainedWhereThereCanBeNone) {
  const ScratchFolder scratch;
  const Finished run =
      run_assay({"--benchmark_filter=compile/cached", "--reproducer=" + scratch.path()},
                with_fault("fail_builds"));
  EXPECT_EQ(run.status, 1);
  EXPECT_CONTAINS(run.err, "no reproducer");
  EXPECT_CONTAINS(run.err, "own API");
  EXPECT_EQ(Process({"ls", scratch.path()}).wait().out, "");

  const Finished refused = run_assay({only_triad, "--reproducer=/dev/null/folder"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_CONTAINS(refused.err, "--reproducer=/dev/null/folder: Not a directory");
}

TEST(Reproducer, ASecondOneLeavesTheFirstAsItWasEdited) {
  const ScratchFolder scratch;
  const Words flags{only_triad, "--reproducer=" + scratch.path()};
  ASSERT_EQ(run_assay(flags, with_fault("fail_builds")).status, 1);
  const std::string folder = scratch / trimmed(Process({"ls", scratch.path()}).wait().out);
  const std::string kernel = read_file(folder + "/stream.cl");
  ASSERT_NE(kernel, "");
  write_file(folder + "/stream.cl", "my cut-down kernel");
  EXPECT_CONTAINS(run_assay(flags, with_fault("fail_builds")).err, folder + "-2 ");
  EXPECT_EQ(read_file(folder + "/stream.cl"), "my cut-down kernel");
  EXPECT_EQ(read_file(folder + "-2/stream.cl"), kernel);
}

TEST(Reproducer, IsNotWrittenForAFalseClockWhichItWouldNotShow) {
  const ScratchFolder scratch;
  const Finished run =
      run_assay({only_triad, "--reproducer=" + scratch.path()}, with_fault("frozen_clock"));
  EXPECT_CONTAINS(run.out, "the answer is right");
  EXPECT_EQ(Process({"ls", scratch.path()}).wait().out, "");
}

// No driver can be made faulty there, so an edited header makes kernels skip every other item.
TEST(Reproducer, RunsOnAGpu) {
  if (default_device("cuda") == nullptr) GTEST_SKIP() << "needs an NVIDIA GPU";
  const ScratchFolder edited;
  const std::string dialect = read_file(SOURCE_ROOT "/kernels/lib/dialect.h");
  write_file(edited / "dialect.h", dialect +
                                       "#define get_global_id(d) (get_global_id(d) | 1)\n"
                                       "#define get_local_id(d) (get_local_id(d) & ~1)\n");
  for (const char* backend : {"cuda", "opencl"}) {
    for (const char* filter : {"stream/triad/f32", "triad/pipelined", "memory/read_image_linear",
                               "gemm/naive/f32/n:32/manual"}) {
      SCOPED_TRACE(std::string(backend) + " " + filter);
      const Reproducer reproducer(
          backend, {std::string("--benchmark_filter=") + filter, "--kernels=" + edited.path()}, {});
      EXPECT_TRUE(reproducer.run().out.ends_with("\nWRONG\n"));
      reproducer.in_folder("sed -i '/^#define get_[a-z]*_id(d) (get_/d' *.cl");
      const Finished mended = reproducer.run();
      EXPECT_TRUE(mended.out.ends_with("\nright\n")) << mended.out << mended.err;
    }
  }
}

}  // namespace assay::test::reproducers
