// Memory bandwidth: the four STREAM kernels in each form, and the driver's own copy beside them.
#include <fmt/format.h>

#include "base/text.hpp"
#include "benchmarks/common/shapes.hpp"
#include "fixtures/device/offline_kernels.hpp"

namespace assay::stream {

// MP-STREAM's design space: the axes along which a STREAM kernel can be built differently.

enum class Form { ndrange, flat_loop, nested_loop };

// One work-item of a GPU takes some hundreds of nanoseconds over each vector.
constexpr std::size_t most_gpu_trips = 16_Mi;

/// An axis of `auto`, its default, and then the powers of two from `least` to `most`.
Axis auto_or_power(std::uint64_t least, std::uint64_t most) {
  std::vector<std::string> words{"auto"};
  for (const auto power : geometric(least, most)) words.push_back(std::to_string(power));
  return choice(std::move(words));
}

/// The value of such an axis; 0 for `auto`.
std::size_t power_of(const Params& params, const char* key, std::size_t least = 1) {
  const std::size_t index = params.size(key);
  return index == 0 ? 0 : least << (index - 1);
}

/// Adds the optional axes, whose defaults leave case names alone, and the knobs.
void declare_design(Declaration benchmark, Form form, bool is_triad) {
  // `--axis` reaches the whole design space. Every point of it is a kernel to compile, so the sweep
  // goes through it in f32, with the vendors' controls on triad alone, and the tests with f32
  // triad.
  const bool is_f32 = benchmark.benchmark().type == "f32";
  const bool is_f32_triad = is_f32 && is_triad;
  const auto add = [&](const char* key, Axis axis, bool is_swept) {
    if (!is_swept) axis.sweep.clear();
    if (!is_f32_triad) axis.awkward.clear();
    benchmark.axis(key, axis);
  };
  const auto add_vendors = [&](const char* key, const Axis& axis) {
    add(key, axis.tested({}), is_f32_triad);
  };
  const Axis factor = option(1, geometric(1, 16), powers_of_two(1, 16));
  const Axis width = auto_or_power(1, 16);  // its values, like group's, are indices: 3 is 4

  add("source", choice({"device", "host"}), is_f32);
  add("width", form == Form::ndrange ? width : width.tested({3}), is_f32 || is_triad);
  add("pattern", choice({"contiguous", "strided"}), is_f32);
  add("unroll", factor.tested({4}), is_f32);
  if (form == Form::ndrange) {
    add("group", auto_or_power(1, 1024).swept({5, 6, 7, 8, 9, 10, 11}).tested({6}), is_f32);
    add_vendors("simd", factor);
    add_vendors("units", option(1, {2, 4, 8}, between(1, 64)));
    benchmark
        .knob("width", "elements in a vector, while the axis width is auto", powers_of_two(1, 16),
              [](const Params& p) { return p.is("width", "auto") ? vector_width(p) : 0; })
        .knob("group", "work-items in a group, while the axis group is auto", between(1, 1024),
              [](const Params& p) -> std::size_t { return p.is("group", "auto") ? 256 : 0; });
  }
  add_vendors("pipeline", choice({"off", "on"}));
  add_vendors("ports", choice({"shared", "max"}));
  add_vendors("port_width", auto_or_power(32, 512));
}

void require_fpga(const DeviceInfo& info, std::initializer_list<const char*> vendor_names,
                  const char* vendor) {
  const std::string description = lower_case(info.vendor + " " + info.platform);
  for (const char* name : vendor_names) {
    if (info.kind == DeviceKind::accelerator && description.find(name) != std::string::npos) return;
  }
  throw NeedsFpga(fmt::format("needs an FPGA with {}'s OpenCL compiler", vendor));
}

/// What the vendors' axes add to a build.
struct FpgaControls {
  Defines intel, xilinx;
  OfflineFlags xilinx_flags;
};

FpgaControls fpga_controls(const Params& params, Form form) {
  FpgaControls controls;
  if (form == Form::ndrange) {
    if (params.size("simd") > 1) controls.intel.emplace_back("SIMD", params.size("simd"));
    if (params.size("units") > 1) controls.intel.emplace_back("UNITS", params.size("units"));
  }
  if (params.is("pipeline", "on")) {
    controls.xilinx.emplace_back(form == Form::ndrange ? "PIPELINE_ITEMS" : "PIPELINE_LOOP", 1);
  }
  OfflineFlags& flags = controls.xilinx_flags;
  if (params.is("ports", "max")) flags.insert(flags.end(), {"--max_memory_ports", "all"});
  if (const std::size_t bits = power_of(params, "port_width", 32); bits != 0) {
    flags.insert(flags.end(), {"--memory_port_data_width", fmt::format("all:{}", bits)});
  }

  const bool for_xilinx = !controls.xilinx.empty() || !flags.empty();
  if (for_xilinx && !controls.intel.empty()) throw Skip("mixes Intel's controls with Xilinx's");
  if (for_xilinx) require_fpga(params.info(), {"xilinx"}, "Xilinx");
  if (!controls.intel.empty()) require_fpga(params.info(), {"intel", "altera"}, "Intel");
  return controls;
}

/// The size of the work-groups, which is added to `defines` if the kernel is to require it.
std::size_t pick_group(const Setup& s, Defines& defines) {
  const std::size_t required = power_of(s, "group");
  const std::size_t group = s.knob_or("group", required);
  const std::size_t simd = s.size("simd");
  s.needs_group_size(group);
  if (group % simd != 0) throw Skip(fmt::format("simd={} must divide group={}", simd, group));
  if (required != 0 || simd > 1) defines.emplace_back("GROUP", group);
  return group;
}

/// One point of the design space, compiled.
struct Design {
  Kernel kernel;
  Grid grid;
  /// Of the square of vectors that strided walks and nested loops go over.
  std::size_t side;
};

/// `operation` is a macro of kernels/feeds/stream.h. Throws Skip if the design does not suit the
/// device.
Design compile_design(Setup& s, Form form, const char* operation) {
  const FpgaControls controls = fpga_controls(s, form);
  const std::size_t n = s.size("n");
  const std::size_t width = s.knob_or("width", std::max<std::size_t>(power_of(s, "width"), 1));
  const std::size_t unroll = s.size("unroll");
  Defines defines{{"WIDTH", width},
                  {"OPERATION", operation},
                  {"STRIDED", s.is("pattern", "strided") ? 1 : 0},
                  {"UNROLL_FACTOR", unroll}};
  defines.insert(defines.end(), controls.intel.begin(), controls.intel.end());
  defines.insert(defines.end(), controls.xilinx.begin(), controls.xilinx.end());

  Grid grid;
  const std::size_t packs = n / width;
  if (form == Form::ndrange) {
    grid = Grid::covering(ceil_div(n, width * unroll), pick_group(s, defines));
  } else if (s.info().kind == DeviceKind::gpu && packs > most_gpu_trips) {
    throw Skip(
        fmt::format("one work-item of a GPU is too slow for over {} vectors", most_gpu_trips));
  } else {
    defines.emplace_back("NESTED", form == Form::nested_loop ? 1 : 0);
  }
  const char* file = form == Form::ndrange ? "stream.cl" : "stream_loop.cl";
  return {s.program(file, defines, controls.xilinx_flags).kernel("stream"), grid,
          static_cast<std::size_t>(std::sqrt(static_cast<double>(packs)))};
}

// The operations, in every such design.

constexpr int q = 3;

/// a = b_factor × b + c_factor × c
struct Operation {
  const char* variant;
  const char* macro;
  const char* formula;
  int b_factor, c_factor;
  double flops;
};
constexpr std::array<Operation, 4> operations{{{"copy", "COPY", "a = b", 1, 0, 0},
                                               {"scale", "SCALE", "a = q * b", q, 0, 1},
                                               {"add", "ADD", "a = b + c", 1, 1, 1},
                                               {"triad", "TRIAD", "a = b + q * c", 1, q, 2}}};

// Whole numbers small enough that every result is exact, with or without fusing. Integers are
// positive, because poison reads as -1.
template <class T>
Random<T> whole_numbers(Seed seed) {
  return Random<T>::integers(seed, std::is_integral_v<T> ? 1 : -(1 << 21), 1 << 21);
}

template <class T>
Buffer<T> operand(Setup& s, const Random<T>& values) {
  if (s.info().kind != DeviceKind::accelerator) return s.input<T>(s.size("n"), values);
  // The host fills it, because on an FPGA one more kernel is hours more of compilation.
  return s.input<T>(s.size("n"), [=](std::size_t i) { return values(i); });
}

template <class T>
Trial stream(Setup& s, const Operation& operation, Form form) {
  const std::size_t n = s.size("n");
  const bool from_host = s.is("source", "host");
  const bool reads_c = operation.c_factor != 0;
  const auto b_at = whole_numbers<T>(Seed{1});
  const auto c_at = whole_numbers<T>(Seed{2});
  const auto from_b = [=](std::size_t i) -> T { return T(operation.b_factor) * b_at(i); };
  const auto from_both = [=](std::size_t i) -> T {
    return from_b(i) + T(operation.c_factor) * c_at(i);
  };
  const auto check_of = [=](const auto& result) -> std::function<void()> {
    return [=] { reads_c ? expect_all("a", result, from_both) : expect_all("a", result, from_b); };
  };
  const auto a = s.output<T>(n);
  const auto b = from_host ? s.scratch<T>(n) : operand(s, b_at);
  const auto c = !reads_c ? b : from_host ? s.scratch<T>(n) : operand(s, c_at);
  const Work work{.bytes = bytes_of<T>(reads_c ? 3 : 2, n),
                  .flops = std::is_integral_v<T> ? 0 : operation.flops * static_cast<double>(n)};
  s.needs_host_memory(from_host ? work.bytes : 0);
  const Design design = compile_design(s, form, operation.macro);
  const auto launch = [=] { design.kernel(design.grid, a, b, c, T{q}, n, design.side); };
  if (!from_host) return {.work = work, .run = launch, .check = check_of(a)};

  const auto host_a = s.host_output<T>(n);
  const auto host_b = s.host_input<T>(n, b_at);
  const auto host_c = reads_c ? s.host_input<T>(n, c_at) : host_b;
  const auto run = [=, &queue = s.device().queue()] {
    queue.upload(b.region(), host_b.data());
    if (reads_c) queue.upload(c.region(), host_c.data());
    launch();
    queue.download(host_a.data(), a.region());
  };
  return {.work = work, .limit = Limit::bus, .run = run, .check = check_of(host_a)};
}

template <class T>
Trial driver_copy(Setup& s) {
  const auto b_at = whole_numbers<T>(Seed{1});
  const auto a = s.output<T>(s.size("n"));
  const auto b = operand(s, b_at);
  return {.work = {.bytes = a.bytes() + b.bytes()},
          .run = [=] { a.copy_from(b); },
          .check = a.equals(b_at, "a")};
}

void ndrange_sizes(Declaration benchmark) {
  const Axis n = sizes(4_Ki, 16_Mi, 256_Mi).swept(1_Ki, 256_Mi, 4).tested({1, 1025});
  // Two arrays of 32Mi are four times a large cache.
  const bool is_f32 = benchmark.benchmark().type == "f32";
  benchmark.axis("n", is_f32 ? n.tested({1, 3, 1025, 4099}).held_at(32_Mi) : n);
}

/// A single work-item is slow, so only the sweep runs every operation and type.
void loop_sizes(Declaration benchmark, bool is_triad) {
  const Values usual = is_triad ? Values{256_Ki} : Values{};
  const Axis n = benchmark.benchmark().type == "f32"
                     ? size_lists({256}, usual, usual).tested({1, 67}).held_at(64_Ki)
                     : Axis{}.held_at(256);
  benchmark.axis("n", n.swept(256, 1_Mi, 16));
}

ASSAY_WORKLOAD("stream/memcpy", driver_copy, f32, f64, i32)
    .describe("Copies an array with the driver's own call.")
    .role(Role::library)
    .without_transfers()
    .with(ndrange_sizes);

void declare_form(Form form, const char* suffix, const char* manner) {
  for (const auto& [type, function] :
       {std::pair("/f32", &stream<f32>), std::pair("/f64", &stream<f64>),
        std::pair("/i32", &stream<i32>)}) {
    for (const Operation& operation : operations) {
      const bool is_triad = &operation == &operations.back();
      const auto prepare = [=, function = function](Setup& s) {
        return function(s, operation, form);
      };
      const auto benchmark =
          declare(std::string("stream/") + operation.variant + suffix + type, prepare)
              .describe((std::string("Computes ") + operation.formula + manner).c_str())
              .role(Role::ceiling);
      if (form == Form::ndrange) ndrange_sizes(benchmark);
      if (form != Form::ndrange) loop_sizes(benchmark, is_triad);
      declare_design(benchmark, form, is_triad);
      if (benchmark.benchmark().family() == "stream/triad/f32") benchmark.in_health_check();
    }
  }
}

ASSAY_WORKLOADS {
  declare_form(Form::ndrange, "", " over arrays, with a work-item for each vector.");
  declare_form(Form::flat_loop, "_flat", " over arrays, in one loop of a single work-item.");
  declare_form(Form::nested_loop, "_nested", " over arrays, in two loops of a single work-item.");
}

}  // namespace assay::stream
