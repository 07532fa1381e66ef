// C = A B + beta C on the tensor cores, with operands that go straight from memory into registers. That
// suits a thin product, which uses each element of B once, and a small one, which is over before a
// ring has filled. A group takes a tile of C, and its warps share k.
//
// Rows may start at any byte, and are shifted into place. A thin product has no time to do that for B.
// Its tile has columns 16 / ALIGNMENT apart, which in the transpose of B are all equally far from
// alignment. B is then read in aligned chunks, and only A is shifted to match.
//
//   OPERANDS         the type of A and B
//   TILE_M, TILE_N   rows and columns of C for a group, in multiples of 8 and of 16
//   WARPS            in a group
//   PERIOD           from one column of a tile to the next: 1, or 16 / ALIGNMENT
//   ALIGNMENT        the greatest power of two up to 16 that divides the bytes of a row
//   B_TRANSPOSED     whether the array holds the transpose of B. It may be 0 only in f64
#include "nvidia_mma.h"

#define GROUP (32 * WARPS)
#define ALIGNS_B (PERIOD * ALIGNMENT == 16)
#define SHARE ((TILE_M * TILE_N + GROUP - 1) / GROUP)  // of a tile's elements, for a work-item

// The instruction finds blocks of the transpose of C: 16 columns by 8 rows.
#define BLOCKS_ACROSS (TILE_M / 8)
#define BLOCKS (TILE_N / 16 * BLOCKS_ACROSS)

// In a turn, four lanes take a chunk each of a row. The order along k is free if A and B agree on it.
#define TURN_BYTES 64
#define AHEAD 2  // turns whose loads are in flight together

typedef union ALIGNED(16) {
  uint bits[4];
  uint4 whole;
  Word words[2 * WORDS];
} Chunk;

// The one or two aligned chunks in which a chunk lies, `offset` bytes from their start.
typedef struct {
  Chunk low, high;
  uint offset;
} Fetched;

FUNCTION Fetched fetch(__global const uchar* matrix, size_t byte, uint offset, uint bytes) {
  Fetched f = {{{0}}, {{0}}, offset};
  __global const uint4* from = (__global const uint4*)(matrix + (byte - offset));
  if (bytes > 0) f.low.whole = from[0];
  if (offset > 0 && offset + bytes > 16) f.high.whole = from[1];
  return f;
}

// Two elements of a column of B itself.
FUNCTION Fetched fetch_down(__global const Word* from, uint pitch, uint bytes) {
  Fetched f = {{{0}}, {{0}}, 0};
  if (bytes > 0) f.low.words[0] = from[0];
  if (bytes > 8) f.low.words[1] = from[pitch];
  return f;
}

// Shifts a chunk into place, and clears all but its first `bytes`.
FUNCTION Chunk chunk_of(Fetched f, int bytes) {
  uint bits[8];
  UNROLL for (int i = 0; i < 4; ++i) bits[i] = f.low.bits[i], bits[i + 4] = f.high.bits[i];
  UNROLL for (int i = 0; i < 6; ++i) bits[i] = f.offset & 8 ? bits[i + 2] : bits[i];
  UNROLL for (int i = 0; i < 5; ++i) bits[i] = f.offset & 4 ? bits[i + 1] : bits[i];
  Chunk chunk;
  UNROLL for (int i = 0; i < 4; ++i) {
    const uint kept = (uint)((1UL << 8 * clamp(bytes - 4 * i, 0, 4)) - 1);
    chunk.bits[i] = (uint)(((ulong)bits[i + 1] << 32 | bits[i]) >> 8 * (f.offset % 4)) & kept;
  }
  return chunk;
}

// A lane has `row` and `column` of the tile, and every eighth after them.
typedef struct {
  __global const uchar *a, *b;
  uint m, n, row_bytes, row, column;
} Operands;

typedef struct {
  Fetched a[TILE_M / 8], b[TILE_N / 8];
} Turn;

FUNCTION uint misalignment(Operands o, uint row, uint byte) {
  return (row * o.row_bytes + byte) % 16 / ALIGNMENT * ALIGNMENT;
}

// So many `bytes` from `start` + `skipped` of each row, where `skipped` is a multiple of 16.
FUNCTION void fetch_turn(Turn* turn, Operands o, uint start, size_t skipped, uint bytes, bool is_b_aligned) {
  const size_t byte = start + skipped;
  UNROLL for (uint i = 0; i < TILE_N / 8; ++i) {
    const size_t column = o.column + 8 * PERIOD * i;
    const uint wanted = column < o.n ? bytes : 0;
    const uint offset = is_b_aligned ? 0 : misalignment(o, column, start);
    turn->b[i] = B_TRANSPOSED ? fetch(o.b, column * o.row_bytes + byte, offset, wanted)
                              : fetch_down((__global const Word*)o.b + byte / 8 * o.n + column, o.n, wanted);
  }
  UNROLL for (uint i = 0; i < TILE_M / 8; ++i) {
    const uint row = o.row + 8 * i;
    turn->a[i] = fetch(o.a, (size_t)row * o.row_bytes + byte, misalignment(o, row, start), row < o.m ? bytes : 0);
  }
}

FUNCTION void add_turn(Sum sums[4 * BLOCKS], const Turn* turn, uint bytes) {
  UNROLL for (uint block = 0; block < BLOCKS; ++block) {
    const Chunk a = chunk_of(turn->a[block % BLOCKS_ACROSS], bytes);
    const Chunk upper = chunk_of(turn->b[block / BLOCKS_ACROSS * 2], bytes);
    const Chunk lower = chunk_of(turn->b[block / BLOCKS_ACROSS * 2 + 1], bytes);
    UNROLL for (int step = 0; step < 2 * WORDS; step += WORDS) {
      Word b[2 * WORDS];
      UNROLL for (int i = 0; i < WORDS; ++i) b[2 * i] = upper.words[step + i], b[2 * i + 1] = lower.words[step + i];
      add_block_product(sums + 4 * block, b, a.words + step);
    }
  }
}

// This warp's share of k. The whole chunks of a row lie from `first` to `end`.
FUNCTION void multiply(Sum sums[4 * BLOCKS], Operands o) {
  const uint warp = (uint)get_local_id(0) / 32, quarter = (uint)get_local_id(0) % 4;
  const uint first = ALIGNS_B ? min((16 - misalignment(o, o.column, 0)) % 16, o.row_bytes) : 0;
  const uint end = first + (o.row_bytes - first) / 16 * 16;
  if (ALIGNMENT < 16 && warp == WARPS - 1) {
    const uint byte = quarter == 0 ? 0 : end, bytes = quarter == 0 ? first : quarter == 1 ? o.row_bytes - end : 0;
    Turn edges;
    fetch_turn(&edges, o, byte, 0, bytes, false);
    add_turn(sums, &edges, bytes);
  }
  UNROLL_BY(1) for (uint done = warp * AHEAD * TURN_BYTES; first + done < end; done += WARPS * AHEAD * TURN_BYTES) {
    const uint own = done + 16 * quarter;
    Turn turns[AHEAD];
    UNROLL for (uint i = 0; i < AHEAD; ++i) {
      fetch_turn(turns + i, o, first, (size_t)own + i * TURN_BYTES, first + own + i * TURN_BYTES < end ? 16 : 0, ALIGNS_B);
    }
    UNROLL for (uint i = 0; i < AHEAD; ++i) add_turn(sums, turns + i, 16);
  }
}

KERNEL_FOR(GROUP, 1, 1)
void gemm(__global Sum* restrict c, __global const uchar* restrict a, __global const uchar* restrict b, uint m, uint n,
          uint row_bytes, Sum beta) {
  LOCAL Sum parts[WARPS][TILE_M][TILE_N + 4];  // with gaps against bank conflicts
  const uint id = get_local_id(0), tile = get_group_id(1);
  const uint first_row = (uint)get_group_id(0) * TILE_M, first_column = tile / PERIOD * PERIOD * TILE_N + tile % PERIOD;

  // The old C is on its way meanwhile.
  __global Sum* elements[SHARE];
  Sum old[SHARE];
  UNROLL for (uint i = 0; i < SHARE; ++i) {
    const uint place = i * GROUP + id, row = first_row + place / TILE_N, column = first_column + place % TILE_N * PERIOD;
    elements[i] = place < TILE_M * TILE_N && row < m && column < n ? c + (size_t)row * n + column : 0;
    old[i] = elements[i] ? *elements[i] : 0;
  }

  Sum sums[4 * BLOCKS] = {0};
  const Operands operands = {a, b, m, n, row_bytes, first_row + id % 32 / 4, first_column + id % 32 / 4 * PERIOD};
  multiply(sums, operands);
  UNROLL for (uint i = 0; i < 4 * BLOCKS; ++i) {
    parts[id / 32][column_of_pair(i / 2, BLOCKS_ACROSS) + i % 2][row_of_pair(i / 2, BLOCKS_ACROSS)] = sums[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  UNROLL for (uint i = 0; i < SHARE; ++i) {
    if (!elements[i]) continue;
    const uint place = i * GROUP + id;
    Sum sum = beta * old[i];
    UNROLL for (uint warp = 0; warp < WARPS; ++warp) sum += parts[warp][place / TILE_N][place % TILE_N];
    *elements[i] = sum;
  }
}
