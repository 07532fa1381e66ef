// The narrow types convert exactly, and every generator gives what it says.
#include <gmock/gmock.h>

#include <set>

#include "fixtures/device/kernel_file.hpp"
#include "tests/registry/on_each_backend.hpp"
#include "tests/support/null_device.hpp"

#ifdef ASSAY_WITH_CUDA
#include "fixtures/cuda/compiler.hpp"
#endif

namespace assay::test::element_types {

using testing::HasSubstr;
using testing::ThrowsMessage;

const KernelFile conversions("test_conversions.cl", R"(
#include "huge_local.h"  // which a kernel need not use
#include "narrow.h"
KERNEL void widen(__global float* out, __global const ELEMENT* in, ulong n) {
  if (get_global_id(0) < n) out[get_global_id(0)] = WIDEN(in[get_global_id(0)]);
}
KERNEL void narrow(__global ELEMENT* out, __global const float* in, ulong n, ELEMENT factor) {
  if (get_global_id(0) < n) out[get_global_id(0)] = WIDEN(factor) == 3 ? NARROW(in[get_global_id(0)]) : factor;
})");

const KernelFile huge_table("test_huge_table.cl", R"(
#include "huge_local.h"
typedef struct { uint words[WORDS]; } Table;
HAS_HUGE_LOCAL(reverse, Table)
KERNEL void reverse(__global uint* out) {
  HUGE_LOCAL(Table, table);
  for (uint i = get_local_id(0); i < WORDS; i += get_local_size(0)) table->words[i] = i;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_local_id(0); i < WORDS; i += get_local_size(0)) out[i] = table->words[WORDS - 1 - i];
})");

template <class T>
std::vector<T> every_value() {
  std::vector<T> all;
  for (u32 bits = 0; bits < 2 * T::sign; ++bits) all.push_back(T::of_bits(bits));
  return all;
}

/// Each value, the middle between it and the next, and the floats on both sides of those.
template <class T>
std::vector<f32> hard_to_round() {
  std::vector<f32> all{1e30F, 3.4e38F, -3.4e38F, 65519.996F, 65520, 464, 480, INFINITY, -INFINITY};
  for (const T value : every_value<T>()) {
    for (const f32 x : {f32{value}, value / 2 + T::of_bits(value.bits + 1) / 2})
      all.insert(all.end(), {std::nextafter(x, -INFINITY), x, std::nextafter(x, INFINITY)});
  }
  return all;
}

bool is_same(f32 a, f32 b) {
  return std::isnan(a) ? std::isnan(b) : std::bit_cast<u32>(a) == std::bit_cast<u32>(b);
}

TEST(NarrowFloats, HaveTheBitsOfTheirStandards) {
  EXPECT_EQ(f16(65504).bits, 0x7bff);
  EXPECT_EQ(f16(65520).bits, 0x7c00);
  EXPECT_EQ(f16(0x1p-24).bits, 1);
  EXPECT_EQ(f16(-0.0).bits, 0x8000);
  EXPECT_EQ(f16::of_bits(0xc500), -5);
  EXPECT_EQ(f16::of_bits(0xfc00), -INFINITY);
  EXPECT_EQ(bf16(-2).bits, 0xc000);
  EXPECT_EQ(bf16(0x1p-133).bits, 1);
  EXPECT_EQ(bf16(1e39).bits, 0x7f80);
  EXPECT_EQ(f8(448).bits, 0x7e);
  EXPECT_EQ(f8(INFINITY).bits, 0x7e);
  EXPECT_EQ(f8(-0.9375).bits, 0xb7);
  EXPECT_EQ(f8(0x1p-9).bits, 1);
}

template <class T>
void expect_nearest_with_ties_to_even() {
  EXPECT_TRUE(std::isnan(f32{T(NAN)}) && std::isnan(f32{T::of_bits(0xffff)}));
  for (u32 bits = 0; bits < T::highest - T::has_infinity; ++bits) {
    const double low = T::of_bits(bits);
    const double high = T::of_bits(bits + 1);
    const double middle = (low + high) / 2;
    ASSERT_LT(low, high);
    ASSERT_EQ(T(low).bits, bits);
    ASSERT_EQ(T(-std::nextafter(middle, 0)).bits, bits + T::sign);
    ASSERT_EQ(T(middle).bits, bits + bits % 2);
    ASSERT_EQ(T(std::nextafter(middle, high)).bits, bits + 1);
  }
}

TEST(NarrowFloats, RoundToNearest) {
  expect_nearest_with_ties_to_even<f16>();
  expect_nearest_with_ties_to_even<bf16>();
  expect_nearest_with_ties_to_even<f8>();
}

TEST(NarrowFloats, SetTheToleranceOfAStoredValue) {
  EXPECT_TRUE(stored_as<bf16>(1.003).admits(bf16(1.003)));
  EXPECT_FALSE(stored_as<bf16>(1.003).admits(1 + 0x1p-7));
  EXPECT_FALSE(stored_as<f16>(1.003).admits(1));
  EXPECT_TRUE(stored_as<f16>(1e-9).admits(0));
  EXPECT_TRUE(stored_as<f8>(1000).admits(448));
  EXPECT_EQ(stored_as<f16>(1e6).value, INFINITY);
}

template <class T>
std::set<double> drawn(const Distribution& distribution) {
  const auto values = distribution.seeded<T>(Seed{1}).run(0, 20'000);
  return {values.begin(), values.end()};
}

TEST(Generators, GiveOnlyWhatTheySay) {
  EXPECT_THAT(drawn<u32>(uniform(0, 4)), testing::ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(drawn<i8>(uniform(-1.5, 1.5)), testing::ElementsAre(-1, 0, 1));
  EXPECT_GT(*drawn<u32>(integers(0, 0xffffffff)).rbegin(), 4e9);
  EXPECT_THAT(drawn<f8>(uniform(1, 1.5)), testing::ElementsAre(1, 1.125, 1.25, 1.375));
  EXPECT_THAT(drawn<f32>(uniform(0x1p23, 0x1p23 + 2)), testing::ElementsAre(0x1p23, 0x1p23 + 1));
  EXPECT_THAT(drawn<f64>(uniform(0x1p52, 0x1p52 + 2)), testing::ElementsAre(0x1p52, 0x1p52 + 1));
  EXPECT_GT(*drawn<bf16>(uniform(0.3, 0.4)).begin(), 0.3);
}

TEST(Generators, RefuseWhatTheTypeCannotHold) {
  const auto says = [](const char* text) {
    return ThrowsMessage<std::logic_error>(HasSubstr(text));
  };
  EXPECT_THAT([] { drawn<u8>(integers(0, 256)); }, says("integers(0, 256) has numbers that"));
  EXPECT_THAT([] { drawn<u32>(integers(-1, 1)); }, says("cannot hold"));
  EXPECT_THAT([] { drawn<bf16>(integers(0, 257)); }, says("cannot hold"));
  EXPECT_THAT([] { drawn<f32>(integers(2, 1)); }, says("is empty"));
  EXPECT_THAT([] { drawn<f32>(uniform(1, 1)); }, says("uniform(1, 1) is no finite range"));
  EXPECT_THAT([] { drawn<f16>(uniform(0, 1e6)); }, says("not a range of the element type"));
  EXPECT_THAT([] { drawn<f8>(uniform(1.01, 1.1)); }, says("not a range of the element type"));
}

class ElementTypes : public OnEachBackend {
 protected:
  template <class T>
  void expect_conversions_like_the_hosts() {
    SCOPED_TRACE(type_names<T>.label);
    const auto& program =
        device->compile("test_conversions.cl", {{"ELEMENT", type_names<T>.kernel}});
    const std::vector<T> values = every_value<T>();
    const Buffer<f32> wide(*device, values.size());
    program.kernel("widen")(Grid::covering(values.size()), wide, uploaded_buffer(*device, values),
                            values.size());
    const auto widened = wide.read();
    for (std::size_t i = 0; i < values.size(); ++i) ASSERT_PRED2(is_same, widened[i], values[i]);

    const std::vector<f32> reals = hard_to_round<T>();
    const Buffer<T> narrow(*device, reals.size());
    program.kernel("narrow")(Grid::covering(reals.size()), narrow, uploaded_buffer(*device, reals),
                             reals.size(), T(3));
    const auto narrowed = narrow.read();
    for (std::size_t i = 0; i < reals.size(); ++i)
      ASSERT_PRED2(is_same, f32{narrowed[i]}, f32{T(reals[i])}) << reals[i];
  }

  template <class T>
  void expect_fill_like_the_hosts(const Distribution& distribution) {
    const Buffer<T> buffer(*device, 5000);
    const auto values = distribution.seeded<T>(Seed{3});
    fill(buffer, values);
    EXPECT_NO_THROW(expect_all("values", buffer, values)) << type_names<T>.label;
  }

  void reverse(std::size_t words) {
    const Buffer<u32> out(*device, words);
    device->compile("test_huge_table.cl", {{"WORDS", words}})
        .kernel("reverse")(Grid::of_groups(1, 64), out);
    expect_all("out", out, [&](std::size_t i) { return words - 1 - i; });
  }
};

TEST_P(ElementTypes, ConvertAsOnTheHost) {
  expect_conversions_like_the_hosts<f16>();
  expect_conversions_like_the_hosts<bf16>();
  expect_conversions_like_the_hosts<f8>();
}

TEST_P(ElementTypes, AreGeneratedAsOnTheHost) {
  expect_fill_like_the_hosts<f16>(uniform(-1e-4, 1e-4));
  expect_fill_like_the_hosts<bf16>(uniform(-3, 7));
  expect_fill_like_the_hosts<f8>(uniform(-400, 400));
  expect_fill_like_the_hosts<i8>(integers(-128, 127));
  expect_fill_like_the_hosts<u32>(uniform(0, 4e9));
}

TEST_P(ElementTypes, FillAllTheLocalMemoryOfTheCardAndSkipBeyondIt) {
  const DeviceInfo& info = device->info();
  const std::size_t bytes = info.compute_capability == 90 ? 226_Ki : info.local_bytes;
  EXPECT_NO_THROW(reverse(bytes / 4));
  EXPECT_THROW(reverse(std::max(bytes / 2, 64_Ki)), Misfit);
}

INSTANTIATE_TEST_SUITE_P(Backends, ElementTypes, testing::Values("opencl", "cuda"),
                         [](const auto& backend) { return backend.param; });

#ifdef ASSAY_WITH_CUDA
TEST(HugeLocalMemory, BeyondTheCardIsAMisfitAlsoWhenTheCompilersLogIsKept) {
  const NullDevice device;
  ProgramSource source = device.source("test_huge_table.cl", {{"WORDS", 100'000}});
  for (const std::string& option : cuda::compiler_options(90)) source.options.push_back(option);
  std::string log;
  if (cuda::compiler_version(90) < 13000) GTEST_SKIP() << "only a launch would find it";
  EXPECT_THROW(cuda::compile_module(device.for_sm90a(source), {}, &log), Misfit);
}
#endif

}  // namespace assay::test::element_types
