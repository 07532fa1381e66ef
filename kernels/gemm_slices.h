// How the tiled products move data. They compute C = alpha A B + beta C on n by n row-major
// matrices; if B_TRANSPOSED, `b` holds the transpose of B.
//
// A group computes TILE_M by TILE_N of C, and a work-item keeps ITEM_M by ITEM_N sums in registers.
// Slices of A and B, TILE_K deep, pass through local memory. There are two of each, so that the
// next slice is fetched while this one is multiplied. Data moves in 16-byte packs of PACK elements.
// All these are powers of two. WHOLE_TILES says that the tiles divide n, so no access needs a guard.
typedef VECTOR(REAL, PACK) Pack;

#define GROUP (TILE_M * TILE_N / (ITEM_M * ITEM_N))
// Packs of a slice that each work-item fetches.
#define PACKS(extent) ((extent) * TILE_K / PACK / GROUP)
// The padding of a slice's rows spreads accesses along k over the banks.
#define PITCH(extent) ((extent) + 4)

// One of the two matrices, as this group sees it.
typedef struct {
  uint extent;   // of the tile, across k
  bool along_k;  // its rows run along k, so that it is transposed on the way to local memory
  uint first;    // where the tile starts, across k
} Operand;

// Where a pack lies in a slice. place(i + j) = place(i) + place(j) when i and j share no bit.
typedef struct {
  uint k, across;
} Place;

FUNCTION Place place(Operand x, uint pack) {
  // Along k, two neighbours share a 32-byte sector.
  const Place along = {(pack % 2 + pack / (2 * x.extent) * 2) * PACK, pack / 2 % x.extent};
  const Place across = {pack / (x.extent / PACK), pack % (x.extent / PACK) * PACK};
  return x.along_k ? along : across;
}

FUNCTION size_t offset(Operand x, uint k, uint across, uint n) {
  return x.along_k ? (size_t)across * n + k : (size_t)k * n + across;
}

// This work-item's first pack at depth 0.
FUNCTION __global const REAL* own_start(__global const REAL* matrix, Operand x, uint n) {
  const Place first = place(x, get_local_id(0));
  return matrix + offset(x, first.k, x.first + first.across, n);
}

// Global memory to registers: this work-item's packs of the slice at `depth`, with zeros outside
// the matrix.
FUNCTION void fetch(Pack* packs, Operand x, __global const REAL* own, uint depth, uint n) {
  const Place first = place(x, get_local_id(0));
  own += offset(x, depth, 0, n);
  UNROLL for (int p = 0; p < PACKS(x.extent); ++p) {
    const Place step = place(x, p * GROUP);
    __global const REAL* at = own + offset(x, step.k, step.across, n);
    if (WHOLE_TILES) {
      packs[p] = *(__global const Pack*)at;
      continue;
    }
    UNROLL for (int i = 0; i < PACK; ++i) {
      const uint k = depth + first.k + step.k + (x.along_k ? i : 0);
      const uint across = x.first + first.across + step.across + (x.along_k ? 0 : i);
      LANE(REAL, packs[p], i) = k < n && across < n ? at[i] : 0;
    }
  }
}

// Registers to local memory, where a row of a slice always runs across k.
FUNCTION void store(LOCAL_PTR REAL* slice, Operand x, const Pack* packs) {
  const uint pitch = PITCH(x.extent);
  const Place first = place(x, get_local_id(0));
  slice += first.k * pitch + first.across;
  UNROLL for (int p = 0; p < PACKS(x.extent); ++p) {
    const Place step = place(x, p * GROUP);
    LOCAL_PTR REAL* at = slice + step.k * pitch + step.across;
    if (x.along_k) {
      UNROLL for (int i = 0; i < PACK; ++i) at[i * pitch] = LANE(REAL, packs[p], i);
    } else {
      *(LOCAL_PTR Pack*)at = packs[p];
    }
  }
}

// Applies PACK sums to c[row][column] and the elements after it.
FUNCTION void update(__global REAL* c, uint row, uint column, uint n, const REAL* sum, REAL alpha,
                     REAL beta) {
  __global REAL* at = c + (size_t)row * n + column;
  if (WHOLE_TILES) {
    Pack product;
    UNROLL for (int i = 0; i < PACK; ++i) LANE(REAL, product, i) = alpha * sum[i];
    *(__global Pack*)at = product + beta * *(__global Pack*)at;
  } else {
    UNROLL for (int i = 0; i < PACK; ++i) {
      if (row < n && column + i < n) at[i] = alpha * sum[i] + beta * at[i];
    }
  }
}
