// Lennard-Jones forces. A work-item sums over one atom's listed neighbours. The list is slot-major,
// and forces are padded to four components. `positions` has every atom's x and y, and then every z:
// the gathers are limited by conflicts in the banks of the cache, and padding would leave some banks idle.
//
//   REAL         the type of a component
//   NEIGHBOURS   slots in an atom's list
//   BATCH        neighbours that are loaded at once; it divides NEIGHBOURS
//   GROUP        work-items in a group
typedef VECTOR(REAL, 2) Pair;
typedef VECTOR(REAL, 4) Point;

FUNCTION Point position_of(uint atom, __global const Pair* xy, __global const REAL* z) {
  const Pair pair = xy[atom];
  return LITERAL(Point)(LANE(REAL, pair, 0), LANE(REAL, pair, 1), z[atom], 0);
}

// NVIDIA's own is within an ulp. Elsewhere nothing is promised of it.
FUNCTION REAL reciprocal(REAL x) { return COMPUTE_CAPABILITY > 0 && sizeof(REAL) == 4 ? native_recip((float)x) : 1 / x; }

KERNEL_FOR(GROUP, 1, 0)
void lennard_jones(__global const Pair* restrict positions,
                   __global const uint* restrict neighbours, __global Point* restrict forces,
                   uint n, REAL cutoff_squared) {
  const uint atom = get_global_id(0);
  if (atom >= n) return;
  __global const REAL* heights = (__global const REAL*)(positions + n);
  const Point own = position_of(atom, positions, heights);
  neighbours += atom;

  // A batch's positions are in flight together with the next one's indices.
  uint listed[BATCH];
  UNROLL for (int i = 0; i < BATCH; ++i, neighbours += n) listed[i] = *neighbours;
  Point force = (REAL)0;
  UNROLL_BY(1) for (int slot = BATCH; slot <= NEIGHBOURS; slot += BATCH) {
    // A list damaged on its way here must fail the check, not crash the driver.
    Point others[BATCH];
    UNROLL for (int i = 0; i < BATCH; ++i) others[i] = position_of(min(listed[i], n - 1), positions, heights);
    if (slot < NEIGHBOURS) {
      UNROLL for (int i = 0; i < BATCH; ++i) listed[i] = neighbours[(ulong)i * n];
    }
    neighbours += (ulong)BATCH * n;
    UNROLL for (int i = 0; i < BATCH; ++i) {
      const Point apart = own - others[i];
      const REAL x = LANE(REAL, apart, 0), y = LANE(REAL, apart, 1), z = LANE(REAL, apart, 2);
      const REAL r2 = x * x + y * y + z * z;
      const REAL inverse2 = reciprocal(r2), inverse6 = inverse2 * inverse2 * inverse2;
      const REAL strength = inverse2 * inverse6 * ((REAL)1.5f * inverse6 - 2);
      force += apart * (r2 < cutoff_squared ? strength : 0);
    }
  }
  LANE(REAL, force, 3) = 0;
  forces[atom] = force;
}
