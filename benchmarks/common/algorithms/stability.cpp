// The stability test, which `--stress` runs: two identical halves of the device's memory go through
// forward and inverse transforms, and are compared without leaving the device.
#include <fmt/format.h>

#include <utility>

#include "benchmarks/common/algorithms/fft_transform.hpp"

namespace assay::stability {

constexpr std::size_t length = fft::usual_length;
constexpr std::size_t reals_per_line = 2 * length;
constexpr std::size_t line_bytes = reals_per_line * sizeof(f32);
constexpr std::size_t round_trips = 10;
// Inputs lie in [-1, 1) and a bin is about 13. Rounding stays ten times below these.
constexpr float tolerance_per_trip = 1e-5F;
constexpr float spectrum_tolerance = 2e-3F;

/// A part of both halves, which one run works on.
struct Block {
  Buffer<f32> a, b;
  /// Of the data in it.
  std::uint64_t seed = 0;
  /// Round trips that the data has made; 0 if there is none that awaits a comparison.
  std::size_t trips = 0;
  bool trips_are_counted = false;
  bool is_covered = false;
};

class TwoHalves {
 public:
  TwoHalves(Setup& s, std::vector<Block> blocks)
      : blocks_(std::move(blocks)),
        lines_(blocks_.front().a.size() / reals_per_line),
        group_(s.knob("compare_group")),
        roots_(fft::roots_of_unity<f32>(s, length, length)),
        counts_(s.buffer<u32>(2)),
        transform_(s, length),
        compare_(compile(s, "compare_halves")),
        check_spectrum_(compile(s, "check_spectrum")) {}

  void reset() {
    for (Block& block : blocks_) block = {block.a, block.b};
    counts_.zero();
    progress_ = {};
  }

  /// Compares the next block, whose data has lain there since its last turn, and works it anew.
  void visit() {
    collect();
    Block& block = blocks_[progress_.visits % blocks_.size()];
    compare(block);
    // The first sweep is light, so that even a short test covers all the memory.
    const bool is_first_sweep = progress_.visits < blocks_.size();
    block.trips = is_first_sweep ? 1 : round_trips;
    block.trips_are_counted = false;
    block.seed = 1 + progress_.visits++ % (1 << 19);
    for (const auto* half : {&block.a, &block.b}) {
      fill(*half, Random<f32>::uniform(Seed{block.seed}, -1, 1));
    }
    for (std::size_t trip = 0; trip < block.trips; ++trip) {
      transform_both(block, fft::Direction::forward);
      if (trip == 0) {
        check_spectrum_(Grid::covering(lines_, 64), block.a, block.b, roots_, lines_, block.seed,
                        spectrum_tolerance, counts_);
        progress_.lines_awaited += lines_;
      }
      transform_both(block, fft::Direction::inverse);
    }
    if (is_first_sweep) compare_and_keep_watching(block);
  }

  void check() {
    for (Block& block : blocks_) {
      collect();
      compare(block);
    }
    collect();
    if (progress_.errors > 0) {
      throw WrongAnswer(fmt::format("{:.0f} error{} in the stability test", progress_.errors,
                                    progress_.errors == 1 ? "" : "s"));
    }
    if (progress_.checked_bytes == 0) throw WrongAnswer("no work was checked");
  }

  void report(Figures& figures) {
    collect();
    figures.numbers["errors"] = progress_.errors;
    figures.numbers["checked_bytes"] = progress_.checked_bytes;
    figures.numbers["covered_bytes"] = progress_.covered_bytes;
  }

 private:
  Kernel compile(Setup& s, const char* name) const {
    s.needs_group_size(group_);
    return s.kernel("stability.cl", name, {{"LENGTH", length}, {"GROUP", group_}});
  }

  void transform_both(const Block& block, fft::Direction direction) const {
    transform_(block.a, block.a, direction);
    transform_(block.b, block.b, direction);
  }

  void compare(Block& block) {
    const auto trips = static_cast<float>(std::exchange(block.trips, 0));
    if (trips == 0) return;
    compare_(Grid::of_groups(lines_, group_), block.a, block.b, block.seed,
             tolerance_per_trip * trips, counts_);
    const double bytes = block.a.bytes() + block.b.bytes();
    progress_.lines_awaited += lines_;
    if (!std::exchange(block.trips_are_counted, true)) progress_.checked_bytes += 2 * bytes * trips;
    if (!std::exchange(block.is_covered, true)) progress_.covered_bytes += bytes;
  }

  /// Gives a verdict without waiting for the block's next turn, and counts no error twice.
  void compare_and_keep_watching(Block& block) {
    const std::size_t trips = block.trips;
    const double errors = progress_.errors;
    compare(block);
    collect();
    if (progress_.errors == errors) block.trips = trips;
  }

  // After each block, so that the device's 32-bit counts cannot overflow.
  void collect() {
    if (progress_.lines_awaited == 0) return;
    const auto counts = counts_.read();
    counts_.zero();
    const double unexamined = std::abs(static_cast<double>(progress_.lines_awaited) - counts[1]);
    progress_.errors += counts[0] + unexamined;
    progress_.lines_awaited = 0;
  }

  struct Progress {
    std::size_t visits = 0;
    std::size_t lines_awaited = 0;
    double errors = 0;
    /// Bytes that transforms wrote and a comparison then vouched for.
    double checked_bytes = 0;
    double covered_bytes = 0;
  };

  std::vector<Block> blocks_;
  std::size_t lines_;  ///< in each half of a block
  std::size_t group_;
  Buffer<f32> roots_;
  Buffer<u32> counts_;
  fft::Transform<f32> transform_;
  Kernel compare_, check_spectrum_;
  Progress progress_;
};

Trial stability(Setup& s) {
  // Even when it is given all the memory, the roots and the counts need a little.
  const std::size_t room = std::max(s.device().free_bytes(), 8_Ki) - 8_Ki;
  const std::size_t half_lines = std::min(s.stress_bytes(), room) / 2 / line_bytes;
  if (half_lines == 0) throw Skip("needs 8 KiB of device memory");
  const std::size_t block_bytes = std::min(s.knob("block_kib") * kibi, s.info().max_buffer_bytes);
  const std::size_t count =
      ceil_div(half_lines, std::clamp<std::size_t>(block_bytes / line_bytes, 1, 1_Mi));
  // Some drivers allocate at first use, which poisoning it as scratch space brings forward.
  const auto half = [&] { return s.scratch<f32>({half_lines / count, reals_per_line}); };
  std::vector<Block> blocks;
  while (blocks.size() < count) blocks.push_back({half(), half()});
  const auto halves = std::make_shared<TwoHalves>(s, std::move(blocks));
  return {.limit = Limit::latency,
          .reset = [=] { halves->reset(); },
          .run = [=] { halves->visit(); },
          .check = [=] { halves->check(); },
          .report = [=](Figures& figures) { halves->report(figures); }};
}

ASSAY_WORKLOAD("stability/fft/f32", stability)
    .describe("Takes two equal halves of memory through Fourier transforms, and compares them.")
    .role(Role::stress)
    // A run should last long enough to hide the host's share, and far less than a second.
    .knob("block_kib", "the most KiB of each half that one run works on", between(1, 1_Gi),
          {.gpu = 1_Mi, .cpu = 4_Ki})
    .knob("compare_group", "work-items that compare a line", powers_of_two(1, 1024),
          {.gpu = 128, .cpu = 1});

}  // namespace assay::stability
