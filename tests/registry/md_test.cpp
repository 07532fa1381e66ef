// md's forces against published values, and its neighbour lists against a search of every pair.
#include <gmock/gmock.h>

#include "benchmarks/common/algorithms/md_lattice.hpp"
#include "fixtures/workload.hpp"
#include "tests/registry/on_each_backend.hpp"

namespace assay::test::md_tests {

using Md = OnEachBackend;

TEST_P(Md, LennardJonesPairsAttractAsPublished) {
  // Atom 0 lists atom 1, at r = 1; 1 lists 2, at r = 2; and 2 lists 3, exactly at the cutoff.
  const auto positions =
      uploaded_buffer<float>(*device, {0, 0, 1, 0, 1, 2, 1, 2, /* z */ 0, 0, 0, 4});
  const auto lists = uploaded_buffer<std::uint32_t>(*device, {1, 2, 3, 0});
  const Buffer<float> forces(*device, 16);
  const Defines defines{{"REAL", "float"}, {"NEIGHBOURS", 1}, {"BATCH", 1}, {"GROUP", 4}};
  device->compile("md.cl", defines)
      .kernel("lennard_jones")(Grid::of_groups(1, 4), positions, lists, forces, std::uint32_t{4},
                               16.0F);
  std::vector<float> expected(16);
  expected[0] = 0.5F;
  expected[5] = 0.01544189453125F;
  EXPECT_EQ(forces.read(), expected);
}

INSTANTIATE_TEST_SUITE_P(Backends, Md, testing::Values("opencl", "cuda"),
                         [](const auto& backend) { return backend.param; });

TEST(MdLattice, ListsTheNearestAtomsAndCountsThoseInsideTheCutoff) {
  constexpr std::size_t n = 1201;  // the top layer is not full
  const md::Lattice lattice(n);
  const auto& positions = lattice.positions();
  std::size_t inside = 0;
  for (std::size_t atom = 0; atom < n; ++atom) {
    std::vector<std::pair<double, std::uint32_t>> others;
    for (std::uint32_t other = 0; other < n; ++other) {
      double r2 = 0;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const double apart = (positions[atom][axis] - positions[other][axis]) * md::length_unit;
        r2 += apart * apart;
      }
      if (other != atom) others.emplace_back(r2, other);
    }
    std::nth_element(others.begin(), others.begin() + md::neighbour_count, others.end());
    md::Neighbours expected{};
    for (std::size_t slot = 0; slot < expected.size(); ++slot) {
      expected[slot] = others[slot].second;
      if (others[slot].first < 16) ++inside;
    }
    std::sort(expected.begin(), expected.end());
    ASSERT_EQ(lattice.nearest(atom), expected) << "atom " << atom;
  }
  EXPECT_LT(inside, n * 128) << "no pair tests the cutoff";
  const Trial trial = prepare_case(*default_device("opencl"), "/md/.*f32", {{"n", {"1201"}}});
  EXPECT_EQ(trial.work.flops, 8 * n * 128 + 13 * inside);
  EXPECT_EQ(trial.work.bytes, n * (4 * 128 + 6 * 4));
}

TEST(MdSizes, TooFewAtomsToFillAListAreRefusedWithTheRule) {
  EXPECT_THAT(
      [] {
        prepare_case(*default_device("opencl"), "/md/", {{"n", {"128"}}});
      },
      testing::ThrowsMessage<UsageError>(testing::HasSubstr("from 129")));
}

}  // namespace assay::test::md_tests
