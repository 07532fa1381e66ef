// Metropolis sweeps of a layered Ising system, one work-group per simulation point.
//
// Spins of one colour do not interact, so a sweep updates colour 0 and then colour 1. A qubit's
// spins of one colour, every other layer, are packed into words; a set bit is spin +1. Work-item
// (word, qubit) owns that word in both colours. It counts the broken bonds of all its spins at
// once, and looks up each spin's acceptance threshold.
//
//   QUBITS         spins in a layer
//   WORDS, BITS    a qubit has WORDS words of each colour, with BITS spins in each
//   GENERATORS     random number generators in a group; it divides the work-items
//   SWEEP_KERNEL   the name of the kernel that sweeps
#define GROUP (WORDS * QUBITS)
// A team meets at a barrier for each pack it draws, and deciding four spins between packs hides the
// wait. A work-item with its own generator draws for a whole word at once, if it has the registers.
#define BATCH_PACKS (GENERATORS < GROUP || FEW_REGISTERS ? 1 : (BITS + 3) / 4)
#define BATCH (4 * BATCH_PACKS)
#include "mt19937.h"

#define ALL_BITS (0xffffffffu >> (32 - BITS))
// A qubit's row of `graph`: its colour in layer 0, then for each bond a neighbour and a coupling.
#define DEGREE 6
#define GRAPH_ROW (1 + 2 * DEGREE)
// A spin's situation: broken bonds in the layer + 8 x its bit + 16 x broken bonds across layers.
#define SITUATION_BITS 6
#define SITUATIONS 48

KERNEL void seed_generators(__global Words* generators, __global uint* positions, uint base) {
  const uint id = get_local_id(0), point = get_group_id(0);
  if (id < GENERATORS) {
    const uint seed = base + STATE_WORDS * GENERATORS * point + id;
    seed_twister(generators + point * GROUP_PACKS, id, seed);
  }
  positions[get_global_id(0)] = id;
}

// Adds three one-bit numbers in each bit position.
FUNCTION uint sum_bit(uint a, uint b, uint c) { return a ^ b ^ c; }
FUNCTION uint carry_bit(uint a, uint b, uint c) { return (a & b) | (c & (a | b)); }

FUNCTION void count_bonds(uint* planes, const uint* broken) {
  const uint ones_a = sum_bit(broken[0], broken[1], broken[2]);
  const uint ones_b = sum_bit(broken[3], broken[4], broken[5]);
  const uint twos_a = carry_bit(broken[0], broken[1], broken[2]);
  const uint twos_b = carry_bit(broken[3], broken[4], broken[5]);
  planes[0] = ones_a ^ ones_b;
  planes[1] = sum_bit(twos_a, twos_b, ones_a & ones_b);
  planes[2] = carry_bit(twos_a, twos_b, ones_a & ones_b);
}

// Bit b of planes[i] becomes bit i.
FUNCTION uint situation_of(const uint* planes, int b) {
  uint situation = 0;
  UNROLL for (int i = 0; i < SITUATION_BITS; ++i) situation |= (planes[i] >> b & 1) << i;
  return situation;
}

// The same for every b, in fewer steps.
FUNCTION void transpose(uint* situations, const uint* planes) {
  UNROLL for (int first = 0; first < 8 && first < BITS; ++first) {
    uint bytes = 0;  // the situation of every eighth spin
    UNROLL for (int i = 0; i < SITUATION_BITS; ++i) {
      const uint moved = i < first ? planes[i] >> (first - i) : planes[i] << (i - first);
      bytes |= moved & (0x01010101u << i);
    }
    UNROLL for (int b = first; b < BITS; b += 8) situations[b] = bytes >> (b - first) & 0xff;
  }
}

// No hint of residency, which OpenCL cannot take, so that both back ends schedule this alike.
REGISTER_HEAVY KERNEL_FOR(GROUP, 1, 0)
void SWEEP_KERNEL(__global uint* restrict all_spins, __global Words* restrict generators,
                  __global uint* restrict positions, __global const int* restrict graph,
                  __global const uint* restrict all_thresholds, uint sweeps) {
  LOCAL Words twister_scratch[TWISTER_SCRATCH];
  LOCAL uint spins[2][GROUP];
  LOCAL uint thresholds[SITUATIONS * QUBITS];
  const uint id = get_local_id(0), qubit = id % QUBITS;
  const size_t point = get_group_id(0);
  for (uint i = id; i < SITUATIONS * QUBITS; i += GROUP) {
    thresholds[i] = all_thresholds[point * SITUATIONS * QUBITS + i];
  }
  for (uint colour = 0; colour < 2; ++colour) {
    spins[colour][id] = all_spins[(2 * point + colour) * GROUP + id];
  }

  // Indices from memory are reduced to their range, so that a faulty transfer fails the check
  // rather than crashing the run.
  __global const int* row = graph + qubit * GRAPH_ROW;
  const uint first_colour = row[0];
  uint neighbour[DEGREE], inverted[DEGREE], present[DEGREE];
  UNROLL for (int k = 0; k < DEGREE; ++k) {
    neighbour[k] = id - qubit + (uint)row[1 + 2 * k] % QUBITS;
    inverted[k] = row[2 + 2 * k] < 0 ? ALL_BITS : 0;
    present[k] = row[2 + 2 * k] != 0 ? ALL_BITS : 0;
  }
  const uint word_after = (id + QUBITS) % GROUP, word_before = (id + GROUP - QUBITS) % GROUP;

  Twister twister;
  __global Words* state = generators + point * GROUP_PACKS;
  open_twister(&twister, state, twister_scratch, positions[get_global_id(0)] % GROUP_PACKS);
  UNROLL_BY(1) for (uint half_sweep = 0; half_sweep < 2 * sweeps; ++half_sweep) {
    uint draws[BATCH];
    draw_batch(&twister, draws);
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint colour = half_sweep % 2, own = spins[colour][id];
    LOCAL_PTR const uint* others = spins[colour ^ 1];
    uint broken[DEGREE], planes[SITUATION_BITS];
    UNROLL for (int k = 0; k < DEGREE; ++k) {
      broken[k] = (own ^ others[neighbour[k]] ^ inverted[k]) & present[k];
    }
    count_bonds(planes, broken);
    // Bit b is layer 2b or 2b + 1, so one adjacent layer is bit b of the other colour, and the
    // second is bit b - 1 or b + 1.
    const uint level = others[id];
    const bool is_even = colour == first_colour;
    const ulong upper = others[is_even ? id : word_after];
    const ulong joined = upper << BITS | others[is_even ? word_before : id];
    const uint shifted = joined >> (is_even ? BITS - 1 : 1);
    planes[3] = own;
    planes[4] = level ^ shifted;
    planes[5] = (own ^ level) & (own ^ shifted);
    uint situations[BITS];
    transpose(situations, planes);

    uint flips = 0;
    UNROLL for (int b = 0; b < BITS; ++b) {
      // The first test spares the compiler BITS copies of a call that is never made.
      if (BATCH < BITS && b > 0 && b % BATCH == 0) draw_batch(&twister, draws);
      const uint situation = FEW_REGISTERS ? situation_of(planes, b) : situations[b];
      if (draws[b % BATCH] >> 8 < thresholds[situation * QUBITS + qubit]) flips |= 1u << b;
    }
    spins[colour][id] = own ^ flips;
  }

  close_twister(&twister, state);
  positions[get_global_id(0)] = twister.place;
  for (uint colour = 0; colour < 2; ++colour) {
    all_spins[(2 * point + colour) * GROUP + id] = spins[colour][id];
  }
}
