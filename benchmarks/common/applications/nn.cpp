// Rodinia's nearest neighbour: the distance from every record to a target, and the k nearest.
#include <atomic>

#include "fixtures/workload.hpp"

namespace assay::nn {

constexpr int target_latitude = 30;
constexpr int target_longitude = 90;

struct Record {
  float latitude, longitude;

  /// Rounded exactly as the kernels round it.
  float squared_distance() const {
    const float north = latitude - target_latitude;
    const float east = longitude - target_longitude;
    return std::fma(north, north, east * east);
  }
  Expected distance() const {
    const double north = double{latitude} - target_latitude;
    const double east = double{longitude} - target_longitude;
    const double exact = std::sqrt(north * north + east * east);
    return {exact, 5 * epsilon<float> * exact};  // OpenCL's square root may be 3 ulp off
  }
};

/// Random records, but for three planted beside the target: the last is the nearest, and the first
/// and the middle one tie behind it.
struct Records {
  Record operator()(std::size_t i) const {
    constexpr float step = 0x1p-14F;
    if (i == n - 1) return {target_latitude + step, target_longitude};
    if (i == 0 || i == n / 2) return {target_latitude, target_longitude - 2 * step};
    return {latitude(i), longitude(i)};
  }

  std::size_t n;
  Random<float> latitude = Random<float>::uniform(Seed{1}, 7, 70);
  Random<float> longitude = Random<float>::uniform(Seed{2}, 0, 358);
};

/// The records that one group searches.
std::size_t chunk_size(const Params& p) { return 2 * p.knob("pairs") * p.knob("group"); }

/// Both variants have the search's knobs, and so share one program.
const Program& compile(Setup& s) {
  const std::size_t group = s.knob("group");
  const std::size_t pairs = s.knob("pairs");
  return s.program("nn.cl", {{"TARGET_LATITUDE", target_latitude},
                             {"TARGET_LONGITUDE", target_longitude},
                             {"GROUP", group},
                             "PAIRS",
                             {"ITEM_STRIDE", s.for_cpu() ? pairs : 1},
                             {"PAIR_STRIDE", s.for_cpu() ? 1 : group},
                             "SELECT_GROUP"});
}

Trial distance(Setup& s) {
  const std::size_t n = s.size("n");
  const auto records = s.input<Record>(n, Records{n});
  const auto distances = s.output<f32>(n);
  const auto kernel = compile(s).kernel("distances");
  const double flops = 6 * static_cast<double>(n);
  const auto expected = [=](std::size_t i) { return records.at(i).distance(); };
  return {.work = {.bytes = records.bytes() + distances.bytes(), .flops = flops},
          .run = [=] { kernel(Grid::covering(ceil_div(n, 4)), distances, records, n); },
          .check = distances.equals(expected, "distances")};
}

/// Squared distance, then index: the order of nearness.
using Rank = std::pair<float, std::size_t>;

Trial nearest(Setup& s) {
  const std::size_t n = s.size("n");
  const std::size_t k = std::min(s.size("k"), n);
  const std::size_t chunk = chunk_size(s);
  const std::size_t chunks = ceil_div(n, chunk);
  const auto records = s.input<Record>(n, Records{n});
  const auto minima = s.scratch<f32>(chunks);
  const auto indices = s.output<std::uint64_t>(k);
  const auto distances = s.output<f32>(k);
  const auto& program = compile(s);
  const auto run = [=, search = program.kernel("chunk_minima"),
                    select = program.kernel("select_nearest"), group = s.knob("group"),
                    select_group = s.knob("select_group")] {
    search(Grid::of_groups(chunks, group), minima, records, n);
    select(Grid::of_groups(1, select_group), indices, distances, minima, records, n,
           static_cast<u32>(k));
  };

  // The k found are the nearest if they are in order, and exactly k records rank no later than the
  // last of them. The same pass gives what each chunk's minimum must now be.
  const auto check = [=] {
    const auto found = indices.read();
    Rank last{-1, 0};
    count_mismatches([&] {
      note_compared("neighbours", k);
      for (std::size_t i = 0; i < k; ++i) {
        const Rank rank{records.at(found[i]).squared_distance(), found[i]};
        if (found[i] < n && last < rank) {
          last = rank;
          continue;
        }
        reject("neighbours", i, [&] {
          return "neighbour " + std::to_string(i) + " is no record, or is out of order";
        });
      }
    });
    expect_all("distances", distances,
               [&](std::size_t i) { return records.at(found[i]).distance(); });
    const auto got = minima.read();
    std::atomic<std::size_t> within = 0;
    const auto check_chunk = [&](std::size_t c) {
      float least = std::numeric_limits<float>::infinity();
      for (std::size_t i = c * chunk; i < std::min((c + 1) * chunk, n); ++i) {
        const Rank rank{records.at(i).squared_distance(), i};
        if (rank <= last) {
          ++within;
        } else {
          least = std::min(least, rank.first);
        }
      }
      if (got[c] != least) note_mismatch("minima", c, got[c], least);
    };
    count_mismatches([&] {
      note_compared("minima", chunks);
      for_each_index(chunks, check_chunk, 16);
    });
    expect("the count of records as near as the last neighbour", 0,
           static_cast<double>(within.load()), k);
  };
  return {.work = {.bytes = records.bytes() + indices.bytes() + distances.bytes(),
                   .flops = 5 * static_cast<double>(n)},
          .run = run,
          .check = check};
}

void over_records(Declaration variant) {
  variant
      .axis("n", sizes(4_Ki, 8_Mi, 128_Mi)
                     .swept(2_Ki, 128_Mi, 4)
                     .tested({1, 3, 16411})
                     .within(between(1, 1024_Gi)))
      .knob("group", "work-items that search a chunk", between(1, 1024), {.gpu = 256, .cpu = 16})
      .knob("pairs", "pairs of records for each of them", between(1, 256), {.gpu = 16, .cpu = 64})
      .knob("select_group", "work-items that draw the nearest from the chunks", between(1, 1024),
            [](const Params& p) {
              return p.for_cpu()
                         ? 16
                         : std::bit_floor(std::min<std::size_t>(p.info().max_group_size, 1024));
            })
      .require("select_group must divide 2 x pairs x group",
               [](const Params& p) { return chunk_size(p) % p.knob("select_group") == 0; });
}

ASSAY_WORKLOAD("nn/distance/f32", distance)
    .describe("Writes the distance from every record to a target.")
    .with(over_records);

ASSAY_WORKLOAD("nn/nearest/f32", nearest)
    .describe("Finds the k records that are nearest to a target.")
    .with(over_records)
    .axis("k", option(5, {1, 5, 25, 125}, between(1, 4_Ki)).tested({1}));

}  // namespace assay::nn
