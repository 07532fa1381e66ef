// Each read of a scattered x costs a sector of the second-level cache, whose rate is then the limit. In a
// power-law graph a few columns have many of the entries. So a compute unit has one work-group, which keeps
// their x in local memory, and whose teams take tile after tile of spmv_tiles.h.
//
//   HOT   columns that are kept
#include "huge_local.h"
#include "spmv_team.h"

// Place i serves one of the columns that leave i when divided by HOT. Its tag is the quotient.
typedef struct {
  Workspace of_team[TEAMS];
  REAL x[HOT];
  ushort tags[HOT];
} Kept;

HAS_HUGE_LOCAL(multiply, Kept)
KERNEL_FOR(GROUP * TEAMS, 1, 1)
void multiply(MULTIPLY_PARAMETERS) {
  HUGE_LOCAL(Kept, kept);
  UNROLL_BY(8) for (uint i = get_local_id(0); i < HOT; i += GROUP * TEAMS) {
    kept->x[i] = x[hot_columns[i]];
    kept->tags[i] = hot_columns[i] / HOT;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // While a tile is summed, the next one's entries are on their way, and so are the bounds of the one after.
  const uint last = (steps - 1) / SPAN, stride = get_num_groups(0) * TEAMS;
  uint t = get_group_id(0) * TEAMS + team_id();
  Tile tile = tile_at(min(t, last), first_rows, steps), next = tile_at(min(t + stride, last), first_rows, steps);
  Share share;
  load_share(&share, tile, offsets, columns, values);
  for (; t <= last; t += stride) {
    const Tile after = tile_at(min(t + 2 * stride, last), first_rows, steps);
    REAL factors[ITEMS];
    UNROLL for (uint i = 0; i < ITEMS; ++i) {
      const uint column = share.column[i];
      factors[i] = kept->tags[column % HOT] == column / HOT ? kept->x[column % HOT] : x[column];
    }
    TEAM_BARRIER();
    store_products(kept->of_team + team_id(), &share, factors);
    const Stretch stretch = share.stretch;
    load_share(&share, next, offsets, columns, values);
    sum_rows(kept->of_team + team_id(), tile, stretch, offsets, y, carries);
    tile = next, next = after;
  }
}

// Counts the columns of one run of 32 entries in every `stride`.
KERNEL void sample_columns(COUNTED_PARAMETERS, __global uint* counts, __global const uint* columns, uint stride) {
  TAKE_INDEX(i);
  atomic_inc(counts + columns[i / 32 * 32 * stride + i % 32]);
}

KERNEL void find_hot_columns(COUNTED_PARAMETERS, __global uint* hot_columns, __global uint* hits,
                             __global const uint* counts, uint width) {
  TAKE_INDEX(place);
  uint best = place;
  for (uint column = place; column < width; column += HOT) best = counts[column] > counts[best] ? column : best;
  hot_columns[place] = best;
  atomic_add(hits, counts[best]);
}
