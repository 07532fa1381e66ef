// Rodinia's streamcluster: the pgain kernel, which prices one candidate centre.
#include "benchmarks/common/applications/streamcluster.hpp"

#include "fixtures/workload.hpp"

namespace assay::streamcluster {

Decision decide(const Gains& gains, double opening_cost) {
  Decision decision{.change = opening_cost};
  for (std::size_t i = 0; i < gains.centres.size(); ++i) {
    double& saving = decision.savings.try_emplace(gains.centres[i], opening_cost).first->second;
    if (gains.flags[i] != 0) {
      decision.change += gains.changes[i];
    } else {
      saving -= gains.changes[i];
    }
  }
  for (const auto& [centre, saving] : decision.savings) decision.change -= std::max(saving, 0.0);
  return decision;
}

constexpr std::size_t centre_count = 16;

/// Random points, each served by the nearest centre. The centres are the first points, and the
/// candidate is the last. Costs are in double precision.
struct Clustering {
  void assign();
  u32 candidate() const { return static_cast<u32>(n - 1); }
  double tolerance(std::size_t i) const {
    return (static_cast<double>(dimensions) / 2 + 4) * epsilon<float> * (cost[i] + new_cost[i]);
  }

  std::size_t n, dimensions;
  std::size_t pitch = round_up(n, 32);
  Random<float> coordinate = Random<float>::uniform(Seed{1}, 0, 1);
  Random<float> weight = Random<float>::uniform(Seed{2}, 0.5, 1.5);
  std::vector<u32> centre;
  std::vector<double> cost;
  std::vector<double> new_cost;  ///< if served by the candidate
};

void Clustering::assign() {
  const std::size_t open = std::min(centre_count, n - 1);
  std::vector<std::array<float, centre_count>> centres(dimensions);
  std::vector<float> target(dimensions);
  for (std::size_t j = 0; j < dimensions; ++j) {
    for (std::size_t k = 0; k < open; ++k) centres[j][k] = coordinate(j * pitch + k);
    target[j] = coordinate(j * pitch + candidate());
  }
  centre.resize(n);
  cost.resize(n);
  new_cost.resize(n);
  const auto assign_range = [&](std::size_t first, std::size_t last) {
    const auto squared = [](auto value) { return value * value; };
    std::vector<float> point(dimensions);
    for (std::size_t i = first; i < last; ++i) {
      std::array<float, centre_count> distances{};
      for (std::size_t j = 0; j < dimensions; ++j) {
        const float own = point[j] = coordinate(j * pitch + i);
#pragma GCC unroll 16
        for (std::size_t k = 0; k < centre_count; ++k) distances[k] += squared(own - centres[j][k]);
      }
      const auto nearest =
          std::min_element(distances.begin(), distances.begin() + open) - distances.begin();
      double to_centre = 0;
      double to_candidate = 0;
      for (std::size_t j = 0; j < dimensions; ++j) {
        to_centre += squared(double{point[j]} - centres[j][nearest]);
        to_candidate += squared(double{point[j]} - target[j]);
      }
      centre[i] = static_cast<u32>(nearest);
      cost[i] = weight(i) * to_centre;
      new_cost[i] = weight(i) * to_candidate;
    }
  };
  in_parallel(n, assign_range, 1024);
}

/// Makes the move that the decision describes, and holds its Δ against the true change in cost.
void check_decision(const Clustering& clustering, const Gains& gains, double opening_cost) {
  const Decision decision = decide(gains, opening_cost);
  std::array<bool, centre_count> closes{};
  double change = opening_cost;
  for (const auto& [centre, saving] : decision.savings) {
    closes.at(centre) = decision.closes(centre);
    if (closes[centre]) change -= opening_cost;
  }
  double tolerance = 0;
  for (std::size_t i = 0; i < clustering.n; ++i) {
    if (gains.flags[i] == 0 && !closes[clustering.centre[i]]) continue;
    change += clustering.new_cost[i] - clustering.cost[i];
    tolerance += clustering.tolerance(i);
  }
  expect("the change in cost", 0, decision.change, {change, tolerance});
  if (std::abs(change) > tolerance) expect("the decision to open", 0, decision.opens(), change < 0);
}

void check(const Clustering& clustering, const Buffer<float>& gain_buffer,
           const Buffer<u8>& flag_buffer) {
  const auto changes = gain_buffer.read(0, clustering.n);
  const auto flags = flag_buffer.read(0, clustering.n);
  expect_all<float>("gains", changes, [&](std::size_t i) {
    return Expected(clustering.new_cost[i] - clustering.cost[i], clustering.tolerance(i));
  });
  expect_all<u8>("flags", flags, [&](std::size_t i) { return changes[i] < 0; });

  // The opening costs are chosen to give each outcome: the candidate opens alone, it stays closed
  // unless it can replace a centre, and it replaces several.
  const Gains gains{changes, flags, clustering.centre};
  const Decision if_free = decide(gains, 0);
  double mean_closing_cost = 0;
  for (const auto& [centre, saving] : if_free.savings) {
    mean_closing_cost -= saving / static_cast<double>(if_free.savings.size());
  }
  for (const double cost : {-0.5 * if_free.change, -1.1 * if_free.change, mean_closing_cost}) {
    check_decision(clustering, gains, cost);
  }
}

Trial pgain(Setup& s) {
  const std::size_t n = s.size("n");
  const std::size_t dimensions = s.size("dimensions");
  const auto clustering = std::make_shared<Clustering>(Clustering{n, dimensions});
  const std::size_t pitch = clustering->pitch;
  const auto coordinates = s.input<f32>({dimensions, pitch}, clustering->coordinate);
  const auto weights = s.input<f32>(pitch, clustering->weight);
  const auto costs = s.input<f32>(
      pitch, [=](std::size_t i) { return i < n ? static_cast<f32>(clustering->cost[i]) : 0; });
  const auto centres =
      s.input<u32>(pitch, [=](std::size_t i) { return i < n ? clustering->centre[i] : 0; });
  const auto gains = s.output<f32>(pitch);
  const auto flags = s.output<u8>(pitch);
  s.needs_host_memory(7 * gains.bytes());
  s.needs_local_memory(bytes_of<f32>(dimensions));
  const auto kernel = s.kernel("streamcluster.cl", "pgain",
                               {"DIMENSIONS", "WIDTH", "RUN", "GROUP", "RESIDENT", "IN_FLIGHT"});
  clustering->assign();  // now that there is room, and before the inputs are filled from it

  const std::size_t packs = pitch / s.knob("width");
  const auto grid = Grid::covering(ceil_div(packs, s.knob("run")), s.knob("group"));
  const auto run = [=] {
    kernel(grid, gains, flags, coordinates, weights, costs, centres, clustering->candidate(),
           packs);
  };
  const auto points = static_cast<double>(n);
  const auto d = static_cast<double>(dimensions);
  return {.work = {.bytes = points * (4 * d + 17), .flops = points * (3 * d + 2)},
          .run = run,
          .check = [=] { check(*clustering, gains, flags); }};
}

ASSAY_WORKLOAD("streamcluster/pgain/f32", pgain)
    .describe("Finds what each point of a clustering would gain by moving to a candidate centre.")
    .axis(
        "n",
        sizes(128, 64_Ki, 1_Mi).swept(1_Ki, 4_Mi, 4).tested({2, 1031}).within(between(2, 4_Gi - 1)))
    .axis("dimensions", option(256, {4, 32, 256}, between(1, 8_Ki)).tested({3}))
    .knob("width", "points in a vector", powers_of_two(1, 16), {.gpu = 4, .cpu = 16})
    .knob("run", "vectors for a work-item", between(1, 64_Ki), {.gpu = 1, .cpu = 512})
    .knob("group", "work-items in a group", between(1, 1024), {.gpu = 256, .cpu = 1})
    .knob("in_flight", "dimensions that are loaded at once", between(1, 256), {.gpu = 8, .cpu = 1})
    .knob("resident", "groups for which a compute unit keeps registers", between(1, 32), 4)
    // On a CPU, a group's distances lie on one thread's stack.
    .product_at_most({"group", "run", "width"}, 64_Ki)
    // A GPU sets memory aside for the distances of every work-item that it could run at once.
    .require("on a GPU, run x width must not exceed 8192", [](const Params& p) {
      return p.info().kind != DeviceKind::gpu || p.knob("run") * p.knob("width") <= 8_Ki;
    });

}  // namespace assay::streamcluster
