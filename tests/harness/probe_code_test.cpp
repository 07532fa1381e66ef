// A probe's compiled loop must hold all the instructions that its rate counts, on every target.
#ifdef ASSAY_WITH_CUDA
#include <gtest/gtest.h>

#include <regex>

#include "base/text.hpp"
#include "fixtures/cuda/backend.hpp"
#include "fixtures/cuda/compiler.hpp"
#include "fixtures/workload/dry_run.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/null_device.hpp"
#include "tests/support/process.hpp"

namespace assay::test::probe_code {

using Lines = std::vector<std::string>;

/// The highest sum of `worth` over the lines of a loop. Nothing if the target has no such unit.
std::optional<int> in_main_loop(const std::string& probe, int capability,
                                const std::function<int(const std::string&)>& worth) {
  DeviceInfo info = h100_info();
  info.compute_capability = capability;
  const NullDevice device(info);
  std::vector<ProgramSource> programs;
  try {
    programs = first_programs_of(find_case(device, probe).params(info, {}),
                                 {.extra_options = cuda::compiler_options(capability)});
  } catch (const Skip&) {
    return {};
  }
  if (programs.empty()) return {};
  const ScratchFolder folder;
  write_file(folder / "probe.cubin",
             cuda::make_backend()->build_early(info, programs.front()).binary);
  const Lines lines =
      split(Process({"nvdisasm", "--print-code", folder / "probe.cubin"}).wait().out, '\n');
  std::map<std::string, int> sums_at_labels;
  int sum = 0;
  int most = 0;
  for (const std::string& line : lines) {
    if (line.starts_with(".L_")) sums_at_labels["`(" + line.substr(0, line.find(':')) + ")"] = sum;
    sum += worth(line);
    for (const auto& [label, before] : sums_at_labels) {
      if (contains(line, label)) most = std::max(most, sum - before);
    }
  }
  return most;
}

/// The multiply-adds of a matrix instruction, whose name holds its shape.
int products_in(const std::string& line) {
  static const std::regex shape(R"(MMA\.(16|64|8)x?(8|256)x?(\d+))");
  std::smatch sides;
  if (!contains(line, "MMA.") || !std::regex_search(line, sides, shape)) return 0;
  return std::stoi(sides[1]) * std::stoi(sides[2]) * std::stoi(sides[3]);
}

class ProbeLoop : public testing::TestWithParam<int> {
  void SetUp() override {
    if (Process({"sh", "-c", "command -v nvdisasm"}).wait().status != 0)
      GTEST_SKIP() << "needs nvdisasm";
    if (!cuda::why_no_compiler(GetParam()).empty()) GTEST_SKIP() << "NVRTC lacks this target";
  }
};

TEST_P(ProbeLoop, HasTheInstructionsThatAreCounted) {
  constexpr int chains = 12;
  for (const auto& [probe, instruction, count] : {std::tuple("fma/f32", " FFMA ", 128),
                                                  {"fma/f64", " DFMA ", 128},
                                                  {"fma/f16", " HFMA2", 32},
                                                  {"fma/i32", " IMAD ", 32},
                                                  {"dot/i8", " IDP.4A", 32},
                                                  {"special/f32", " MUFU.", 64}}) {
    const auto is_it = [name = instruction](const std::string& line) {
      return contains(line, name);
    };
    EXPECT_EQ(in_main_loop(std::string("flops/") + probe, GetParam(), is_it), chains * count)
        << probe;
  }
  for (const auto& [type, depth] :
       {std::pair("f16", 64), {"bf16", 64}, {"tf32", 32}, {"f8", 128}, {"i8", 128}, {"f64", 16}}) {
    const auto products =
        in_main_loop(std::string("flops/tensor/") + type, GetParam(), products_in);
    if (!products && type != std::string("f16")) continue;  // every target has that
    // A trip is one round of a warpgroup's wgmma, or two of a warp's mma.sync.
    const bool is_wgmma = GetParam() == 90 && depth != 16;
    EXPECT_EQ(products, depth * (is_wgmma ? 64 * 256 : 2 * 16 * 64)) << type;
  }
}

INSTANTIATE_TEST_SUITE_P(, ProbeLoop,
                         testing::Values(75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121),
                         testing::PrintToStringParamName());

}  // namespace assay::test::probe_code
#endif
