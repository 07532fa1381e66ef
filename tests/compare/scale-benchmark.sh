#!/bin/bash
# Times assay-compare on many files of 200 cases, with rows as wide as assay's. Needs GNU time.
# Usage: scale-benchmark.sh PROGRAM [FILES]
set -euo pipefail
program=${1:?name the assay-compare program}
files=${2:-2000}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
mkdir "$folder/a" "$folder/b"

awk -v files="$files" -v folder="$folder" 'BEGIN {
  count = split("cpu_time bytes flops bytes_per_second flops_per_second peak_share transfer_time " \
    "transfer_bytes inclusive_time inclusive_bytes_per_second parity clock_mhz temperature_c", fields)
  for (f = 0; f < files; f++) {
    file = sprintf("%s/%s/%d.json", folder, f % 2 ? "b" : "a", f)
    printf "{\n  \"context\": {\"host_name\": \"node%d\", \"cuda_device\": \"GPU\"},\n", f > file
    printf "  \"benchmarks\": [\n" > file
    for (c = 0; c < 200; c++) {
      name = sprintf("cuda/work%d/tiled/f32/n:%d/manual_time", c / 4, 1024 * (1 + c % 4))
      time = 1e5 * (c + 1) * (1 + rand() / 100)
      printf "    {\n      \"name\": \"%s\",\n      \"run_name\": \"%s\",\n", name, name > file
      printf "      \"run_type\": \"iteration\",\n      \"iterations\": 100,\n" > file
      for (i = 1; i <= count; i++) printf "      \"%s\": %.16e,\n", fields[i], time * i > file
      printf "      \"headline\": \"bytes\",\n      \"clock\": \"device\",\n" > file
      printf "      \"real_time\": %.16e,\n      \"time_unit\": \"ns\"\n", time > file
      printf "    }%s\n", c < 199 ? "," : "" > file
    }
    printf "  ]\n}\n" > file
    close(file)
  }
}'

echo "$files files, $(du -sm "$folder" | cut -f1) MB"
for command in diff fleet 'export --to=gbench' 'export --to=csv'; do
  read -ra words <<<"$command"
  env time -f "$command: %e s, %U s of CPU, %M kB" \
    "$program" "${words[@]}" "$folder/a" "$folder/b" >/dev/null
done
