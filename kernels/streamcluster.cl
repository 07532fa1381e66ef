// What each point would gain or lose by moving from its centre to the candidate. Coordinates are
// dimension-major. All arrays are padded to `packs` packs, and a work-item takes WIDTH points.
typedef VECTOR(float, WIDTH) Pack;
typedef VECTOR(uint, WIDTH) Indices;
typedef struct {
  uchar of[WIDTH];
} ALIGNED(WIDTH) Flags;

KERNEL_FOR(GROUP, 1, RESIDENT)
void pgain(__global Pack* restrict gains, __global Flags* restrict flags,
           __global const Pack* restrict coordinates, __global const Pack* restrict weights,
           __global const Pack* restrict costs, __global const Indices* restrict centres,
           uint candidate, ulong packs) {
  LOCAL float target[DIMENSIONS];
  for (uint j = get_local_id(0); j < DIMENSIONS; j += GROUP) {
    target[j] = ((__global const float*)(coordinates + j * packs))[candidate];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const ulong pack = get_global_id(0);
  if (pack >= packs) return;

  Pack distance = 0;
  UNROLL_BY(IN_FLIGHT) for (uint j = 0; j < DIMENSIONS; ++j) {
    const Pack difference = coordinates[j * packs + pack] - target[j];
    distance += difference * difference;
  }

  Pack gain = weights[pack] * distance - costs[pack];
  Indices centre = centres[pack];
  Flags moves;
  UNROLL for (int i = 0; i < WIDTH; ++i) {
    // Rounding must not make a point want to leave the candidate for the candidate.
    if (LANE(uint, centre, i) == candidate) LANE(float, gain, i) = 0;
    moves.of[i] = LANE(float, gain, i) < 0;
  }
  gains[pack] = gain;
  flags[pack] = moves;
}
