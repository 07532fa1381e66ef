#include "benchmarks/common/sparse/bfs.hpp"

#include <fmt/format.h>

namespace assay::bfs {

// As bfs.cl has them.
constexpr std::size_t small_piece = 64, piece_words = 3;
constexpr std::size_t frontier_words = 9, vertices_word = 0, steps_word = 4;

std::size_t round_of(const Params& p) { return p.for_cpu() ? small_piece : 8 * p.knob("group"); }

const Program& compile(Setup& s) {
  const std::size_t group = s.knob_or("group", 1);
  s.needs_group_size(group);
  s.needs_local_memory(bytes_of<u32>(1040 + round_of(s) + round_of(s) / 32));
  return s.program("bfs.cl", {{"GROUP", group}});
}

Problem::Problem(Setup& s)
    : edges(s, sparse::Pattern(s)),
      tree_count(static_cast<u32>(s.size("roots"))),
      offsets(s.input<u32>(edges.vertices + 1)),
      neighbours(s.input<u32>({edges.edges, 2})),
      roots(s.input<u32>(tree_count)),
      trees(s.output<u32>({tree_count, edges.vertices})) {
  if (trees.size() > UINT32_MAX - 256)
    throw Skip("vertices times roots must be under 2^32; give fewer roots");
}

// A device that runs nothing cannot say when a search has ended, so it gets all that may be needed.
constexpr u32 most_dry_steps = 1024;

// A level takes one step or two. The random graphs have about ten levels.
u32 steps_that_suffice(const sparse::EdgeList& graph) {
  const u32 levels = graph.kind == sparse::shared::LISTED    ? graph.vertices
                     : graph.kind == sparse::shared::STENCIL ? graph.shape
                                                             : 30;
  return 2 * std::min(levels, graph.vertices) + 2;
}

Search::Search(Setup& s, Problem problem)
    : p_(std::move(problem)),
      grid_(Grid::of_groups(
          std::min(s.knob("groups") * std::max<std::size_t>(s.info().compute_units, 1),
                   ceil_div(p_.neighbours.size() + p_.vertices(), round_of(s))),
          s.knob_or("group", 1))),
      alpha_(static_cast<u32>(s.knob_or("alpha", 0))),
      beta_(static_cast<u32>(s.knob_or("beta", 0))),
      capacity_(static_cast<u32>(p_.vertices() + p_.neighbours.size() / small_piece)),
      edgeless_(s.buffer<u32>(round_up(p_.vertices(), round_of(s)) / 32)),
      likeliest_(s.buffer<u32>(p_.vertices())),
      bitmaps_(s.scratch<u32>({2, edgeless_.size()})),
      queues_(s.scratch<u32>({2, capacity_, piece_words})),
      frontiers_(s.scratch<u32>({3, frontier_words})),
      make_rows_(rows_from_edges(s, p_.edges, p_.offsets, p_.neighbours)),
      program_(&compile(s)),
      start_(program_->kernel("start_search")),
      step_(program_->kernel("search_step")),
      find_edgeless_(s, *program_, "find_edgeless"),
      find_likeliest_(s, *program_, "find_likeliest"),
      draw_roots_(s, *program_, "draw_roots") {}

void Search::prepare() const {
  make_rows_();
  find_edgeless_(edgeless_.size(), edgeless_, p_.vertices(), p_.offsets);
  if (alpha_ > 0) find_likeliest_(p_.vertices(), likeliest_, p_.offsets, p_.neighbours);
  draw_roots_(p_.tree_count, p_.roots, p_.vertices(), p_.offsets);
}

void Search::operator()() const {
  for (u32 tree = 0; tree < p_.tree_count; ++tree) search_from(tree);
}

// A step after the last does nothing, and costs less than asking whether it is needed.
void Search::search_from(u32 tree) const {
  const u32 n = p_.vertices();
  const auto words = static_cast<u32>(edgeless_.size());
  start_(Grid::covering(ceil_div(n, 4)), frontiers_, n, static_cast<u32>(p_.neighbours.size()),
         p_.roots, p_.trees, tree, bitmaps_, words, edgeless_);
  u32 steps = 0;
  const auto step_to = [&](u32 last) {
    for (; steps < last; ++steps) {
      step_(grid_, frontiers_, steps, alpha_, beta_, n, p_.offsets, p_.neighbours, likeliest_,
            p_.trees, tree, bitmaps_, words, queues_, capacity_);
    }
  };
  if (sparse::is_dry(frontiers_.device()))
    return step_to(std::min(steps_that_suffice(p_.edges), most_dry_steps));
  while (steps < 2 * n + 2) {
    step_to(steps + std::clamp(steps / 2, 10U, 256U));
    const std::vector<u32> frontier = frontiers_.read(steps % 3 * frontier_words, frontier_words);
    if (frontier[steps_word] != steps)
      throw WrongAnswer(
          fmt::format("the search counted {} of its {} steps", frontier[steps_word], steps));
    if (frontier[vertices_word] == 0) return;
  }
  throw WrongAnswer("the search does not end");
}

Trial searches(Setup& s) {
  const Problem problem(s);
  const Search search(s, problem);
  const TreeCheck check(s, problem);
  search.prepare();
  // Only a search tells how large the roots' components are.
  if (!sparse::is_dry(s.device())) search();
  const std::size_t edges = check.edges_reached();
  return {.work = {.items = static_cast<double>(edges)},
          .limit = Limit::throughput,
          .clock = Clock::host,
          .run = search,
          .check = [=] {
            if (CheckRecorder::current() != nullptr &&
                steps_that_suffice(problem.edges) > most_dry_steps)
              throw std::runtime_error(
                  "only a device can tell how many steps this graph takes; try a built-in matrix");
            check();
            if (check.edges_reached() != edges)
              throw WrongAnswer("two searches reached different edges");
          }};
}

void axes_and_knobs(Declaration benchmark) {
  Axis matrix = sparse::matrix_axis();
  matrix.small = matrix.large = {sparse::shared::KRONECKER};
  Axis roots = option(8, {}, between(1, 64));
  roots.tiny = {2};
  if (benchmark.benchmark().variant == "top_down") roots.large = {2};  // it is ten times slower
  benchmark.without_transfers()
      .axis("matrix", matrix)
      .axis("n", sparse::rows_axis(64_Ki, 16_Mi))
      .axis("roots", roots)
      .knob("group", "work-items in a group", multiples_of(32, 1024), {.gpu = 256})
      .knob("groups", "groups for each compute unit", between(1, 64), {.gpu = 8, .cpu = 8});
}

ASSAY_WORKLOAD("bfs/top_down", searches)
    .describe("Searches a graph breadth first, along every edge of each level.")
    .with(axes_and_knobs);
ASSAY_WORKLOAD("bfs/hybrid", searches)
    .describe(
        "Searches a graph breadth first; in a large level, the vertices that are left look for a "
        "parent.")
    .with(axes_and_knobs)
    .knob("alpha", "it goes bottom-up when the frontier has 1/alpha of the unexplored edges",
          between(1, 4096), 15)
    .knob("beta", "it goes back when the frontier has under 1/beta of the vertices",
          between(1, 4096), 18);

}  // namespace assay::bfs
