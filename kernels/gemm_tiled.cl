// C = alpha A B + beta C, shaped for GPUs. Matrices are n by n, row-major; if B_TRANSPOSED, `b`
// holds the transpose of B.
//
// A group computes TILE_M by TILE_N of C, and a work-item keeps ITEM_M by ITEM_N of that in
// registers. Slices of A and B, TILE_K deep, pass through local memory. There are two of each, so
// that the next slice is fetched while this one is multiplied. Data moves in 16-byte packs of
// PACK elements. WHOLE_TILES says that the tiles divide n, so that no access needs a guard.
typedef VECTOR(REAL, PACK) Pack;

#define ITEM_ROWS (TILE_M / ITEM_M)
#define ITEM_COLUMNS (TILE_N / ITEM_N)
#define GROUP (ITEM_ROWS * ITEM_COLUMNS)
// Packs of a slice that each work-item fetches.
#define A_PACKS (TILE_M * TILE_K / PACK / GROUP)
#define B_PACKS (TILE_N * TILE_K / PACK / GROUP)
// Rows of a slice in local memory. The padding spreads transposing stores over the banks.
#define A_PITCH (TILE_M + 4)
#define B_PITCH (TILE_N + 4 * B_TRANSPOSED)

// Where a pack lies in a slice: its depth, and its position across.
typedef struct {
  uint k, across;
} Place;

// For a matrix whose rows run along k. Two neighbours share a 32-byte sector.
FUNCTION Place place_along_k(uint pack, uint extent) {
  const Place place = {(pack % 2 + pack / (2 * extent) * 2) * PACK, pack / 2 % extent};
  return place;
}

FUNCTION Place place_across(uint pack, uint extent) {
  const Place place = {pack / (extent / PACK), pack % (extent / PACK) * PACK};
  return place;
}

// The pack at matrix[row][column], which `at` points to, with zeros outside the matrix.
FUNCTION Pack fetch(__global const REAL* at, uint row, uint column, uint n) {
  if (WHOLE_TILES) return *(__global const Pack*)at;
  Pack pack;
  UNROLL for (int i = 0; i < PACK; ++i) LANE(REAL, pack, i) = row < n && column + i < n ? at[i] : 0;
  return pack;
}

FUNCTION void store_along_k(LOCAL_PTR REAL* slice, uint pitch, Place place, Pack pack) {
  UNROLL for (int i = 0; i < PACK; ++i) {
    slice[(place.k + i) * pitch + place.across] = LANE(REAL, pack, i);
  }
}

// A work-item's share of one row of a slice: `packs` packs, spread evenly across it.
FUNCTION void read_fragment(Pack* fragment, int packs, LOCAL_PTR const REAL* first, int spacing) {
  UNROLL for (int i = 0; i < packs; ++i) fragment[i] = ((LOCAL_PTR const Pack*)first)[i * spacing];
}

FUNCTION void update(__global REAL* c, uint row, uint column, uint n, Pack product, REAL beta) {
  __global REAL* at = c + (size_t)row * n + column;
  if (WHOLE_TILES) {
    *(__global Pack*)at = product + beta * *(__global Pack*)at;
  } else {
    UNROLL for (int i = 0; i < PACK; ++i) {
      if (row < n && column + i < n) at[i] = LANE(REAL, product, i) + beta * at[i];
    }
  }
}

#define A_PLACE(p) place_along_k(id + (p) * GROUP, TILE_M)
#define B_PLACE(p) \
  (B_TRANSPOSED ? place_along_k(id + (p) * GROUP, TILE_N) : place_across(id + (p) * GROUP, TILE_N))

// Global memory to registers: the slices at depth k0.
#define FETCH_SLICES(k0)                                                                  \
  UNROLL for (int p = 0; p < A_PACKS; ++p) {                                              \
    const uint row = first_row + A_PLACE(p).across, k = A_PLACE(p).k;                     \
    a_next[p] = fetch(a + (size_t)row * n + k + (k0), row, k + (k0), n);                  \
  }                                                                                       \
  UNROLL for (int p = 0; p < B_PACKS; ++p) {                                              \
    const uint column = first_column + B_PLACE(p).across, k = B_PLACE(p).k;               \
    b_next[p] = B_TRANSPOSED ? fetch(b + (size_t)column * n + k + (k0), column, k + (k0), n) \
                             : fetch(b + (size_t)k * n + column + (size_t)(k0) * n, k + (k0), column, n); \
  }

// Registers to local memory.
#define STORE_SLICES(side)                                                                     \
  UNROLL for (int p = 0; p < A_PACKS; ++p) {                                                   \
    store_along_k(a_slice[side], A_PITCH, A_PLACE(p), a_next[p]);                              \
  }                                                                                            \
  UNROLL for (int p = 0; p < B_PACKS; ++p) {                                                   \
    const Place place = B_PLACE(p);                                                            \
    if (B_TRANSPOSED) {                                                                        \
      store_along_k(b_slice[side], B_PITCH, place, b_next[p]);                                 \
    } else {                                                                                   \
      *(LOCAL_PTR Pack*)&b_slice[side][place.k * B_PITCH + place.across] = b_next[p];          \
    }                                                                                          \
  }

// Local memory to registers: row k of the slices.
#define READ_FRAGMENTS(side, k)                                                                   \
  read_fragment(a_fragment[(k) % 2], ITEM_M / PACK, &a_slice[side][(k) * A_PITCH + item_row * PACK], ITEM_ROWS); \
  read_fragment(b_fragment[(k) % 2], ITEM_N / PACK, &b_slice[side][(k) * B_PITCH + item_column * PACK], ITEM_COLUMNS)

KERNEL_FOR(GROUP, 1, RESIDENT)
void gemm(__global REAL* restrict c, __global const REAL* restrict a,
          __global const REAL* restrict b, uint n, REAL alpha, REAL beta) {
  LOCAL REAL a_slice[2][TILE_K * A_PITCH] ALIGNED(16);
  LOCAL REAL b_slice[2][TILE_K * B_PITCH] ALIGNED(16);
  const uint id = get_local_id(0);
  const uint first_row = get_group_id(1) * TILE_M, first_column = get_group_id(0) * TILE_N;
  // Every 32 work-items form a patch of 4 by 8 in which neighbours read the same address, which
  // lets local memory serve them in half the cycles.
  const uint patch = id / 32, patches_across = ITEM_COLUMNS / 8;
  const uint item_row = patch / patches_across * 4 + id % 32 / 16 * 2 + id % 2;
  const uint item_column = patch % patches_across * 8 + id / 2 % 8;

  Pack a_next[A_PACKS], b_next[B_PACKS];
  Pack a_fragment[2][ITEM_M / PACK], b_fragment[2][ITEM_N / PACK];
  REAL sum[ITEM_M][ITEM_N];
  UNROLL for (int i = 0; i < ITEM_M; ++i) {
    UNROLL for (int j = 0; j < ITEM_N; ++j) sum[i][j] = 0;
  }

  FETCH_SLICES(0);
  STORE_SLICES(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  READ_FRAGMENTS(0, 0);

  uint side = 0;
  UNROLL_BY(SLICE_UNROLL) for (uint depth = 0; depth < n; depth += TILE_K) {
    // The last round fetches its own slice again, which costs less than a branch.
    const uint next_depth = depth + TILE_K < n ? depth + TILE_K : depth;
    FETCH_SLICES(next_depth);
    UNROLL for (int k = 0; k < TILE_K; ++k) {
      if (k == TILE_K - 1) {
        side ^= 1;
        STORE_SLICES(side);
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      READ_FRAGMENTS(side, (k + 1) % TILE_K);
      UNROLL for (int i = 0; i < ITEM_M; ++i) {
        UNROLL for (int step = 0; step < ITEM_N; ++step) {
          // Back and forth, so that each multiply-add shares an operand with the one before.
          const int j = i % 2 == 0 ? step : ITEM_N - 1 - step;
          sum[i][j] = fma(LANE(REAL, a_fragment[k % 2][i / PACK], i % PACK),
                          LANE(REAL, b_fragment[k % 2][j / PACK], j % PACK), sum[i][j]);
        }
      }
    }
  }

  UNROLL for (int i = 0; i < ITEM_M; ++i) {
    const uint row = first_row + (i / PACK * ITEM_ROWS + item_row) * PACK + i % PACK;
    UNROLL for (int j = 0; j < ITEM_N; j += PACK) {
      Pack product;
      UNROLL for (int lane = 0; lane < PACK; ++lane) LANE(REAL, product, lane) = alpha * sum[i][j + lane];
      update(c, row, first_column + j * ITEM_COLUMNS + item_column * PACK, n, product, beta);
    }
  }
}
