#include "benchmarks/common/algorithms/sort.hpp"

#include <fmt/format.h>

#include <bit>

#include "benchmarks/common/shapes.hpp"

namespace assay::sort {

constexpr u32 passes = 4;
constexpr std::size_t digits = 256;

/// What sort.cl declares: the tile, a row of digits for each warp and one more, a sum for each
/// warp, the warps' scratch space, and a few words with their padding.
std::size_t local_words(const Params& p) {
  const std::size_t group = p.knob("group");
  const std::size_t warps = group / 32;
  return group * p.knob("items") + (warps + 1) * digits + warps + (has_shuffles(p) ? 0 : group) + 8;
}

Kernel compile(Setup& s, const char* name, bool is_one_tile = false) {
  s.needs_group_size(s.knob_or("group", 1));
  if (!s.for_cpu()) s.needs_local_memory(bytes_of<u32>(local_words(s)));
  return s.kernel(s.for_cpu() ? "sort_serial.cl" : "sort.cl", name,
                  {{"GROUP", s.knob_or("group", 1)}, "ITEMS", {"IS_ONE_TILE", is_one_tile}});
}

/// About half as many different keys as pairs, so that there are ties at every size. They have
/// both signs, and a step that is no short binary fraction makes every byte of them vary.
Random<f32> random_keys(std::size_t n) {
  const auto bound = static_cast<std::int64_t>(n / 4 + 1);
  return {Seed{1}, -bound, static_cast<std::uint64_t>(2 * bound + 1), 0.7310586F};
}

Onesweep::Onesweep(Setup& s, std::size_t n)
    : group_(s.knob_or("group", 1)),
      tile_(group_ * s.knob("items")),
      tiles_(ceil_div(n, tile_)),
      between_{s.scratch<f32>(n), s.scratch<u32>(n)},
      board_(s.buffer<u32>({passes + 1 + passes * (tiles_ + 1), digits})),  // laid out in sort.h
      count_digits_(compile(s, "count_digits")),
      place_digits_(compile(s, "place_digits")),
      sort_pass_(compile(s, "sort_pass")) {}

void Onesweep::operator()(const Pairs& in, const Pairs& out) const {
  const auto n = static_cast<u32>(in.keys.size());
  const auto span =
      static_cast<u32>(round_up(ceil_div(n, 2048), std::min(16_Ki, 4 * ceil_div(tile_, 4))));
  board_.zero();
  count_digits_(Grid::of_groups(ceil_div(n, span), group_), in.keys, n, span, board_);
  place_digits_(Grid::covering(passes * digits, 64), n, board_);
  const Pairs* from = &in;
  for (u32 pass = 0; pass < passes; ++pass) {
    const Pairs* to = pass % 2 == 0 ? &between_ : &out;
    sort_pass_(Grid::of_groups(tiles_, group_), from->keys, from->values, to->keys, to->values, n,
               pass, board_);
    from = to;
  }
}

void size_axis(Declaration benchmark) {
  benchmark.axis("n", sizes(4_Ki, 2_Mi, 64_Mi)
                          .swept(1_Ki, 64_Mi, 4)
                          .tested({1, 2053})
                          .within(between(1, 4'000'000'000)));  // values and places are 32-bit
}

Problem::Problem(Setup& s)
    : n(s.size("n")),
      key_at(random_keys(n)),
      in{s.input<f32>(n, key_at),
         s.input<u32>(n, [](std::size_t i) { return static_cast<u32>(i); })},
      out{s.output<f32>(n), s.output<u32>(n)} {}

Trial Problem::trial(std::function<void()> run) const {
  return {.work = {.bytes = bytes_of<u32>(4, n), .items = static_cast<double>(n)},
          .limit = Limit::throughput,
          .run = std::move(run),
          .check = [*this] { check(); }};
}

// If every value is an index, comes with its own key, and (key, value) strictly increases, then the
// output is a permutation of the input, in order, with ties as they were.
void Problem::check() const {
  std::vector<f32> keys(std::min(n, Device::staging_bytes / sizeof(f32)));
  std::pair<f32, u32> carried{-std::numeric_limits<f32>::infinity(), 0};
  for_each_piece(out.values, [&](std::size_t start, std::span<const u32> values) {
    out.keys.device().queue().download(keys.data(), out.keys.region(start, values.size()));
    out.keys.device().finish();
    const auto pair_at = [&](std::size_t i) { return std::pair(keys[i], values[i]); };
    note_compared("pairs", values.size());
    for_each_index(values.size(), [&](std::size_t i) {
      const bool is_input =
          values[i] < n && std::bit_cast<u32>(keys[i]) == std::bit_cast<u32>(key_at(values[i]));
      if (is_input && (i == 0 ? carried : pair_at(i - 1)) < pair_at(i)) return;
      reject("pairs", start + i, [&] {
        return fmt::format("pair {}, ({}, {}), is {}", start + i, keys[i], values[i],
                           is_input ? "out of order" : "not in the input");
      });
    });
    carried = pair_at(values.size() - 1);
  });
}

Trial radix(Setup& s) {
  const Problem problem(s);
  if (!s.for_cpu() && problem.n <= s.knob("group") * s.knob("items")) {
    const auto grid = Grid::of_groups(1, s.knob("group"));
    return problem.trial([p = problem, grid, sort_tile = compile(s, "sort_tile", true)] {
      sort_tile(grid, p.in.keys, p.in.values, p.out.keys, p.out.values, static_cast<u32>(p.n));
    });
  }
  const Onesweep sort(s, problem.n);
  return problem.trial([=] { sort(problem.in, problem.out); });
}

/// Whether one group of 512 has the local memory for all the pairs.
bool suits_one_group(const Params& p) { return has_shuffles(p) && p.size("n") <= 7_Ki; }

std::size_t usual_group(const Params& p) {
  return p.for_cpu() ? 0 : suits_one_group(p) && p.size("n") > 1_Ki ? 512 : 256;
}

/// Other GPUs may have only 32 KiB of local memory, and need some of it in place of shuffles.
std::size_t usual_items(const Params& p) {
  if (p.for_cpu()) return 32768;
  if (!has_shuffles(p)) return 8;
  // Tiles shrink until every compute unit has one.
  const std::size_t share = ceil_div(p.size("n"), p.knob("group"));
  if (suits_one_group(p)) return share;
  return std::clamp<std::size_t>(round_up(ceil_div(share, p.info().compute_units), 4), 8, 36);
}

ASSAY_WORKLOAD("sort/radix/f32", radix)
    .describe("A stable radix sort of keys with values, in four passes of eight bits.")
    .with(size_axis)
    .knob("group", "work-items in a group", {.least = digits, .most = 1024, .step = 32},
          usual_group)
    .knob("items", "pairs that a work-item moves in a pass", between(1, 16_Mi), usual_items)
    // That tile fills a GPU's local memory, and a larger one can overflow PoCL's stack.
    .require("in the GPU's shape, items must be at most 64 and group * items 16384",
             [](const Params& p) {
               const std::size_t items = p.knob("items");
               return p.for_cpu() || (items <= 64 && p.knob("group") * items <= 16_Ki);
             });

}  // namespace assay::sort
