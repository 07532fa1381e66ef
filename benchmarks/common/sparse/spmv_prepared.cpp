// The variant of spmv that first converts the matrix to a format that suits it.
#include "benchmarks/common/sparse/spmv.hpp"
#include "fixtures/device/sm90a.hpp"

namespace assay::spmv {

/// What the choice of a format goes by.
struct Profile {
  std::size_t longest_row = 0;
  std::size_t reach = 0;      ///< the greatest distance from the diagonal
  bool is_scattered = false;  ///< most entries are far from the diagonal
};

Profile profile_of(const sparse::Pattern& pattern) {
  if (pattern.is_stencil())
    return {sparse::shared::STENCIL_POINTS, pattern.shape * (pattern.shape + 1) + 1};
  if (!pattern.file) return {pattern.entries, pattern.rows, true};
  Profile profile;
  std::size_t far = 0;
  for (std::size_t row = 0; row < pattern.rows; ++row) {
    const std::size_t diagonal = row * pattern.columns / pattern.rows;
    profile.longest_row = std::max(profile.longest_row, pattern.file->row(row).size());
    for (const sparse::MatrixEntry entry : pattern.file->row(row)) {
      const std::size_t column = entry.column;
      const std::size_t distance = std::max(column, diagonal) - std::min(column, diagonal);
      profile.reach = std::max(profile.reach, distance);
      far += distance > pattern.columns / 8 ? 1 : 0;
    }
  }
  profile.is_scattered = 2 * far > pattern.entries;
  return profile;
}

template <class Distance, class Real>
Method in_slices(Setup& s, const Problem<Real>& p, u32 width) {
  const std::size_t slice = s.for_cpu() ? 1 : 64;
  const auto distances = s.buffer<Distance>({round_up(p.rows(), slice), width});
  const auto padded = s.buffer<Real>(distances.size());
  const Defines defines{{"DISTANCE", sizeof(Distance) == 2 ? "short" : "int"}, {"SLICE", slice}};
  const Program& program = compile(s, "spmv_ell.cl", defines);
  const sparse::CountedKernel convert(s, program, "convert");
  return {.prepare =
              [=] {
                convert(p.rows(), distances, padded, width, p.rows(), p.offsets, p.columns,
                        p.values);
              },
          .run =
              [=, multiply = program.kernel("multiply")] {
                multiply(Grid::covering(p.rows()), p.y, p.rows(), distances, padded, width, p.x);
              },
          .format = "ell",
          .format_bytes = distances.bytes() + padded.bytes()};
}

/// The terms are those of spmv_panels.cl.
struct Panels {
  static constexpr std::size_t split = 256, deal = 32;

  Panels(const Params& p, const sparse::Pattern& pattern)
      : capacity(std::min(p.knob("panel_kib") * kibi / p.element_bytes(), 64_Ki)),
        slots(pattern.rows + pattern.entries / split),
        count(round_up(ceil_div(slots, capacity), units_of(p))),
        slots_of_each(round_up(ceil_div(slots, count), deal)),
        bands(ceil_div(pattern.columns, 64_Ki)) {
    // To the cache line, or as finely as there are entries to sort.
    const auto keys = [&] { return count * ceil_div(pattern.columns, std::size_t{1} << shift); };
    while (shift < 16 && 2 * keys() > pattern.entries) ++shift;
    buckets = keys() / count;
  }

  std::size_t capacity, slots, count, slots_of_each, bands, buckets = 0;
  u32 shift = 5;
};

template <class Real>
Method in_panels(Setup& s, const Problem<Real>& p, const Panels& panels) {
  if (panels.count * panels.buckets >= sparse::most_entries)
    throw Skip("the matrix is too large for panels");
  const std::size_t group = s.knob_or("panel_group", 1);
  s.needs_group_size(group);
  const Defines defines{{"GROUP", group},
                        {"ITEMS", s.knob_or("panel_items", 1)},
                        {"CAPACITY", panels.capacity},
                        {"SPLIT", Panels::split},
                        {"DEAL", Panels::deal}};
  const Program& program = compile(s, "spmv_panels.cl", defines);
  const std::size_t entries = p.pattern.entries;
  const auto starts = s.buffer<u32>(panels.count * panels.buckets + 1);
  const auto band_starts = s.buffer<u32>(panels.count * panels.bands + 1);
  const auto words = s.buffer<u32>(entries);
  const auto sorted = s.buffer<Real>(entries);
  const auto slots = s.scratch<Real>({panels.count, panels.slots_of_each});

  const auto count = static_cast<u32>(panels.count), buckets = static_cast<u32>(panels.buckets);
  const auto bands = static_cast<u32>(panels.bands);
  const auto prepare = [=, count_entries = sparse::CountedKernel(s, program, "count_entries"),
                        sum = sparse::RunningSums(s, starts),
                        place_entries = sparse::CountedKernel(s, program, "place_entries"),
                        find_bands = sparse::CountedKernel(s, program, "find_bands")] {
    const auto for_each_entry = [&](const sparse::CountedKernel& kernel, const auto&... more) {
      kernel(entries, starts, count, buckets, panels.shift, p.rows(), p.offsets, p.columns,
             p.values, more...);
    };
    starts.zero();
    for_each_entry(count_entries);
    sum();
    for_each_entry(place_entries, words, sorted);
    find_bands(band_starts.size(), band_starts, bands, starts, buckets, panels.shift);
  };
  const auto run = [=, multiply = program.kernel("multiply"),
                    sum_slots = program.kernel("sum_slots")] {
    multiply(Grid::of_groups(count, group), slots, static_cast<u32>(panels.slots_of_each),
             band_starts, bands, words, sorted, p.x);
    sum_slots(Grid::covering(p.rows()), p.y, slots, p.rows(), p.offsets);
  };
  return {prepare, run, "panels",
          words.bytes() + sorted.bytes() + band_starts.bytes() + p.offsets.bytes()};
}

template <class Real>
Method as_given(Setup& s, const Problem<Real>& p) {
  Method tiles = in_tiles(s, p);
  tiles.format = "csr";
  tiles.format_bytes = p.csr_bytes();
  return tiles;
}

template <class Real>
Method best_method(Setup& s, const Problem<Real>& p) {
  const sparse::Pattern& pattern = p.pattern;
  const Profile profile = profile_of(pattern);
  const Panels panels(s, pattern);
  // In a small panel, work-items would queue for the same sums.
  const bool fills_panels =
      panels.slots_of_each >= 1024 && panels.count * panels.bands <= pattern.entries / 64;
  // A CPU reads any element of x quickly while that is in its cache.
  const bool is_x_near = s.for_cpu() && p.x.bytes() < static_cast<double>(s.info().cache_bytes);
  if (s.is("format", "panels")) return in_panels(s, p, panels);
  try {
    if (profile.is_scattered && fills_panels && !is_x_near) return in_panels(s, p, panels);
  } catch (const NoSm90a&) {  // this driver gives no group so much local memory
    return as_given(s, p);
  }

  const bool is_even =
      pattern.entries > 0 && 10 * profile.longest_row * pattern.rows <= 11 * pattern.entries;
  if (s.is("format", "ell") && (!pattern.is_stencil() && !pattern.file))
    throw Skip("the rows of this matrix are too uneven for ell");
  if (s.is("format", "ell") && pattern.rows != pattern.columns)
    throw Skip("ell needs a square matrix");
  if (s.is("format", "ell") || (is_even && pattern.rows == pattern.columns)) {
    const auto width = static_cast<u32>(profile.longest_row);
    return profile.reach <= INT16_MAX ? in_slices<std::int16_t>(s, p, width)
                                      : in_slices<std::int32_t>(s, p, width);
  }
  return as_given(s, p);
}

template <class Real>
Trial prepared(Setup& s) {
  const Problem<Real> problem(s);
  return problem.trial(best_method(s, problem));
}

std::size_t usual_panel_kib(const Params& p) {
  return p.info().compute_capability == 90
             ? 160
             : std::clamp<std::size_t>(p.info().local_bytes / kibi, 2, 257) - 1;
}

ASSAY_WORKLOAD("spmv/prepared", prepared, f32, f64)
    .describe("Multiplies a sparse matrix by a vector, in a format that is chosen for the matrix.")
    .with(axes)
    .axis("format", choice({"auto", "ell", "panels"}))
    .with(tile_knobs)
    .knob("panel_group", "work-items that share a panel", multiples_of(32, 1024), {.gpu = 1024})
    .knob("panel_items", "entries that each loads together", between(1, 16), {.gpu = 12})
    .knob("panel_kib", "local memory for a panel's sums", between(1, 256), usual_panel_kib);

}  // namespace assay::spmv
