// The signals of a ring of slots in local memory, which one work-item has filled while warps empty
// it. Each side counts its own turns from 0, and turn t has slot t % slots.
#include "nvidia_bulk_copy.h"
#include "nvidia_shuffle.h"

typedef struct {
  BulkSignal filled, emptied;
} SlotSignals;

// A barrier must follow.
FUNCTION void open_ring(LOCAL_PTR SlotSignals* ring, uint slots, uint warps) {
  if (get_local_id(0) >= slots) return;
  bulk_init(&ring[get_local_id(0)].filled, 1);
  bulk_init(&ring[get_local_id(0)].emptied, warps);
}

// True in one work-item of that warp, in a way that lets the compiler see it.
FUNCTION bool is_one_of_warp(uint warp) { return shuffle_word(get_local_id(0) / 32, 0) == warp && is_elected(); }

// Waits for the slot to be free, and gives the signal for copies of so many bytes into it.
FUNCTION LOCAL_PTR BulkSignal* claim_slot(LOCAL_PTR SlotSignals* ring, uint slots, uint turn, uint bytes) {
  bulk_wait(&ring[turn % slots].emptied, turn / slots % 2 ^ 1);  // passes at once in the first lap
  bulk_expect(&ring[turn % slots].filled, bytes);
  return &ring[turn % slots].filled;
}

FUNCTION void await_slot(LOCAL_PTR SlotSignals* ring, uint slots, uint turn) {
  bulk_wait(&ring[turn % slots].filled, turn / slots % 2);
}

FUNCTION void release_slot(LOCAL_PTR SlotSignals* ring, uint slots, uint turn) {
  sync_lanes();
  bulk_arrive_if(get_local_id(0) % 32 == 0, &ring[turn % slots].emptied);
}
