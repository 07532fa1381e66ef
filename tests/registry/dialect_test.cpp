// Each built-in of OpenCL C that the dialect covers gives the host's answer on both back ends.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cfloat>
#include <climits>

#include "fixtures/device/unused_definitions.hpp"
#include "programs/backends.hpp"
#include "tests/registry/dialect_calls.hpp"
#include "tests/support/devices.hpp"

namespace assay::test::dialect {

/// Each call has a row of `out` as a scalar, and then a row as a vector.
template <class Number>
std::string kernel_of(const std::vector<Call<Number>>& calls) {
  std::string text =
      "KERNEL void run(__global ELEMENT* out, __global const ELEMENT* in, ulong n) {\n"
      "const ulong i = get_global_id(0);\n";
  for (const std::string width : {"", "4"}) {
    text += fmt::format(R"(
#define AS_T PASTE(PASTE(as_, ELEMENT), {0})
#define TO_T PASTE(PASTE(convert_, ELEMENT), {0})
#define NAN_CODE (PASTE(CODE, {0}))1
#define WHOLE int{0}
#define T PASTE(ELEMENT, {0})
      if (i < n / {1}) {{
        const T x = {2}(i, in), y = {2}(i, in + n), z = {2}(i, in + 2 * n);
        T t; WHOLE whole;
)",
                        width, width.empty() ? "1" : width, width.empty() ? "LOAD" : "vload4");
    for (const auto& call : calls)
      text += fmt::format("{}((T)({}), i, out); out += n;\n", width.empty() ? "STORE" : "vstore4",
                          call.expression);
    text += "}\n#undef AS_T\n#undef TO_T\n#undef NAN_CODE\n#undef WHOLE\n#undef T\n";
  }
  return "#define LOAD(i, p) (p)[i]\n#define STORE(v, i, p) (p)[i] = v\n" + text + "}\n";
}

/// Its parameter is a back end, or a target for which it only compiles.
class Dialect : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (!open("")) GTEST_SKIP() << "no device";
  }

  bool open(const std::string& text) {
    const DeviceSettings settings{.edited_kernels = {{"test.cl", text}}};
    for (const auto& backend : built_backends()) {
      const Device* known = backend->name() == GetParam() ? default_device(GetParam()) : nullptr;
      if (known != nullptr) backend->discover();
      auto opened = known != nullptr ? backend->open(known->info(), settings)
                                     : backend->open_target(GetParam(), settings);
      if (opened) device = std::move(opened);
    }
    return device != nullptr;
  }

  /// Empty if it only compiles.
  template <class T>
  std::vector<T> run(const std::string& text, const Defines& defines, const Grid& grid,
                     std::size_t results, const std::vector<T>& inputs, std::size_t n) {
    open(text);
    const Buffer<T> out = uploaded_buffer(*device, std::vector<T>(results));
    const Buffer<T> in = uploaded_buffer(*device, inputs);
    device->compile("test.cl", defines).kernel("run")(grid, out, in, n);
    return GetParam().starts_with("sm_") ? std::vector<T>() : out.read();
  }

  /// NVIDIA's OpenCL gives no sign for lgamma_r, takes smoothstep in float, and lets mad_sat wrap.
  bool is_wrong_in_the_driver(const std::string& expression, std::size_t bytes) const {
    return GetParam() == "opencl" && device->info().compute_capability > 0 &&
           (expression.starts_with("(lgamma_r") ||
            (bytes == 8 &&
             (expression.starts_with("smoothstep") || expression.starts_with("mad_sat"))));
  }

  template <class T, class Number>
  void expect_calls(const char* type, const std::vector<Call<Number>>& calls,
                    const std::vector<T>& in) {
    const std::size_t n = in.size() / 3;
    const auto out =
        run(kernel_of(calls), {{"ELEMENT", type}, {"CODE", sizeof(T) == 8 ? "ulong" : "uint"}},
            Grid::covering(n, 4), 2 * calls.size() * n, in, n);
    for (std::size_t row = 0; row < out.size() / n; ++row) {
      const auto& call = calls[row % calls.size()];
      if (is_wrong_in_the_driver(call.expression, sizeof(T))) continue;
      for (std::size_t i = 0; i < n; ++i) {
        const T got = out[row * n + i];
        const Number expected = call.expected(in[i], in[n + i], in[2 * n + i]);
        bool is_right = got == static_cast<T>(expected);
        if constexpr (std::is_floating_point_v<T>)
          is_right = std::abs(got - expected) <=
                     (16 * epsilon<T> + call.tolerance) * std::max(1.0, std::abs(expected));
        if (is_right) continue;
        ADD_FAILURE() << fmt::format("{} of {}{} {}, {}, {} is {}, expected {}", call.expression,
                                     type, row < calls.size() ? "" : "4", +in[i], +in[n + i],
                                     +in[2 * n + i], +got, +static_cast<T>(expected));
        break;
      }
    }
  }

  template <class T>
  void expect_reals(const char* type, const std::vector<Call<double>>& calls) {
    std::vector<T> in;
    for (const auto& [low, high] : {std::pair(0, 1), {1, 3}, {-4, 4}}) {
      for (int i = 0; i < 64; ++i)
        in.push_back(static_cast<T>(low + (high - low) * (i * (2 * high + 5) % 64 + 0.37) / 64));
    }
    expect_calls(type, calls, in);
  }

  /// At every triple of the values where something can go wrong.
  template <class T>
  void expect_integers(const char* type) {
    constexpr T least = std::numeric_limits<T>::min();
    constexpr T most = std::numeric_limits<T>::max();
    const std::array<T, 8> edges{0, 1, T(-1), T(-6), least, most, most / 2 + 1, most / 11};
    std::vector<T> in;
    for (const int shift : {0, 3, 6}) {
      for (int i = 0; i < 512; ++i) in.push_back(edges[i >> shift & 7]);
    }
    expect_calls(type, integer_calls<T>(), in);
  }

  /// One group of 64 runs the statements, and then its first work-item gives the values.
  void expect_values(const std::string& statements,
                     const std::vector<std::pair<std::string, double>>& values) {
    // In NVIDIA's OpenCL, INFINITY is no constant expression.
    const bool is_constant = GetParam() != "opencl" || device->info().compute_capability == 0;
    std::string text = std::string("CONSTANT float limits[2] = {") +
                       (is_constant ? "-INFINITY" : "-1.0f / 0.0f") +
                       ", FLT_MAX};\n"
                       "__kernel void run(__global double* out, __global double* in, ulong n) {\n" +
                       statements + "\nif (get_global_id(0) > 0) return;\n";
    for (const auto& value : values) text += "*out++ = " + value.first + ";\n";
    const auto out =
        run(text + "}", {}, Grid::of_groups(1, 64), values.size(), std::vector<double>(64), 0);
    for (std::size_t i = 0; i < out.size(); ++i)
      EXPECT_EQ(out[i], values[i].second) << values[i].first;
  }

  std::unique_ptr<Device> device;
};

TEST_P(Dialect, FunctionsOfReals) {
  std::vector<Call<double>> calls = real_calls();
  if (device->info().has_f64) expect_reals<double>("double", calls);
  std::ranges::move(approximate_calls(), std::back_inserter(calls));
  expect_reals<float>("float", calls);
}

TEST_P(Dialect, FunctionsOfIntegers) {
  expect_integers<std::int8_t>("char");
  expect_integers<std::uint16_t>("ushort");
  expect_integers<std::int32_t>("int");
  expect_integers<std::uint32_t>("uint");
  expect_integers<std::int64_t>("long");
  expect_integers<std::uint64_t>("ulong");
}

#define SAME(name) \
  { #name, static_cast < double>(name) }
#define BOTH(name) \
  {#name, name}, { #name "_F", static_cast < float>(name) }

TEST_P(Dialect, Constants) {
  if (!device->info().has_f64) GTEST_SKIP() << "needs double precision";
  expect_values("", {SAME(CHAR_BIT),
                     {"CHAR_MAX", 127},
                     {"CHAR_MIN", -128},
                     SAME(SCHAR_MAX),
                     SAME(SCHAR_MIN),
                     SAME(UCHAR_MAX),
                     SAME(SHRT_MAX),
                     SAME(SHRT_MIN),
                     SAME(USHRT_MAX),
                     SAME(INT_MAX),
                     SAME(INT_MIN),
                     SAME(UINT_MAX),
                     SAME(LONG_MAX),
                     SAME(LONG_MIN),
                     SAME(ULONG_MAX),
                     SAME(INFINITY),
                     SAME(HUGE_VALF),
                     SAME(HUGE_VAL),
                     SAME(MAXFLOAT),
                     SAME(FLT_RADIX),
                     SAME(FLT_DIG),
                     SAME(FLT_MANT_DIG),
                     SAME(FLT_MAX_10_EXP),
                     SAME(FLT_MAX_EXP),
                     SAME(FLT_MIN_10_EXP),
                     SAME(FLT_MIN_EXP),
                     SAME(FLT_MAX),
                     SAME(FLT_MIN),
                     SAME(FLT_EPSILON),
                     SAME(DBL_DIG),
                     SAME(DBL_MANT_DIG),
                     SAME(DBL_MAX_10_EXP),
                     SAME(DBL_MAX_EXP),
                     SAME(DBL_MIN_10_EXP),
                     SAME(DBL_MIN_EXP),
                     SAME(DBL_MAX),
                     SAME(DBL_MIN),
                     SAME(DBL_EPSILON),
                     BOTH(M_E),
                     BOTH(M_LOG2E),
                     BOTH(M_LOG10E),
                     BOTH(M_LN2),
                     BOTH(M_LN10),
                     BOTH(M_PI),
                     BOTH(M_PI_2),
                     BOTH(M_PI_4),
                     BOTH(M_1_PI),
                     BOTH(M_2_PI),
                     BOTH(M_2_SQRTPI),
                     BOTH(M_SQRT2),
                     BOTH(M_SQRT1_2),
                     {"isnan(NAN)", 1},
                     {"limits[n]", -HUGE_VAL},
                     {"ilogb((float)n) == FP_ILOGB0", 1},
                     {"get_global_offset(0)", 0}});
}

TEST_P(Dialect, AtomicsVectorsAndHalves) {
  if (!device->info().has_f64) GTEST_SKIP() << "needs double precision";
  expect_values(R"(
    const int i = get_local_id(0);
    volatile __global int* g = (volatile __global int*)in;
    LOCAL uint count;
    LOCAL float last;
    if (i == 0) count = 0, g[6] = -1;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    atomic_add(g, i), atomic_sub(g + 1, i), atomic_inc(&count), atomic_dec(g + 2), atomic_min(g + 3, -i);
    atomic_max(g + 4, i), atomic_or(g + 5, i), atomic_and(g + 6, ~i), atomic_xor(g + 7, i + 1);
    atomic_xchg(&last, 2.5f), atomic_cmpxchg(g + 8, 0, 7), atomic_cmpxchg(g + 9, 1, 7);
    mem_fence(CLK_GLOBAL_MEM_FENCE), read_mem_fence(CLK_LOCAL_MEM_FENCE), write_mem_fence(CLK_LOCAL_MEM_FENCE);
    const float4 v = (float4)(1.0f, 2.0f, n + 3.0f, 4.0f);
    const VECTOR(int, 2) pair = (VECTOR(int, 2))(5, 7);
    float4 zero = 0;
    __private float row[33];
    vstore16((float16)(1.5f), 1, row + 1), vstore8(vload8(2, row + 1) * 2, 0, row), vstore2((float2)(8, 9), 4, row);
    __global half* halves = (__global half*)(in + 8);
    if (i == 0) vstore_half4(v / 3, 1, halves), vstore_half(0x1p-24f, 0, halves);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);)",
                {{"g[0]", 2016},
                 {"g[1]", -2016},
                 {"count", 64},
                 {"g[2]", -64},
                 {"g[3]", -63},
                 {"g[4]", 63},
                 {"g[5]", 63},
                 {"g[6]", -64},
                 {"g[7]", 64},
                 {"last", 2.5},
                 {"g[8]", 7},
                 {"g[9]", 0},
                 {"v.x + v.w", 5},
                 {"v.z", 3},
                 {"(pair % 4).y", 3},
                 {"(pair << 1).x", 10},
                 {"dot(v, v + zero)", 30},
                 {"vload16(1, row + 1).sf", 1.5},
                 {"row[7]", 3},
                 {"vload2(4, row).y", 9},
                 {"vload_half(0, halves)", 0x1p-24},
                 {"vload_half2(2, halves).x", 0x1.554p-2},
                 {"as_int(v.x)", 0x3f800000},
                 {"as_uchar4(0x01020304 + (int)n).x", 4},
                 {"as_ulong(as_double(n + 5))", 5},
                 {"convert_int4(v * 1.9f).w", 7},
                 {"upsample((short)-2, (ushort)3)", -0x1fffd},
                 {"upsample(1u, 2u)", 0x100000002},
                 {"mul24(i - 3, 5)", -15},
                 {"mad24(i + 3, 5, 1)", 16},
                 {"select(1.0f, 2.0f, i == 0)", 2}});
}

INSTANTIATE_TEST_SUITE_P(On, Dialect, testing::Values("opencl", "cuda", "sm_90"),
                         [](const auto& backend) { return backend.param; });

TEST(OnDemand, KeepsWhatIsUsedAndEveryLineNumber) {
  const std::string head = "// BEGIN ON DEMAND\n";
  const std::string tail = "// END ON DEMAND\nc(); // d\n";
  EXPECT_EQ(without_unused_definitions(head +
                                           "int a() {\n  1;\n}\nint b() {\n}\n#define c a\n#define "
                                           "d b\nMORE(a)\nMORE(b)\nint e();\n" +
                                           tail,
                                       "-DOP=e"),
            "\nint a() {\n  1;\n}\n\n\n#define c a\n#define d b\nMORE(a)\n\nint e();\n" + tail);
}

TEST(Expected, AnInfinityAdmitsItselfAlone) {
  for (const double tolerance : {0.0, 1.0, HUGE_VAL, 0 * HUGE_VAL}) {
    const Expected expected(-HUGE_VAL, tolerance);
    EXPECT_TRUE(expected.admits(-HUGE_VAL));
    for (const double other : {HUGE_VAL, -DBL_MAX, 0.0, 0 * HUGE_VAL})
      EXPECT_FALSE(expected.admits(other));
  }
  EXPECT_FALSE(Expected(1, HUGE_VAL).admits(HUGE_VAL));
}

}  // namespace assay::test::dialect
