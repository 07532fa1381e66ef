// Global memory: coalesced and uncoalesced bandwidth, and read bandwidth by working set.
#include <bit>
#include <numeric>

#include "benchmarks/common/feeds/memory.hpp"

namespace assay::memory {

constexpr std::size_t tile_bytes = 64_Ki;
constexpr std::size_t small_tile_bytes = 16_Ki;  // fits any first-level cache
constexpr std::size_t long_tile_bytes = 256_Ki;
constexpr std::size_t row_bytes = 4_Ki;

constexpr Random<Word> input_word{.seed = Seed{1}, .first = 0, .count = 4_Gi, .step = 1};
constexpr auto output_word = [](std::size_t i) { return static_cast<Word>(i) * scramble; };

/// The sum of the input's words in each of its first `count` blocks.
std::vector<Word> block_sums(std::size_t count, std::size_t block_bytes) {
  const std::size_t words = block_bytes / sizeof(Word);
  const auto add_up = [&](std::size_t block) {
    Word sum = 0;
    for (std::size_t i = 0; i < words; ++i) sum += input_word(block * words + i);
    return sum;
  };
  return tabulate(count, add_up, 64);
}

/// A work-item's requests stream through the tile, and a CPU's prefetcher needs long streams. The
/// tile divides the buffer.
std::size_t pick_tile(const Params& params, std::size_t on_gpu) {
  return std::gcd(params.size("bytes"), params.for_cpu() ? long_tile_bytes : on_gpu);
}

std::size_t group_for(const Params& params, std::size_t tile) {
  if (params.for_cpu()) return 1;
  const std::size_t most_items = tile / (requests * params.knob("width") * sizeof(Word));
  return std::bit_floor(std::min({most_items, params.info().max_group_size, std::size_t{256}}));
}

Kernel tile_kernel(Setup& s, const char* name, std::size_t tile) {
  // More streams than a CPU's cache has ways would evict each other's prefetched lines.
  const std::size_t streams = s.for_cpu() ? 4 : requests;
  return s.kernel("memory_global.cl", name,
                  {"WIDTH",
                   {"GROUP", group_for(s, tile)},
                   {"REQUESTS", requests},
                   {"STREAMS", streams},
                   {"TILE_WORDS", tile / sizeof(Word)}});
}

/// As in memory_global.cl.
std::size_t tile_of(std::size_t group, std::size_t pass, std::size_t passes, std::size_t tiles) {
  return passes == 1 ? group % tiles : random_bits(Seed{2}, group * passes + pass) * tiles >> 32;
}

/// Work-groups read `passes` tiles each, until they have read `traffic` bytes between them.
Trial read_tiles(Setup& s, std::size_t tile, std::size_t passes, std::size_t traffic) {
  const std::size_t tiles = s.size("bytes") / tile;
  const std::size_t groups = ceil_div(traffic, passes * tile);
  const auto in = s.input<Word>(s.size("bytes") / sizeof(Word), input_word);
  const auto sums = s.output<Word>(groups);
  const auto kernel = tile_kernel(s, "read_coalesced", tile);
  const auto grid = Grid::of_groups(groups, group_for(s, tile));
  const auto sum_of = [=, tile_sums = block_sums(tiles, tile)](std::size_t group) {
    Word sum = 0;
    for (std::size_t pass = 0; pass < passes; ++pass) {
      sum += tile_sums[tile_of(group, pass, passes, tiles)];
    }
    return sum;
  };
  return {
      .work = {.bytes = bytes_of<std::byte>(groups, passes, tile)},
      .run = [=] { kernel(grid, sums, in, static_cast<Word>(tiles), static_cast<Word>(passes)); },
      .check = sums.equals(sum_of, "sums")};
}

Trial read_coalesced(Setup& s) {
  return read_tiles(s, pick_tile(s, tile_bytes), 1, s.size("bytes"));
}

Trial read_working_set(Setup& s) {
  const std::size_t bytes = s.size("bytes");
  const std::size_t tile = pick_tile(s, small_tile_bytes);
  // At the speed of a first-level cache, one tile takes less time than starting a group. A large
  // set is read in order, so that every byte is read and none is still in cache from the last lap.
  const std::size_t passes = bytes <= 1_Mi ? ceil_div(long_tile_bytes, tile) : 1;
  return read_tiles(s, tile, passes, std::max(bytes, s.size("traffic")));
}

Trial write_coalesced(Setup& s) {
  const std::size_t tile = pick_tile(s, tile_bytes);
  const auto out = s.output<Word>(s.size("bytes") / sizeof(Word));
  const auto kernel = tile_kernel(s, "write_coalesced", tile);
  const auto grid = Grid::of_groups(s.size("bytes") / tile, group_for(s, tile));
  return {.work = {.bytes = out.bytes()},
          .run = [=] { kernel(grid, out, scramble); },
          .check = out.equals(output_word)};
}

Kernel row_kernel(Setup& s, const char* name) {
  return s.kernel("memory_rows.cl", name,
                  {{"ROW_WORDS", row_bytes / sizeof(Word)}, {"REQUESTS", requests}});
}

Trial read_uncoalesced(Setup& s) {
  const std::size_t rows = s.size("bytes") / row_bytes;
  const auto in = s.input<Word>(s.size("bytes") / sizeof(Word), input_word);
  const auto sums = s.output<Word>(rows);
  const auto kernel = row_kernel(s, "read_uncoalesced");
  const auto sum_of = [all = block_sums(rows, row_bytes)](std::size_t row) { return all[row]; };
  return {.work = {.bytes = in.bytes()},
          .run = [=] { kernel(Grid::covering(rows, 64), sums, in, rows, Word{1}); },
          .check = sums.equals(sum_of, "sums")};
}

Trial write_uncoalesced(Setup& s) {
  const std::size_t rows = s.size("bytes") / row_bytes;
  const auto out = s.output<Word>(s.size("bytes") / sizeof(Word));
  const auto kernel = row_kernel(s, "write_uncoalesced");
  return {.work = {.bytes = out.bytes()},
          .run = [=] { kernel(Grid::covering(rows, 64), out, scramble, rows, Word{1}); },
          .check = out.equals(output_word)};
}

Axis bytes_axis(std::uint64_t unit, std::uint64_t small, std::uint64_t large) {
  return sizes(64_Ki, small, large)
      .swept(1_Mi, 1_Gi, 4)
      .tested({unit, 3 * unit})
      .within(multiples_of(unit, 1024_Gi));
}

ASSAY_WORKLOAD("memory/read_coalesced", read_coalesced)
    .describe("Reads a buffer once, with neighbouring work-items at neighbouring addresses.")
    .role(Role::probe)
    .axis("bytes", bytes_axis(tile_bytes, 256_Mi, 2_Gi))
    .with(width_knob);
ASSAY_WORKLOAD("memory/write_coalesced", write_coalesced)
    .describe("Writes a buffer once, with neighbouring work-items at neighbouring addresses.")
    .role(Role::probe)
    .axis("bytes", bytes_axis(tile_bytes, 128_Mi, 1_Gi))
    .with(width_knob);
ASSAY_WORKLOAD("memory/read_uncoalesced", read_uncoalesced)
    .describe("Reads a buffer once, with each work-item walking a row of its own.")
    .role(Role::probe)
    .axis("bytes", bytes_axis(row_bytes, 128_Mi, 1_Gi));
ASSAY_WORKLOAD("memory/write_uncoalesced", write_uncoalesced)
    .describe("Writes a buffer once, with each work-item walking a row of its own.")
    .role(Role::probe)
    .axis("bytes", bytes_axis(row_bytes, 128_Mi, 1_Gi));
ASSAY_WORKLOAD("memory/read_working_set", read_working_set)
    .describe("Reads one buffer over and over, which shows the bandwidth of each level of cache.")
    .role(Role::probe)
    .axis("bytes", bytes_axis(small_tile_bytes, 256_Ki, 4_Mi)
                       .swept(small_tile_bytes, 1_Gi)
                       .tested({small_tile_bytes, 3 * small_tile_bytes, 1_Mi + small_tile_bytes}))
    .axis("traffic",
          sizes(512_Ki, 1_Gi, 8_Gi).held_at(2_Gi).within(multiples_of(small_tile_bytes, 1024_Gi)))
    .with(width_knob);

}  // namespace assay::memory
