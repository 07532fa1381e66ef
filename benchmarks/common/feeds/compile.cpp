// The time from a kernel's source to its first result, with the driver's caches cold and warm.
#include "benchmarks/common/feeds/compile.hpp"

#include <numeric>

#include "base/text.hpp"

namespace assay::compile {

void Phases::start() {
  ++compilations_;
  last_ = host_seconds();
}

void Phases::end(const std::string& phase) {
  const double now = host_seconds();
  auto found = std::find_if(seconds_.begin(), seconds_.end(),
                            [&](const auto& entry) { return entry.first == phase; });
  if (found == seconds_.end()) found = seconds_.emplace(found, phase, 0);
  found->second += now - last_;
  last_ = now;
}

void Phases::report(Figures& figures) const {
  std::vector<std::string> parts;
  for (const auto& [phase, total] : seconds_) {
    const double mean = total / static_cast<double>(compilations_);
    figures.numbers[phase + "_time"] = 1e9 * mean;
    parts.push_back(phase + " " + format_seconds(mean));
  }
  figures.notes.push_back(join(parts, ", "));
}

constexpr std::size_t group = 16;
constexpr std::size_t keys_per_item = 32;
constexpr std::size_t count = group * keys_per_item;

u32 key(std::size_t i) { return random_bits(Seed{1}, i); }

std::vector<u32> answer(bool is_long) {
  auto out =
      tabulate(count, [&](auto i) { return key(i) + (is_long ? 0 : 3 * key(count - 1 - i)); });
  if (!is_long) return out;
  for (auto own = out.begin(); own != out.end(); own += keys_per_item) {
    std::sort(own, own + keys_per_item);
  }
  std::partial_sum(out.begin(), out.end(), out.begin());
  return out;
}

Trial source_to_result(Setup& s, Compiler compiler, Cache cache) {
  if (!s.device().settings().binaries_folder.empty()) {
    throw Skip("nothing is compiled with --kernel-binaries");
  }
  const bool is_long = s.is("kernel", "long");
  const auto grid = Grid::of_groups(is_long ? 1 : keys_per_item, group);
  const auto in = s.input<u32>(count, &key);
  const auto out = s.output<u32>(count);
  const auto phases = std::make_shared<Phases>();
  const auto run = [=, &device = s.device()] {
    const std::string name = cache == Cache::cold ? unseen_kernel_name("cold") : "cached";
    const auto source = device.source(is_long ? "compile_long.cl" : "compile_short.cl",
                                      {{"NAME", name}, {"COUNT", count}, {"GROUP", group}});
    phases->start();
    auto entry = compiler(device, source, name, *phases);
    // Some drivers put off code generation until they know the size of the work-groups.
    Kernel(entry, device.queue())(grid, out, in);
    device.queue().finish();
    phases->end("first_launch");
    entry.reset();
    phases->end("release");
  };
  return {.limit = Limit::latency,
          .clock = Clock::host,
          .reset = [=] { *phases = {}; },
          .run = run,
          .check = out.equals([all = answer(is_long)](std::size_t i) { return all[i]; }),
          .report = [=](Figures& figures) { phases->report(figures); }};
}

void declare_on(const char* backend, Compiler compiler) {
  const auto variant = [=](const char* name, Cache cache) {
    Axis kernel = choice({"short", "long"}).in_every_set();
    kernel.optional = false;
    // A cold compilation takes up to seconds, which suits neither the tiny set nor the tests.
    if (cache == Cache::cold) kernel.tiny = kernel.awkward = {0};
    return declare(name, [=](Setup& s) { return source_to_result(s, compiler, cache); })
        .role(Role::overhead)
        .only_on(backend)
        .axis("kernel", kernel);
  };
  variant("compile/cold", Cache::cold)
      .describe("Takes a kernel that no cache has seen from its source to its first result.");
  variant("compile/cached", Cache::warm)
      .describe("Takes a kernel that was compiled before from its source to its first result.");
}

}  // namespace assay::compile
