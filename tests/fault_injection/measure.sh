#!/usr/bin/env bash
# Gives assay one seeded fault after another, and counts those that it finds and places rightly. It
# exits 0 only if that is all of them.
# Usage: measure.sh data|speed|multiprocessor|sensors ASSAY FIRST_SEED LAST_SEED FLAG...
# Such as: measure.sh data build/bin/assay 1 50 --health
set -euo pipefail
family=$1 assay=$2 first=$3 last=$4
shift 4
here=$(dirname "$0")
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
parts=$folder/parts sound=$folder/sound.json

draw() { echo $((0x$(sha256sum <<<"$seed $1" | cut -c1-12) % $2)); }
largest() { grep -oE "\"[a-z_]*$1\": \"?[0-9]+" "$sound" | grep -oE '[0-9]+$' | sort -n | tail -n 1; }

# Each of the next four prepares this seed's fault. It sets the `fault`'s name, the `command` that
# has it, the `symptom` that finds it, and the `evidence`, all of which places it unless there is
# `false_blame` too.
false_blame='(?!)'

data_fault() {
  local kinds=("flipped bit in memory" "stuck bit in memory" "unit always wrong" "stuck bit in a unit" "unit rarely wrong")
  local units=(f32 f64 f16 i32 dot_i8 special_f32 tensor_{f16,bf16,tf32,f8,i8,f64})
  local present=(0 3 4 5) # on every device
  (($(largest units_covered) < ${#units[@]})) || present=("${!units[@]}")
  local kind=$((seed % ${#kinds[@]}))
  local bit=$((10 + $(draw bit 13))) # the special functions are only exact above bit 9
  local settings=("BIT $bit" "STUCK $((kind % 2))" "RARE $((kind == 4))")
  local mask words word unit place
  mask=$(printf '%#x' $((1 << bit)))
  if ((kind < 2)); then
    words=$(($(largest covered_bytes) / 4))
    # The kernels number words in 32 bits, so beyond 16 GiB a fault comes again.
    word=$(draw word $((words < 1 << 32 ? words : 1 << 32)))
    settings+=("WORD ${word}u")
    evidence=("memory at offset $(printf '0x%x' $((4 * word)))[:,].* bits $mask read")
  else
    unit=${present[$(draw unit ${#present[@]})]}
    place=$(draw place "$(largest compute_units)")
    settings+=("UNITS $((1 << unit))" "PLACE $place")
    evidence=(" ${units[unit]} on [a-z-]* $place: [0-9]* wrong, in bits $mask; it repeats")
  fi
  printf '#define FAULT_%s\n' "${settings[@]}" | cat - "$here/harm.h" >"$parts/stability_taps.h"
  fault="${kinds[kind]} (${settings[*]})" command=("$assay" --kernels="$parts") symptom='[0-9] wrong, '
}

slow_down() {
  { echo "#define EXTRA(all) ($2)" && sed -E -f "$here/slow_down.sed" "$here/../../kernels/feeds/$1.cl"; } >"$parts/$1.cl"
}

# The verdict on a run whose card has no name, and whose edited kernels pass for assay's own.
judge_blind() {
  "$assay" --kernels="$parts" "$@" --benchmark_out="$folder/blind.json" &>/dev/null || true
  sed -i -E 's/NVIDIA [^"]*"/Nameless"/g; s/"altered"/"shipped"/' "$folder/blind.json"
  "$assay-compare" health "$folder/blind.json"
}

# One unit of one multiprocessor does 3% more work. The thirteenth fault is a tenth more in memory.
multiprocessor_fault() {
  local faults=("flops f32 sizeof(REAL)==4" "flops f64 sizeof(REAL)==8" "flops_units f16 factor==0x3c013c01"
    "flops_units i32 factor==0x9e3779b5" "flops_units dot_i8 factor==0x9d5be337" "flops_units special_f32 factor==0"
    "flops_wgmma tensor_"{f16\ OPERANDS==F16,bf16\ OPERANDS==BF16,tf32\ OPERANDS==TF32,f8\ OPERANDS==F8,i8\ OPERANDS==I8}
    "flops_mma tensor_f64 1" "stream memory")
  local kernel unit is_unit place extra="all / 32"
  read -r kernel unit is_unit <<<"${faults[seed % ${#faults[@]}]}"
  place=$(draw place "$(largest compute_units)")
  # Half of a group does twice as much, which is a whole trip of the unrolled loop.
  [[ $unit == tensor_* ]] || extra="get_local_id(0) < GROUP / 2 ? all / 16 : 0"
  slow_down "$kernel" "$is_unit && multiprocessor_or_group() == $place ? ($extra) : 0"
  fault="3% less speed in $unit on multiprocessor $place" evidence=(" $unit on multiprocessor $place at ")
  [[ $unit != memory ]] || fault="10% less speed in memory" evidence=(" memory at [0-9]*% of ")
  command=(judge_blind) symptom=${evidence[0]} false_blame="^ +(?!$unit )\\w+ (on multiprocessor \\d+ )?at [0-9.]+% of"
}

# One kernel does a ninth of its work twice, and so has 90% of its speed.
speed_fault() {
  local faults=("stream memory" "flops f32 f64" "flops_units f16 i32 dot_i8 special_f32"
    "flops_wgmma tensor_f16 tensor_bf16 tensor_tf32 tensor_f8 tensor_i8" "flops_mma tensor_f64")
  local kernel units unit
  read -r kernel units <<<"${faults[seed % ${#faults[@]}]}"
  slow_down "$kernel" "all / 9"
  symptom=' at [0-9]*% of the expected result' evidence=()
  for unit in $units; do evidence+=(" $unit$symptom"); done
  false_blame="^    (?!(${units// /|}) )\\w+$symptom"
  fault="10% less speed in $units" command=("$assay" --kernels="$parts" --expect="$sound")
}

sensors_fault() {
  local faults=("uncorrected:uncorrected memory errors* during" "corrected: corrected memory errors* during"
    "remapped:remapped memory rows* during" "remap_pending:row is waiting to be remapped"
    "remap_failed:row could not be remapped" "retired:retired memory pages* during"
    "retirement_pending:page is waiting to be retired" "replays:PCIe replays* during"
    "narrow_link:PCIe link ran at x8 " "old_link:PCIe link ran at generation 4 "
    "nvlink_errors:NVLink errors* during" "nvlink_down:an NVLink went down" "xid:Xid 48 during"
    "thermal:thermal slowdown" "power_brake:hardware slowdown" "lost:has lost the device"
    "recovery:asks for it to be reset" "inforom:InfoROM is corrupt")
  local entry=${faults[seed % ${#faults[@]}]} real
  real=$(LD_PRELOAD=libnvidia-ml.so.1 ldd /bin/true | awk '$1 == "libnvidia-ml.so.1" { print $3 }')
  # An empty library that needs the failing one and then the real one. That has the same name, so it
  # is reached through a link.
  cc -shared -x c /dev/null -o "$parts/real.so"
  cc -shared -Wl,--no-as-needed -o "$parts/libnvidia-ml.so.1" \
    "$(realpath "$(dirname "$assay")/../tests/libfailing_nvml.so")" "$parts/real.so"
  ln -sf "${real:?NVML was not found}" "$parts/real.so"
  fault=${entry%%:*} symptom='^unhealthy: ' evidence=("${entry#*:}")
  command=(env LD_LIBRARY_PATH="$parts${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" FAILING_NVML="$fault" "$assay" --strict)
}

# Status 3 is a sound card that has no basis for its speed.
"$assay" "$@" --benchmark_out="$sound" &>/dev/null || (($? == 3)) || {
  echo "assay $* does not pass without a fault"
  exit 1
}

found=0 placed=0
for ((seed = first; seed <= last; ++seed)); do
  mkdir "$parts"
  "${family}_fault"
  status=0
  output=$("${command[@]}" "$@" 2>&1) || status=$?
  rm -r "$parts"
  result=missed
  # A kernel that does not build gives the same status.
  if ((status == 1)) && grep -q '^unhealthy: ' <<<"$output" && grep -q "$symptom" <<<"$output"; then
    result="found and placed" found=$((found + 1))
    for words in "${evidence[@]}"; do grep -q "$words" <<<"$output" || result="found"; done
    if grep -qP "$false_blame" <<<"$output"; then result="found"; fi
  fi
  echo "seed $seed, $fault: $result"
  if [[ $result == "found and placed" ]]; then
    placed=$((placed + 1))
    tail -n 1 <<<"$output"
  else
    tail -n 12 <<<"$output"
  fi
done
echo "of $((last - first + 1)) faults, $found found and $placed placed"
((placed == last - first + 1))
