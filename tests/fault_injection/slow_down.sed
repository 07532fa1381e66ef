# Makes a kernel of kernels/feeds do a ninth of its work twice, with the same answer.

# Every ninth group of `stream` also moves vectors that are too far away to be in the cache.
/const ulong first = get_group_id/a\
if (get_group_id(0) % 9 == 0) UNROLL for (int k = 0; k < UNROLL_FACTOR; ++k) MOVE_PACK((first + k * spacing + packs / 2) % packs);

# The body of `flops` first runs with a ninth of its steps or rounds.
/^void flops\(/,$ {
  /^void flops\(/ {
    N
    s/uint (steps|rounds)(.*)/uint whole\2 UNROLL_BY(1) for (uint \1 = whole \/ 9, left = 2; left > 0; --left, \1 = whole) {/
  }
  s/^\}$/}}/
}
