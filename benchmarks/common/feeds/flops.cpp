// Peak arithmetic, for four mixes of addition and multiplication.
#include "benchmarks/common/cycles.hpp"
#include "benchmarks/common/shapes.hpp"

namespace assay::flops {

// Enough to fill two pipelines of latency six, and few enough for sixteen SIMD registers.
constexpr int chains = 12;
// Items repeat this many starting values, so that the host can afford to check every one exactly.
constexpr std::size_t period = 61;
// Over this many steps, every recurrence stays finite and every step still changes its value.
constexpr std::uint64_t max_steps = 1 << 16;

constexpr double growth = 1.0000137;
constexpr double offset = 0.0013;
// About 0.999993, and exact in both precisions.
constexpr float decay = 0x1.ffff1p-1F;
constexpr const char* decay_literal = "0x1.ffff1p-1f";

enum class Step { add, multiply, fma, mix };

struct Recurrence {
  Step step;
  const char* macro;
  double flops;
};

template <class Real>
Real next(Step step, Real x) {
  if (step == Step::add) return x + Real(offset);
  if (step == Step::multiply) return x * Real(growth);
  const Real fused = std::fma(x, Real(decay), Real(offset));
  return step == Step::fma ? fused : fused * Real(growth);
}

template <class Real>
Real replay(Step step, Real start, std::size_t steps) {
  Real sum = 0;
  for (int chain = 0; chain < chains; ++chain) {
    Real x = start + static_cast<Real>(chain);
    for (std::size_t i = 0; i < steps; ++i) x = next(step, x);
    sum += x;
  }
  return sum;
}

template <class Real>
Trial flops(Setup& s, const Recurrence& recurrence) {
  const std::size_t n = s.size("n");
  const auto steps = static_cast<u32>(s.size("steps"));
  const std::size_t width = s.knob("width");
  const std::size_t packs = ceil_div(n, width);
  const auto start = Random<Real>::uniform(Seed{1}, 1, 2);
  const auto in = s.input<Real>({packs, width}, [=](std::size_t i) { return start(i % period); });
  const auto out = s.output<Real>({packs, width});
  const auto kernel = s.kernel("flops.cl", "flops",
                               {{"STEP", recurrence.macro},
                                {"CHAINS", chains},
                                {"DECAY", decay_literal},
                                "WIDTH",
                                "GROUP",
                                "BLOCK"});
  const auto grid = Grid::covering(packs, s.knob("group"));
  const auto stamps = cycles::stamps_for(s, ceil_div(packs, s.knob("group")));
  const auto check = [=] {
    const auto sums =
        tabulate(period, [&](auto i) { return replay(recurrence.step, start(i), steps); });
    expect_all("out", out, [&](std::size_t i) { return sums[i % period]; });
  };
  return cycles::counted(
      {.work = {.bytes = bytes_of<Real>(2, n),
                .flops = recurrence.flops * chains * static_cast<double>(n * steps)},
       .limit = arithmetic<Real>,
       .run = [=] { kernel(grid, out, in, packs, steps, Real(growth), Real(offset), stamps); },
       .check = check},
      stamps);
}

std::size_t usual_width(const Params& p) { return p.for_cpu() ? simd_width(p) : 1; }

Declaration variant(const char* name, const Recurrence& recurrence) {
  return declare<f32, f64>(name, [=]<class Real>(Setup& s) { return flops<Real>(s, recurrence); })
      .role(Role::ceiling)
      .axis("n", sizes(256, 64_Ki, 8_Mi).swept(1_Ki, 4_Mi, 4).tested({1, 257}))
      .axis("steps", sizes(64, 2048, 2048).tested({1, 67}).within(between(1, max_steps)))
      .knob("width", "items in a work-item's vector", powers_of_two(1, 16), usual_width)
      .knob("group", "work-items in a group", between(1, 1024), {.gpu = 256, .cpu = 1})
      .knob("block", "steps unrolled into one trip of the loop", between(1, 1024),
            {.gpu = 128, .cpu = 4});
}

ASSAY_WORKLOADS {
  variant("flops/add", {Step::add, "ADD", 1})
      .describe("Runs independent chains of additions in registers.");
  variant("flops/multiply", {Step::multiply, "MULTIPLY", 1})
      .describe("Runs independent chains of multiplications in registers.");
  variant("flops/fma", {Step::fma, "FMA", 2})
      .describe("Runs independent chains of fused multiply-adds in registers.")
      .in_health_check();
  variant("flops/mix", {Step::mix, "MIX", 3})
      .describe(
          "Runs independent chains that alternate a fused multiply-add and a multiplication.");
}

}  // namespace assay::flops
