// The peaks of the units beside f32 and f64: f16, integers, 8-bit dot products, special functions.
#include "benchmarks/common/cycles.hpp"
#include "benchmarks/common/shapes.hpp"

namespace assay::flops_units {

constexpr u32 chains = 12;
// Items repeat this many starting values, so that the host can afford to check every one exactly.
constexpr std::size_t period = 61;
// Over this many steps, every recurrence stays in range and never comes back to a value.
constexpr std::uint64_t max_steps = 8192;

/// A recurrence of flops_units.cl, on 32-bit words.
struct Recurrence {
  const char* macro;
  Limit unit;
  double operations;
  /// A chain starts at `least`, plus these bits of a random word, plus its number.
  u32 least, random_bits;
  u32 factor, offset;
  u32 (*next)(u32 x, u32 factor, u32 offset);
};

u32 fma_of_halves(u32 x, u32 factor, u32 offset) {
  const auto half = [&](int shift) {
    const auto of = [&](u32 word) -> double { return f16::of_bits(word >> shift); };
    return u32{f16(of(x) * of(factor) + of(offset)).bits} << shift;  // exact in double until then
  };
  return half(0) | half(16);
}

u32 add_byte_dot(u32 x, u32 factor, u32) {
  u32 sum = x;
  for (int shift = 0; shift < 32; shift += 8) sum += (x >> shift & 0xff) * (factor >> shift & 0xff);
  return sum;
}

// From between 1/2 and 1, by factors of 1 + 2^-10, which always reach the next number.
constexpr Recurrence halves{"HALVES",    Limit::f16,  4,           0x3800'3800,
                            0x03ff'03ff, 0x3c01'3c01, 0x0523'0677, fma_of_halves};
// A linear congruential generator of full period.
constexpr Recurrence integer{
    "INTEGER",   Limit::i32,
    2,           0,
    ~0U,         0x9e37'79b5,
    0x7f4a'7c15, [](u32 x, u32 factor, u32 offset) { return x * factor + offset; }};
constexpr Recurrence byte_dot{"BYTE_DOT",  Limit::dot_i8, 8, 1,
                              0x3fff'ffff, 0x9d5b'e337,   0, add_byte_dot};
constexpr Recurrence special{"SPECIAL", Limit::special_f32,
                             2,         std::bit_cast<u32>(0x1.8p23F),
                             0xfff,     0,
                             1,         [](u32 x, u32, u32 offset) { return x + offset; }};

Trial peak(Setup& s, const Recurrence& recurrence) {
  if (recurrence.unit == Limit::f16 && !s.info().has_f16)
    throw Skip("the device has no f16 arithmetic");
  const std::size_t n = s.size("n");
  const auto steps = static_cast<u32>(s.size("steps"));
  const std::size_t width = s.knob("width");
  const std::size_t packs = ceil_div(n, width);
  const auto start = [=](std::size_t i) {
    return recurrence.least + (random_bits(Seed{1}, i % period) & recurrence.random_bits);
  };
  const auto in = s.input<u32>({packs, width}, start);
  const auto out = s.output<u32>({packs, width});
  const auto kernel =
      s.kernel("flops_units.cl", "flops",
               {{"STEP", recurrence.macro}, {"CHAINS", chains}, "WIDTH", "GROUP", "BLOCK"});
  const auto replay = [=](std::size_t i) {
    u32 sum = 0;
    for (u32 chain = 0; chain < chains; ++chain) {
      u32 x = start(i) + chain;
      for (u32 step = 0; step < steps; ++step)
        x = recurrence.next(x, recurrence.factor, recurrence.offset);
      sum += x;
    }
    return sum;
  };
  const auto grid = Grid::covering(packs, s.knob("group"));
  const auto stamps = cycles::stamps_for(s, ceil_div(packs, s.knob("group")));
  const bool is_spelt_out = recurrence.unit == Limit::dot_i8 && s.info().compute_capability < 61;
  return cycles::counted(
      {.work = {.bytes = bytes_of<u32>(2, n),
                .flops = recurrence.operations * chains * static_cast<double>(n * steps)},
       .limit = recurrence.unit,
       .run =
           [=] {
             kernel(grid, out, in, packs, steps, recurrence.factor, recurrence.offset, stamps);
           },
       .check =
           [=] {
             const auto sums = tabulate(period, replay);
             expect_all("out", out, [&](std::size_t i) { return sums[i % period]; });
           },
       .label = is_spelt_out ? "written as four multiply-adds" : ""},
      stamps);
}

Declaration variant(const char* name, const Recurrence& recurrence) {
  return declare(name, [=](Setup& s) { return peak(s, recurrence); })
      .role(Role::ceiling)
      .in_health_check()
      .axis("n", sizes(256, 4_Ki, 2_Mi).tested({1, 257}))
      .axis("steps", sizes(16, 2048, 2048).tested({1, 35}).within(between(1, max_steps)))
      .knob("width", "items of a work-item", powers_of_two(1, 16),
            [](const Params& p) -> std::size_t {
              return p.for_cpu() ? p.info().vector_bytes / sizeof(u32) : 1;
            })
      .knob("group", "work-items in a group", between(1, 1024), {.gpu = 256, .cpu = 1})
      .knob("block", "steps unrolled into one trip of the loop", between(1, 32),
            {.gpu = 32, .cpu = 1})
      .product_at_most({"width", "block"}, 32);  // beyond that, PoCL compiles for a minute
}

ASSAY_WORKLOADS {
  variant("flops/fma/f16", halves)
      .describe("Runs independent chains of fused multiply-adds on pairs of f16.");
  variant("flops/fma/i32", integer).describe("Runs independent chains of integer multiply-adds.");
  variant("flops/dot/i8", byte_dot)
      .describe("Runs independent chains of dot products of four bytes.");
  variant("flops/special/f32", special)
      .describe("Runs independent chains of quick exponentials and logarithms.");
}

}  // namespace assay::flops_units
