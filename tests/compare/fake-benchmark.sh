#!/bin/sh
# Stands in for a benchmark under `ab`. TIME is its result and FAULT what goes wrong.
echo "${TIME:=100} $1" >>calls
case $FAULT in
  crash) echo '{"benchmarks": [' >"$BENCHMARK_OUT" && kill -KILL $$ ;;
  refuse) echo 'no usable device' && exit 2 ;;
  interrupt) kill -TERM $PPID && sleep 5 && touch outlived ;;
esac
for argument; do
  case $argument in --benchmark_out=*) out=${argument#*=} ;; esac
done
echo "{\"benchmarks\": [{\"name\": \"x\", \"real_time\": $TIME}]}" >"$out"
[ "$FAULT" != late ] || exit 3
