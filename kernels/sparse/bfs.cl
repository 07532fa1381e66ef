// Breadth-first search. Each launch of `search_step` finds one more level, in the way that the last one's counts
// call for, so the host can queue many without waiting.
//
//   top-down    The frontier is a queue of pieces of its vertices' edges, and claims their other ends.
//   bottom-up   Each vertex that is left looks for a neighbour that has been reached.
//   listing     Turns what a bottom-up step found into a queue, and finds no level.
//
// There are two bitmaps of the reached vertices, and two queues. A step reads those of one side and
// writes the others.
//
//   GROUP   work-items in a group: 1, or a multiple of 32
#include "counted.h"
#include "nvidia_global_memory.h"
#include "random.h"
#include "patterns.h"

#define SMALL_PIECE 64                  // edges, for LANES work-items
#define LANES (GROUP == 1 ? 1 : 8)
#define ROUND (GROUP / LANES * SMALL_PIECE)  // edges or vertices that a group takes at once; a large piece
#define AHEAD (GROUP == 1 ? 1 : 8)      // loads that a work-item has in flight
#define HUB 1024                        // a vertex with more edges is cut into large pieces
#define BACKLOG 1024                    // a group queues the vertices that it has found once they are more
#define LONE 0x80000000                 // marks a vertex's only neighbour
#define PROBES (GROUP == 1 ? 1 : 4)     // neighbours that a vertex asks at once

// The group shares out the indices below `count`.
#define FOR_GROUP(i, count) UNROLL_BY(1) for (uint i = get_local_id(0); i < (count); i += GROUP)

typedef struct {
  uint vertex, first, end;
} Piece;

// What a step leaves for the next. bfs.cpp reads `vertices` and `steps`.
enum { VERTICES, EDGES, SMALL_PIECES, LARGE_PIECES, COUNTS };
typedef struct {
  uint counts[COUNTS];
  uint steps, side, is_queued;
  uint earlier;     // vertices of the frontier before
  uint unexplored;  // edges
} Frontier;

typedef struct {
  __global const uint *offsets, *neighbours, *likeliest;
  __global uint* parents;
  __global uint *before, *after;  // bitmaps
  __global Piece *queue, *next_queue;  // small pieces from the front, and large ones from the back
  uint n, capacity;
} Search;

typedef struct {
  uint vertices[BACKLOG + ROUND], size;
  uint counts[COUNTS];
  uint fresh[ROUND / 32];
} Notes;

FUNCTION uint bit_of(uint vertex) { return 1U << vertex % 32; }
FUNCTION bool has(__global const uint* bitmap, uint vertex) { return (bitmap[vertex / 32] & bit_of(vertex)) != 0; }
FUNCTION uint pieces_of(uint edges, uint size) { return (edges + size - 1) / size; }

// Moves the group's vertices to the next queue, with one set of global atomics for all of them.
FUNCTION void enqueue(Search s, LOCAL_PTR Notes* notes, __global Frontier* next) {
  const uint id = get_local_id(0), size = notes->size;
  uint edges = 0, small = 0, large = 0;
  FOR_GROUP(i, size) {
    const uint vertex = notes->vertices[i], degree = s.offsets[vertex + 1] - s.offsets[vertex];
    edges += degree;
    small += degree > HUB ? 0 : pieces_of(degree, SMALL_PIECE);
    large += degree > HUB ? pieces_of(degree, ROUND) : 0;
  }
  if (edges > 0) atomic_add(notes->counts + EDGES, edges);
  if (small > 0) small = atomic_add(notes->counts + SMALL_PIECES, small);
  if (large > 0) large = atomic_add(notes->counts + LARGE_PIECES, large);
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_GROUP(i, COUNTS) {
    notes->counts[i] = atomic_add(next->counts + i, i == VERTICES ? size : notes->counts[i]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  small += notes->counts[SMALL_PIECES];
  large += notes->counts[LARGE_PIECES];
  FOR_GROUP(i, size) {
    const uint vertex = notes->vertices[i], start = s.offsets[vertex], end = s.offsets[vertex + 1];
    const bool is_hub = end - start > HUB;
    const uint length = is_hub ? ROUND : SMALL_PIECE;
    for (uint first = start; first < end; first += length) {
      const Piece piece = {vertex, first, min(first + length, end)};
      s.next_queue[is_hub ? s.capacity - ++large : small++] = piece;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_GROUP(i, COUNTS) notes->counts[i] = 0;
  if (id == 0) notes->size = 0;
}

FUNCTION void explore(Search s, LOCAL_PTR Notes* notes, Piece piece, uint lane, uint lanes) {
  // This brings `after` up to date. It lacks only the frontier, and no step claims what `before` has.
  if (lane == 0) atomic_or(s.after + piece.vertex / 32, bit_of(piece.vertex));
  for (uint e = piece.first + lane; e < piece.end; e += lanes * AHEAD) {
    uint other[AHEAD];
    bool is_new[AHEAD];
        UNROLL for (uint i = 0; i < AHEAD; ++i) other[i] = s.neighbours[min(e + i * lanes, piece.end - 1)];
    UNROLL for (uint i = 0; i < AHEAD; ++i) is_new[i] = !has(s.before, other[i]) & (e + i * lanes < piece.end);
#if HAS_COHERENT_VOLATILE  // then a plain read can spare most of the atomics
    UNROLL for (uint i = 0; i < AHEAD; ++i) is_new[i] &= !has(s.after, is_new[i] ? other[i] : 0);
#endif
    uint word[AHEAD];
    UNROLL for (uint i = 0; i < AHEAD; ++i) {
      word[i] = is_new[i] ? atomic_or(s.after + other[i] / 32, bit_of(other[i])) : ~0U;
    }
    UNROLL for (uint i = 0; i < AHEAD; ++i) {
      if ((word[i] & bit_of(other[i])) != 0) continue;
      s.parents[other[i]] = piece.vertex;
      notes->vertices[atomic_inc(&notes->size)] = other[i];
    }
  }
}

// Notes the vertices of one round that only the newer bitmap has.
FUNCTION void list(Search s, LOCAL_PTR Notes* notes, uint turn) {
  for (uint w = turn * (ROUND / 32) + get_local_id(0); w < (turn + 1) * (ROUND / 32); w += GROUP) {
    for (uint bits = s.before[w] & ~s.after[w]; bits != 0; bits &= bits - 1) {
      notes->vertices[atomic_inc(&notes->size)] = 32 * w + popcount(~bits & (bits - 1));
    }
  }
}

// Whether the first group takes all of a top-down step.
FUNCTION bool is_thin(Frontier now) {
  return now.is_queued && now.counts[LARGE_PIECES] == 0 && now.counts[SMALL_PIECES] <= (GROUP == 1 ? 256 : GROUP / LANES);
}

// A top-down step or a listing.
FUNCTION void fill_queue(Search s, LOCAL_PTR Notes* notes, Frontier now, __global Frontier* next) {
  const uint id = get_local_id(0), groups = is_thin(now) ? 1 : get_num_groups(0), large = now.counts[LARGE_PIECES];
  const uint rounds = now.is_queued ? large + pieces_of(now.counts[SMALL_PIECES], GROUP / LANES) : pieces_of(s.n, ROUND);
  for (uint turn = get_group_id(0); turn < rounds && get_group_id(0) < groups; turn += groups) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const bool is_large = turn < large;
    const uint place = is_large ? s.capacity - 1 - turn : (turn - large) * (GROUP / LANES) + id / LANES;
    if (!now.is_queued) {
      list(s, notes, turn);
    } else if (is_large || place < now.counts[SMALL_PIECES]) {
      explore(s, notes, s.queue[place], is_large ? id : id % LANES, is_large ? GROUP : LANES);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (notes->size > (turn + groups < rounds ? BACKLOG : 0)) enqueue(s, notes, next);
  }
}

FUNCTION void adopt(Search s, LOCAL_PTR Notes* notes, uint vertex, uint parent) {
  s.parents[vertex] = parent;
  atomic_or(notes->fresh + vertex % ROUND / 32, bit_of(vertex));
}

FUNCTION void look_for_parent(Search s, LOCAL_PTR Notes* notes, uint vertex) {
  const uint end = s.offsets[vertex + 1];
  for (uint e = s.offsets[vertex]; e < end; e += PROBES) {
    uint other[PROBES], parent = NO_VERTEX;
    UNROLL for (uint i = 0; i < PROBES; ++i) other[i] = s.neighbours[min(e + i, end - 1)];
    UNROLL for (uint i = 0; i < PROBES; ++i) parent = has(s.before, other[i]) ? other[i] : parent;
    if (parent == NO_VERTEX) continue;
    adopt(s, notes, vertex, parent);
    return;
  }
}

// Any neighbour that has been reached is in the frontier. Most vertices need to ask only their
// likeliest. The others are gathered, so that every work-item has one to go on with.
FUNCTION void bottom_up(Search s, LOCAL_PTR Notes* notes, __global Frontier* next) {
  const uint id = get_local_id(0);
  uint found = 0;
  for (uint first = get_group_id(0) * ROUND; first < s.n; first += get_num_groups(0) * ROUND) {
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint v = first + id; v < first + ROUND; v += GROUP * AHEAD) {
      uint guess[AHEAD];
      bool is_right[AHEAD];
      UNROLL for (uint i = 0; i < AHEAD; ++i) {
        guess[i] = has(s.before, v + i * GROUP) ? (uint)NO_VERTEX : s.likeliest[v + i * GROUP];
      }
      UNROLL for (uint i = 0; i < AHEAD; ++i) is_right[i] = guess[i] != NO_VERTEX && has(s.before, guess[i] & ~LONE);
      UNROLL for (uint i = 0; i < AHEAD; ++i) {
        if (is_right[i]) {
          adopt(s, notes, v + i * GROUP, guess[i] & ~LONE);
        } else if (guess[i] < NO_VERTEX) {
          notes->vertices[atomic_inc(&notes->size)] = v + i * GROUP;
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_GROUP(i, notes->size) look_for_parent(s, notes, notes->vertices[i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_GROUP(w, ROUND / 32) {
      s.after[first / 32 + w] = s.before[first / 32 + w] | notes->fresh[w];
      found += popcount(notes->fresh[w]);
      notes->fresh[w] = 0;
    }
    if (id == 0) notes->size = 0;
  }
  if (found > 0) atomic_add(next->counts + VERTICES, found);
}

// Beamer's rule. With an alpha of 0 it never holds.
FUNCTION bool goes_bottom_up(Frontier now, uint n, uint alpha, uint beta) {
  const uint vertices = now.counts[VERTICES];
  if (now.is_queued) return vertices > now.earlier && (ulong)now.counts[EDGES] * alpha > now.unexplored;
  return alpha > 0 && (vertices >= now.earlier || (ulong)vertices * beta > n);
}

// Steps use the three frontiers in turn: one is read, the next is counted, and the third is cleared.
REGISTER_HEAVY KERNEL_FOR(GROUP, 1, 0)
void search_step(__global Frontier* frontiers, uint steps, uint alpha, uint beta, uint n, __global const uint* restrict offsets,
          __global const uint* restrict neighbours, __global const uint* restrict likeliest, __global uint* trees, uint tree,
          __global uint* bitmaps, uint words, __global Piece* queues, uint capacity) {
  LOCAL Notes notes;
  const uint id = get_local_id(0);
  __global Frontier* next = frontiers + (steps + 1) % 3;
  Frontier now = frontiers[steps % 3];
  FOR_GROUP(i, COUNTS) notes.counts[i] = 0;
  FOR_GROUP(w, ROUND / 32) notes.fresh[w] = 0;
  if (id == 0) notes.size = 0;

  // While a thin graph keeps only one group busy, that one goes on without a launch.
  for (uint levels = 1; now.counts[VERTICES] > 0; ++levels) {
    const bool is_up = goes_bottom_up(now, n, alpha, beta), is_listing = !is_up && !now.is_queued;
    const uint in = now.side, out = 1 - in;
    const Search s = {offsets, neighbours, likeliest, trees + (size_t)tree * n, bitmaps + in * words, bitmaps + out * words,
                      queues + (size_t)in * capacity, queues + (size_t)(is_listing ? in : out) * capacity, n, capacity};
    if (is_up) {
      bottom_up(s, &notes, next);
    } else {
      fill_queue(s, &notes, now, next);
    }
    const bool is_alone = !is_up && is_thin(now) && get_group_id(0) == 0;
    if (!is_listing) now.side = out, now.earlier = now.counts[VERTICES];
    now.unexplored -= now.counts[EDGES];
    now.is_queued = !is_up;
    if (!is_alone || levels == 1024) break;

    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    FOR_GROUP(i, COUNTS) notes.vertices[i] = atomic_add(next->counts + i, 0U);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (uint i = 0; i < COUNTS; ++i) now.counts[i] = notes.vertices[i];
    if (!is_thin(now) || goes_bottom_up(now, n, alpha, beta)) break;
    FOR_GROUP(i, COUNTS) atomic_xchg(next->counts + i, 0U);
  }

  if (get_global_id(0) != 0) return;
  next->steps = steps + 1, next->side = now.side, next->is_queued = now.is_queued;
  next->earlier = now.earlier, next->unexplored = now.unexplored;
  for (uint i = 0; i < COUNTS; ++i) frontiers[(steps + 2) % 3].counts[i] = 0;
}

// The search begins as if a bottom-up step had found the root alone.
KERNEL void start_search(__global Frontier* frontiers, uint n, uint entries, __global const uint* restrict roots,
                  __global uint* restrict trees, uint tree, __global uint* restrict bitmaps, uint words,
                  __global const uint* restrict edgeless) {
  const uint i = get_global_id(0), root = roots[tree];
  for (uint v = i; v < n; v += get_global_size(0)) trees[(size_t)tree * n + v] = v == root ? root : (uint)NO_VERTEX;
  for (uint w = i; w < words; w += get_global_size(0)) {
    bitmaps[w] = edgeless[w] | (w == root / 32 ? bit_of(root) : 0);
    bitmaps[words + w] = edgeless[w];
  }
  if (i >= 3) return;
  const Frontier first = {{i == 0 ? 1U : 0U, 0, 0, 0}, 0, 0, 0, 2, entries};
  frontiers[i] = first;
}

// What follows is part of building the graph, and does not depend on a root.

// Vertices without edges count as reached, and so do the bits beyond the last.
KERNEL void find_edgeless(COUNTED_PARAMETERS, __global uint* edgeless, uint n, __global const uint* offsets) {
  TAKE_INDEX(w);
  uint word = 0;
  for (uint v = 32 * w; v < 32 * w + 32; ++v) word |= v >= n || offsets[v] == offsets[v + 1] ? bit_of(v) : 0;
  edgeless[w] = word;
}

// Of a vertex's first 64 neighbours, the one with the most edges, which a search tends to reach first.
KERNEL void find_likeliest(COUNTED_PARAMETERS, __global uint* likeliest, __global const uint* offsets,
                           __global const uint* neighbours) {
  TAKE_INDEX(vertex);
  const uint first = offsets[vertex], degree = offsets[vertex + 1] - first;
  uint best = 0, most = 0;
  for (uint e = first; e < first + min(degree, 64U); ++e) {
    const uint other = neighbours[e], edges = offsets[other + 1] - offsets[other];
    if (edges > most) best = other, most = edges;
  }
  likeliest[vertex] = degree == 1 ? best | LONE : best;
}

// As in Graph500, they are drawn from the vertices that have an edge.
KERNEL void draw_roots(COUNTED_PARAMETERS, __global uint* roots, uint n, __global const uint* offsets) {
  TAKE_INDEX(tree);
  uint root = random_bits(14, tree) % n;
  for (uint tries = 1; offsets[root] == offsets[root + 1] && tries < 2 * n + 64; ++tries) {
    root = tries < 64 ? random_bits(14, (ulong)tries << 32 | tree) % n : (root + 1) % n;
  }
  roots[tree] = root;
}
