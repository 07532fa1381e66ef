// Workloads that the suite has no use for: one that writes to an illegal address between two that
// do not, one on two devices, one that needs a rest, and one whose knobs only do harm.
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

ASSAY_WORKLOAD("knobs/dawdle", dawdle)
    .knob("rounds", "of needless work", one_of({1, 200, 40000}), 40000)
    .knob("flaw", "1 none; the others are fast, but 2 is wrong, 3 crashes and 4 hangs",
          between(1, 4), 1);
ASSAY_WORKLOAD("address/before", twice<0>);
ASSAY_WORKLOAD("address/illegal", twice<std::size_t{1} << 44>);
ASSAY_WORKLOAD("address/after", twice<0>);
ASSAY_WORKLOAD("pair/both", on_both).on_two_devices().role(Role::probe);

}  // namespace assay::odd
