// Memory bandwidth: the four STREAM kernels, and the driver's own copy beside them.
#include "fixtures/workload.hpp"

namespace assay {
namespace {

constexpr int q = 3;

/// a = b_factor × b + c_factor × c
struct Operation {
  const char* variant;
  const char* macro;
  int b_factor, c_factor;
  double flops;
};
constexpr std::array<Operation, 4> operations{{{"copy", "COPY", 1, 0, 0},
                                               {"scale", "SCALE", q, 0, 1},
                                               {"add", "ADD", 1, 1, 1},
                                               {"triad", "TRIAD", 1, q, 2}}};

// Whole numbers small enough that every result is exact, with or without fusing.
template <class T>
Random<T> input(Seed seed) {
  return Random<T>::integers(seed, -(1 << 21), 1 << 21);
}

template <class T>
Trial stream(Device& device, const Params& params, const Operation& operation) {
  const std::size_t n = params.size("n");
  const bool reads_c = operation.c_factor != 0;
  const std::size_t arrays = reads_c ? 3 : 2;
  require_type<T>(device);
  device.reserve({.buffers = std::vector(arrays, bytes_of<T>(n))});
  const std::size_t width = params.tune("width", {.gpu = 16 / sizeof(T), .cpu = 64 / sizeof(T)});
  const auto grid = Grid::covering(ceil_div(n, width), params.tune("group", 256));
  const auto kernel = device
                          .compile("stream.cl", {{"ELEMENT", type_names<T>.kernel},
                                                 {"WIDTH", width},
                                                 {"OPERATION", operation.macro}})
                          .kernel("stream");
  const auto b_at = input<T>(Seed{1});
  const auto c_at = input<T>(Seed{2});
  const Buffer<T> a(device, n);
  const auto b = filled_buffer<T>(device, n, b_at);
  const auto c = reads_c ? filled_buffer<T>(device, n, c_at) : b;
  return {
      .work = {.bytes = bytes_of<T>(arrays, n), .flops = operation.flops * static_cast<double>(n)},
      .reset = poisoning(a),
      .run = [=] { kernel(grid, a, b, c, T{q}, n); },
      .check =
          [=] {
            expect_all("a", a, [&](std::size_t i) {
              return T(operation.b_factor) * b_at(i) +
                     (reads_c ? T(operation.c_factor) * c_at(i) : 0);
            });
          },
  };
}

template <class T>
Trial driver_copy(Device& device, const Params& params) {
  const std::size_t n = params.size("n");
  require_type<T>(device);
  device.reserve({.buffers = {bytes_of<T>(n), bytes_of<T>(n)}});
  const auto b_at = input<T>(Seed{1});
  const Buffer<T> a(device, n);
  const auto b = filled_buffer<T>(device, n, b_at);
  return {
      .work = {.bytes = bytes_of<T>(2, n)},
      .reset = poisoning(a),
      .run = [=] { a.copy_from(b); },
      .check = [=] { expect_all("a", a, b_at); },
  };
}

template <class T>
void add_benchmarks(std::vector<Benchmark>& all) {
  const Axis n{.key = "n",
               .tiny = {4 * kibi},
               .small = {16 * mebi},
               .large = {256 * mebi},
               .sweep = geometric(kibi, 256 * mebi, 4),
               .awkward = {1, 3, 1025, 4099}};
  all.push_back({"stream", "memcpy", type_names<T>.label, {n}, driver_copy<T>});
  for (const auto& operation : operations) {
    all.push_back({"stream",
                   operation.variant,
                   type_names<T>.label,
                   {n},
                   [&operation](Device& device, const Params& params) {
                     return stream<T>(device, params, operation);
                   }});
  }
}

const Registration registration([] {
  std::vector<Benchmark> all;
  add_benchmarks<float>(all);
  add_benchmarks<double>(all);
  return all;
});

}  // namespace
}  // namespace assay
