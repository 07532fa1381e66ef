// The RMS norm and the softmax of each row of a matrix in bf16. A team of work-items takes a row.
//
//   GROUP     work-items in a group
//   TEAM      those for a row; a power of two that divides GROUP
//   WIDTH     values in a pack, which is one access: 8 or 16
//   PAIRS     half of that
//   PADDING   values after a row that fill its last pack.
//   HELD      packs that a work-item keeps in registers; 0 to read the row again for each pass
#include "narrow.h"
#include "nvidia_shuffle.h"

typedef VECTOR(float, WIDTH) Values;
typedef VECTOR(uint, PAIRS) Pack;

// The even columns come first, which spares a CPU from shuffling them.
FUNCTION Values widened(Pack pack) {
  Values values;
  UNROLL for (uint i = 0; i < PAIRS; ++i) {
    LANE(float, values, i) = first_bf16(LANE(uint, pack, i));
    LANE(float, values, PAIRS + i) = second_bf16(LANE(uint, pack, i));
  }
  return values;
}

FUNCTION Pack rounded(Values values) {
#if COMPUTE_CAPABILITY >= 80
  Pack pack;
  UNROLL for (uint i = 0; i < PAIRS; ++i)
    LANE(uint, pack, i) = bf16_pair(LANE(float, values, i), LANE(float, values, PAIRS + i));
  return pack;
#else
  // A compiler for a CPU would not put the pairs together into vectors. No value here is a NaN.
  const union { Values values; Pack bits[2]; } halves = {values};
  return WITHOUT_LOW_BITS(halves.bits[0], 16) | WITHOUT_LOW_BITS(halves.bits[1], 16) << 16;
#endif
}

typedef struct {
  size_t start;  // in packs
  uint packs;    // 0 for a team beyond the last row, which still comes to the barriers
  __global const Pack* in;
  float neutral;  // what the padding reads as
  Pack held[HELD > 0 ? HELD : 1];
} Row;

FUNCTION Pack pack_at(const Row* row, uint at) {
  Pack pack = row->in[at];
  if (PADDING == 0 || at + 1 < row->packs) return pack;
  UNROLL for (uint i = (WIDTH - PADDING) / 2; i < PAIRS; ++i) {
    const float first = 2 * i < WIDTH - PADDING ? first_bf16(LANE(uint, pack, i)) : row->neutral;
    LANE(uint, pack, i) = bf16_pair(first, row->neutral);
  }
  return pack;
}

#define MEMBER ((uint)get_local_id(0) % TEAM)
#if HELD > 0
#define FOR_OWN_PACKS(row) \
  UNROLL for (uint turn = 0, at = MEMBER; turn < HELD; ++turn, at += TEAM) if (at < (row).packs)
#define OWN_VALUES(row) widened((row).held[turn])
#else
#define FOR_OWN_PACKS(row) UNROLL_BY(4) for (uint at = MEMBER; at < (row).packs; at += TEAM)
#define OWN_VALUES(row) widened(pack_at(&(row), at))
#endif

FUNCTION void open_row(Row* row, __global const Pack* in, ulong rows, uint n, float neutral) {
  const size_t index = get_global_id(0) / TEAM;
  row->packs = index < rows ? (n + PADDING) / WIDTH : 0;
  row->start = index * row->packs;
  row->in = in + row->start;
  row->neutral = neutral;
#if HELD > 0
  FOR_OWN_PACKS(*row) row->held[turn] = pack_at(row, at);
#endif
}

FUNCTION float joined(float a, float b, bool is_maximum) { return is_maximum ? fmax(a, b) : a + b; }

FUNCTION float over_lanes(Values values, bool is_maximum) {
  float all = LANE(float, values, 0);
  UNROLL for (uint i = 1; i < WIDTH; ++i) all = joined(all, LANE(float, values, i), is_maximum);
  return all;
}

// The sum or the maximum of all the values that a team has.
FUNCTION float over_team(Values values, bool is_maximum, LOCAL_PTR float scratch[GROUP]) {
  float own = over_lanes(values, is_maximum);
  const uint id = get_local_id(0);
#if HAS_SHUFFLES && GROUP >= 32
  UNROLL for (uint step = 1; step < TEAM && step < 32; step *= 2)
    own = joined(own, shuffle_across(own, step), is_maximum);
  if (TEAM <= 32) return own;
  if (id % 32 == 0) scratch[id / 32] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  own = scratch[id / TEAM * (TEAM / 32) + id % ((TEAM + 31) / 32)];
  UNROLL for (uint step = 1; step < TEAM / 32; step *= 2) own = joined(own, shuffle_across(own, step), is_maximum);
#elif TEAM > 1
  scratch[id] = own;
  for (uint step = TEAM / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (MEMBER < step) scratch[id] = joined(scratch[id], scratch[id + step], is_maximum);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  own = scratch[id - MEMBER];
#endif
  return own;
}

KERNEL_FOR(GROUP, 1, 0)
void rms_norm(__global Pack* restrict out, __global const Pack* restrict in, __global const Pack* restrict gains,
              ulong rows, uint n, float least_square) {
  LOCAL float scratch[GROUP];
  Row row;
  open_row(&row, in, rows, n, 0);
  Values squares = 0.0f;
  FOR_OWN_PACKS(row) squares += OWN_VALUES(row) * OWN_VALUES(row);
  const float factor = rsqrt(over_team(squares, false, scratch) / n + least_square);
  FOR_OWN_PACKS(row) out[row.start + at] = rounded(OWN_VALUES(row) * factor * widened(gains[at]));
}

#define EXP_BELOW(x, top) native_exp2(((x) - (top)) * M_LOG2E_F)

KERNEL_FOR(GROUP, 1, 0)
void softmax(__global Pack* restrict out, __global const Pack* restrict in, ulong rows, uint n) {
  LOCAL float scratch[2][GROUP];
  Row row;
  open_row(&row, in, rows, n, -INFINITY);
  Values tops = -INFINITY, totals = 0.0f;
#if HELD == 0 && TEAM > 1
  // Such a row may have left a GPU's cache before the next pass, so one pass finds both.
  float own_top = -INFINITY;
  FOR_OWN_PACKS(row) {
    const float new_top = fmax(own_top, over_lanes(OWN_VALUES(row), true));
    totals *= EXP_BELOW(own_top, new_top);
    totals += EXP_BELOW(OWN_VALUES(row), new_top);
    own_top = new_top;
  }
  tops = own_top;
  const float top = over_team(tops, true, scratch[0]);
  totals *= EXP_BELOW(own_top, top);
#else
  FOR_OWN_PACKS(row) tops = fmax(tops, OWN_VALUES(row));
  const float top = over_team(tops, true, scratch[0]);
  FOR_OWN_PACKS(row) totals += EXP_BELOW(OWN_VALUES(row), top);
#endif
  const float factor = 1 / over_team(totals, false, scratch[1]);
  FOR_OWN_PACKS(row) out[row.start + at] = rounded(EXP_BELOW(OWN_VALUES(row), top) * factor);
}
