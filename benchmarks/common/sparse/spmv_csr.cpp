// The variants of spmv that take the compressed rows as they are given.
#include "benchmarks/common/shapes.hpp"
#include "benchmarks/common/sparse/spmv.hpp"
#include "fixtures/device/sm90a.hpp"

namespace assay::spmv {

template <class Real>
Trial scalar(Setup& s) {
  const Problem<Real> p(s);
  const Kernel kernel = compile(s, "spmv_scalar.cl").kernel("spmv_scalar");
  return p.trial({.run = [=] {
    kernel(Grid::covering(p.rows()), p.y, p.rows(), p.offsets, p.columns, p.values, p.x);
  }});
}

/// One of the programs that include spmv_tiles.h.
struct Tiling {
  const Program* program;
  std::size_t span, group;
  std::size_t groups = 0;  ///< if not one for each tile
  bool posts_carries = false;
};

Tiling plain_tiling(Setup& s, const sparse::Pattern& pattern) {
  if (s.for_cpu()) return {&compile(s, "spmv_csr_serial.cl", {{"SPAN", 16_Ki}}), 16_Ki, 1};
  const std::size_t group = s.knob("group"), entries = group * s.knob("items");
  s.needs_local_memory(
      static_cast<double>((entries + group) * s.element_bytes() + ceil_div(entries, 4)));
  const std::size_t span = entries - 32;
  const bool posts = saves_a_launch(s, ceil_div(pattern.rows + pattern.entries, span), 8);
  return {&compile(s, "spmv_csr.cl", {"GROUP", "ITEMS", {"SPAN", span}, {"POSTS_CARRIES", posts}}),
          span, group, 0, posts};
}

Tiling hot_tiling(Setup& s, std::size_t hot) {
  const std::size_t group = s.knob("group"), items = s.knob("hot_items"), span = group * items - 32;
  const std::size_t teams = has_shuffles(s) ? std::min<std::size_t>(1024 / group, 15) : 1;
  return {&compile(s, "spmv_csr_hot.cl",
                   {"GROUP", {"ITEMS", items}, {"TEAMS", teams}, {"SPAN", span}, {"HOT", hot}}),
          span, teams * group, units_of(s)};
}

template <class Real>
Method method_of(Setup& s, const Problem<Real>& p, const Tiling& tiling,
                 const Buffer<u32>& hot_columns) {
  const auto steps = static_cast<u32>(p.pattern.rows + p.pattern.entries);
  const std::size_t tiles = ceil_div(steps, tiling.span);
  const auto first_rows = s.buffer<u32>(tiles + 1);
  const bool posts = tiling.posts_carries;
  const auto carries = posts ? s.table(std::vector<Real>(tiles)) : s.scratch<Real>(tiles);
  const Program& program = *tiling.program;
  const sparse::CountedKernel find_tiles(s, program, "find_tiles");
  const Grid grid = Grid::of_groups(tiling.groups > 0 ? tiling.groups : tiles, tiling.group);
  return {
      .prepare = [=] { find_tiles(tiles + 1, first_rows, p.rows(), p.offsets); },
      .run =
          [=, multiply = program.kernel("multiply"), add_carries = program.kernel("add_carries")] {
            multiply(grid, p.y, carries, first_rows, steps, p.rows(), p.offsets, p.columns,
                     p.values, p.x, hot_columns);
            if (tiles > 1 && !posts)
              add_carries(Grid::covering(tiles), p.y, carries, first_rows, static_cast<u32>(tiles),
                          p.offsets);
          }};
}

/// Keeps `hot` columns at hand if a sample shows that they have enough of the entries.
template <class Real>
Method with_hot_columns(Setup& s, const Problem<Real>& p, std::size_t hot, const Method& plain) {
  constexpr u32 stride = 16;
  const Tiling tiling = hot_tiling(s, hot);
  const std::size_t samples = p.pattern.entries / stride / 32 * 32;
  const auto hot_columns = s.buffer<u32>(hot), counts = s.buffer<u32>(p.x.size()),
             hits = s.buffer<u32>(1);
  const Method keeping = method_of(s, p, tiling, hot_columns);
  const sparse::CountedKernel sample(s, *tiling.program, "sample_columns");
  const sparse::CountedKernel find(s, *tiling.program, "find_hot_columns");
  const auto pays = std::make_shared<bool>();
  const auto prepare = [=] {
    counts.zero();
    hits.zero();
    sample(samples, counts, p.columns, stride);
    find(hot, hot_columns, hits, counts, static_cast<u32>(counts.size()));
    const bool is_dry = sparse::is_dry(hits.device());
    if (is_dry) plain.prepare();
    // The best of a place's columns gets a few hits by chance alone.
    *pays = is_dry || hits.read().front() > samples / 5 + 3 * hot;
    (*pays ? keeping : plain).prepare();
  };
  return {.prepare = prepare,
          .run = [=] { (*pays ? keeping : plain).run(); },
          .label = [=] { return *pays ? "hot columns in local memory" : ""; },
          .other_run = plain.run};
}

template <class Real>
Method in_tiles(Setup& s, const Problem<Real>& p) {
  Method plain = method_of(s, p, plain_tiling(s, p.pattern), s.buffer<u32>(0));
  // Odd, so that columns a power of two apart get different places. A tag has 16 bits.
  const std::size_t hot = (s.knob_or("hot_kib", 1) - 1) * kibi / (sizeof(Real) + 2) | 1;
  const bool may_pay = hot > 1 && p.x.size() > 4 * hot && p.x.size() / hot < 64_Ki &&
                       p.pattern.entries > 8 * hot * units_of(s);
  try {
    return may_pay ? with_hot_columns(s, p, hot, plain) : plain;
  } catch (const NoSm90a&) {
    return plain;  // this driver gives no group so much local memory
  }
}

template Method in_tiles(Setup&, const Problem<f32>&);
template Method in_tiles(Setup&, const Problem<f64>&);

// What is left is the first-level cache, which must have room for the loads in flight.
std::size_t usual_hot_kib(const Params& p) {
  if (p.for_cpu()) return 0;
  return p.info().compute_capability != 90 ? 1 : p.element_bytes() == 4 ? 128 : 96;
}

void tile_knobs(Declaration benchmark) {
  benchmark.knob("group", "work-items in a group", multiples_of(32, 1024), {.gpu = 256})
      .knob("items", "entries that a work-item loads", between(2, 16), {.gpu = 8})
      .knob("hot_items", "the same where hot columns are kept", between(2, 16), {.gpu = 8})
      .knob("hot_kib", "local memory for the most used elements of x, or 1 for none",
            between(1, 192), usual_hot_kib);
}

template <class Real>
Trial csr(Setup& s) {
  const Problem<Real> problem(s);
  return problem.trial(in_tiles(s, problem));
}

ASSAY_WORKLOAD("spmv/scalar", scalar, f32, f64)
    .describe("Multiplies a sparse matrix by a vector, with a work-item for each row.")
    .with(axes);
ASSAY_WORKLOAD("spmv/csr", csr, f32, f64)
    .describe(
        "Multiplies a sparse matrix by a vector, in tiles with equal shares of rows and entries.")
    .with(axes)
    .with(tile_knobs);

}  // namespace assay::spmv
