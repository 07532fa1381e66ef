// Nearest neighbours of a target among n records, each a latitude and then a longitude.
//
//   TARGET_LATITUDE, TARGET_LONGITUDE   the target
//   GROUP, PAIRS                        work-items that search a chunk; pairs of records for each
//   ITEM_STRIDE, PAIR_STRIDE            pairs from one work-item to the next, and between its own
//   SELECT_GROUP                        work-items that draw the nearest; it divides a chunk
typedef VECTOR(float, 2) Record;
typedef VECTOR(float, 4) Pack;  // two records, or four distances

// The fusing is explicit so that every device and the host rank near ties alike.
FUNCTION float squared_distance(float latitude, float longitude) {
  const float north = latitude - TARGET_LATITUDE, east = longitude - TARGET_LONGITUDE;
  return fma(north, north, east * east);
}

FUNCTION float squared_distance_of(__global const float* records, ulong index) {
  Record record = ((__global const Record*)records)[index];
  return squared_distance(LANE(float, record, 0), LANE(float, record, 1));
}

FUNCTION float squared_distance_in(Pack pair, int which) {
  return squared_distance(LANE(float, pair, 2 * which), LANE(float, pair, 2 * which + 1));
}

// Four records per work-item.
KERNEL void distances(__global float* restrict out, __global const float* restrict records,
                      ulong n) {
  const ulong pack = get_global_id(0);
  if (pack < n / 4) {
    const Pack first = ((__global const Pack*)records)[2 * pack];
    const Pack second = ((__global const Pack*)records)[2 * pack + 1];
    Pack result;
    UNROLL for (int i = 0; i < 4; ++i) {
      LANE(float, result, i) = sqrt(squared_distance_in(i < 2 ? first : second, i % 2));
    }
    ((__global Pack*)out)[pack] = result;
  } else {
    for (ulong i = 4 * pack; i < n; ++i) out[i] = sqrt(squared_distance_of(records, i));
  }
}

// The k nearest come from a tournament. One pass finds the least squared distance in each chunk
// of records; then, k times, the best chunk gives up its nearest record and is searched again.
// Squared distances are compared by their bits, which order the same way.
#define CHUNK (2 * PAIRS * GROUP)
#define NONE 0x7f800000u  // infinity
#define IN_FLIGHT 16

KERNEL_FOR(GROUP, 1, 1)
void chunk_minima(__global uint* restrict minima, __global const float* restrict records, ulong n) {
  LOCAL uint group_least;
  const uint id = get_local_id(0);
  const ulong start = get_group_id(0) * CHUNK;
  if (id == 0) group_least = NONE;
  barrier(CLK_LOCAL_MEM_FENCE);

  uint least = NONE;
  if (start + CHUNK <= n) {
    UNROLL for (int p = 0; p < PAIRS; ++p) {
      // On a GPU neighbours read adjacent pairs; on a CPU each work-item reads its own run.
      const ulong index = start / 2 + id * ITEM_STRIDE + p * PAIR_STRIDE;
      const Pack pair = ((__global const Pack*)records)[index];
      UNROLL for (int i = 0; i < 2; ++i) least = min(least, as_uint(squared_distance_in(pair, i)));
    }
  } else {
    for (ulong i = start + id; i < n; i += GROUP) {
      least = min(least, as_uint(squared_distance_of(records, i)));
    }
  }
  atomic_min(&group_least, least);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id == 0) minima[get_group_id(0)] = group_least;
}

typedef struct {
  uint bits, place;
} Entrant;

FUNCTION void enter(Entrant* best, uint bits, uint place) {
  if (bits < best->bits) best->bits = bits, best->place = place;
}

// The group's least entrant; among equals, the one in the first place.
FUNCTION Entrant group_best(Entrant own, LOCAL_PTR Entrant* winner) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) winner->bits = winner->place = 0xffffffffu;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_min(&winner->bits, own.bits);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (own.bits == winner->bits) atomic_min(&winner->place, own.place);
  barrier(CLK_LOCAL_MEM_FENCE);
  return *winner;
}

// The best of the chunks that this work-item looks after.
FUNCTION Entrant own_best_chunk(__global const uint* minima, uint chunks) {
  Entrant best = {NONE, 0};
  for (uint batch = get_local_id(0); batch < chunks; batch += IN_FLIGHT * SELECT_GROUP) {
    UNROLL for (uint i = 0; i < IN_FLIGHT; ++i) {
      const uint c = batch + i * SELECT_GROUP;
      enter(&best, c < chunks ? minima[c] : NONE, c);
    }
  }
  return best;
}

// One group. Ties go to the lower index. Each chunk's minimum ends as that of its other records.
KERNEL_FOR(SELECT_GROUP, 1, 1)
void select_nearest(__global ulong* restrict indices, __global float* restrict out,
                    __global uint* minima, __global const float* restrict records, ulong n,
                    uint k) {
  LOCAL Entrant winner;
  const uint id = get_local_id(0), chunks = (n + CHUNK - 1) / CHUNK;
  ulong next_index = 0;
  uint last_bits = 0;
  Entrant own = own_best_chunk(minima, chunks);
  for (uint rank = 0; rank < k; ++rank) {
    const Entrant chunk = group_best(own, &winner);

    // This work-item's nearest two of the records that have not been taken yet. Those that tie with the
    // last one taken are gone if they lie before `first_tie`.
    const ulong start = (ulong)chunk.place * CHUNK;
    const uint count = min(n - start, (ulong)CHUNK), first_tie = clamp(next_index, start, start + CHUNK) - start;
    Entrant first = {NONE, 0};
    uint second = NONE;
    UNROLL_BY(8) for (uint i = 0; i < CHUNK / SELECT_GROUP; ++i) {
      const uint place = id + i * SELECT_GROUP;
      uint bits = as_uint(squared_distance_of(records + 2 * start, min(place, count - 1)));
      if (place >= count || bits < last_bits + (place < first_tie)) bits = NONE;
      second = min(second, max(first.bits, bits));
      enter(&first, bits, place);
    }
    const Entrant nearest = group_best(first, &winner);
    if (first.place == nearest.place) first.bits = second;
    const uint remaining = group_best(first, &winner).bits;

    last_bits = nearest.bits;
    next_index = start + nearest.place + 1;
    if (id == chunk.place % SELECT_GROUP) {  // the only work-item that reads this minimum
      minima[chunk.place] = remaining;
      indices[rank] = next_index - 1;
      out[rank] = sqrt(as_float(nearest.bits));
      if (rank + 1 < k) own = own_best_chunk(minima, chunks);
    }
  }
}
