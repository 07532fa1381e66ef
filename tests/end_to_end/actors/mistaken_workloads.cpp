// Workloads with the mistakes that a kernel's author makes, and some that only look like mistakes.
#include "fixtures/workload.hpp"

namespace assay::mistaken {

using Launch = std::function<void(const Kernel&, const Grid&, const Buffer<f32>&, std::size_t n)>;

Launch straying_to(int (*index)(int n)) {
  return [=](const Kernel& kernel, const Grid& grid, const Buffer<f32>& out, std::size_t n) {
    kernel(grid, out, n, index(static_cast<int>(n)));
  };
}

const Launch rightly = straying_to([](int) { return 0; });

struct Variant {
  const char* file = "mistaken_workloads.cl";
  const char* kernel = "count";
  Defines defines;
  Launch launch = rightly;
  Expected (*expected)(std::size_t) = [](std::size_t i) { return Expected(i); };
};

Declaration counting(const std::string& name, const Variant& variant) {
  const auto prepare = [variant](Setup& s) -> Trial {
    const std::size_t n = s.size("n");
    const auto out = s.output<f32>(n);
    const auto kernel = s.kernel(variant.file, variant.kernel, variant.defines);
    const auto grid = Grid::covering(n, s.knob("group"));
    return {.work = {.bytes = out.bytes()},
            .run = [=] { variant.launch(kernel, grid, out, n); },
            .check = out.equals(variant.expected)};
  };
  return declare(name, prepare)
      .axis("n", sizes(1001, 1001, 1001))
      .knob("group", "work-items", powers_of_two(1, 1024), name == "right/heavy" ? 1024 : 64);
}

ASSAY_WORKLOADS {
  counting("mistake/past_the_end", {.launch = straying_to([](int n) { return n; })});
  counting("mistake/before_the_start", {.launch = straying_to([](int) { return -3; })});
  counting("mistake/answer", {.expected = [](std::size_t) { return Expected(7); }});
  counting("mistake/build", {.defines = {{"stray", "1"}}});
  counting("mistake/name", {.kernel = "cuont"});
  counting("mistake/too_few",
           {.launch = [](auto& kernel, auto& grid, auto& out, auto n) { kernel(grid, out, n); }});
  counting("mistake/size", {.launch = [](auto& kernel, auto& grid, auto& out, auto) {
             kernel(grid, out, 1001, 0);
           }});
  counting("mistake/order", {.launch = [](auto& kernel, auto& grid, auto& out, auto n) {
             kernel(grid, n, out, 0);
           }});
  counting("mistake/exception",
           {.launch = [](auto&&...) { throw std::runtime_error("my own words"); }});
  counting("mistake/text_thrown", {.launch = [](auto&&...) { throw "no exception"; }});

  counting("right/challenger", {}).against("count");
  counting("right/count", {});
  counting("right/heavy", {.kernel = "heavy"});
  counting("right/infinity", {.kernel = "minus_infinity", .expected = [](std::size_t i) {
                                return i % 2 != 0 ? Expected(-HUGE_VAL, HUGE_VAL)
                                                  : Expected(1, 1e-6);
                              }});
  counting("plain/simple", {.file = "plain_kernels.cu", .kernel = "simple"});
  counting("plain/instance", {.file = "plain_kernels.cu",
                              .kernel = "tools::count<64>",
                              .defines = {{"SHARED_BYTES", 65536}}});
}

}  // namespace assay::mistaken
