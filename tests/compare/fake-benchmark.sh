#!/bin/sh
# Stands in for a benchmark under `ab`. TIME is its result and FAULT what goes wrong.
echo "${TIME:=100} $1" >>calls
case $FAULT in
  crash) echo '{"benchmarks": [' >"$BENCHMARK_OUT" && kill -KILL $$ ;;
  refuse) echo 'no usable device' && exit 2 ;;
  interrupt) kill -TERM $PPID && sleep 5 && touch outlived ;;
  hang) sleep 60 & echo $! >started && wait ;;
  murder) trap '' TERM; sleep 60 & echo $! >started && sleep 0.5 && kill -KILL $PPID && wait ;;
  litter) sleep 60 & echo $! >started ;;
esac
for argument; do
  case $argument in --benchmark_out=*) out=${argument#*=} ;; esac
done
rows="{\"name\": \"x\", \"real_time\": $TIME}"
if [ -n "$NOISY" ]; then # one more case, which takes 6% more in every other round
  case $out in *[02468].json) NOISY=$((NOISY * 106 / 100)) ;; esac
  noisy="{\"name\": \"y(1)\", \"real_time\": $NOISY}"
  if [ "$BENCHMARK_FILTER" = '^(y\(1\))$' ]; then rows=$noisy; else rows="$rows, $noisy"; fi
fi
echo "{\"context\": {\"opencl_libraries\": \"$LIBRARY\"}, \"benchmarks\": [$rows]}" >"$out"
[ "$FAULT" != late ] || exit 3
