// The forces of md.cl, for a CPU. A work-item has a block of atoms, one in each SIMD lane at a time.
// It goes through the block for a few slots of the list before the next few, so that it reads the
// list in long runs.
//
//   REAL, NEIGHBOURS, BATCH   as in md.cl
//   LANES                     atoms in a register: 4, 8 or 16
//   PACKS                     such registers in a block
#include "cpu_prefetch.h"
#include "lanes.h"

// Registers of atoms whose gaps are held at once.
#define STRETCH (64 / LANES)

typedef VECTOR(REAL, 4) Point;

typedef struct {
  Lanes x, y, z;
} Points;

// A place in `positions` counts halves of a point, since an address on x86 scales a number by at most 8.
FUNCTION uint place_of(uint atom) { return 2 * atom; }

// The points at these places, with one register for each component.
FUNCTION Points gather(__global const Point* positions, const uint places[LANES]) {
  Lanes whole[4];
  UNROLL for (int i = 0; i < LANES; ++i) {
    LANE(Point, whole[i % 4], i / 4) = *(__global const Point*)((__global const VECTOR(REAL, 2)*)positions + places[i]);
  }
  transpose_fours(whole);
  const Points points = {whole[0], whole[1], whole[2]};
  return points;
}

// From an atom to its neighbour.
typedef struct {
  Lanes x, y, z, r2;
} Gaps;

FUNCTION Gaps gaps_between(Points own, Points other) {
  const Lanes x = own.x - other.x, y = own.y - other.y, z = own.z - other.z;
  const Gaps gaps = {x, y, z, x * x + y * y + z * z};
  return gaps;
}

FUNCTION void add_force(Points* force, Gaps gaps, REAL cutoff_squared) {
  const Lanes inverse2 = (REAL)1 / gaps.r2, inverse4 = inverse2 * inverse2;
  const Lanes strength = zero_unless_below(inverse4 * inverse4 * ((REAL)1.5f * inverse2 * inverse4 - (REAL)2),
                                           gaps.r2, cutoff_squared);
  force->x += gaps.x * strength;
  force->y += gaps.y * strength;
  force->z += gaps.z * strength;
}

KERNEL_FOR(1, 1, 1)
void lennard_jones(__global const Point* restrict positions,
                   __global const uint* restrict neighbours, __global Point* restrict forces,
                   uint n, REAL cutoff_squared) {
  const uint first = (uint)get_group_id(0) * PACKS * LANES;
  const uint packs = min((n - first + LANES - 1) / LANES, (uint)PACKS);
  // The last register of all moves back, so that it ends with the last atom.
#define START(pack) min(first + (pack) * LANES, n - LANES)
  Points own[PACKS], force[PACKS];
  for (uint pack = 0; pack < packs; ++pack) {
    uint places[LANES];
    UNROLL for (int i = 0; i < LANES; ++i) places[i] = place_of(START(pack) + i);
    own[pack] = gather(positions, places);
    force[pack].x = force[pack].y = force[pack].z = (REAL)0;
  }

  UNROLL_BY(1) for (uint slot = 0; slot < NEIGHBOURS; slot += BATCH) {
    // A list damaged on its way here must fail the check, not crash the driver. Clamped in a loop of
    // their own, the numbers lie in memory, from where they are quicker to pick than from a register.
    uint listed[PACKS][BATCH][LANES];
    UNROLL_BY(1) for (uint pack = 0; pack < packs; ++pack) {
      __global const uint* from = neighbours + (ulong)slot * n + START(pack);
      UNROLL for (int step = 0; step < BATCH; ++step, from += n) {
        UNROLL for (int i = 0; i < LANES; ++i) listed[pack][step][i] = place_of(min(from[i], n - 1));
      }
    }
    // Two batches ahead, which at the end is the start of the next block's lists.
    const uint ahead = slot + 2 * BATCH;
    __global const uint* wanted = neighbours + (ulong)(ahead % NEIGHBOURS) * n + ahead / NEIGHBOURS * PACKS * LANES;
    // In one loop, each pair would be a longer chain than the processor can look past.
    Gaps gaps[STRETCH][BATCH];
    UNROLL_BY(1) for (uint begin = 0; begin < packs; begin += STRETCH) {
      const uint end = min(begin + STRETCH, packs);
      UNROLL_BY(1) for (uint pack = begin; pack < end; ++pack) {
        UNROLL for (int step = 0; step < BATCH; ++step) {
          cpu_prefetch(wanted + (ulong)step * n + START(pack));
          gaps[pack - begin][step] = gaps_between(own[pack], gather(positions, listed[pack][step]));
        }
      }
      UNROLL_BY(1) for (uint pack = begin; pack < end; ++pack) {
        UNROLL for (int step = 0; step < BATCH; ++step) add_force(&force[pack], gaps[pack - begin][step], cutoff_squared);
      }
    }
  }

  for (uint atom = first; atom < min(first + packs * LANES, n); ++atom) {
    const uint pack = (atom - first) / LANES, lane = atom - START(pack);
    Point result = (REAL)0;
    LANE(REAL, result, 0) = LANE(REAL, force[pack].x, lane);
    LANE(REAL, result, 1) = LANE(REAL, force[pack].y, lane);
    LANE(REAL, result, 2) = LANE(REAL, force[pack].z, lane);
    forces[atom] = result;
  }
}
