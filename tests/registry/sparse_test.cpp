// spmv and bfs on awkward inputs, and their checks on wrong answers.
#include <fmt/format.h>

#include <numeric>
#include <random>

#include "benchmarks/common/sparse/bfs.hpp"
#include "tests/registry/on_each_backend.hpp"
#include "tests/support/process.hpp"

namespace assay::test::irregular {

using Pairs = std::vector<std::pair<u32, u32>>;
constexpr u32 unreached = sparse::shared::NO_VERTEX;

class Irregular : public OnEachBackend {
 protected:
  /// The axes for a file with these entries, counted from 0, and values that are not whole.
  AxisValues file_of(u32 rows, u32 columns, const Pairs& entries) {
    std::string text = fmt::format("%%MatrixMarket matrix coordinate real general\n{} {} {}\n",
                                   rows, columns, entries.size());
    for (const auto& [row, column] : entries)
      text += fmt::format("{} {} {}.3\n", row + 1, column + 1, 1 + random() % 9);
    const std::string path = folder_ / fmt::format("{}.mtx", ++files_);
    write_file(path, text);
    return {{"matrix", {path}}};
  }

  /// Empty rows between short ones, in a wide and a tall matrix, and one huge row and column.
  std::vector<AxisValues> awkward_files() {
    Pairs wide, tall, arrow;
    for (u32 i = 0; i < 3000; ++i) {
      wide.emplace_back(random() % 20 * 3, random() % 200'000);
      tall.emplace_back(random() % 20'000 * (i % 2), random() % 7);
    }
    for (u32 i = 0; i < 20'000; ++i) arrow.insert(arrow.end(), {{77, i}, {i, 5}});
    return {file_of(61, 200'000, wide), file_of(40'000, 7, tall), file_of(20'000, 20'000, arrow)};
  }

  std::vector<Tuning> shapes() const {
    return device->info().kind == DeviceKind::cpu ? std::vector<Tuning>{{true}, {false}}
                                                  : std::vector<Tuning>{{}};
  }

  template <class T>
  void change(Region region, std::size_t index, T (*how)(T)) const {
    T value{};
    const Region element{region.memory, region.offset + index * sizeof(T), sizeof(T)};
    device->queue().download(&value, element);
    device->finish();
    value = how(value);
    device->queue().upload(element, &value);
    device->finish();
  }

  std::minstd_rand random{1};

 private:
  ScratchFolder folder_;
  int files_ = 0;
};

TEST_P(Irregular, ProductsOfAwkwardFilesAreRight) {
  std::vector<AxisValues> files = awkward_files();
  files.push_back(file_of(3, 4, {}));
  for (AxisValues axes : files) {
    SCOPED_TRACE(axes["matrix"][0]);
    run_and_check(*device, prepare_case(*device, "spmv/scalar/f32", axes));
    if (GetParam() == std::string("cuda"))
      run_and_check(*device, prepare_case(*device, "spmv/cusparse/f64", axes));
    for (const Tuning& shape : shapes())
      run_and_check(*device, prepare_case(*device, "spmv/csr/f32", axes, shape));
    axes["format"] = {"panels"};
    for (const Tuning& shape : shapes())
      run_and_check(*device, prepare_case(*device, "spmv/prepared/f64", axes, shape));
  }
}

TEST_P(Irregular, TheFormatFollowsTheMatrix) {
  const auto format_for = [&](const AxisValues& axes) {
    const Trial trial = prepare_case(*device, "spmv/prepared/f32", axes, {false});
    run_and_check(*device, trial);
    Figures figures;
    trial.report(figures);
    EXPECT_GT(figures.numbers["prepare_time"], 0);
    return std::pair(figures.texts["format"], figures.numbers["format_bytes"]);
  };
  const auto band = [&](u32 distance) {
    Pairs entries;
    for (u32 i = 0; i < 33'024; ++i) entries.emplace_back(i, i == 0 ? distance : i);
    return file_of(33'024, 33'024, entries);
  };
  EXPECT_EQ(format_for(band(32'767)), std::pair(std::string("ell"), 6.0 * 33'024));
  EXPECT_EQ(format_for(band(32'768)), std::pair(std::string("ell"), 8.0 * 33'024));
  EXPECT_EQ(format_for(file_of(9, 9, {{0, 0}, {0, 1}, {8, 8}})).first, "csr");
  const std::string n = std::to_string(1024 * device->info().compute_units);
  EXPECT_EQ(format_for({{"matrix", {"kronecker"}}, {"n", {n}}}).first, "panels");
}

TEST_P(Irregular, HotColumnsAreKeptOnlyWhereTheyPay) {
  for (const char* matrix : {"uniform", "kronecker"}) {
    const Trial trial =
        prepare_case(*device, "spmv/csr/f32", {{"matrix", {matrix}}, {"n", {"50021"}}},
                     {false, {{"hot_kib", 8}}});
    EXPECT_EQ(trial.label.empty(), matrix[0] == 'u');
    run_and_check(*device, trial);
  }
}

TEST_P(Irregular, TheProductsCheckSeesOneWrongTerm) {
  for (const AxisValues& axes : {AxisValues{{"matrix", {"kronecker"}}}, awkward_files().front()}) {
    const Trial trial = prepare_case(*device, "spmv/csr/f32", axes);
    run_and_check(*device, trial);
    change<f32>(trial.offload.inputs.at(2), 700, [](f32 value) { return value + 0.125F; });
    EXPECT_THROW(run_and_check(*device, trial), WrongAnswer);
  }
}

TEST_P(Irregular, ValuesBeyondTheTypeAreASkip) {
  const ScratchFolder folder;
  write_file(folder / "m.mtx",
             "%%MatrixMarket matrix coordinate real general\n1 2 2\n1 1 1e200\n1 2 1e-310\n");
  const AxisValues axes{{"matrix", {folder / "m.mtx"}}};
  EXPECT_THROW(prepare_case(*device, "spmv/csr/f32", axes), Skip);
  run_and_check(*device, prepare_case(*device, "spmv/csr/f64", axes));
}

TEST_P(Irregular, SearchesOfAwkwardGraphsAreRight) {
  std::vector<AxisValues> graphs = awkward_files();
  graphs.push_back({{"matrix", {"kronecker"}}, {"n", {"5003"}}});
  graphs.push_back({{"matrix", {"stencil"}}, {"n", {"2"}}});
  for (AxisValues axes : graphs) {
    SCOPED_TRACE(axes["matrix"][0]);
    axes["roots"] = {"3"};
    for (const char* variant : {"bfs/top_down", "bfs/hybrid"}) {
      for (const Tuning& shape : shapes())
        run_and_check(*device, prepare_case(*device, variant, axes, shape));
    }
  }
}

TEST_P(Irregular, APathCountsEachEdgeOnce) {
  Pairs entries;
  for (u32 i = 1; i < 5000; ++i) entries.insert(entries.end(), {{i, i - 1}, {i - 1, i}, {i, i}});
  const Trial trial = prepare_case(*device, "bfs/hybrid", file_of(5000, 5000, entries));
  run_and_check(*device, trial);
  EXPECT_EQ(trial.work.items, 2 * 4999);  // from two roots
}

TEST_P(Irregular, TheKroneckerGraphHasGraph500sDegrees) {
  assay::Setup s(find_case(*device, "bfs/hybrid", {{"matrix", {"kronecker"}}, {"n", {"4096"}}})
                     .params(device->info()),
                 *device);
  const bfs::Problem problem(s);
  bfs::Search(s, problem).prepare();
  std::vector<u32> degrees = problem.offsets.read();
  std::adjacent_difference(degrees.begin(), degrees.end(), degrees.begin());
  std::ranges::sort(degrees, std::greater());
  // One label has no bit set, and twelve have one.
  const double hub = 32 * 4096 * std::pow(0.76, 12);
  EXPECT_NEAR(degrees[0], hub, 0.05 * hub);
  EXPECT_NEAR(degrees[6], hub * 0.24 / 0.76, 0.02 * hub);
  EXPECT_LT(degrees[13], hub / 8);
}

TEST_P(Irregular, TheTreesCheckNamesEachKindOfFault) {
  // A ring of five with a tail, and an edge apart.
  AxisValues axes = file_of(8, 8, {{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 0}, {3, 5}, {6, 7}});
  axes["roots"] = {"1"};
  assay::Setup s(find_case(*device, "bfs/hybrid", axes).params(device->info()), *device);
  const bfs::Problem problem(s);
  const bfs::TreeCheck check(s, problem);
  bfs::Search(s, problem).prepare();
  problem.roots.zero();
  const auto fault_with = [&](std::size_t vertex, u32 parent) -> std::string {
    std::vector<u32> tree{0, 0, 1, 4, 0, 3, unreached, unreached};
    tree[vertex] = parent;
    problem.trees.write(tree);
    try {
      check();
      return "none";
    } catch (const WrongAnswer& error) {
      return error.what();
    }
  };
  EXPECT_EQ(fault_with(0, 0), "none");
  EXPECT_EQ(check.edges_reached(), 6U);
  EXPECT_CONTAINS(fault_with(0, 1), "vertex 0 has no valid parent");
  EXPECT_CONTAINS(fault_with(7, ~0U), "vertex 7 has no valid parent");
  EXPECT_CONTAINS(fault_with(3, 5), "vertex 3 has ancestors that do not lead to the root");
  EXPECT_CONTAINS(fault_with(6, 7), "vertex 6 has ancestors that do not lead to the root");
  EXPECT_CONTAINS(fault_with(5, unreached), "vertex 5 was not reached, though a neighbour was");
  EXPECT_CONTAINS(fault_with(3, 2), "vertex 3 is more than one level below a neighbour");
  EXPECT_CONTAINS(fault_with(2, 4), "vertex 2 has a parent that is no neighbour");
}

INSTANTIATE_TEST_SUITE_P(Backends, Irregular, testing::Values("opencl", "cuda"),
                         [](const auto& backend) { return backend.param; });

}  // namespace assay::test::irregular
