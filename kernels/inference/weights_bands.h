// A group takes its share of a matrix's tiles a band at a time, and its warps take turns along the
// columns. weights_direct.h or weights_ring.h then brings the weights to them.
//
//   WORKERS   work-items that multiply: a multiple of 32, or 1 for a CPU
//   BAND      tiles that are multiplied together
#include "weights_layout.h"

#define WORKER ((uint)get_local_id(0))
#define WORKER_WARPS ((WORKERS + 31) / 32)

typedef struct {
  uint first, tiles, end;  // `end` is that of the group's share
} Band;

FUNCTION Band band_from(uint first, uint end) {
  const Band band = {first, min((uint)BAND, end - first), end};
  return band;
}

FUNCTION Band first_band(Matrix matrix) {
  const uint group = get_group_id(0), groups = get_num_groups(0);
  const uint each = matrix.tiles / groups, extra = matrix.tiles % groups;
  const uint first = group * each + min(group, extra);
  return band_from(first, first + each + (group < extra));
}
