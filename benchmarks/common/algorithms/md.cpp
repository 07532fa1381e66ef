// Molecular dynamics: Lennard-Jones forces over neighbour lists.
#include <atomic>

#include "benchmarks/common/algorithms/md_lattice.hpp"
#include "benchmarks/common/shapes.hpp"
#include "fixtures/workload.hpp"

namespace assay::md {

constexpr std::size_t components = 4;  // of a force or a CPU's position; the last is padding

struct Force {
  std::array<double, components> sum{};
  double scale = 0;  ///< the sum of the terms' sizes, to which rounding errors are proportional
};

/// What the kernel should find.
struct Reference {
  std::vector<Force> forces;
  std::atomic<std::size_t> pairs_in_cutoff = 0;
};

/// Sets the atom's force, and returns how many of its neighbours are inside the cutoff.
std::size_t sum_force(const Lattice& lattice, std::size_t atom, const Neighbours& list,
                      Force& result) {
  const Position own = lattice.positions()[atom];
  Force force;
  std::size_t inside = 0;
  for (const auto neighbour : list) {
    const Position& other = lattice.positions()[neighbour];
    const double x = (own[0] - other[0]) * length_unit;
    const double y = (own[1] - other[1]) * length_unit;
    const double z = (own[2] - other[2]) * length_unit;
    const double r2 = x * x + y * y + z * z;
    if (r2 >= cutoff_squared) continue;
    ++inside;
    const double inverse2 = 1 / r2;
    const double inverse6 = inverse2 * inverse2 * inverse2;
    const double repulsion = 1.5 * inverse2 * inverse6 * inverse6;
    const double attraction = 2 * inverse2 * inverse6;
    force.sum[0] += x * (repulsion - attraction);
    force.sum[1] += y * (repulsion - attraction);
    force.sum[2] += z * (repulsion - attraction);
    force.scale += std::max({std::abs(x), std::abs(y), std::abs(z)}) * (repulsion + attraction);
  }
  result = force;
  return inside;
}

/// Fills `lists` slot-major, a piece at a time so that the host never holds them all.
std::shared_ptr<const Reference> upload_lists(const Lattice& lattice, const Buffer<u32>& lists) {
  const std::size_t n = lattice.positions().size();
  const auto reference = std::make_shared<Reference>();
  reference->forces.resize(n);
  Device& device = lists.device();
  auto* const staged = reinterpret_cast<u32*>(device.staging());
  // Not a power of two, at which an atom's slots would all compete for one set of the cache.
  constexpr std::size_t piece = Device::staging_bytes / sizeof(Neighbours) - 16;
  for (std::size_t start = 0; start < n; start += piece) {
    const std::size_t count = std::min(piece, n - start);
    const auto list_atoms = [&](std::size_t first, std::size_t last) {
      std::size_t inside = 0;
      for (std::size_t i = first; i < last; ++i) {
        const Neighbours list = lattice.nearest(start + i);
        inside += sum_force(lattice, start + i, list, reference->forces[start + i]);
        for (std::size_t slot = 0; slot < list.size(); ++slot)
          staged[slot * piece + i] = list[slot];
      }
      reference->pairs_in_cutoff += inside;
    };
    in_parallel(count, list_atoms, 256);
    for (std::size_t slot = 0; slot < neighbour_count; ++slot) {
      device.queue().upload(lists.region(slot * n + start, count), staged + slot * piece);
    }
    device.queue().finish();
  }
  return reference;
}

std::pair<Kernel, Grid> compile(Setup& s, std::size_t n) {
  const Define neighbours{"NEIGHBOURS", neighbour_count};
  if (!s.for_cpu()) {
    return {s.kernel("md.cl", "lennard_jones", {neighbours, "GROUP", {"BATCH", 4}}),
            Grid::covering(n, s.knob("group"))};
  }
  const std::size_t packs = ceil_div(s.knob("group"), s.knob("lanes"));
  return {s.kernel("md_serial.cl", "lennard_jones",
                   {neighbours, "LANES", {"PACKS", packs}, {"BATCH", 4}}),
          Grid::of_groups(ceil_div(n, packs * s.knob("lanes")), 1)};
}

template <class Real>
Trial lennard_jones(Setup& s) {
  const std::size_t n = s.size("n");
  const auto positions = s.input<Real>({n, s.for_cpu() ? components : 3});
  const auto lists = s.input<u32>({neighbour_count, n});
  const auto forces = s.output<Real>({n, components});
  s.needs_host_memory(bytes_of<Force>(n) + bytes_of<Position>(n));
  const auto [kernel, grid] = compile(s, n);

  const Lattice lattice(n);
  const auto coordinate = [&](std::size_t atom, std::size_t axis) {
    return static_cast<Real>(axis < 3 ? lattice.positions()[atom][axis] * length_unit : 0);
  };
  fill(positions, [&, is_padded = s.for_cpu()](std::size_t i) {
    if (is_padded) return coordinate(i / components, i % components);
    return i < 2 * n ? coordinate(i / 2, i % 2) : coordinate(i - 2 * n, 2);
  });
  const auto reference = upload_lists(lattice, lists);
  const auto expected = [=](std::size_t i) {
    const Force& force = reference->forces[i / components];
    return Expected(force.sum[i % components], 32 * epsilon<Real> * force.scale);
  };
  const auto flops = static_cast<double>(8 * lists.size() + 13 * reference->pairs_in_cutoff);
  const auto atoms = static_cast<u32>(n);
  return {
      .work = {.bytes = lists.bytes() + bytes_of<Real>(6, n), .flops = flops},
      .limit = arithmetic<Real>,
      .run = [=, kernel = kernel,
              grid = grid] { kernel(grid, positions, lists, forces, atoms, Real{cutoff_squared}); },
      .check = forces.equals(expected, "forces")};
}

// A CPU's block stays in the first-level cache.
std::size_t usual_group(const Params& p) {
  return !p.for_cpu() ? 256 : has_512_bit_registers(p) ? 96 : 128;
}

std::size_t usual_lanes(const Params& p) {
  return p.for_cpu() && has_512_bit_registers(p) ? 16 : cpu_lanes(p);
}

ASSAY_WORKLOAD("md/lennard_jones", lennard_jones, f32, f64)
    .describe("Sums the Lennard-Jones forces on each atom from a list of its neighbours.")
    .axis("n", sizes(256, 73728, 1_Mi)
                   .swept({12288, 24576, 36864, 73728, 256_Ki, 1_Mi})
                   .tested({129, 257})
                   .within(between(neighbour_count + 1, 1_Gi)))
    .knob("group", "atoms for a group", between(1, 1024), usual_group)
    .knob("lanes", "atoms in one SIMD register", powers_of_two(4, 16), usual_lanes);

}  // namespace assay::md
