// What follows from a workload's statements, and mistakes in them.
#include <gmock/gmock.h>

#include "tests/support/devices.hpp"
#include "tests/support/null_device.hpp"

namespace assay::test::setup {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Trial prepare_as(Role role, Device& device, const Prepare& function) {
  const Benchmark benchmark{.workload = "w", .variant = "v", .prepare = function, .role = role};
  return prepare({benchmark, {}, device.info(), {}}, device);
}

const Trial idle{.run = [] {}, .check = [] {}};

TEST(Statements, DecideWhatIsRestoredPoisonedAndMoved) {
  Device& device = *default_device("opencl");
  std::vector<Buffer<i32>> buffers;
  const auto state = [&](assay::Setup& s) {
    buffers = {s.input<i32>(1, integers(7, 7)), s.updated<i32>(2, integers(8, 8)), s.output<i32>(3),
               s.scratch<i32>(4), s.table<i32>({9})};
    return idle;
  };
  EXPECT_TRUE(prepare_as(Role::probe, device, state).offload.inputs.empty());
  const Trial trial = prepare_as(Role::algorithm, device, state);
  for (const int changed : {1, 2, 3}) buffers[changed].zero();
  trial.reset();
  std::vector<i32> last;
  last.reserve(buffers.size());
  for (const auto& buffer : buffers) last.push_back(buffer.read().back());
  EXPECT_THAT(last, ElementsAre(7, 8, -1, -1, 9));
  EXPECT_TRUE(trial.in_place);
  const auto of_bytes = [](std::size_t bytes) { return testing::Field(&Region::bytes, bytes); };
  EXPECT_THAT(trial.offload.inputs, ElementsAre(of_bytes(4), of_bytes(8)));
  EXPECT_THAT(trial.offload.outputs, ElementsAre(of_bytes(8), of_bytes(12)));
}

class PinCounter : public NullDevice {
 public:
  std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) override {
    auto block = NullDevice::allocate_pinned(bytes);
    pinned.emplace_back(block);
    return block;
  }
  std::vector<std::weak_ptr<std::byte>> pinned;
};

TEST(PinnedMemory, IsLentAgainButNeverTwiceAtOnce) {
  PinCounter device;
  const std::byte* const first = device.borrow_pinned(256_Mi).get();
  const auto again = device.borrow_pinned(128_Mi);
  EXPECT_EQ(again.get(), first);
  EXPECT_NE(device.borrow_pinned(128_Mi).get(), first);
  EXPECT_EQ(device.pinned.size(), 2U);
}

TEST(PinnedMemory, IsNotKeptWhenItIsOutgrownOrRoomIsShort) {
  PinCounter device;
  device.borrow_pinned(64_Mi);
  device.borrow_pinned(128_Mi);
  device.borrow_pinned(512_Mi);
  EXPECT_TRUE(device.pinned.at(0).expired());
  EXPECT_TRUE(device.pinned.at(2).expired());
  device.reserve({.buffers = {1 * gibi}});
  EXPECT_FALSE(device.pinned.at(1).expired());
  device.reserve({.buffers = {60.0 * gibi}});
  EXPECT_TRUE(device.pinned.at(1).expired());
}

TEST(Statements, OfASizeThatWrapsAroundAreSkipped) {
  NullDevice device;
  const auto state = [](assay::Setup& s) {
    s.output<f32>({4_Gi, 4_Gi});
    return idle;
  };
  EXPECT_THAT([&] { prepare_as(Role::probe, device, state); },
              ThrowsMessage<Skip>(HasSubstr("64 EiB")));
}

TEST(Statements, WithoutACheckOrOfAnUndeclaredKnobAreMistakes) {
  NullDevice device;
  const auto unchecked = [](assay::Setup&) { return Trial{.run = [] {}}; };
  EXPECT_THAT([&] { prepare_as(Role::probe, device, unchecked); },
              ThrowsMessage<std::logic_error>(HasSubstr("`check`")));
  const auto undeclared = [](assay::Setup& s) { return Trial{.working_set = s.knob("depth")}; };
  EXPECT_THAT([&] { prepare_as(Role::probe, device, undeclared); },
              ThrowsMessage<std::logic_error>(HasSubstr("no knob 'depth'")));
}

TEST(Declarations, ThatClashOrAreMisnamedAreRefused) {
  const auto refusal = [](const std::vector<Benchmark>& benchmarks) -> std::string {
    try {
      refuse_mistakes(benchmarks);
    } catch (const std::logic_error& error) {
      return error.what();
    }
    return "accepted";
  };
  const Benchmark on_cuda{.workload = "w", .variant = "v", .backend = "cuda"};
  EXPECT_EQ(refusal({on_cuda, {.workload = "w", .variant = "v", .backend = "opencl"}}), "accepted");
  EXPECT_THAT(refusal({on_cuda, {"w", "v"}}), HasSubstr("w/v is declared twice"));
  EXPECT_THAT(refusal({{"w"}}), HasSubstr("must be named"));
  EXPECT_THAT(refusal({{"w", "n:1"}}), HasSubstr("must be named"));
  EXPECT_THAT(refusal({{.workload = "w", .variant = "v", .knobs = {{"shape"}}}}),
              HasSubstr("knob shape"));
}

TEST(Macros, GivenByNameTakeAKnobOrAnAxisAndLimitTheGroup) {
  struct Recorder : NullDevice {
    std::unique_ptr<Program> build(const ProgramSource& source) override {
      options = source.joined_options();
      return NullDevice::build(source);
    }
    std::string options;
  } device;
  const auto compile = [](assay::Setup& s) {
    s.program("square.cl", {"GROUP_X", "GROUP_Y"});
    return idle;
  };
  const Benchmark benchmark{
      .prepare = compile,
      .axes = {{.key = "group_x"}},
      .knobs = {{"group_y", "", between(1, 1024), [](const Params&) { return 8; }}}};
  prepare({benchmark, {128}, device.info(), {}}, device);
  EXPECT_THAT(device.options, testing::AllOf(HasSubstr("GROUP_X=128"), HasSubstr("GROUP_Y=8")));
  const auto too_large = [&] { prepare({benchmark, {129}, device.info(), {}}, device); };
  EXPECT_THAT(too_large, ThrowsMessage<Skip>(HasSubstr("work-groups of 1032")));
  EXPECT_THROW(device.compile("square.cl", {"GROUP"}), std::logic_error);
}

TEST(Declarations, LimitTheProductOfKnobs) {
  NullDevice device;
  const auto selected = find_case(device, "lud/internal/f32");
  const auto with_rows = [&](std::uint64_t rows) {
    return selected.params(device.info(), {.overrides = {{"rows", rows}, {"width", 16}}});
  };
  EXPECT_EQ(with_rows(16).knob("rows"), 16U);
  EXPECT_THAT([&] { with_rows(17); },
              ThrowsMessage<UsageError>(HasSubstr("rows * width must not exceed 256")));
}

TEST(Declarations, GiveLudMoreRowsOnlyWithWideRegistersAndRoomForThem) {
  NullDevice device;
  const auto selected = find_case(device, "lud/internal/f32");
  const auto rows_with = [&](std::size_t vector_bytes, const Tuning& tuning) {
    DeviceInfo info = device.info();
    info.vector_bytes = vector_bytes;
    return selected.params(info, tuning).knob("rows");
  };
  EXPECT_EQ(rows_with(64, {.for_cpu = true}), 10U);
  EXPECT_EQ(rows_with(64, {.for_cpu = true, .overrides = {{"group_x", 64}}}), 4U);
  EXPECT_EQ(rows_with(64, {.for_cpu = false}), 4U);
  EXPECT_EQ(rows_with(32, {.for_cpu = true}), 4U);
  EXPECT_EQ(rows_with(4, {.for_cpu = true}), 4U);
}

TEST(Declarations, OfTheProjectEachHaveOneSentence) {
  for (const Benchmark& benchmark : registry()) {
    EXPECT_THAT(benchmark.description, testing::MatchesRegex(".{15,160}\\.")) << benchmark.family();
  }
}

}  // namespace assay::test::setup
