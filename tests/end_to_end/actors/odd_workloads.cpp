// Workloads that the suite has no use for: one that writes to an illegal address between two that
// do not, one on two devices, one that needs a rest, one whose knobs only do harm, and two
// that read files.
#include <unistd.h>

#include <utility>

#include "fixtures/device/host.hpp"
#include "fixtures/workload.hpp"

namespace assay::odd {

constexpr std::size_t n = 1000;

template <std::size_t stray>
Trial twice(Setup& s) {
  const auto in = s.input<f32>(n, integers(1, 99));
  const auto out = s.output<f32>(n);
  const auto kernel = s.kernel("odd_workloads.cl", "twice");
  return {.work = {.bytes = 2 * in.bytes()},
          .run = [=] { kernel(Grid::covering(n), out, in, n, stray); },
          .check = out.equals([=](std::size_t i) { return 2 * in.at(i); })};
}

Trial on_both(Setup& s) {
  const std::array halves{twice<0>(s), twice<0>(s.second())};
  return {.work = {.bytes = 2 * halves[0].work.bytes},
          .clock = Clock::host,
          .run =
              [=] {
                for (const Trial& half : halves) half.run();
              },
          .check =
              [=] {
                for (const Trial& half : halves) half.check();
              }};
}

Trial dawdle(Setup& s) {
  const auto in = s.input<f32>(n, integers(1, 99));
  const auto out = s.output<f32>(n);
  const auto kernel = s.kernel("odd_workloads.cl", "dawdle");
  const std::size_t flaw = s.knob("flaw");
  const std::size_t rounds = flaw == 1 ? s.knob("rounds") : 1;
  return {.work = {.bytes = 2 * in.bytes()},
          .run =
              [=] {
                if (flaw == 3) std::abort();
                if (flaw == 4) pause();
                kernel(Grid::covering(n), out, in, flaw == 2 ? n / 2 : n, rounds);
              },
          .check = out.equals([=](std::size_t i) { return in.at(i); })};
}

// It expects no value above 99, so a file can make it fail.
Trial from_file(Setup& s) {
  const auto values =
      s.has_file("data") ? s.file("data").elements<u8>() : std::vector<u8>(s.size("n"), 7);
  const auto in = s.input<f32>(values.size(), [=](std::size_t i) { return f32(values[i]); });
  const auto out = s.output<f32>(in.size());
  const auto kernel = s.kernel("odd_workloads.cl", "twice");
  const auto grid = Grid::covering(in.size(), s.knob("group"));
  return {.work = {.bytes = 2 * in.bytes()},
          .run = [=] { kernel(grid, out, in, in.size(), std::size_t{0}); },
          .check = out.equals([=](std::size_t i) { return 2 * std::min(in.at(i), 99.F); })};
}

void refuse_x(const InputFile& file) {
  if (file.text().starts_with('X')) file.refuse("it begins with X", 1);
}

ASSAY_WORKLOAD("file/or_word", from_file)
    .axis("data", each_of({"sevens"}).or_files({.in_place_of = {"n"}, .vet = refuse_x}))
    .axis("n", size_lists({5, 6}, {5, 6}, {5, 6}))
    .knob("group", "work-items in a group", one_of({1, 2}), 1);
ASSAY_WORKLOAD("file/alone", from_file)
    .axis("data", files())
    .knob("group", "work-items in a group", one_of({1, 2}), 1);
ASSAY_WORKLOAD("knobs/dawdle", dawdle)
    .knob("rounds", "of needless work", one_of({1, 200, 40000}), 40000)
    .knob("flaw", "1 none; the others are fast, but 2 is wrong, 3 crashes and 4 hangs",
          between(1, 4), 1);
ASSAY_WORKLOAD("address/before", twice<0>);
ASSAY_WORKLOAD("address/illegal", twice<std::size_t{1} << 44>);
ASSAY_WORKLOAD("address/after", twice<0>);
ASSAY_WORKLOAD("pair/both", on_both).on_two_devices().role(Role::probe);

}  // namespace assay::odd
