// How a step of a model gets the outputs of the step before it.
//
//   RESIDENT   defined if both steps are in one launch
//
// Between launches these are plain accesses. Within one, a word is its own signal: it starts as
// UNWRITTEN, a NaN that no arithmetic gives, and its readers load it until it has changed. That
// takes one trip through the cache, where a barrier before the load would take three.
#include "chunk.h"
#include "nvidia_global_memory.h"

#define UNWRITTEN 0xffffffffU

#ifdef RESIDENT

FUNCTION void post(__global void* to, uint word) { store_coherent(to, word); }
FUNCTION uint peek_word(__global const void* from) { return load_coherent(from); }
FUNCTION Chunk peek(__global const Chunk* from) {
  Chunk chunk;
  load_four_coherent(&WORD(chunk, 0), from);
  return chunk;
}
#define CAN_BE_MISSING true

#else

FUNCTION void post(__global void* to, uint word) { *(__global uint*)to = word; }
FUNCTION uint peek_word(__global const void* from) { return *(__global const uint*)from; }
FUNCTION Chunk peek(__global const Chunk* from) { return *from; }
#define CAN_BE_MISSING false

#endif

FUNCTION bool is_missing_word(uint word) { return CAN_BE_MISSING && word == UNWRITTEN; }
FUNCTION bool is_missing(Chunk chunk) { return is_missing_word(max(max(chunk.x, chunk.y), max(chunk.z, chunk.w))); }

FUNCTION void peek_each(Chunk* chunks, __global const Chunk* from, uint count, uint apart) {
  UNROLL for (uint i = 0; i < count; ++i) chunks[i] = peek(from + i * apart);
}

// Loads again those that were missing. False if none was.
FUNCTION bool peek_again(Chunk* chunks, __global const Chunk* from, uint count, uint apart) {
  bool was_missing = false;
  UNROLL for (uint i = 0; i < count; ++i) {
    if (!is_missing(chunks[i])) continue;
    chunks[i] = peek(from + i * apart);
    was_missing = true;
  }
  return was_missing;
}
