// One time step of heat flow in a chip of n by n planes. A missing neighbour takes the cell's own
// value. A work-item walks up the z columns of a few cells of a row, keeping the planes below and
// above in registers; the cache supplies the neighbours within the plane.
//
//   LAYERS             planes in the chip
//   WIDTH              columns for a work-item
//   IS_PADDED          whether `pitch`, which WIDTH divides, is more than n. Zeros then end each row
//   GROUP_X, GROUP_Y   work-items across and down a group
typedef VECTOR(float, WIDTH) Pack;

KERNEL_FOR(GROUP_X, GROUP_Y, 0)
void hotspot(__global Pack* restrict next, __global const Pack* restrict temperature,
             __global const Pack* restrict power, uint n, uint pitch, float own_share,
             float planar_share, float vertical_share, float heating, float ambient) {
  const uint x = get_global_id(0), y = get_global_id(1), packs = pitch / WIDTH;
  if (x >= packs || y >= n) return;
  const size_t plane = (size_t)n * packs;
  const int north = y > 0 ? -(int)packs : 0, south = y + 1 < n ? packs : 0;
  const int west = x > 0 ? -1 : 0, east = x + 1 < packs ? WIDTH : WIDTH - 1;
  const int columns_left = (int)n - (int)(x * WIDTH);

  size_t at = (size_t)y * packs + x;
  Pack here = temperature[at], below = here;
  UNROLL_BY(8) for (uint z = 0; z < LAYERS; ++z, at += plane) {
    __global const Pack* centre = temperature + at;
    const Pack above = z + 1 < LAYERS ? centre[plane] : here;
    __global const float* cells = (__global const float*)centre;
    Pack left, right;
    UNROLL for (int i = 0; i < WIDTH; ++i) {
      LANE(float, left, i) = i > 0 ? LANE(float, here, i - 1) : cells[west];
      LANE(float, right, i) = i + 1 < WIDTH ? LANE(float, here, i + 1) : cells[east];
      if (IS_PADDED && i + 1 == columns_left) LANE(float, right, i) = LANE(float, here, i);
    }
    Pack stepped = vertical_share * ambient + heating * power[at] + vertical_share * below +
                   vertical_share * above + planar_share * left + planar_share * right +
                   planar_share * centre[north] + planar_share * centre[south] + own_share * here;
    UNROLL for (int i = 0; i < WIDTH; ++i) {
      if (IS_PADDED && i >= columns_left) LANE(float, stepped, i) = 0;
    }
    next[at] = stepped;
    below = here;
    here = above;
  }
}
