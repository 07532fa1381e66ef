# Makes a kernel of kernels/feeds do a part of its work twice, with the same answer.

# Every ninth group of `stream` also moves vectors that are too far away to be in the cache.
/const ulong first = get_group_id/a\
if (get_group_id(0) % 9 == 0) UNROLL for (int k = 0; k < UNROLL_FACTOR; ++k) MOVE_PACK((first + k * spacing + packs / 2) % packs);

# Between its stamps, `flops` first runs EXTRA(all) of its steps or rounds, if that is not 0.
/^void flops\(/,$ {
  s/uint (steps|rounds)/uint all/
  s/^  if \(pack < packs\).*/TWICE(steps) &/
  s/^  Sum sums\[(.*)\] = \{0\};/& TWICE(rounds) { UNROLL for (int i = 0; i < \1; ++i) sums[i] = 0;/
  /TWICE\(rounds\)/,$ s/^  stamp_end/}&/
}
1i\
#define TWICE(count) UNROLL_BY(1) for (uint left = EXTRA(all) > 0 ? 2 : 1, count = left > 1 ? EXTRA(all) : all; left > 0; --left, count = all)
